//===- EntryUpdate.cpp - What a tuning does to the tuned file -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Tune/EntryUpdate.h"
#include "optsched/Support/Symbols.h"
#include "optsched/Support/Text.h"

namespace optsched {

void EntryUpdate::apply(const Site &Where, std::span<const TunedEntry> Known,
                        const Ruling &Found) {
  const std::string Name = quoteFunction(Where.Function);
  const std::string &Here = Result.Processor;
  Processors Wanted = processorsOf(File, Where);
  if (isPortable(Where))
    Wanted.insert(Here);
  const auto UntimedBy = [&](const TunedEntry &Entry) {
    Processors Missing = Wanted;
    std::erase_if(Missing, std::bind_front(&TunedEntry::isTimedOn, &Entry));
    return Missing;
  };

  TunedFile Ranked;
  if (Found.New) {
    Ranked.push_back({Where, Found.New->Edits, Result});
    Ranked.back().Outlines = Found.New->Outlines;
  }
  for (const size_t I : Found.Standing) {
    TunedEntry &Old = Ranked.emplace_back(Known[I]);
    if (Found.IsTimed && isPortable(Where) && !Old.isTimedOn(Here))
      Old.AlsoTimedOn.insert(Here);
  }
  if (!Found.New && !Found.IsTimed && Ranked.size() == Known.size())
    return;
  if (Found.Standing.size() < Known.size())
    Changes += concat("Removed the entry of ", Name,
                      ", which was wrong, or slower than the untuned code.\n");

  // An entry stays unless a faster one is good wherever it is.
  TunedFile Kept;
  for (TunedEntry &Entry : Ranked) {
    Entry.UntimedOn = UntimedBy(Entry);
    if (std::ranges::any_of(Kept, [&](const TunedEntry &Faster) {
          return std::ranges::includes(Entry.UntimedOn, Faster.UntimedOn);
        })) {
      Changes += concat("Replaced the entry of ", Name, ".\n");
      continue;
    }
    for (const std::string &Other : Entry.UntimedOn)
      Changes += concat("An entry of ", Name, " is not used until a tuning on ",
                        quote(Other), " finds it no slower there.\n");
    Kept.push_back(std::move(Entry));
  }
  // With a new one, those that the checker has refused go too.
  std::erase_if(File, [&](const TunedEntry &Old) {
    return std::ranges::count(Known, Old) ||
           (Found.New && Old.Where.isSameFunction(Where) &&
            whyUnfit(Old.Where, Where).empty());
  });
  for (TunedEntry &Entry : Kept)
    if (!std::ranges::count(File, Entry))
      File.push_back(std::move(Entry));
}

void EntryUpdate::sweep(const Site &Where, std::span<const HotSite> Sites,
                        bool Prunes) {
  const auto IsUnused = [&](const TunedEntry &Old) {
    return Old.Where.isSameFunction(Where) && hasSameTarget(Old.Where, Where) &&
           Old.Where.Llvm == Where.Llvm &&
           std::ranges::none_of(Sites, [&](const HotSite &Hot) {
             return whyUnfit(Old.Where, Hot.Where).empty();
           });
  };
  if (const size_t Unused = Prunes ? std::erase_if(File, IsUnused)
                                   : std::ranges::count_if(File, IsUnused))
    Changes += concat(Prunes ? "Removed" : "Kept", " the entries of ",
                      quoteFunction(Where.Function),
                      " that this build cannot use: ", Unused,
                      Prunes ? ".\n" : ". --prune removes them.\n");
}

} // namespace optsched

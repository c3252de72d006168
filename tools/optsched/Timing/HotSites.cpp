//===- HotSites.cpp - The functions to tune, and where they start ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Timing/HotSites.h"
#include "optsched/Support/Symbols.h"
#include "optsched/Support/Text.h"
#include <fnmatch.h>
#include <iostream>

namespace optsched {

static bool isLegacyRust(const std::string &Mangled) {
  return fnmatch("_ZN*17h????????????????E", Mangled.c_str(), 0) == 0;
}

static bool isNamed(const std::string &Mangled, const std::string &Given) {
  // Fortran adds an underscore.
  return FunctionName(Mangled).matches(Given) || Given + "_" == Mangled;
}

Result<std::vector<HotSite>> findHotSites(Workbench &Bench,
                                          const TimingOptions &Options) {
  constexpr double LeastShare = 0.03;
  constexpr size_t MostSites = 8;
  const bool IsGiven = !Options.Functions.empty();
  const Result<Shares> Hot = IsGiven ? Shares()
                             : Options.Profile.empty()
                                 ? Bench.sample()
                                 : readProfile(Options.Profile);
  if (!Hot)
    return Hot.failure();
  Shares Unmangled;
  for (const auto &[Name, Share] : *Hot)
    if (isLegacyRust(Name))
      Unmangled[FunctionName(Name).Bare] += Share;
  const auto ShareOf = [&](const std::string &Name) -> double {
    for (const std::string &Given : Options.Functions)
      if (isNamed(Name, Given))
        return 1;
    if (Hot->contains(Name))
      return Hot->at(Name);
    // rustc mangles in this way once it is given the plugin.
    const auto Legacy = Name.starts_with("_R")
                            ? Unmangled.find(FunctionName(Name).Bare)
                            : Unmangled.end();
    return Legacy == Unmangled.end() ? 0 : Legacy->second;
  };
  std::vector<std::string> Offered;
  for (const std::string &Given : Options.Functions)
    Offered.insert(Offered.end(), {Given, Given + "_"});
  for (const auto &[Name, Share] : *Hot)
    if (Share >= LeastShare)
      Offered.push_back(isLegacyRust(Name) ? FunctionName(Name).Bare : Name);
  const auto Replies = Bench.survey(
      [&](const std::string &Name) { return ShareOf(Name) >= LeastShare; },
      Options.TakesWholeRuns ? std::vector<std::string>() : Offered);
  if (!Replies)
    return Replies.failure();
  std::set<Site> Sites;
  for (const SiteReply &Answer : *Replies)
    Sites.insert(Answer.Where);
  for (const std::string &Given : Options.Functions)
    if (std::ranges::none_of(
            Sites, [&](const Site &S) { return isNamed(S.Function, Given); }))
      return fail("no function named ", quote(Given, std::string::npos),
                  " was compiled; it may have been inlined");
  std::vector<HotSite> Found;
  Found.reserve(Sites.size());
  for (const Site &Where : Sites)
    Found.push_back({Where, ShareOf(Where.Function)});
  if (Found.empty())
    return fail("no function of this build takes ", LeastShare * 100,
                "% of the time; name some with --function");
  std::ranges::sort(Found, std::greater(), &HotSite::Share);
  if (!IsGiven)
    Found.resize(std::min(Found.size(), MostSites));
  return Found;
}

static void addPrecursor(HotSite &Hot, const TunedEntry &Entry) {
  if (Entry.Outlines.empty() && Entry.Edits.Form.empty())
    return;
  if (!Hot.Precursor)
    Hot.Precursor = {Entry.Edits};
  std::ranges::copy(Entry.Outlines,
                    std::back_inserter(Hot.Precursor->Outlines));
}

Result<KnownEntries> findStartingPoints(Track &Trials,
                                        std::vector<HotSite> &Sites,
                                        const TunedFile &Earlier) {
  std::vector<Task> Tasks;
  Tasks.reserve(Sites.size());
  for (const HotSite &Hot : Sites)
    Tasks.push_back(
        {Hot.Where,
         {},
         {.Count = 1, .HasOrdinary = true, .FollowsSelection = true}});
  const auto Fits = [](const TunedEntry &Entry, const HotSite &Hot) {
    return whyUnfit(Entry.Where, Hot.Where).empty();
  };
  for (const HotSite &Hot : Sites)
    for (const TunedEntry &Entry : Earlier)
      if (Fits(Entry, Hot) && !Entry.Edits.empty())
        Tasks.push_back({Hot.Where, Entry.Edits});
  const auto Replies = Trials.ask(Tasks, INFINITY);
  if (!Replies)
    return Replies.failure();

  KnownEntries Known(Sites.size());
  size_t Next = Sites.size();
  for (size_t I = 0; I < Sites.size(); ++I) {
    HotSite &Hot = Sites[I];
    const SiteReply Plain = (*Replies)[I].value_or(SiteReply());
    if (!Plain.Offspring.empty())
      Hot.Untuned = Plain.Offspring.front().Edits;
    Hot.Forms = Plain.Forms;
    Hot.Headroom = Plain.Headroom;
    for (const TunedEntry &Entry : Earlier) {
      if (!Fits(Entry, Hot)) {
        if (Entry.Where.isSameFunction(Hot.Where))
          addPrecursor(Hot, Entry);
        continue;
      }
      const SiteReply Checked = Entry.Edits.empty()
                                    ? SiteReply()
                                    : (*Replies)[Next++].value_or(SiteReply());
      if (Checked.Refusal.empty()) {
        Hot.Known.push_back(Checked.Recorded);
        Known[I].push_back(Entry);
        continue;
      }
      std::cerr << "optsched: an entry of " << quoteFunction(Hot.Where.Function)
                << " is stale: " << Checked.Refusal << "\n";
      addPrecursor(Hot, Entry);
    }
    if (!Hot.Known.empty())
      Hot.Precursor.reset();
  }
  return Known;
}

} // namespace optsched

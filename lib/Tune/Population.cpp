//===- Population.cpp - One function's leading candidates -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Tune/Population.h"
#include "optsched/Support/Archive.h"
#include "optsched/Support/Hash.h"

namespace optsched {

constexpr size_t LeaderCount = 3;
constexpr unsigned MostIdleTasks = 4;

Population::Population(size_t Place, const HotSite &Hot, double Scale)
    : Place(Place), Hot(Hot), Scale(Scale), Untried{""} {
  for (const Schedule &Edits : Hot.Known)
    keep({Edits});
  keep({Hot.Untuned});
  Seen.insert(hash64(serialize(Schedule())));
  Untried.insert(Untried.end(), Hot.Forms.rbegin(), Hot.Forms.rend());
}

double Population::promise() const {
  // The bound is only a model's.
  constexpr double LeastHeadroom = 0.05;
  if (IdleTasks >= MostIdleTasks && Untried.empty())
    return 0;
  return std::max(Hot.Share * Hot.Headroom - gain(),
                  Hot.Share * LeastHeadroom) /
         (1 + BarrenHeats / 4.0);
}

/// Mostly a leader's. The others each get a turn, and later a rare one.
std::string Population::pickForm(std::mt19937 &Random) {
  if (!Untried.empty() && Tasks % 2)
    return Untried.back();
  if (!Hot.Forms.empty() && Tasks && Random() % 8 == 0)
    return Hot.Forms[Random() % Hot.Forms.size()];
  return Leaders[Tasks ? std::min(Random() % Leaders.size(),
                                  Random() % Leaders.size())
                       : 0]
      .Own.Edits.Form;
}

Task Population::nextTask(uint32_t Count, std::mt19937 &Random) {
  OffspringRequest Wanted{Count, static_cast<uint32_t>(Random())};
  const std::string Form = pickForm(Random);
  Wanted.Form = Form;
  for (const Contender &Leader : Leaders)
    if (Leader.Own.Edits.Form == Form)
      Wanted.Parents.push_back(Leader.Own);
  if (!Tasks && Hot.Precursor) {
    Wanted.Precursor = Hot.Precursor;
    Wanted.Form = Hot.Precursor->Edits.Form;
    ++Wanted.Count;
  } else if (!Tasks && leader().Edits.empty()) {
    // Trials choose the form too, even where a compile would not search.
    Wanted.Form.reset();
    Wanted.HasOrdinary = true;
    ++Wanted.Count;
  } else {
    Wanted.HasOrdinary = Wanted.Parents.empty() && !Hot.Forms.empty();
  }
  std::erase(Untried, Wanted.Form.value_or(""));
  ++Tasks;
  ++IdleTasks;
  return {Hot.Where, {}, std::move(Wanted)};
}

size_t Population::adopt(std::vector<Individual> Offspring) {
  const size_t Before = Newcomers.size();
  for (Individual &Child : Offspring)
    if (Seen.insert(hash64(serialize(Child.Edits))).second) {
      Newcomers.push_back(std::move(Child));
      IdleTasks = 0;
    }
  return Newcomers.size() - Before;
}

Heat Population::heat() const {
  Heat Own{Place};
  for (const Contender &Leader : Leaders)
    Own.enter(Leader.Own.Edits);
  Own.Seeded = Own.Versions.size();
  for (const Individual &Child : Newcomers)
    Own.enter(Child.Edits);
  return Own;
}

void Population::record(const Heat &Own, std::span<const Lap> Laps) {
  const size_t OldCount = Leaders.size();
  for (Individual &Child : std::exchange(Newcomers, {}))
    Leaders.push_back({std::move(Child)});
  for (Contender &Each : Leaders) {
    const Lap &Ran = Laps[std::ranges::find(Own.Versions, Each.Own.Edits) -
                          Own.Versions.begin()];
    Each.Change = Ran.Fault.empty() ? Ran.LogTime : INFINITY;
  }
  const double OldBest = std::ranges::min(std::span(Leaders).first(OldCount),
                                          {}, &Contender::Change)
                             .Change;
  Retested = std::isinf(Leaders.front().Change) ? 0 : Leaders.front().Change;
  keep({});
  std::erase_if(Leaders,
                [](const Contender &C) { return std::isinf(C.Change); });
  std::ranges::sort(Leaders, {}, &Contender::Change);
  Leaders.resize(std::min(Leaders.size(), LeaderCount));
  BarrenHeats =
      Leaders.front().Change < OldBest - LeastChange ? 0 : BarrenHeats + 1;
}

void Population::keep(const Individual &Proven) {
  Seen.insert(hash64(serialize(Proven.Edits)));
  if (std::ranges::none_of(Leaders, [&](const Contender &C) {
        return C.Own.Edits == Proven.Edits;
      }))
    Leaders.push_back({Proven});
}

void Population::drop(const Schedule &Edits) {
  std::erase_if(Leaders,
                [&](const Contender &C) { return C.Own.Edits == Edits; });
  if (Leaders.empty())
    keep({});
}

} // namespace optsched

//===- WholeRuns.cpp - A program for each candidate -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Tune/WholeRuns.h"
#include "optsched/Support/Archive.h"
#include "optsched/Support/Hash.h"
#include "optsched/Support/Symbols.h"
#include <numeric>

namespace optsched {

static uint64_t keyOf(const Variant &Edits) { return hash64(serialize(Edits)); }

WholeRuns::WholeRuns(Subject &On, std::vector<Site> Sites, bool IsPlacebo)
    : On(On), Sites(std::move(Sites)), IsPlacebo(IsPlacebo) {
  Built[keyOf(Variant(this->Sites.size()))].Programs[0] = On.ReadyStock;
}

/// The other functions keep stock's code.
std::vector<Variant> WholeRuns::variantsOf(const Heat &Own) const {
  std::vector<Variant> Field(Own.Versions.size(), Variant(Sites.size()));
  for (size_t I = 0; I < Field.size(); ++I)
    Field[I][Own.Site] = Own.Versions[I];
  return Field;
}

Result<std::vector<std::optional<SiteReply>>>
WholeRuns::ask(std::span<const Task> Tasks, double Until) {
  std::vector<std::optional<SiteReply>> Answers(Tasks.size());
  // A build does one task for each function.
  for (size_t First = 0, End = 0; First < Tasks.size(); First = End) {
    Request Wanted;
    for (const Site &Where : Sites)
      Wanted.Tasks.push_back({Where});
    for (; End < Tasks.size(); ++End) {
      Task &Own =
          *std::ranges::find(Wanted.Tasks, Tasks[End].Where, &Task::Where);
      if (Own.isQuestion())
        break;
      Own = Tasks[End];
    }
    const Result<std::vector<SiteReply>> Replies = On.ask(Wanted, Until);
    if (!Replies)
      return Replies.failure();
    for (size_t I = First; I < End; ++I)
      if (const auto Reply =
              std::ranges::find(*Replies, Tasks[I].Where, &SiteReply::Where);
          Reply != Replies->end())
        Answers[I] = *Reply;
      else if (On.seconds() < Until)
        return fail("the code of ", quoteFunction(Tasks[I].Where.Function),
                    " changed while it was being tuned");
  }
  return Answers;
}

Result<std::vector<WholeRuns::Builds *>>
WholeRuns::build(std::span<const Variant> Field, uint32_t Layout) {
  std::vector<Builds *> All;
  std::vector<Builds *> Missing;
  std::vector<Request> Requests;
  for (const Variant &Edits : Field) {
    Builds *Own = All.emplace_back(&Built[keyOf(Edits)]);
    if (Own->Programs[Layout] || !Own->Fault.empty())
      continue;
    Missing.push_back(Own);
    Request &Wanted = Requests.emplace_back(Request{.Layout = Layout});
    for (size_t I = 0; I < Sites.size(); ++I)
      Wanted.Tasks.push_back({Sites[I], IsPlacebo ? Schedule() : Edits[I]});
  }
  if (Missing.empty())
    return All;
  const double Began = On.seconds();
  const std::vector<Result<ProgramRef>> Made = On.build(Requests);
  On.Cost.Build = std::midpoint(
      On.Cost.Build, (On.seconds() - Began) / static_cast<double>(Made.size()));
  for (size_t I = 0; I < Made.size(); ++I) {
    if (Made[I])
      Missing[I]->Programs[Layout] = *Made[I];
    else if (Missing[I] == All.front() || On.isInterrupted())
      return Made[I].failure();
    else
      Missing[I]->Fault = Made[I].message();
  }
  return All;
}

/// Races stock and those of \p Running that have no fault in \p Laps.
Status WholeRuns::race(std::span<const Variant> Field, uint32_t Layout,
                       std::span<const size_t> Running,
                       std::vector<std::vector<double>> &Changes,
                       std::vector<Lap> &Laps) {
  std::vector<Variant> Wanted{Field.front()};
  for (const size_t I : Running)
    Wanted.push_back(Field[I]);
  const Result<std::vector<Builds *>> Made = build(Wanted, Layout);
  if (!Made)
    return Made.failure();
  std::vector<ProgramRef> Programs{Made->front()->Programs[Layout]};
  std::vector<size_t> Places;
  for (size_t I = 0; I < Running.size(); ++I) {
    const Builds &Own = *(*Made)[I + 1];
    Laps[Running[I]].Fault = Own.Fault;
    if (!Own.Fault.empty())
      continue;
    Programs.push_back(Own.Programs[Layout]);
    Places.push_back(Running[I]);
  }
  const Result<std::vector<Lap>> Ran =
      On.race(Programs, RacesRun++ % StackPlaceCount);
  if (!Ran)
    return Ran.failure();
  for (size_t I = 0; I < Places.size(); ++I) {
    Changes[Places[I]].push_back((*Ran)[I + 1].LogTime - Ran->front().LogTime);
    Laps[Places[I]] = {median(Changes[Places[I]]), (*Ran)[I + 1].Fault};
  }
  return {};
}

/// Halves the newcomers until few are left. Those meet the leaders, also in a
/// second layout if that is cheap, so that none leads by its alignment alone.
Result<std::vector<Lap>> WholeRuns::narrow(const Heat &Own) {
  constexpr size_t Few = 3;
  const std::vector<Variant> Field = variantsOf(Own);
  std::vector<Lap> Laps(Field.size());
  std::vector<std::vector<double>> Changes(Field.size());
  std::vector<size_t> Running(Field.size() - Own.Seeded);
  std::iota(Running.begin(), Running.end(), Own.Seeded);
  const bool IsCheap = On.Cost.Run < 0.03;
  const uint32_t Layout = On.Cost.Build < 1 ? HeatsRun++ : 0;
  for (size_t Stage = 0;; ++Stage) {
    const bool IsLast = Running.size() <= Few;
    for (size_t I = 1; IsLast && I < Own.Seeded; ++I)
      Running.push_back(I);
    const size_t Races = !IsLast ? 1 + (Stage && IsCheap)
                         : IsCheap || !On.coversStackPlaces() ? StackPlaceCount
                                                              : 2;
    for (size_t Race = 0; Race < Races; ++Race) {
      const bool Shifts = IsLast && IsCheap && Race && On.Cost.Build < 1;
      if (const Status Ran = race(Field, (Layout + Shifts) % LayoutCount,
                                  Running, Changes, Laps);
          !Ran)
        return Ran.failure();
      std::erase_if(Running, [&](size_t I) { return !Laps[I].Fault.empty(); });
    }
    if (IsLast)
      break;
    std::ranges::sort(Running, {}, [&](size_t I) { return Laps[I].LogTime; });
    for (const size_t Left = std::max((Running.size() + 1) / 2, Few);
         Running.size() > Left; Running.pop_back())
      Laps[Running.back()].LogTime = INFINITY;
  }
  return Laps;
}

Result<std::vector<std::vector<Lap>>>
WholeRuns::rank(std::span<const Heat> Heats, double) {
  std::vector<std::vector<Lap>> All;
  for (const Heat &Own : Heats) {
    std::set<uint64_t> Keys;
    for (const Variant &Edits : variantsOf(Own))
      Keys.insert(keyOf(Edits));
    std::erase_if(Built, [&](const auto &Old) {
      return Old.second.RankedFor == Own.Site && !Keys.contains(Old.first);
    });
    Keys.erase(keyOf(Variant(Sites.size())));
    for (const uint64_t Key : Keys)
      Built.try_emplace(Key, Builds{.RankedFor = Own.Site});
    Result<std::vector<Lap>> Laps = narrow(Own);
    if (!Laps)
      return Laps.failure();
    All.push_back(std::move(*Laps));
  }
  return All;
}

Result<Meeting> WholeRuns::hold(std::span<const Variant> Field,
                                uint32_t Layouts, double Until) {
  std::vector<std::vector<ProgramRef>> Programs(Layouts);
  for (uint32_t Layout = 0; Layout < Layouts; ++Layout) {
    const auto Made = build(Field, Layout * (LayoutCount / Layouts));
    if (!Made)
      return Made.failure();
    for (Builds *Own : *Made) {
      if (!Own->Fault.empty())
        return Meeting{.Faulty = Programs[Layout].size(), .Fault = Own->Fault};
      Own->RankedFor.reset();
      Programs[Layout].push_back(
          Own->Programs[size_t{Layout} * (LayoutCount / Layouts)]);
    }
  }
  return compareFreshly(On, Programs, Until, mostRuns());
}

double WholeRuns::secondsToHold(std::span<const Variant> Field,
                                uint32_t Layouts, size_t Runs) const {
  double Seconds = On.Cost.Run * static_cast<double>(Runs * (Field.size() + 1));
  for (const Variant &Edits : Field) {
    const auto Own = Built.find(keyOf(Edits));
    for (uint32_t Layout = 0; Layout < LayoutCount;
         Layout += LayoutCount / Layouts)
      if (Own == Built.end() || !Own->second.Programs[Layout])
        Seconds += On.Cost.Build;
  }
  return Seconds;
}

Result<std::vector<Meeting>> WholeRuns::meet(std::span<const Heat> Heats,
                                             double Until) {
  std::vector<Meeting> All;
  for (; !Heats.empty(); Heats = Heats.subspan(1)) {
    const double Spare = Until - On.seconds() - secondsToMeet(Heats);
    Result<Meeting> Held = hold(variantsOf(Heats.front()), LayoutCount,
                                On.seconds() + secondsToMeet(Heats.first(1)) +
                                    Spare / static_cast<double>(Heats.size()));
    if (!Held)
      return Held.failure();
    All.push_back(std::move(*Held));
  }
  return All;
}

double WholeRuns::secondsToMeet(std::span<const Heat> Heats) const {
  double Seconds = 0;
  // They share stock's builds.
  const double Shared =
      secondsToHold(std::array{Variant(Sites.size())}, LayoutCount, 0);
  for (const Heat &Own : Heats)
    Seconds += secondsToHold(variantsOf(Own), LayoutCount) - Shared;
  return Heats.empty() ? 0 : Seconds + Shared;
}

} // namespace optsched

//===- TimeLedger.cpp - What moves do to cycles ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Search/Annealing/TimeLedger.h"

namespace optsched {

TimeLedger::TimeLedger(const Region &R, const Objective &Goal,
                       const Order &Nodes)
    : R(R), Goal(Goal), Nodes(Nodes), Window(windowTicks(R.Core, Goal)),
      Beats(R.size()), Cores(R.size() + 1), Clocks(R.size() + 1),
      Starts(R.size()) {
  std::vector<std::pair<uint32_t, std::pair<NodeId, uint32_t>>> Edges;
  for (NodeId N = 0; N < R.size(); ++N) {
    NodeTiming &Own = Timings.emplace_back(NodeTiming{demandOf(R, N, Goal)});
    for (const Edge &E : R.Preds[N]) {
      Edges.push_back({E.Other, {N, edgeTicks(E, Goal)}});
      Own.Reach = std::max(Own.Reach, edgeTicks(E, Goal));
    }
  }
  Succs = decltype(Succs)::group(R.size(), Edges);
}

void TimeLedger::reset() {
  if (isTimedAsLoop(R, Goal)) {
    const Order Sequence(Nodes.rbegin(), Nodes.rend());
    const Timetable Up = timeBottomUp(R, Sequence, Goal);
    const Timetable Down = timeTopDown(R, Sequence, Goal);
    const auto Since = [](uint64_t Then, uint64_t Time) {
      return std::min<uint64_t>(Time - std::min(Time, Then), UINT16_MAX);
    };
    for (NodeId N = 0; N < R.size(); ++N) {
      Timings[N].Needs.Release = Since(Up.Clock.back(), Up.Release[N]);
      Timings[N].Owed = Since(Down.Clock.front(), Down.Release[N]);
    }
  }
  keep({.End = R.size()});
}

void TimeLedger::catchUp(uint32_t Position) {
  for (; UpToDate < Position; ++UpToDate) {
    Starts[Nodes[UpToDate]] = Clocks[UpToDate] + Beats[UpToDate].Lag;
    Clocks[UpToDate + 1] = Clocks[UpToDate] + Beats[UpToDate].Advance;
  }
  UpToDate = Position;
}

template <bool Keeps> int64_t TimeLedger::run(const Move &M) {
  catchUp(M.Begin);
  Timeline Core = Cores[M.Begin];
  Core.shiftTo(Clocks[M.Begin]);
  // What is kept is followed further, since later moves are held against it.
  constexpr uint32_t Calm = Keeps ? 16 : 8;
  const uint32_t Stop = M.End + (Keeps ? MaxTail : MaxTail / 2);
  uint64_t OldClock = Core.Clock;
  // A start that changed may hold up others until the horizon.
  uint64_t Horizon = 0;
  uint32_t Unchanged = 0;
  // Eight times the recent change in lag, of which half is likely to come due.
  int64_t Drift = 0;
  uint32_t At = M.Begin;
  for (; At < R.size(); ++At) {
    if (At == Stop || (Unchanged >= Calm && Core.Clock + Window >= Horizon))
      break;
    if (Keeps)
      Cores[At] = Core;
    const NodeId N = Nodes[At];
    const NodeTiming &Own = Timings[N];
    uint64_t Ready = Own.Needs.Release;
    for (const auto &[Below, Ticks] : Succs[N])
      Ready = std::max(Ready, Starts[Below] + Ticks);
    const uint64_t Clock = Core.Clock;
    const uint64_t Start = Starts[N] = Core.issue(Own.Needs, Ready, Window);
    if (Own.Owed)
      Core.LastStart = std::max(Core.LastStart, Start + Own.Owed);

    const Beat Old = Beats[At];
    const Beat New{static_cast<int32_t>(Core.Clock - Clock),
                   static_cast<int32_t>(Start - Clock)};
    OldClock += Old.Advance;
    const bool Differs = At < M.End || New.Lag != Old.Lag;
    Unchanged = Differs ? 0 : Unchanged + 1;
    Horizon = std::max(Horizon, Differs ? Start + Own.Reach : 0);
    Drift += At < M.End ? 0 : New.Lag - Old.Lag - Drift / 8;
    if (Keeps)
      Beats[At] = New;
  }
  auto Ticks = static_cast<int64_t>(Core.Clock - OldClock);
  if (At < R.size()) {
    Ticks += Window ? Drift / 16 : 0;
  } else {
    const auto Overhang = [](const Timeline &T) {
      return static_cast<int64_t>(T.length() - T.Clock);
    };
    Ticks += Overhang(Core) - Overhang(Cores[At]);
    if (Keeps)
      Cores[At] = Core;
  }
  return Ticks * Goal.CycleWeight / TicksPerCycle;
}

int64_t TimeLedger::price(const Move &M) {
  return Goal.CycleWeight ? run<false>(M) : 0;
}

void TimeLedger::keep(const Move &M) {
  if (Goal.CycleWeight)
    run<true>(M);
}

} // namespace optsched

//===- ExactSearch.cpp - Branch and bound ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Builds orders from the bottom up. A partial order is dropped if a lower bound
// on its completions is no better than the best order known, or if an earlier
// partial order of the same nodes was no worse in anything the future can see.
//
//===----------------------------------------------------------------------===//

#include "optsched/Search/ExactSearch.h"
#include "optsched/Cost/Cost.h"
#include "optsched/Cost/Timing.h"
#include "optsched/Search/ListScheduler.h"

#include <unordered_map>

namespace optsched {

/// Caps the memory of the dominance table.
constexpr size_t MaxRememberedWords = 4 << 20;

namespace {

struct Partial {
  uint64_t Placed = 0;
  PerBank Live{};
  Measures Sums;
  Timeline Core;
  /// What the unplaced nodes must still add.
  uint64_t SlotsLeft = 0;
  uint64_t PressureLeft = 0;
  uint64_t GapsLeft = 0;
  std::vector<uint64_t> ReadyAt;
  /// The step of each live value's latest touch; zero if it is not live. The
  /// exit is step one.
  std::vector<uint8_t> Touched;
};

class BranchAndBound {
public:
  BranchAndBound(const Region &R, const Objective &Goal,
                 const ExactSettings &Settings, const Order &Start);
  ExactResult run();

private:
  void place(Partial &P, NodeId N, uint32_t Step) const;
  Measures bound(const Partial &P, uint32_t Step) const;
  bool isDominated(const Partial &P, uint32_t Step);
  bool extend(uint32_t Depth);

  const Region &R;
  const Objective &Goal;
  const ExactSettings &Settings;
  const Measures Floor = lowerBounds(R, Goal);
  const std::vector<uint64_t> Depths = depths(R, Goal);
  std::vector<Demand> Demands;
  std::vector<uint64_t> SuccessorMasks;
  Order Branches;
  std::vector<Partial> Stack;
  Order Path;
  ExactResult Best;
  uint64_t BestCost;
  /// For each set of nodes, the summaries of its partial orders, end to end.
  std::unordered_map<uint64_t, std::vector<uint64_t>> Seen;
  std::vector<uint64_t> Summary;
  size_t Remembered = 0;
};

} // namespace

BranchAndBound::BranchAndBound(const Region &R, const Objective &Goal,
                               const ExactSettings &Settings,
                               const Order &Start)
    : R(R), Goal(Goal), Settings(Settings), SuccessorMasks(R.size()),
      Branches(R.incumbent()), Stack(R.size() + 1), Path(R.size()), Best{Start},
      BestCost(costOf(R, Start, Goal)) {
  Partial &Root = Stack[0];
  Root.Touched.resize(R.Values.size());
  std::vector<uint32_t> OnlyUses(R.size());
  const FlatLists<NodeId> Readers = R.readers();
  for (NodeId N = 0; N < R.size(); ++N) {
    Demands.push_back(demandOf(R, N, Goal));
    Root.SlotsLeft += Demands[N].Slots;
    Root.ReadyAt.push_back(Demands[N].Release);
    for (const Edge &E : R.Preds[N])
      SuccessorMasks[E.Other] |= uint64_t{1} << N;
    for (const ValueId V : R.Defs[N])
      if (Goal.isScarce(R.Values[V].Bank))
        Root.PressureLeft += Goal.weightOf(R.Values[V]);
    for (const ValueId V : R.Uses[N])
      OnlyUses[N] += Readers[V].size() == 1;
  }
  for (size_t B = 0; B < R.Banks.size(); ++B)
    Root.Live[B] = R.Banks[B].LiveThrough;
  for (ValueId V = 0; V < R.Values.size(); ++V)
    if (R.Values[V].LiveOut) {
      Root.Touched[V] = 1;
      Root.Live[R.Values[V].Bank] += Goal.weightOf(R.Values[V]);
    }
  Root.GapsLeft = Floor.Gaps;

  // Priorities say what goes first, so from below the lowest is tried first.
  const NodeRanking Ranking(R, Goal, Settings.Keys);
  std::ranges::sort(Branches, [&](NodeId A, NodeId B) {
    return Ranking.outranks(B, A, OnlyUses);
  });
}

void BranchAndBound::place(Partial &P, NodeId N, uint32_t Step) const {
  const auto Touch = [&](ValueId V) {
    const LiveValue &Info = R.Values[V];
    if (P.Touched[V]) {
      P.Sums.Gaps += std::min(Step - P.Touched[V], Goal.gapCapOf(Info));
      P.GapsLeft -= Goal.gapCapOf(Info) != 0;
    } else {
      P.Live[Info.Bank] += Goal.weightOf(Info);
    }
    P.Touched[V] = Step;
  };
  for (const ValueId V : R.Defs[N])
    Touch(V);
  uint64_t Excess = 0;
  P.Sums.BankPeaks = 0;
  for (uint32_t B = 0; B < MaxBanks; ++B) {
    Excess += P.Live[B] - std::min(P.Live[B], Goal.Limits[B]);
    P.Sums.Pressure += Goal.isScarce(B) ? P.Live[B] : 0;
    P.Sums.Peak[B] = std::max({P.Sums.Peak[B], P.Live[B], Goal.Limits[B]});
    P.Sums.BankPeaks += P.Sums.Peak[B] - Goal.Limits[B];
  }
  P.Sums.Excess += Excess;
  P.Sums.PeakExcess = std::max(P.Sums.PeakExcess, Excess);
  for (const ValueId V : R.Defs[N]) {
    const LiveValue &Info = R.Values[V];
    P.Live[Info.Bank] -= Goal.weightOf(Info);
    P.PressureLeft -= Goal.isScarce(Info.Bank) ? Goal.weightOf(Info) : 0;
    P.Touched[V] = 0;
  }
  for (const ValueId V : R.Uses[N])
    Touch(V);

  const uint64_t Start =
      P.Core.issue(Demands[N], P.ReadyAt[N], windowTicks(R.Core, Goal));
  for (const Edge &E : R.Preds[N])
    P.ReadyAt[E.Other] =
        std::max(P.ReadyAt[E.Other], Start + edgeTicks(E, Goal));
  P.SlotsLeft -= Demands[N].Slots;
  P.Placed |= uint64_t{1} << N;
}

Measures BranchAndBound::bound(const Partial &P, uint32_t Step) const {
  Measures M;
  if (Settings.PruneBySpillCost) {
    M = P.Sums;
    M.Pressure = std::max(M.Pressure + P.PressureLeft, Floor.Pressure);
    M.Excess = std::max(M.Excess, Floor.Excess);
    M.Gaps += P.GapsLeft;
    for (ValueId V = 0; Goal.GapWeight && V < R.Values.size(); ++V)
      if (const uint32_t Cap = Goal.gapCapOf(R.Values[V]); Cap && P.Touched[V])
        M.Gaps += std::min(Step + 1 - P.Touched[V], Cap) - 1;
  }
  if (Settings.PruneByLength && Goal.CycleWeight) {
    M.Ticks =
        std::max({Floor.Ticks, P.Core.length(), P.Core.Clock + P.SlotsLeft});
    const uint64_t Cycle = P.Core.Clock - P.Core.Clock % TicksPerCycle;
    for (NodeId N = 0; N < R.size(); ++N)
      if (!(P.Placed >> N & 1))
        M.Ticks = std::max(M.Ticks, std::max(P.ReadyAt[N], Cycle) + Depths[N]);
  }
  return M;
}

bool BranchAndBound::isDominated(const Partial &P, uint32_t Step) {
  // Smaller is better in every entry, and the set of nodes fixes their meaning.
  Summary.assign({Goal.ExcessWeight * P.Sums.Excess +
                      Goal.PressureWeight * P.Sums.Pressure +
                      Goal.GapWeight * P.Sums.Gaps,
                  Goal.PeakExcessWeight * P.Sums.PeakExcess});
  if (Goal.BankPeaksWeight)
    Summary.insert(Summary.end(), P.Sums.Peak.begin(), P.Sums.Peak.end());
  for (ValueId V = 0; Goal.GapWeight && V < R.Values.size(); ++V)
    if (P.Touched[V])
      Summary.push_back(
          std::min(Step - P.Touched[V], Goal.gapCapOf(R.Values[V])));
  if (Goal.CycleWeight) {
    Summary.insert(Summary.end(), {P.Core.Clock, P.Core.length()});
    for (size_t I = 0; I < R.Core.ResourceUnits.size(); ++I)
      Summary.push_back(std::max(P.Core.ResourceFree[I], P.Core.Clock));
    for (NodeId N = 0; N < R.size(); ++N)
      if (!(P.Placed >> N & 1) && (SuccessorMasks[N] & P.Placed))
        Summary.push_back(std::max(P.ReadyAt[N], P.Core.Clock));
  }

  if (const auto It = Seen.find(P.Placed); It != Seen.end())
    for (size_t At = 0; At < It->second.size(); At += Summary.size())
      if (std::equal(Summary.begin(), Summary.end(), &It->second[At],
                     std::greater_equal()))
        return true;
  constexpr size_t MaxPerSet = 64;
  if (Remembered < MaxRememberedWords) {
    std::vector<uint64_t> &Known = Seen[P.Placed];
    if (Known.size() < MaxPerSet * Summary.size()) {
      Known.insert(Known.end(), Summary.begin(), Summary.end());
      Remembered += Summary.size() + 4;
    }
  }
  return false;
}

/// Returns false once the budget is spent.
bool BranchAndBound::extend(uint32_t Depth) {
  const Partial &P = Stack[Depth];
  if (Depth == R.size()) {
    Measures M = P.Sums;
    M.Ticks = P.Core.length();
    for (ValueId V = 0; V < R.Values.size(); ++V)
      if (P.Touched[V])
        M.Gaps +=
            std::min(Depth + 2 - P.Touched[V], Goal.gapCapOf(R.Values[V]));
    if (M.cost(Goal) < BestCost) {
      BestCost = M.cost(Goal);
      Best.Sequence = Path;
    }
    return true;
  }
  for (const NodeId N : Branches) {
    if ((P.Placed >> N & 1) || (SuccessorMasks[N] & ~P.Placed))
      continue;
    if (Best.Examined == Settings.Budget)
      return false;
    ++Best.Examined;
    const uint32_t Step = Depth + 2;
    Partial &Next = Stack[Depth + 1] = P;
    place(Next, N, Step);
    Path[R.size() - 1 - Depth] = N;
    if (bound(Next, Step).cost(Goal) >= BestCost ||
        (Settings.PruneByDominance && isDominated(Next, Step)))
      continue;
    if (!extend(Depth + 1))
      return false;
  }
  return true;
}

ExactResult BranchAndBound::run() {
  Best.Optimal = BestCost <= Floor.cost(Goal) || extend(0);
  return Best;
}

ExactResult searchExactly(const Region &R, const Objective &Goal,
                          const ExactSettings &Settings, const Order &Start) {
  if (R.size() > MaxExactNodes || Settings.Budget == 0 ||
      Goal.simulatesSpills() || isTimedAsLoop(R, Goal))
    return {Start};
  return BranchAndBound(R, Goal, Settings, Start).run();
}

} // namespace optsched

//===- ExactSearch.cpp - Branch and bound ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Builds orders from the top down. A partial order is dropped if a lower bound
// on its completions is no better than the best order known, or if an earlier
// partial order of the same nodes was no worse in anything the future can see.
//
//===----------------------------------------------------------------------===//

#include "optsched/Search/ExactSearch.h"
#include "optsched/Cost/Cost.h"
#include "optsched/Cost/Timing.h"
#include "optsched/Search/ListScheduler.h"
#include "optsched/Support/Archive.h"
#include "optsched/Support/Hash.h"

#include <unordered_map>

namespace optsched {

/// Caps the memory of the dominance table.
constexpr size_t MaxRememberedWords = 4 << 20;

namespace {

struct Partial {
  Simulation Core;
  uint64_t Placed = 0;
  PerBank Live{};
  Measures Sums;
  /// What the unplaced nodes must still add.
  int64_t SlotsLeft = 0;
  uint64_t PressureLeft = 0;
  uint64_t GapsLeft = 0;
  /// The step of each live value's latest touch; zero if it is not live. The
  /// entry is step one.
  std::vector<uint8_t> Touched;
};

class BranchAndBound {
public:
  BranchAndBound(const Region &R, const Objective &Goal,
                 const ExactSettings &Settings, const Order &Start);
  ExactResult run();

private:
  void place(Partial &P, NodeId N, uint32_t Step) const;
  int32_t readyAt(const Partial &P, NodeId N) const;
  Measures bound(const Partial &P, uint32_t Step) const;
  bool isDominated(const Partial &P, uint32_t Step);
  bool extend(uint32_t Depth);

  const Region &R;
  const Objective &Goal;
  const ExactSettings &Settings;
  const Measures Floor = lowerBounds(R, Goal);
  const TimedRegion Code{R, Goal};
  const std::vector<int32_t> Heights = Code.heights();
  /// A bit for each node that a node follows, and for each that reads a value.
  std::vector<uint64_t> PredecessorMasks;
  std::vector<uint64_t> ReaderMasks;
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
    : R(R), Goal(Goal), Settings(Settings), PredecessorMasks(R.size()),
      ReaderMasks(R.Values.size()), Branches(R.incumbent()), Path(R.size()),
      Best{Start}, BestCost(costOf(R, Start, Goal)) {
  Partial Root{.Core = {Code, std::vector<uint8_t>(R.size())},
               .SlotsLeft = Code.SlotTicks,
               .GapsLeft = Floor.Gaps,
               .Touched = std::vector<uint8_t>(R.Values.size())};
  std::vector<uint32_t> OnlyUses(R.size());
  const FlatLists<NodeId> Readers = R.readers();
  for (NodeId N = 0; N < R.size(); ++N) {
    for (const Edge &E : R.Preds[N])
      PredecessorMasks[N] |= uint64_t{1} << E.Other;
    for (const ValueId V : R.Defs[N])
      if (Goal.isScarce(R.Values[V].Bank))
        Root.PressureLeft += Goal.weightOf(R.Values[V]);
    for (const ValueId V : R.Uses[N]) {
      ReaderMasks[V] |= uint64_t{1} << N;
      OnlyUses[N] += Readers[V].size() == 1;
    }
  }
  for (size_t B = 0; B < R.Banks.size(); ++B)
    Root.Live[B] = R.Banks[B].LiveThrough;
  const std::vector<NodeId> Definers = R.definers();
  for (ValueId V = 0; V < R.Values.size(); ++V)
    if (Definers[V] == NoNode) {
      Root.Touched[V] = 1;
      Root.Live[R.Values[V].Bank] += Goal.weightOf(R.Values[V]);
    }
  Stack.assign(R.size() + 1, Root);
  const NodeRanking Ranking(R, Goal, Settings.Keys);
  std::ranges::sort(Branches, [&](NodeId A, NodeId B) {
    return Ranking.outranks(A, B, OnlyUses);
  });
}

void BranchAndBound::place(Partial &P, NodeId N, uint32_t Step) const {
  P.Placed |= uint64_t{1} << N;
  // Returns whether that was the value's last touch.
  const auto Release = [&](ValueId V) {
    if (R.Values[V].LiveOut || (ReaderMasks[V] & ~P.Placed))
      return false;
    P.Live[R.Values[V].Bank] -= Goal.weightOf(R.Values[V]);
    P.Touched[V] = 0;
    return true;
  };
  for (const ValueId V : R.Uses[N]) {
    const LiveValue &Info = R.Values[V];
    P.Sums.Gaps += std::min(Step - P.Touched[V], Goal.gapCapOf(Info));
    P.GapsLeft -= Goal.gapCapOf(Info) != 0;
    P.Touched[V] = Step;
    if (Release(V) && R.Nodes[N].IsCopy && Goal.weightOf(Info))
      P.Core.Marks[N] = kernel::IsElided;
  }
  for (const ValueId V : R.Defs[N]) {
    const LiveValue &Info = R.Values[V];
    P.Live[Info.Bank] += Goal.weightOf(Info);
    P.PressureLeft -= Goal.isScarce(Info.Bank) ? Goal.weightOf(Info) : 0;
    P.Touched[V] = Step;
  }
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
  for (const ValueId V : R.Defs[N])
    Release(V);
  P.Core.run({&N, 1});
  P.SlotsLeft -= Code.leastSlots(N);
}

/// The cycle before which the placed nodes keep an unplaced one from starting.
int32_t BranchAndBound::readyAt(const Partial &P, NodeId N) const {
  int32_t Ready = 0;
  for (const Edge &E : Code.Inputs[N])
    if (P.Placed >> E.Other & 1)
      Ready = std::max(Ready, P.Core.arrival(E, N));
  // A copy that vanishes does not wait for dispatch.
  return R.Nodes[N].IsCopy ? Ready : std::max(Ready, P.Core.nextCycle());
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
    kernel::Progress End = P.Core.progress();
    End.Dispatched += P.SlotsLeft;
    End.Finished = std::max(End.Finished, End.Dispatched);
    for (NodeId N = 0; N < R.size(); ++N)
      if (!(P.Placed >> N & 1))
        End.Finished = std::max(
            End.Finished, int64_t{readyAt(P, N) + Heights[N]} * TicksPerCycle);
    M.Ticks =
        std::max<uint64_t>(Floor.Ticks, kernel::timeOfRun(&Code.Core, End));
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
    // An earlier micro-op can take a port from a more urgent one, so only equal
    // pipelines compare.
    const kernel::Pipeline &Pipe = P.Core.Pipe;
    std::vector<int32_t> Times{Pipe.Cycle, Pipe.Ticks, Pipe.Finish,
                               Pipe.WrittenBack};
    for (NodeId N = 0; N < R.size(); ++N)
      if (!(P.Placed >> N & 1))
        Times.push_back(readyAt(P, N));
    const uint64_t State = hash64(serialize(Times, P.Core.Ring));
    Summary.insert(Summary.end(), {State, ~State});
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
    M.Ticks = kernel::timeOfRun(&Code.Core, P.Core.progress());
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
    if ((P.Placed >> N & 1) || (PredecessorMasks[N] & ~P.Placed))
      continue;
    if (Best.Examined == Settings.Budget)
      return false;
    ++Best.Examined;
    const uint32_t Step = Depth + 2;
    Partial &Next = Stack[Depth + 1] = P;
    place(Next, N, Step);
    Path[Depth] = N;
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
      std::ranges::any_of(R.Nodes,
                          [](const Node &Own) {
                            return Own.Accumulator || Own.Replaces != NoValue ||
                                   Own.Fixes != NoValue;
                          }) ||
      Goal.simulatesSpills() || (Goal.TimesLoops && !R.Carried.empty()))
    return {Start};
  return BranchAndBound(R, Goal, Settings, Start).run();
}

} // namespace optsched

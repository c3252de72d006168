//===- Overlap.cpp - Searching across the turns of a loop -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Plan/Overlap.h"
#include "optsched/Cost/Estimate.h"
#include "optsched/Model/GraphTransforms.h"
#include "optsched/Plan/Planner.h"
#include "optsched/Search/ListScheduler.h"
#include "optsched/Search/Solver.h"

#include <random>

namespace optsched {

namespace {
/// The body as a region, wherever the window now lies.
class Rotation {
public:
  explicit Rotation(const LoopModel &Loop)
      : Now{Loop.Body.incumbent(), std::vector<uint32_t>(Loop.Body.size())},
        Loop(&Loop) {}

  FusedRegion region() const;
  /// Takes an order of what region() gave, and then moves its last \p Count
  /// nodes to the front.
  void advance(const FusedRegion &Fused, const Order &Sequence, size_t Count);
  /// Advances by a random order and a random count.
  void shake(std::mt19937 &Random);
  /// The same sequence, with the branch last.
  Rotation settled() const;

  Overlap Now;
  uint32_t MaxLag = 0;

private:
  NodeId branch() const { return Loop->Body.size() - 1; }
  /// How many runs of the body lie between the two ends.
  uint32_t span(NodeId From, NodeId To, uint32_t Distance) const {
    return Distance + Now.Lags[To] - Now.Lags[From];
  }
  void rotate(size_t Count);
  void addEdges(Region &R, const std::vector<uint32_t> &Places) const;
  uint32_t copiesOf(const LoopValue &V,
                    const std::vector<uint32_t> &Places) const;
  void addValues(Region &R, const std::vector<uint32_t> &Places) const;

  const LoopModel *Loop;
};
} // namespace

/// One for each turn by which a value outlives the claim on its register.
uint32_t Rotation::copiesOf(const LoopValue &V,
                            const std::vector<uint32_t> &Places) const {
  uint32_t Copies = 0;
  for (const auto &[Reader, Distance] : V.Reads)
    if (const uint32_t Runs =
            V.Def == NoNode ? 0 : span(V.Claimer, Reader, Distance))
      Copies = std::max(Copies, Runs - (Places[Reader] <= Places[V.Claimer]));
  return Copies;
}

void Rotation::addEdges(Region &R, const std::vector<uint32_t> &Places) const {
  std::vector<std::vector<Edge>> Preds(R.size());
  const auto Add = [&](const LoopEdge &E) {
    const uint32_t Span = span(E.From, E.To, E.Distance);
    const NodeId From = Places[E.From];
    const NodeId To = Places[E.To];
    if (Span == 0 && From != To)
      Preds[To].push_back({From, E.Latency, E.Waits});
    else if (Span == 1 && E.Waits && To <= From)
      R.Carried.push_back({From, To, E.Latency});
  };
  std::ranges::for_each(Loop->Edges, Add);
  for (NodeId N = 0; N < branch(); ++N) {
    Add({branch(), N, 1});
    Add({N, branch(), MaxLag});
  }
  // LLVM puts the copies for the next turn before the branch. In order, that of
  // a vector or a float takes a cycle of its own.
  Node &Branch = R.Nodes[Places[branch()]];
  for (const LoopValue &V : Loop->Values) {
    const uint32_t Copies = copiesOf(V, Places);
    if (!Copies || R.Core.ReorderWindow)
      continue;
    const bool BeginsNow = V.Info.Bank && !(Branch.IssueRules & BeginsCycle);
    Branch.Slots = saturateToByte(
        Branch.Slots + Copies * (V.Info.Bank ? R.Core.IssueWidth : 1) -
        BeginsNow);
    Branch.IssueRules |= BeginsNow * BeginsCycle;
    for (const NodeId N : {V.Claimer, V.Def})
      Add({N, branch(),
           Now.Lags[N] - Now.Lags[branch()] + (Places[N] > Places[branch()]),
           Loop->Body.Nodes[N].Latency, true});
  }
  // Only a region with such an edge is timed as a loop.
  R.Carried.push_back({Places[branch()], Places[branch()], 1});
  for (std::vector<Edge> &Own : Preds)
    appendEdges(R.Preds, Own);
}

/// A value that is read some runs later is several: each run copies it on.
void Rotation::addValues(Region &R, const std::vector<uint32_t> &Places) const {
  std::vector<std::pair<uint32_t, ValueId>> Defs;
  std::vector<std::pair<uint32_t, ValueId>> Uses;
  for (const LoopValue &V : Loop->Values) {
    const bool IsInvariant = V.Def == NoNode;
    std::map<uint32_t, ValueId> ByAge;
    const auto OfAge = [&](uint32_t Age) {
      const auto [It, IsNew] = ByAge.try_emplace(Age, R.Values.size());
      if (IsNew)
        R.Values.push_back(V.Info);
      return It->second;
    };
    if (!IsInvariant)
      Defs.emplace_back(Places[V.Def], OfAge(0));
    for (const auto &[Reader, Distance] : V.Reads)
      Uses.emplace_back(Places[Reader],
                        OfAge(IsInvariant ? 0 : span(V.Def, Reader, Distance)));
    const auto [Oldest, OldestId] = *ByAge.rbegin();
    for (const auto &[Age, Id] : ByAge)
      R.Values[Id].LiveOut = IsInvariant || Age < Oldest;
    if (IsInvariant)
      continue;
    R.Banks[V.Info.Bank].LiveThrough +=
        (Oldest + 1 - ByAge.size()) * V.Info.Weight;
    if (Oldest + span(V.Claimer, V.Def, 0) && !V.Reads.empty())
      R.Nodes[Places[V.Claimer]].Replaces = OldestId;
  }
  std::ranges::sort(Uses);
  Uses.erase(std::ranges::unique(Uses).begin(), Uses.end());
  R.Defs = FlatLists<ValueId>::group(R.size(), Defs);
  R.Uses = FlatLists<ValueId>::group(R.size(), Uses);
}

FusedRegion Rotation::region() const {
  const Region &Body = Loop->Body;
  Region R{.Core = Body.Core, .Banks = Body.Banks};
  for (const NodeId N : Now.Sequence) {
    R.Nodes.push_back(Body.Nodes[N]);
    R.MicroOps.append(Body.MicroOps[N]);
  }
  const std::vector<uint32_t> Places = positionsIn(Now.Sequence);
  addEdges(R, Places);
  addValues(R, Places);
  std::vector<NodePair> Adjacent = Loop->Adjacent;
  for (auto &[First, Second] : Adjacent)
    std::tie(First, Second) = std::pair(Places[First], Places[Second]);
  FusedRegion Fused = fuse(R, Adjacent);
  pruneImpliedEdges(Fused.Graph);
  return Fused;
}

void Rotation::rotate(size_t Count) {
  Order &Sequence = Now.Sequence;
  for (const NodeId N : std::span(Sequence).last(Count))
    ++Now.Lags[N];
  std::ranges::rotate(Sequence, Sequence.end() - std::ptrdiff_t(Count));
}

void Rotation::advance(const FusedRegion &Fused, const Order &Sequence,
                       size_t Count) {
  Order Next = Fused.expand(Sequence);
  for (NodeId &N : Next)
    N = Now.Sequence[N];
  Now.Sequence = std::move(Next);
  for (size_t I = 0; I < Count; ++I)
    rotate(Fused.Members[Sequence[Sequence.size() - 1 - I]].size());
}

void Rotation::shake(std::mt19937 &Random) {
  const FusedRegion Fused = region();
  const Order Sequence = randomOrder(Fused.Graph, Random());
  advance(Fused, Sequence, Random() % Sequence.size());
}

Rotation Rotation::settled() const {
  Rotation Own = *this;
  Own.rotate(branch() - positionsIn(Now.Sequence)[branch()]);
  for (const uint32_t Least = Own.Now.Lags[branch()];
       uint32_t &Lag : Own.Now.Lags)
    Lag -= Least;
  return Own;
}

/// Such a core has few registers, and spills cheaply.
static Objective outOfOrderObjective(const Region &R, const Options &Opts,
                                     EffortLevel Level) {
  Surroundings Around{.LoopDepth = 1};
  std::ranges::transform(R.Banks, Around.Budget.begin(), &Bank::Limit);
  return spillObjective(
      recipesFor(Opts, Level, Around.Core, /*SeeksTime=*/true).front(), R,
      Around);
}

static Objective inOrderObjective(const Region &R, bool SavesNoMore) {
  constexpr uint32_t Cycle = 10 * CyclePrice;
  // Where a plan copies a vector or a float, the allocator often adds more.
  const uint16_t Copy =
      std::ranges::any_of(R.Values, &LiveValue::Bank) ? 2 * Cycle : Cycle / 2;
  // The slight price on every register keeps lives short where time is equal.
  Objective Goal{.ScarceBanks = static_cast<uint8_t>((1 << R.Banks.size()) - 1),
                 .Lookahead = 32,
                 .ExcessWeight = Cycle / 2,
                 .PressureWeight = 1,
                 .CycleWeight = Cycle,
                 .MissPrices = {Copy, Copy, Copy},
                 .TimesLoops = true,
                 .RelaxedQuarters = static_cast<uint8_t>(4 * RelaxedCoreShare)};
  const PerBank Peak = measurePressure(R, R.incumbent(), Goal).Peak;
  for (size_t B = 0; B < R.Banks.size(); ++B) {
    const Bank &Own = R.Banks[B];
    const uint32_t Free = SavesNoMore ? Own.FreeLimit : Own.Limit;
    Goal.Limits[B] = std::clamp<uint32_t>(Peak[B], std::max(Free, 1U) - 1,
                                          std::max<uint32_t>(Own.Limit, 1));
  }
  return Goal;
}

std::vector<Overlap> searchOverlap(const LoopModel &Loop, uint32_t MaxLag,
                                   const Options &Opts, EffortLevel Level,
                                   bool SavesNoMore) {
  constexpr uint32_t SteadyRounds = 6;
  constexpr uint32_t SmallBody = 64;
  // Each turn of lag adds a copy of the body to the function.
  constexpr double PriceOfLag = 0.04;
  // The model's error, as the allocator's copies cause it.
  constexpr double NearlyAsGood = 1.08;
  const Region First = Rotation(Loop).region().Graph;
  const CoreKind Core =
      First.Core.ReorderWindow ? CoreKind::OutOfOrder : CoreKind::InOrder;
  const Objective Goal = Core == CoreKind::OutOfOrder
                             ? outOfOrderObjective(First, Opts, Level)
                             : inOrderObjective(First, SavesNoMore);
  const auto CostOf = [&](const Region &R) {
    return static_cast<double>(costOf(R, R.incumbent(), Goal));
  };
  const double CostBefore = CostOf(First);
  const double Enough = CostBefore * (1 - LeastLoopGain[Core]);
  if (idealCycles(First).Modelled * Goal.CycleWeight >= Enough)
    return {};
  // A small body takes little time, and has much to gain from each cycle.
  const uint32_t Rotations =
      rowOf(Level).Rotations * std::clamp(SmallBody / First.size(), 1U, 4U);
  std::mt19937 Random(Opts.Search.Seed);
  std::map<double, Overlap> ByCost{{CostBefore, Rotation(Loop).Now}};
  // A large one is as long as any latency.
  for (uint32_t Lag = 0; Lag <= (First.size() > SmallBody ? 1 : MaxLag);
       ++Lag) {
    Rotation Window(Loop);
    Window.MaxLag = Lag;
    const double BestBefore = ByCost.begin()->first;
    for (uint32_t Round = 0; Round < (Lag ? Rotations : 1); ++Round) {
      // The colony soon finds the same order wherever the window lies.
      const bool Shakes = Round >= SteadyRounds && Round % 4 == 0;
      if (Shakes || !Round)
        Window.Now = ByCost.begin()->second;
      if (Shakes)
        Window.shake(Random);
      const FusedRegion Fused = Window.region();
      Job J{Fused.Graph, {{Goal}}, static_cast<uint32_t>(Random())};
      planPass(J.Passes[0], PassRole::Only, Opts.Search, Level, J.Graph, {});
      // Each round goes on from the one before.
      for (Stage &Own : J.Passes[0].Stages)
        Own.Rounds = Lag ? (Own.Rounds + 2) / 3 : Own.Rounds;
      const uint32_t Size = J.Graph.size();
      Window.advance(Fused, solveOnCpu(J).Sequence,
                     Size / 4 + Random() % (Size / 2 + 1));
      const Rotation Settled = Window.settled();
      ByCost.emplace(CostOf(Settled.region().Graph) *
                         (1 + PriceOfLag * std::ranges::max(Settled.Now.Lags)),
                     Settled.Now);
    }
    if (Lag && ByCost.begin()->first == BestBefore)
      break;
  }
  std::vector<Overlap> Best;
  for (const auto &[Cost, Turns] : ByCost)
    if (Cost < std::min(Enough, ByCost.begin()->first * NearlyAsGood) &&
        Best.size() < rowOf(Level).LoopPlans)
      Best.push_back(Turns);
  return Best;
}

Overlap randomOverlap(const LoopModel &Loop, uint32_t MaxLag, uint32_t Seed) {
  std::mt19937 Random(Seed);
  Rotation Window(Loop);
  Window.MaxLag = MaxLag;
  for (uint32_t Left = 1 + Random() % 24; Left; --Left)
    Window.shake(Random);
  return Window.settled().Now;
}

} // namespace optsched

//===- Bottleneck.cpp - What limits allocated code ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Cost/Bottleneck.h"
#include "optsched/Cost/Timing.h"

#include <bit>
#include <set>

namespace optsched {

/// Enough for a loop's dependences, and its core, to settle.
constexpr uint32_t SettlingTurns = 12;

/// Spills are the cause if they raise the highest demand by more than this.
constexpr double SpillsMargin = 1.05;

static double inCycles(int64_t Ticks) {
  return static_cast<double>(Ticks) / double{TicksPerCycle};
}

/// Runs the code on a core with no limit but its latencies.
static double findLongestChain(const TimedRegion &Code,
                               std::vector<NodeId> &Chain) {
  const uint32_t Size = Code.size();
  const uint32_t Turns = Code.Turns ? 2 * SettlingTurns : 1;
  // Each turn has its own numbers for the nodes.
  std::vector<int32_t> Start(size_t{Turns} * Size);
  std::vector<NodeId> Before(Start.size(), NoNode);
  std::vector<std::pair<int32_t, NodeId>> Last(Turns);
  for (NodeId At = 0; At < Start.size(); ++At) {
    const NodeId N = At % Size;
    for (const Edge &Input : Code.Inputs[N]) {
      const bool IsCarried = Input.Other >= N;
      if (IsCarried && At < Size)
        continue;
      const NodeId From = At - N + Input.Other - (IsCarried ? Size : 0);
      if (Start[From] + Input.Latency > Start[At]) {
        Start[At] = Start[From] + Input.Latency;
        Before[At] = From;
      }
    }
    Last[At / Size] =
        std::max(Last[At / Size], {Start[At] + Code.Tails[N], At});
  }
  for (NodeId At = Last.back().second; At != NoNode; At = Before[At])
    if (At / Size == Turns / 2)
      Chain.push_back(At % Size);
  std::ranges::reverse(Chain);
  return Code.Turns ? (Last.back().first - Last[SettlingTurns - 1].first) /
                          double{SettlingTurns}
                    : Last.back().first;
}

namespace {
struct PortLoad {
  PortSet Busiest = 0;
  double Most = 0;
  decltype(Bottleneck::PortUse) Use{};
};
} // namespace

/// The evenest spread. The set of ports with the most work for each, of that
/// which is confined to it, does no other. The rest is spread likewise. This is
/// exact, where the search makes do with a few sets.
static PortLoad spreadOverPorts(const Region &R) {
  std::map<PortSet, int64_t> Work = workByPorts(R);
  PortLoad Load;
  while (!Work.empty()) {
    std::set<PortSet> Unions;
    for (const auto &Own : Work) {
      for (const PortSet Earlier : std::set(Unions))
        Unions.insert(Earlier | Own.first);
      Unions.insert(Own.first);
    }
    PortSet Densest = 0;
    double Most = 0;
    for (const PortSet Ports : Unions) {
      double Cycles = 0;
      for (const auto &[Set, Amount] : Work)
        Cycles += Set & ~Ports ? 0 : static_cast<double>(Amount);
      if (Cycles /= std::popcount(Ports); !Densest || Cycles > Most)
        std::tie(Densest, Most) = std::pair(Ports, Cycles);
    }
    if (!Load.Busiest)
      std::tie(Load.Busiest, Load.Most) = std::pair(Densest, Most);
    for (size_t Port = 0; Port < Load.Use.size(); ++Port)
      Load.Use[Port] += Densest >> Port & 1 ? Most : 0;
    for (const auto &[Set, Amount] : std::exchange(Work, {}))
      if (Set & ~Densest)
        Work[Set & ~Densest] += Amount;
  }
  return Load;
}

/// For straight code: the ports' first micro-op must wait for its operands, and
/// what follows their last takes time too.
static double withRamps(const TimedRegion &Code, const PortLoad &Load) {
  const std::vector<int32_t> Heights = Code.heights();
  std::vector<int32_t> Depths(Code.size());
  int32_t Head = INT16_MAX;
  int32_t Tail = INT16_MAX;
  for (NodeId N = 0; N < Code.size(); ++N) {
    for (const Edge &Input : Code.Inputs[N])
      Depths[N] = std::max(Depths[N], Depths[Input.Other] + Input.Latency);
    for (const MicroOp &Op : Code.R.MicroOps[N])
      if (Op.Ports && !(Op.Ports & ~Load.Busiest) && !Code.R.Nodes[N].IsCopy) {
        Head = std::min(Head, Op.Delay < 0 ? 0 : Depths[N]);
        Tail =
            std::min(Tail, Heights[N] - Op.Cycles - std::max<int>(Op.Delay, 0));
      }
  }
  return Load.Busiest ? Head + Load.Most + Tail : 0;
}

static Demands demandsOf(const Region &R, const PortLoad &Load,
                         std::vector<NodeId> &Chain) {
  const TimedRegion Code(R, {.TimesLoops = true});
  Demands Needed{inCycles(Code.SlotTicks), Load.Most,
                 findLongestChain(Code, Chain)};
  Needed.Together =
      std::max(Needed.most(), Code.Turns ? 0 : withRamps(Code, Load));
  return Needed;
}

/// As if registers were free, for the roles from \p Least on.
static Region withoutOverhead(Region R, std::span<const Role> Roles,
                              Role Least) {
  const auto Vanishes = [&](NodeId N) {
    return Roles[N] >= Least && Roles[N] != Role::FoldedSpill;
  };
  FlatLists<MicroOp> Kept;
  for (NodeId N = 0; N < R.size(); ++N) {
    for (const MicroOp &Op : R.MicroOps[N])
      if (Roles[N] != Role::FoldedSpill ||
          (Op.Ports != R.Core.LoadPorts && Op.Ports != R.Core.StorePorts))
        Kept.Items.push_back(Op);
    Kept.close();
    if (Vanishes(N))
      R.Nodes[N] = {.Latency = 0, .IsCopy = true};
  }
  R.MicroOps = std::move(Kept);
  for (Edge &E : R.Preds.Items)
    E.Latency = Vanishes(E.Other) ? 0 : E.Latency;
  for (CarriedEdge &E : R.Carried)
    E.Latency = Vanishes(E.From) ? 0 : E.Latency;
  return R;
}

static double simulate(const Region &R) {
  TimedRegion Code(R, {.TimesLoops = true});
  Code.Turns = Code.Turns ? SettlingTurns : 0;
  Simulation Core(Code, {});
  const auto Ticks = static_cast<int64_t>(Core.time(R.incumbent()));
  return inCycles(Code.Turns ? Ticks : Core.progress().Finished);
}

Bottleneck findBottleneck(const Region &R, std::span<const Role> Roles) {
  const PortLoad Load = spreadOverPorts(R);
  Bottleneck Found{.BusiestPorts = Load.Busiest, .PortUse = Load.Use};
  const Demands &Needed = Found.Needed = demandsOf(R, Load, Found.Chain);
  // A few turns, or the ends of straight code, can hide a part of a cycle.
  Found.Cycles = std::max(simulate(R), Needed.Together);
  const auto Without = [&](Role Least) {
    std::vector<NodeId> Unused;
    const Region Bare = withoutOverhead(R, Roles, Least);
    return demandsOf(Bare, spreadOverPorts(Bare), Unused);
  };
  Found.Bound = std::min(Without(Role::Move).Together, Needed.Together);
  Found.Cause = Needed.most() > SpillsMargin * Without(Role::Spill).most()
                    ? Limiter::Spills
                : Needed.Chain == Needed.most() ? Limiter::Chain
                : Needed.Ports == Needed.most() ? Limiter::Ports
                                                : Limiter::FrontEnd;
  return Found;
}

} // namespace optsched

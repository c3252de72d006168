//===- Overlap.h - Searching across the turns of a loop -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A loop's turns make one endless sequence, of which its body is a window. To
// move that window changes nothing but which instructions can pass each other.
// So the colony orders the body, the window moves on, and the colony orders it
// again. Whatever has passed the branch is then of an earlier turn.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLAN_OVERLAP_H
#define OPTSCHED_PLAN_OVERLAP_H

#include "optsched/Config/Options.h"
#include "optsched/Model/Fusion.h"

namespace optsched {

/// A dependence on the turn that is so many before.
struct LoopEdge {
  NodeId From;
  NodeId To;
  uint32_t Distance = 0;
  uint8_t Latency = 0;
  bool Waits = false;
};

struct LoopValue {
  LiveValue Info;
  /// NoNode if it is made before the loop.
  NodeId Def = NoNode;
  /// The node that first takes its register, through tied operands.
  NodeId Claimer = NoNode;
  /// Each reader, and its distance in turns.
  std::vector<std::pair<NodeId, uint32_t>> Reads;
};

/// The last node is the branch.
struct LoopModel {
  /// Has the core, the banks, the nodes and their micro-ops.
  Region Body;
  std::vector<LoopEdge> Edges;
  std::vector<LoopValue> Values;
  std::vector<NodePair> Adjacent;
};

/// An order of the body, and for each node the turns by which it lags.
struct Overlap {
  Order Sequence;
  std::vector<uint32_t> Lags;

  bool operator==(const Overlap &) const = default;
};

/// A loop that gains less of its time is not worth more code. Out of order,
/// much of the estimate is a price for issue slots, which no overlap saves.
constexpr PerCore<double> LeastLoopGain{{0.025, 0.05}};

/// Gives the best few of those that gain, the best first. Their branch is last
/// and has no lag, so nothing runs before it is known to be needed. Where
/// \p SavesNoMore, registers that the caller owns are taken only if the loop
/// needs them already.
std::vector<Overlap> searchOverlap(const LoopModel &Loop, uint32_t MaxLag,
                                   const Options &Opts, EffortLevel Level,
                                   bool SavesNoMore);

Overlap randomOverlap(const LoopModel &Loop, uint32_t MaxLag, uint32_t Seed);

} // namespace optsched

#endif // OPTSCHED_PLAN_OVERLAP_H

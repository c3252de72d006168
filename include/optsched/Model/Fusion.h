//===- Fusion.h - Keeping instructions adjacent ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Macro-fusion pairs, memory clusters and short lives of fixed registers must
// not be pulled apart. Making each such group one node frees every search from
// knowing about them.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_MODEL_FUSION_H
#define OPTSCHED_MODEL_FUSION_H

#include "optsched/Model/Region.h"

namespace optsched {

using NodePair = std::pair<NodeId, NodeId>;

struct FusedRegion {
  Region Graph;
  /// For each node of Graph, the original nodes in their original order.
  FlatLists<NodeId> Members;

  /// Turns an order of Graph into one of the original region.
  Order expand(const Order &Sequence) const;
};

/// Fuses both nodes of each pair, along with whatever has to lie between them.
/// Values that live and die inside one group disappear.
FusedRegion fuse(const Region &R, const std::vector<NodePair> &Pairs);

} // namespace optsched

#endif // OPTSCHED_MODEL_FUSION_H

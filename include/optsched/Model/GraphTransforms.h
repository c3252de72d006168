//===- GraphTransforms.h - Fewer or more edges ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_MODEL_GRAPHTRANSFORMS_H
#define OPTSCHED_MODEL_GRAPHTRANSFORMS_H

#include "optsched/Model/Region.h"

namespace optsched {

/// Drops edges that a path of two edges implies, latency included. Memory
/// dependences are otherwise quadratic in number. Edges from a definition to
/// its readers stay.
void pruneImpliedEdges(Region &R);

/// What a node must be no worse at to be placed ahead of another.
struct Superiority {
  bool Pressure = false;
  bool Latency = false;
  /// Repeat until no edge is added.
  bool Repeat = false;
};

/// Orders independent nodes A < B where A needs nothing that B does not, and
/// all that needs B needs A, and putting A first is no worse by \p Rule.
/// Returns the edges added. Regions above 2,000 nodes are left alone.
uint32_t addSuperiorityEdges(Region &R, Superiority Rule);

} // namespace optsched

#endif // OPTSCHED_MODEL_GRAPHTRANSFORMS_H

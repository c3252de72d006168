//===- Move.h - A change to an order --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Annealing keeps its order from the last instruction up, as costs are walked.
// A move has already been made in that order when the ledgers price it.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SEARCH_ANNEALING_MOVE_H
#define OPTSCHED_SEARCH_ANNEALING_MOVE_H

#include "optsched/Model/Region.h"

namespace optsched {

struct Move {
  /// The positions that it rewrote, and the nodes that they held.
  uint32_t Begin = 0;
  uint32_t End = 0;
  std::span<const NodeId> Old;
  /// How many nodes travelled. The others moved by that many places.
  uint32_t Carried = 0;
};

/// Past a move, ledgers follow its effects for at most this many nodes.
constexpr uint32_t MaxTail = 96;

} // namespace optsched

#endif // OPTSCHED_SEARCH_ANNEALING_MOVE_H

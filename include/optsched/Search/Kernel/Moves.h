//===- Moves.h - The moves that local search draws ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A move carries some nodes up or down past others, and drags along those that
// depend on them. So every move is legal, and whole expressions can change
// places.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SEARCH_KERNEL_MOVES_H
#define OPTSCHED_SEARCH_KERNEL_MOVES_H

#include "optsched/Search/Kernel/Dialect.h"

KERNEL_BEGIN

struct MoveShape {
  /// How many places it covers.
  uint32_t Distance;
  /// It ends before it would drag more nodes than this, which is beside one
  /// that needs what it carries.
  uint32_t MostDragged;
  /// From how far behind its first node it takes along those that are linked to
  /// that node. Otherwise an expression would leave its operands behind.
  uint32_t Escort;
};

/// Half of the moves are short and plain, which is what fills stalls. The
/// others' sizes are spread over powers of two, and each beyond 128 places is
/// half as likely as the one before. There must be some places \p Ahead.
KERNEL_FN struct MoveShape drawMove(uint32_t *Stream, uint32_t Ahead) {
  const uint32_t Bits = nextRandom(Stream);
  const uint32_t More = nextRandom(Stream);
  const bool IsShort = (More & 0x20) != 0;
  const uint32_t Scale =
      4 + ((Bits >> 16) & 3) + (uint32_t)KERNEL_LEADING_ZEROS(Bits | 1U << 22);
  struct MoveShape Shape;
  Shape.Distance = 1 + below(Bits, IsShort ? 8 : 1U << Scale) % Ahead;
  Shape.MostDragged = 1U << (More & 7);
  Shape.Escort = IsShort || !(More & 0x18)
                     ? 0
                     : 1 + below(More >> 16, 2U << below(More & 0xff00, 7));
  return Shape;
}

/// How much worse a move may be: exponential, with a mean near \p Temperature.
KERNEL_FN uint64_t drawTolerance(uint32_t Bits, uint32_t Temperature) {
  const uint32_t Sixteenths =
      11 * (uint32_t)KERNEL_LEADING_ZEROS(Bits | 0xffffU) + (Bits & 7);
  return ((uint64_t)Temperature * Sixteenths) >> 4;
}

KERNEL_END

#endif // OPTSCHED_SEARCH_KERNEL_MOVES_H

//===- Worker.h - One lane and its scratch --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SEARCH_KERNEL_WORKER_H
#define OPTSCHED_SEARCH_KERNEL_WORKER_H

#include "optsched/Search/Kernel/Layout.h"

KERNEL_BEGIN

/// One lane's view of the group's memory. Index its own arrays with slot().
struct Worker {
  KERNEL_SHARED const uint32_t *Image;
  KERNEL_SHARED const struct WindowHeader *Header;
  KERNEL_SHARED const struct WindowNode *Nodes;
  KERNEL_SHARED uint32_t *Trails;
  /// While ants run: the colony's best order, and each node's step in it.
  KERNEL_SHARED const uint8_t *Best;
  KERNEL_SHARED const uint8_t *Places;
  /// A word for each node, whose meaning is up to the caller.
  KERNEL_SHARED uint32_t *Words;
  KERNEL_SHARED uint64_t *Ring;
  KERNEL_SHARED uint16_t *Stamps;
  KERNEL_SHARED uint8_t *Order;
  KERNEL_SHARED uint8_t *Backup;
  /// Copies of header fields that the innermost loops read.
  uint32_t Size;
  int32_t Limits[3];
};

KERNEL_FN uint32_t low(uint32_t Pair) { return Pair & 0xffffU; }
KERNEL_FN uint32_t high(uint32_t Pair) { return Pair >> 16; }
KERNEL_FN uint32_t valueIn(uint32_t Operand) { return Operand & 1023; }
KERNEL_FN uint32_t weightIn(uint32_t Operand) { return (Operand >> 10) & 63; }
KERNEL_FN int32_t gapCapIn(uint32_t Operand) {
  return (int32_t)((Operand >> 24) & 63);
}
KERNEL_FN int32_t stampOf(uint32_t State) {
  return (int32_t)(State & ((1 << StampBits) - 1));
}

KERNEL_END

#endif // OPTSCHED_SEARCH_KERNEL_WORKER_H

//===- Worker.h - One lane and its scratch --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SEARCH_KERNEL_WORKER_H
#define OPTSCHED_SEARCH_KERNEL_WORKER_H

#include "optsched/Search/Kernel/Layout.h"

KERNEL_BEGIN

/// One lane's view of the group's memory. Lanes' arrays are interleaved, so
/// that they fall in different memory banks: index them with slot().
struct Worker {
  KERNEL_SHARED const uint32_t *Image;
  KERNEL_SHARED const struct WindowHeader *Header;
  KERNEL_SHARED const struct WindowNode *Nodes;
  KERNEL_SHARED uint32_t *Trails;
  /// A word for each node, whose meaning is up to the caller.
  KERNEL_SHARED uint32_t *Words;
  KERNEL_SHARED int32_t *ResourceFree;
  KERNEL_SHARED uint16_t *Stamps;
  KERNEL_SHARED uint8_t *Order;
  KERNEL_SHARED uint8_t *Backup;
  /// Copies of header fields that the innermost loops read.
  uint32_t Size;
  int32_t Limits[3];
  int32_t ReorderTicks;
};

KERNEL_FN uint32_t slot(uint32_t Index) { return Index * KERNEL_LANES; }
KERNEL_FN uint32_t low(uint32_t Pair) { return Pair & 0xffffU; }
KERNEL_FN uint32_t high(uint32_t Pair) { return Pair >> 16; }
KERNEL_FN uint32_t valueIn(uint32_t Operand) { return Operand & 1023; }
KERNEL_FN uint32_t weightIn(uint32_t Operand) { return (Operand >> 10) & 63; }
KERNEL_FN int32_t stampOf(uint32_t State) {
  return (int32_t)(State & ((1 << StampBits) - 1));
}

KERNEL_END

#endif // OPTSCHED_SEARCH_KERNEL_WORKER_H

//===- LocalSearch.h - Annealing one order --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A move carries one node up or down past a few others, and drags along those
// that depend on it. So every move is legal, and a whole expression can travel
// at once. Each chain of moves is a single lane.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SEARCH_KERNEL_LOCALSEARCH_H
#define OPTSCHED_SEARCH_KERNEL_LOCALSEARCH_H

#include "optsched/Search/Kernel/Walk.h"

KERNEL_BEGIN

enum { MaxDraggedNodes = 12, DraggedMark = 0x7fffffff };

/// The positions that a move rewrote. Their old nodes are in the backup.
struct Move {
  int32_t First;
  int32_t End;
  int32_t Direction;
};

/// Leaves marks in the nodes' words, which priceOrder() then overwrites.
KERNEL_FN struct Move makeMove(const struct Worker *W, uint32_t Bits) {
  const int32_t Size = (int32_t)W->Size;
  struct Move M;
  M.Direction = (Bits & 0x10000U) ? 1 : -1;
  M.First = (int32_t)below(Bits, W->Size - 1) + (M.Direction < 0);
  int32_t ToPass = 1 + (int32_t)((Bits >> 20) & ((Bits & 0x60000U) ? 7 : 31));

  W->Words[slot(W->Order[slot(M.First)])] = DraggedMark;
  int32_t Write = M.First;
  int32_t Dragged = 0;
  for (M.End = M.First;
       M.End >= 0 && M.End < Size && ToPass > 0 && Dragged <= MaxDraggedNodes;
       M.End += M.Direction) {
    const uint8_t N = W->Order[slot(M.End)];
    W->Backup[slot(M.End)] = N;
    if (W->Words[slot(N)] != DraggedMark) {
      W->Order[slot(Write)] = N;
      Write += M.Direction;
      --ToPass;
      continue;
    }
    ++Dragged;
    const uint32_t Range =
        M.Direction > 0 ? W->Nodes[N].EdgesAbove : W->Nodes[N].EdgesBelow;
    for (uint32_t At = low(Range); At < high(Range); ++At)
      W->Words[slot(W->Image[At] & 255)] = DraggedMark;
  }
  for (int32_t At = M.First; At != M.End; At += M.Direction) {
    const uint8_t N = W->Backup[slot(At)];
    if (W->Words[slot(N)] == DraggedMark) {
      W->Order[slot(Write)] = N;
      Write += M.Direction;
    }
  }
  return M;
}

/// How much worse a move may be: exponential, with a mean near \p Temperature.
KERNEL_FN uint64_t drawTolerance(uint32_t Bits, uint32_t Temperature) {
  const uint32_t Sixteenths =
      11 * (uint32_t)KERNEL_LEADING_ZEROS(Bits | 0xffffU) + (Bits & 7);
  return ((uint64_t)Temperature * Sixteenths) >> 4;
}

/// Anneals the lane's order, which costs \p Cost, and returns what it costs
/// then.
KERNEL_FN uint64_t anneal(const struct Worker *W, uint64_t Cost,
                          uint32_t Temperature, uint32_t Stream) {
  for (uint32_t N = 0; N < W->Size; ++N)
    W->Words[slot(N)] = 0;
  const uint32_t Moves = W->Header->MovesPerStep;
  for (uint32_t I = 0; I < Moves; ++I) {
    const struct Move M = makeMove(W, nextRandom(&Stream));
    const uint64_t NewCost = priceOrder(W);
    if (NewCost <= Cost + drawTolerance(nextRandom(&Stream), Temperature)) {
      Cost = NewCost;
      continue;
    }
    for (int32_t At = M.First; At != M.End; At += M.Direction)
      W->Order[slot(At)] = W->Backup[slot(At)];
  }
  return Cost;
}

KERNEL_END

#endif // OPTSCHED_SEARCH_KERNEL_LOCALSEARCH_H

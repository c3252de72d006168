//===- LocalSearch.h - Annealing one order --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A move carries one node up or down past others, and drags along those
// that depend on it. So every move is legal, and a whole expression can travel
// at once. Each chain of moves is a single lane.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SEARCH_KERNEL_LOCALSEARCH_H
#define OPTSCHED_SEARCH_KERNEL_LOCALSEARCH_H

#include "optsched/Search/Kernel/Walk.h"

KERNEL_BEGIN

enum { DraggedMark = 0x7fffffff };

/// The positions that a move rewrote. Their old nodes are in the backup.
struct Move {
  int32_t First;
  int32_t End;
  int32_t Direction;
  /// No node was passed, so the order is as it was.
  bool IsIdle;
};

/// A stack of up to 16 dragged nodes, which stays in registers.
struct NodeStack {
  uint64_t Top;
  uint64_t Bottom;
};

KERNEL_FN void pushIf(bool Wanted, struct NodeStack *Nodes, uint32_t N) {
  Nodes->Bottom =
      Wanted ? Nodes->Bottom << 8 | Nodes->Top >> 56 : Nodes->Bottom;
  Nodes->Top = Wanted ? Nodes->Top << 8 | N : Nodes->Top;
}

KERNEL_FN uint8_t pop(struct NodeStack *Nodes) {
  const uint64_t Top = Nodes->Top;
  Nodes->Top = Top >> 8 | Nodes->Bottom << 56;
  Nodes->Bottom >>= 8;
  return (uint8_t)Top;
}

KERNEL_FN void markDragged(const struct Worker *W, uint32_t Edges) {
  KERNEL_NO_UNROLL
  for (uint32_t At = low(Edges); At < high(Edges); At += EdgesAtOnce) {
    uint32_t Others[EdgesAtOnce];
    for (uint32_t I = 0; I < EdgesAtOnce; ++I)
      Others[I] =
          W->Image[isListed(At + I, high(Edges), EdgesAtOnce) ? At + I : At] &
          255;
    for (uint32_t I = 0; I < EdgesAtOnce; ++I)
      W->Words[slot(Others[I])] = DraggedMark;
  }
}

/// Leaves marks in the nodes' words, which priceOrder() then overwrites. Lanes
/// take the same path whether they drag a node or pass it.
KERNEL_FN struct Move makeMove(const struct Worker *W, uint32_t Bits) {
  const int32_t Size = (int32_t)W->Size;
  struct Move M;
  M.Direction = (Bits & 0x10000U) ? 1 : -1;
  M.First = (int32_t)below(Bits, W->Size - 1) + (M.Direction < 0);
  int32_t ToPass = 1 + (int32_t)((Bits >> 20) & ((Bits & 0x60000U) ? 7 : 31));
  int32_t MostDragged = 12;
  // Short moves do more for pressure, but a reload goes only with a long one.
  // Lengths spread over powers of two, up to the window's own. A move that may
  // drag only a few nodes ends beside one that uses them.
  if (W->Header->TokenBanks) {
    ToPass =
        1 + (int32_t)(((Bits >> 24) * W->Size) >> (8 + ((Bits >> 17) & 3)));
    MostDragged = (int32_t)((0xfc742211U >> (4 * ((Bits >> 19) & 7))) & 15);
  }

  uint32_t Next = W->Order[slot(M.First)];
  W->Words[slot(Next)] = DraggedMark;
  const int32_t Stop = M.Direction > 0 ? Size : -1;
  int32_t Write = M.First;
  int32_t Dragged = 0;
  struct NodeStack Carried = {0, 0};
  KERNEL_NO_UNROLL
  for (M.End = M.First; M.End != Stop && ToPass > 0 && Dragged <= MostDragged;
       M.End += M.Direction) {
    const uint32_t N = Next;
    const bool IsDragged = W->Words[slot(N)] == DraggedMark;
    const uint32_t Edges =
        M.Direction > 0 ? W->Nodes[N].EdgesAbove : W->Nodes[N].EdgesBelow;
    Next = W->Order[slot(M.End + M.Direction == Stop ? M.End
                                                     : M.End + M.Direction)];
    W->Backup[slot(M.End)] = W->Order[slot(Write)] = (uint8_t)N;
    Write += IsDragged ? 0 : M.Direction;
    ToPass -= !IsDragged;
    Dragged += IsDragged;
    pushIf(IsDragged, &Carried, N);
    markDragged(W, IsDragged ? Edges : 0);
  }
  KERNEL_NO_UNROLL
  for (int32_t I = 1; I <= Dragged; ++I)
    W->Order[slot(M.End - I * M.Direction)] = pop(&Carried);
  M.IsIdle = Write == M.First;
  return M;
}

/// How much worse a move may be: exponential, with a mean near \p Temperature.
KERNEL_FN uint64_t drawTolerance(uint32_t Bits, uint32_t Temperature) {
  const uint32_t Sixteenths =
      11 * (uint32_t)KERNEL_LEADING_ZEROS(Bits | 0xffffU) + (Bits & 7);
  return ((uint64_t)Temperature * Sixteenths) >> 4;
}

KERNEL_FN void clearMarks(const struct Worker *W) {
  for (uint32_t N = 0; N < W->Size; ++N)
    W->Words[slot(N)] = 0;
}

/// Anneals the lane's order, which costs \p Cost, and returns what it costs
/// then.
KERNEL_FN uint64_t anneal(const struct Worker *W, uint64_t Cost,
                          uint32_t Temperature, uint32_t Stream) {
  clearMarks(W);
  const uint32_t Moves = W->Header->MovesPerStep;
  for (uint32_t I = 0; I < Moves; ++I) {
    const struct Move M = makeMove(W, nextRandom(&Stream));
    const uint64_t Tolerance = drawTolerance(nextRandom(&Stream), Temperature);
    // On a GPU, some other lane of the group would need the price anyway.
    if (KERNEL_ON_HOST && M.IsIdle) {
      clearMarks(W);
      continue;
    }
    const uint64_t NewCost = priceOrder(W);
    if (NewCost <= Cost + Tolerance) {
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

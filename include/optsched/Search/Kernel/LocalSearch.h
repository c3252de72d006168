//===- LocalSearch.h - Annealing one order --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Moves.h describes the moves. Each chain of them is a single lane.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SEARCH_KERNEL_LOCALSEARCH_H
#define OPTSCHED_SEARCH_KERNEL_LOCALSEARCH_H

#include "optsched/Search/Kernel/Moves.h"
#include "optsched/Search/Kernel/Timing.h"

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

/// Leaves marks in the nodes' words, which priceRegisters() then overwrites.
/// Lanes take the same path whether they drag a node or pass it.
KERNEL_FN struct Move makeMove(const struct Worker *W, uint32_t *Stream) {
  const int32_t Last = (int32_t)W->Size - 1;
  const uint32_t Bits = nextRandom(Stream);
  const bool Upwards = (Bits & 0x10000U) != 0;
  struct Move M;
  M.Direction = Upwards ? 1 : -1;
  M.First = (int32_t)below(Bits, W->Size - 1) + !Upwards;
  const int32_t Ahead = Upwards ? Last - M.First : M.First;
  const struct MoveShape Shape = drawMove(Stream, (uint32_t)Ahead);
  const int32_t Stop = M.First + M.Direction * ((int32_t)Shape.Distance + 1);
  int32_t Allowed = (int32_t)Shape.MostDragged;

  W->Words[slot(W->Order[slot(M.First)])] = DraggedMark;
  int32_t At = M.First;
  KERNEL_NO_UNROLL
  for (int32_t Left = smaller((int32_t)Shape.Escort, Last - Ahead); Left >= 0;
       --Left, At -= M.Direction) {
    const uint32_t N = W->Order[slot(At)];
    const bool IsLinked = W->Words[slot(N)] == DraggedMark;
    const uint32_t Edges =
        Upwards ? W->Nodes[N].EdgesBelow : W->Nodes[N].EdgesAbove;
    M.First = IsLinked ? At : M.First;
    Allowed += IsLinked;
    markDragged(W, IsLinked ? Edges : 0);
  }

  int32_t Write = M.First;
  KERNEL_NO_UNROLL
  for (M.End = M.First; M.End != Stop && Allowed > 0; M.End += M.Direction) {
    const uint32_t N = W->Order[slot(M.End)];
    const bool IsDragged = W->Words[slot(N)] == DraggedMark;
    const uint32_t Edges =
        Upwards ? W->Nodes[N].EdgesAbove : W->Nodes[N].EdgesBelow;
    W->Backup[slot(M.End)] = W->Order[slot(Write)] = (uint8_t)N;
    Write += IsDragged ? 0 : M.Direction;
    Allowed -= IsDragged;
    markDragged(W, IsDragged ? Edges : 0);
  }
  M.IsIdle = Write == M.First;
  KERNEL_NO_UNROLL
  for (At = M.First; Write != M.End; At += M.Direction) {
    const uint32_t N = W->Order[slot(Write)] = W->Backup[slot(At)];
    Write += W->Words[slot(N)] == DraggedMark ? M.Direction : 0;
  }
  return M;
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
  // What its registers cost is known once a move has been taken.
  uint64_t RegisterCost = Cost;
  for (uint32_t I = 0; I < Moves; ++I) {
    const struct Move M = makeMove(W, &Stream);
    const uint64_t Tolerance = drawTolerance(nextRandom(&Stream), Temperature);
    if (M.IsIdle) {
      clearMarks(W);
      continue;
    }
    // A move seldom saves more than a cycle, and another for each twenty
    // places.
    const uint32_t Hope = W->Header->CycleWeight *
                          (uint32_t)(20 + (M.End - M.First) * M.Direction) / 80;
    const uint64_t Registers = priceRegisters(W);
    if (Registers <= RegisterCost + Tolerance + Hope) {
      const uint64_t NewCost = Registers + priceTime(W);
      if (NewCost <= Cost + Tolerance) {
        Cost = NewCost;
        RegisterCost = Registers;
        continue;
      }
    }
    for (int32_t At = M.First; At != M.End; At += M.Direction)
      W->Order[slot(At)] = W->Backup[slot(At)];
  }
  return Cost;
}

KERNEL_END

#endif // OPTSCHED_SEARCH_KERNEL_LOCALSEARCH_H

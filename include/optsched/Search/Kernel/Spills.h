//===- Spills.h - Packing a window's values into registers ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Cost/Spills.h explains the method. Every function is called by one lane, on
// its own scratch. A width of zero simulates nothing.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SEARCH_KERNEL_SPILLS_H
#define OPTSCHED_SEARCH_KERNEL_SPILLS_H

#include "optsched/Search/Kernel/RegisterFile.h"
#include "optsched/Search/Kernel/Worker.h"

KERNEL_BEGIN

struct Packing {
  struct RegisterFile File;
  uint32_t Price;
};

KERNEL_FN void startPacking(const struct Worker *W, struct Packing *Spills,
                            uint32_t Width) {
  startFile(&Spills->File, Width, W->Header->Registers);
  Spills->Price = 0;
}

/// How long ago a value was touched, if that is to be kept in a register. An
/// operand of the node at \p Now has the age zero.
KERNEL_FN uint32_t ageOf(uint32_t State, int32_t Now) {
  const int32_t Stamp = stampOf(State);
  return Stamp < LiveStamp || (State & StartsAfresh)
             ? (uint32_t)MaxAge
             : 2 * (uint32_t)(Now - larger(Stamp, FirstStamp - 1));
}

KERNEL_FN uint32_t missPrice(const struct Worker *W, uint32_t State) {
  return W->Header->MissPrices[(State >> StampBits) & 3];
}

/// Has the node that touched a value last reload it, if that is in the window.
KERNEL_FN void markReload(const struct Worker *W, uint32_t State) {
  if (stampOf(State) >= FirstStamp)
    W->Words[slot(W->Order[slot(stampOf(State) - FirstStamp)])] += OneReload;
}

/// Touches an operand whose value was in \p State, and returns its kind of miss
/// from now on, in place.
KERNEL_FN uint32_t packOperand(const struct Worker *W, struct Packing *Spills,
                               uint32_t Width, uint32_t Operand, uint32_t State,
                               int32_t Now) {
  const uint32_t Count = (Operand & IsSimulated) ? weightIn(Operand) : 0;
  const uint32_t Age = ageOf(State, Now);
  const bool IsKept = touchValue(&Spills->File, Width, Count,
                                 Age - ((Operand & IsResult) ? 1 : 0));
  const bool IsMissed = !IsKept && Age != MaxAge && Count != 0;
  if (IsMissed) {
    Spills->Price += Count * missPrice(W, State);
    markReload(W, State);
  }
  const uint32_t Kind = State & (3 << StampBits);
  return Kind == 0 && IsMissed ? 1 << StampBits : Kind;
}

KERNEL_FN uint32_t finishPacking(const struct Worker *W, struct Packing *Spills,
                                 uint32_t Width) {
  KERNEL_SHARED const struct WindowHeader *Header = W->Header;
  const int32_t Top = (int32_t)W->Size + FirstStamp - 1;
  tick(&Spills->File, Width);
  KERNEL_NO_UNROLL
  for (uint32_t At = low(Header->Arriving); At < high(Header->Arriving); ++At) {
    const uint32_t Operand = W->Image[At];
    const uint32_t State = W->Stamps[slot(valueIn(Operand))];
    const uint32_t Count = weightIn(Operand);
    if (!takeIfFree(&Spills->File, Width, Count, ageOf(State, Top) + 1) ||
        !Count) {
      Spills->Price += Count * missPrice(W, State);
      markReload(W, State);
    }
  }
  const uint32_t First = low(Header->SparePrices);
  const uint32_t Spare =
      takeSpare(&Spills->File, Width, high(Header->SparePrices) - First - 1,
                2 * W->Size + 1);
  return Spills->Price + W->Image[First + Spare];
}

KERNEL_END

#endif // OPTSCHED_SEARCH_KERNEL_SPILLS_H

//===- Spills.h - Packing values into registers ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Cost/Spills.h explains the method. Here a bank's tokens are a set of bits,
// one for each touch. Every function is called by one lane, on its own scratch.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SEARCH_KERNEL_SPILLS_H
#define OPTSCHED_SEARCH_KERNEL_SPILLS_H

#include "optsched/Search/Kernel/Worker.h"

KERNEL_BEGIN

struct Packing {
  /// The number of the next touch.
  uint32_t Next;
  uint32_t Price;
  uint32_t Reuse;
};

KERNEL_FN void startPacking(const struct Worker *W, struct Packing *Sums) {
  KERNEL_SHARED const struct WindowHeader *Header = W->Header;
  KERNEL_SHARED const uint32_t *Initial = W->Image + Header->UnitsAt;
  const uint32_t Units = Header->Units;
  for (uint32_t U = 0; U < Units; ++U)
    W->Pending[slot(U)] = (uint16_t)Initial[U];
  const uint32_t Words = Header->TokenWords;
  for (uint32_t B = 0; B < Header->TokenBanks; ++B)
    for (uint32_t I = 0; I < Words; ++I)
      W->Tokens[slot(B * Words + I)] = I == 0 ? Header->FirstTokens[B] : 0;
  Sums->Next = FirstTouch;
  Sums->Price = 0;
  Sums->Reuse = 0;
}

/// Removes the highest token below \p Limit, if there is one.
KERNEL_FN bool takeToken(KERNEL_SHARED uint64_t *Tokens, uint32_t Limit) {
  uint32_t Word = (Limit - 1) >> 6;
  uint64_t All = Tokens[slot(Word)];
  uint64_t Usable = All & (~(uint64_t)0 >> (-Limit & 63));
  KERNEL_NO_UNROLL
  while (Usable == 0) {
    if (Word == 0)
      return false;
    Usable = All = Tokens[slot(--Word)];
  }
  Tokens[slot(Word)] =
      All ^ ((uint64_t)1 << (63 ^ KERNEL_LEADING_ZEROS64(Usable)));
  return true;
}

/// The results of one node, or its operands.
KERNEL_FN void packTouches(const struct Worker *W, struct Packing *Sums,
                           uint32_t Range) {
  const uint32_t First = Sums->Next;
  const uint32_t End = First + high(Range) - low(Range);
  KERNEL_NO_UNROLL
  for (uint32_t At = low(Range); At < high(Range); ++At) {
    const uint32_t Touch = W->Image[At];
    KERNEL_SHARED uint64_t *Tokens = W->Tokens + slot(high(Touch));
    const uint32_t State = W->Pending[slot(low(Touch))];
    const uint32_t Limit = (State & LimitMask) ? State & LimitMask : First;
    uint32_t Kind = State >> LimitBits;
    Sums->Reuse += (uint32_t)smaller((int32_t)(First - Limit), W->ReuseCap);
    if (!takeToken(Tokens, Limit) && (State & LimitMask)) {
      Sums->Price += W->Header->MissPrices[Kind];
      Kind += Kind == 0;
      takeToken(Tokens, First);
    }
    Tokens[slot(Sums->Next >> 6)] |= (uint64_t)1 << (Sums->Next & 63);
    ++Sums->Next;
    W->Pending[slot(low(Touch))] = (uint16_t)(End | Kind << LimitBits);
  }
}

KERNEL_FN uint64_t finishPacking(const struct Worker *W, struct Packing *Sums) {
  KERNEL_SHARED const struct WindowHeader *Header = W->Header;
  const uint32_t Range = Header->EnteringUnits;
  KERNEL_NO_UNROLL
  for (uint32_t At = low(Range); At < high(Range); ++At) {
    const uint32_t Touch = W->Image[At];
    const uint32_t State = W->Pending[slot(low(Touch))];
    const uint32_t Limit = State & LimitMask;
    Sums->Reuse +=
        (uint32_t)smaller((int32_t)(Sums->Next - Limit), W->ReuseCap);
    if (!takeToken(W->Tokens + slot(high(Touch)), Limit))
      Sums->Price += Header->MissPrices[State >> LimitBits];
  }
  for (uint32_t B = 0; B < Header->TokenBanks; ++B) {
    const uint32_t Spare =
        KERNEL_COUNT_BITS((uint32_t)W->Tokens[slot(B * Header->TokenWords)]);
    Sums->Price +=
        W->Image[Header->SparePricesAt + B * (FirstTouch + 1) + Spare];
  }
  return Sums->Price + ((uint64_t)Sums->Reuse * Header->ReuseWeight >> 4);
}

KERNEL_END

#endif // OPTSCHED_SEARCH_KERNEL_SPILLS_H

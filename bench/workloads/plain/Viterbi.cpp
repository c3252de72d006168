//===- Viterbi.cpp - The forward pass of a convolutional decoder ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

using Short32 = int16_t __attribute__((vector_size(64)));
using Flags32 = uint16_t __attribute__((vector_size(64)));

constexpr int States = 64, Words = States / 16;

/// The two bits that the encoder sends when its register holds these seven.
INLINE int symbol(int Register) {
  return __builtin_parity(Register & 0171) +
         2 * __builtin_parity(Register & 0133);
}

/// Decodes a frame in each lane, from two soft bits for each step. Writes a bit
/// for each state's survivor. Frames are too short for the metrics to overflow.
KERNEL(viterbi, Short32) {
  Short32 Metric[States] = {};
  for (; Count--; In += 2, Out += Words) {
    Short32 A = In[0] >> 10, B = In[1] >> 10;
    Short32 Branch[4] = {A + B, B - A, A - B, -A - B};
    Short32 Next[States];
    Flags32 Survivors[Words] = {};
#pragma unroll
    for (int State = 0; State < States; ++State) {
      Short32 Low = Metric[State / 2] + Branch[symbol(State)];
      Short32 High =
          Metric[(State + States) / 2] + Branch[symbol(State + States)];
      Next[State] = High < Low ? High : Low;
      Flags32 &Word = Survivors[State / 16];
      Word = Word + Word - Flags32(High < Low);
    }
#pragma unroll
    for (int State = 0; State < States; ++State)
      Metric[State] = Next[State];
    __builtin_memcpy(Out, Survivors, sizeof(Survivors));
  }
}

//===- Sort.cpp - A sorting network for short runs ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

constexpr int Keys = 24;

/// The comparators of Batcher's odd-even merge sort.
constexpr struct Network {
  int Size = 0, Low[Keys * Keys] = {}, High[Keys * Keys] = {};
  constexpr Network() {
    for (int Run = 1; Run < Keys; Run *= 2)
      for (int Gap = Run; Gap; Gap /= 2)
        for (int Start = Gap % Run; Start < Keys; Start += 2 * Gap)
          for (int I = Start; I < Start + Gap && I + Gap < Keys; ++I)
            if (I / (2 * Run) == (I + Gap) / (2 * Run))
              Low[Size] = I, High[Size++] = I + Gap;
  }
} Batcher;

/// Not inlined, since in a loop LLVM may turn the selects into branches.
static __attribute__((noinline)) void sortRun(const int64_t *In,
                                              int64_t *__restrict Out) {
  int64_t X[Keys];
  for (int I = 0; I < Keys; ++I)
    X[I] = In[I];
#pragma unroll
  for (int I = 0; I < Batcher.Size; ++I) {
    int64_t A = X[Batcher.Low[I]], B = X[Batcher.High[I]];
    X[Batcher.Low[I]] = A < B ? A : B;
    X[Batcher.High[I]] = A < B ? B : A;
  }
  for (int I = 0; I < Keys; ++I)
    Out[I] = X[I];
}

KERNEL(sort24, int64_t) {
  for (; Count--; In += Keys, Out += Keys)
    sortRun(In, Out);
}

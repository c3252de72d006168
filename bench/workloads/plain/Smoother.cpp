//===- Smoother.cpp - High-order stencils in space ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Compiled with -ffast-math. Inputs are small integers and weights are dyadic,
// so every order of the sums gives the same bits.
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

constexpr long Row = 32, Plane = 12 * Row;

/// A block of two rows in two planes at once. The compiler vectorises the rows.
template <int Radius>
INLINE void smooth(const float *__restrict In, float *__restrict Out,
                   long Count) {
  for (long Z = 2; Z + 4 <= Count; Z += 2)
    for (long Y = 2; Y + 4 <= Plane / Row; Y += 2)
#pragma clang loop vectorize(assume_safety) interleave_count(1) unroll(disable)
      for (long X = 4; X < Row - 4; ++X) {
#pragma unroll
        for (int Corner = 0; Corner < 4; ++Corner) {
          const long At = (Z + Corner / 2) * Plane + (Y + Corner % 2) * Row + X;
          float Sum = 0;
#pragma unroll
          for (int K = -Radius; K <= Radius; ++K)
#pragma unroll
            for (int J = -Radius; J <= Radius; ++J)
#pragma unroll
              for (int I = -Radius; I <= Radius; ++I)
                Sum += (19 - 2 * (I * I + J * J + K * K)) / 256.F *
                       In[At + K * Plane + J * Row + I];
          Out[At] = Sum;
        }
      }
}

KERNEL(smooth27, float) { smooth<1>(In, Out, Count); }
KERNEL(smooth125, float) { smooth<2>(In, Out, Count); }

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
        const long First = Z * Plane + Y * Row + X;
        const float *Centre = In + First;
        constexpr long Corners[] = {0, Row, Plane, Plane + Row};
        float Sums[4] = {};
#pragma unroll
        for (int C = 0; C < 4; ++C)
#pragma unroll
          for (int Nth = 0; Nth <= 2 * Radius; ++Nth) {
            const int K = outwards(Nth);
#pragma unroll
            for (int J = -Radius; J <= Radius; ++J)
#pragma unroll
              for (int I = -Radius; I <= Radius; ++I)
                Sums[C] += (19 - 2 * (I * I + J * J + K * K)) / 256.F *
                           Centre[Corners[C] + K * Plane + J * Row + I];
          }
#pragma unroll
        for (int C = 0; C < 4; ++C)
          Out[First + Corners[C]] = Sums[C];
      }
}

KERNEL(smooth27, float) { smooth<1>(In, Out, Count); }
KERNEL(smooth125, float) { smooth<2>(In, Out, Count); }

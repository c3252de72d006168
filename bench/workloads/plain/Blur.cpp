//===- Blur.cpp - High-order box stencils in a plane ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Compiled with -ffast-math. Inputs are small integers and weights are dyadic,
// so every order of the sums gives the same bits.
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

constexpr long Row = 80;

using Loose8 = float __attribute__((vector_size(32), aligned(4)));

/// Several rows at once, which share most of their inputs.
template <int Radius, int Rows>
INLINE void blur(const float *__restrict In, float *__restrict Out,
                 long Count) {
  for (long Y = Radius; Y + Rows + Radius <= Count; Y += Rows)
    for (long X = 8; X < Row - 8; X += 8) {
#pragma unroll
      for (int R = 0; R < Rows; ++R) {
        Float8 Sum = {};
#pragma unroll
        for (int J = -Radius; J <= Radius; ++J)
#pragma unroll
          for (int I = -Radius; I <= Radius; ++I)
            Sum += (3 + 2 * ((I * I + J * J) % 7)) / 64.F *
                   *reinterpret_cast<const Loose8 *>(In + (Y + R + J) * Row +
                                                     X + I);
        *reinterpret_cast<Loose8 *>(Out + (Y + R) * Row + X) = Sum;
      }
    }
}

KERNEL(blur25, float) { blur<2, 4>(In, Out, Count); }
KERNEL(blur81, float) { blur<4, 4>(In, Out, Count); }

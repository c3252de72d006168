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

INLINE Float8 load(const float *From) {
  Float8 Lanes;
  __builtin_memcpy(&Lanes, From, sizeof Lanes);
  return Lanes;
}

/// Several rows at once, which share most of their inputs. Each takes them from
/// its own centre outwards, so no two agree on the order.
template <int Radius, int Rows>
INLINE void blur(const float *__restrict In, float *__restrict Out,
                 long Count) {
  for (long Y = Radius; Y + Rows + Radius <= Count; Y += Rows)
    for (long X = 8; X < Row - 8; X += 8) {
      const float *Centre = In + Y * Row + X;
      Float8 Sums[Rows] = {};
#pragma unroll
      for (int R = 0; R < Rows; ++R)
#pragma unroll
        for (int Nth = 0; Nth <= 2 * Radius; ++Nth) {
          const int J = outwards(Nth);
#pragma unroll
          for (int I = -Radius; I <= Radius; ++I)
            Sums[R] += (3 + 2 * ((I * I + J * J) % 7)) / 64.F *
                       load(&Centre[(R + J) * Row + I]);
        }
#pragma unroll
      for (int R = 0; R < Rows; ++R)
        __builtin_memcpy(Out + (Y + R) * Row + X, &Sums[R], sizeof(Float8));
    }
}

KERNEL(blur25, float) { blur<2, 4>(In, Out, Count); }
KERNEL(blur81, float) { blur<4, 4>(In, Out, Count); }

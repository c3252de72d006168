//===- Dct.cpp - A video codec's integer cosine transform -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

/// The entries of HEVC's 16-point matrix, by angle in steps of Pi / 32.
INLINE int cosine(int Angle) {
  constexpr int Quadrant[17] = {64, 90, 89, 87, 83, 80, 75, 70, 64,
                                57, 50, 43, 36, 25, 18, 9,  0};
  Angle %= 64;
  Angle = Angle > 32 ? 64 - Angle : Angle;
  return Angle > 16 ? -Quadrant[32 - Angle] : Quadrant[Angle];
}

INLINE Int8 descale(Int8 X) { return (X + 4) >> 3; }

/// Partial butterflies: differences give the odd rows, and sums the rest.
template <int N> INLINE void transform(const Int8 *X, Int8 *Out) {
  if constexpr (N == 1) {
    Out[0] = descale(X[0] * cosine(0));
  } else {
    Int8 Even[N / 2], Odd[N / 2];
#pragma unroll
    for (int I = 0; I < N / 2; ++I) {
      Even[I] = X[I] + X[N - 1 - I];
      Odd[I] = X[I] - X[N - 1 - I];
    }
    transform<N / 2>(Even, Out);
#pragma unroll
    for (int Row = 16 / N; Row < 16; Row += 32 / N) {
      Int8 Sum = {};
#pragma unroll
      for (int I = 0; I < N / 2; ++I)
        Sum += Odd[I] * cosine(Row * (2 * I + 1));
      Out[Row] = descale(Sum);
    }
  }
}

/// Eight columns of 9-bit residuals at a time.
KERNEL(dct16, Int8) {
  for (; Count--; In += 16, Out += 16) {
    Int8 Residual[16];
    for (int I = 0; I < 16; ++I)
      Residual[I] = In[I] >> 23;
    transform<16>(Residual, Out);
  }
}

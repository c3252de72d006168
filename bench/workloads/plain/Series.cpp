//===- Series.cpp - Sums of orthogonal polynomials ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

/// Clenshaw's recurrence, for the exponential on [-1, 1].
KERNEL(clenshaw, double) {
  constexpr int Terms = 8;
  constexpr double Series[Terms] = {1.26606588, 1.13031821, 0.27149534,
                                    0.04433685, 0.00547424, 0.00054293,
                                    0.00004498, 0.00000320};
  for (long I = 0; I < Count; ++I) {
    double X = In[I], Later = 0, Sum = Series[Terms - 1];
    for (int K = Terms - 2; K > 0; --K) {
      double Next = 2 * X * Sum + (Series[K] - Later);
      Later = Sum, Sum = Next;
    }
    Out[I] = X * Sum + (Series[0] - Later);
  }
}

/// A multipole expansion in solid harmonics, at one point in each lane. The
/// coefficients precede the points.
KERNEL(harmonics, Float8) {
  constexpr int Degree = 6, Terms = (Degree + 1) * (Degree + 1);
  const Float8 *Point = In + Terms;
  for (; Count--; Point += 3) {
    Float8 X = Point[0], Y = Point[1], Z = Point[2];
    Float8 Square = X * X + Y * Y + Z * Z, Sum = {}, Sin = {}, Cos = Sin + 1;
#pragma unroll
    for (int M = 0; M <= Degree; ++M) {
      Float8 Before = {}, Legendre = Before + 1;
#pragma unroll
      for (int L = M; L <= Degree; ++L) {
        const Float8 *Order = In + L * (L + 1);
        Sum += Legendre * (M ? Order[M] * Cos + Order[-M] * Sin : Order[0]);
        Float8 Next = (2.F * L + 1) / (L - M + 1) * Z * Legendre;
        if (L > M)
          Next -= float(L + M) / (L - M + 1) * Square * Before;
        Before = Legendre, Legendre = Next;
      }
      Float8 Turned = M ? X * Cos - Y * Sin : X;
      Sin = M ? X * Sin + Y * Cos : Y;
      Cos = Turned;
    }
    *Out++ = Sum;
  }
}

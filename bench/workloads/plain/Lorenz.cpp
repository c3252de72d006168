//===- Lorenz.cpp - Runge-Kutta steps of the Lorenz 96 model --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

constexpr int Sites = 8, Steps = 16;
constexpr double Forcing = 8, Step = 0.01;

INLINE void slope(const Double4 *X, Double4 *Slope) {
#pragma unroll
  for (int I = 0; I < Sites; ++I)
    Slope[I] = (X[(I + 1) % Sites] - X[(I + Sites - 2) % Sites]) *
                   X[(I + Sites - 1) % Sites] -
               X[I] + Forcing;
}

INLINE void slopeAhead(const Double4 *X, const Double4 *Along, double Time,
                       Double4 *Slope) {
  Double4 Ahead[Sites];
  for (int I = 0; I < Sites; ++I)
    Ahead[I] = X[I] + Time * Along[I];
  slope(Ahead, Slope);
}

/// One member of an ensemble in each lane.
KERNEL(lorenz96, Double4) {
  for (; Count--; In += Sites, Out += Sites) {
    Double4 X[Sites], K1[Sites], K2[Sites], K3[Sites], K4[Sites];
    __builtin_memcpy(X, In, sizeof(X));
    for (int Done = 0; Done < Steps; ++Done) {
      slope(X, K1);
      slopeAhead(X, K1, Step / 2, K2);
      slopeAhead(X, K2, Step / 2, K3);
      slopeAhead(X, K3, Step, K4);
      for (int I = 0; I < Sites; ++I)
        X[I] += Step / 6 * (K1[I] + 2 * (K2[I] + K3[I]) + K4[I]);
    }
    __builtin_memcpy(Out, X, sizeof(X));
  }
}

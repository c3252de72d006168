//===- Cholesky.cpp - Batches of small symmetric systems ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

constexpr int N = 6, Triangle = N * (N + 1) / 2;
constexpr float Damping = 8;

/// Solves a damped system in each lane, by L D L^T. The right-hand side follows
/// the lower triangle.
KERNEL(cholesky6, Float8) {
  for (; Count--; In += Triangle + N, Out += N) {
    Float8 L[N][N], Inverse[N], X[N];
#pragma unroll
    for (int I = 0; I < N; ++I) {
      Float8 Scaled[N], Pivot = In[I * (I + 1) / 2 + I] + Damping;
      X[I] = In[Triangle + I];
#pragma unroll
      for (int J = 0; J < I; ++J) {
        Scaled[J] = In[I * (I + 1) / 2 + J];
#pragma unroll
        for (int K = 0; K < J; ++K)
          Scaled[J] -= Scaled[K] * L[J][K];
        L[I][J] = Scaled[J] * Inverse[J];
        Pivot -= Scaled[J] * L[I][J];
        X[I] -= L[I][J] * X[J];
      }
      Inverse[I] = 1 / Pivot;
    }
#pragma unroll
    for (int I = N - 1; I >= 0; --I) {
      X[I] *= Inverse[I];
#pragma unroll
      for (int J = I + 1; J < N; ++J)
        X[I] -= L[J][I] * X[J];
      Out[I] = X[I];
    }
  }
}

//===- Ntt.cpp - A number-theoretic transform with lazy reduction ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

constexpr uint64_t Prime = 29 * (1ULL << 57) + 1, Generator = 3;
constexpr int Points = 16;

static constexpr uint64_t power(uint64_t Base, uint64_t Exponent) {
  uint64_t Result = 1;
  for (; Exponent; Exponent /= 2, Base = Wide(Base) * Base % Prime)
    if (Exponent & 1)
      Result = Wide(Result) * Base % Prime;
  return Result;
}

/// Powers of the root of unity, with the quotients for Shoup's product.
constexpr struct RootTable {
  uint64_t Value[Points / 2] = {}, Quotient[Points / 2] = {};
  constexpr RootTable() {
    for (int K = 0; K < Points / 2; ++K) {
      Value[K] = power(Generator, (Prime - 1) / Points * K);
      Quotient[K] = (Wide(Value[K]) << 64) / Prime;
    }
  }
} Roots;

INLINE uint64_t reduce(uint64_t X) {
  return X >= 2 * Prime ? X - 2 * Prime : X;
}

/// Harvey's butterfly keeps values below twice the prime.
INLINE void butterfly(uint64_t &A, uint64_t &B, int K) {
  uint64_t Difference = A - B + 2 * Prime;
  uint64_t Estimate = Wide(Difference) * Roots.Quotient[K] >> 64;
  A = reduce(A + B);
  B = K ? Difference * Roots.Value[K] - Estimate * Prime : reduce(Difference);
}

template <int N> INLINE void transform(uint64_t *X) {
  if constexpr (N > 1) {
#pragma unroll
    for (int K = 0; K < N / 2; ++K)
      butterfly(X[K], X[K + N / 2], K * Points / N);
    transform<N / 2>(X);
    transform<N / 2>(X + N / 2);
  }
}

KERNEL(ntt16, uint64_t) {
  for (; Count--; In += Points, Out += Points) {
    uint64_t X[Points];
    for (int K = 0; K < Points; ++K)
      X[K] = In[K] >> 2;
    transform<Points>(X);
    for (int K = 0; K < Points; ++K)
      Out[K] = X[K];
  }
}

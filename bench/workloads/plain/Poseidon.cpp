//===- Poseidon.cpp - An algebraic hash modulo a Mersenne prime -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

constexpr int Width = 16, Rounds = 8;
constexpr uint64_t Prime = (1U << 31) - 1;

INLINE uint64_t fold(uint64_t X) { return (X & Prime) + (X >> 31); }

/// Leaves at most a few more than the prime, so that products cannot overflow.
INLINE uint64_t reduce(uint64_t X) { return fold(fold(X)); }

/// The full rounds of Poseidon2: a fifth power, then a matrix of small numbers.
/// The rounds' constants precede the states.
KERNEL(poseidon, uint32_t) {
  const uint32_t *Constants = In;
  for (In += Rounds * Width; Count--; In += Width, Out += Width) {
    uint64_t X[Width];
    for (int I = 0; I < Width; ++I)
      X[I] = In[I];
#pragma nounroll
    for (int Round = 0; Round < Rounds; ++Round) {
#pragma unroll
      for (int I = 0; I < Width; ++I) {
        uint64_t Base = fold(X[I] + Constants[Round * Width + I]);
        uint64_t Square = reduce(Base * Base);
        X[I] = fold(reduce(Square * Square) * Base);
      }
#pragma unroll
      for (int I = 0; I < Width; I += 4) {
        uint64_t Low = X[I] + X[I + 1], High = X[I + 2] + X[I + 3];
        uint64_t A = 2 * X[I + 1] + High, B = 2 * X[I + 3] + Low;
        X[I + 1] = 4 * Low + A, X[I + 3] = 4 * High + B;
        X[I] = B + X[I + 1], X[I + 2] = A + X[I + 3];
      }
#pragma unroll
      for (int I = 0; I < 4; ++I) {
        uint64_t Sum = X[I] + X[I + 4] + X[I + 8] + X[I + 12];
        for (int J = I; J < Width; J += 4)
          X[J] += Sum;
      }
    }
    for (int I = 0; I < Width; ++I)
      Out[I] = reduce(X[I]);
  }
}

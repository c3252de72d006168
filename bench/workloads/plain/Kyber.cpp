//===- Kyber.cpp - Montgomery butterflies of a lattice cipher -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

using Short32 = int16_t __attribute__((vector_size(64)));
using Half32 = uint16_t __attribute__((vector_size(64)));
using Int32 = int32_t __attribute__((vector_size(128)));

constexpr int Prime = 3329, Root = 17, PrimeInverse = 62209, Points = 32;
static_assert(uint16_t(Prime * PrimeInverse) == 1);

/// Powers of the root in Montgomery's form, in bit-reversed order.
constexpr struct TwiddleTable {
  int16_t Value[Points] = {};
  constexpr TwiddleTable() {
    for (int K = 1; K < Points; ++K) {
      int Exponent = 0, Power = (1 << 16) % Prime;
      for (int Bit = 0; Bit < 7; ++Bit)
        Exponent = 2 * Exponent + (K >> Bit & 1);
      while (Exponent--)
        Power = Power * Root % Prime;
      Value[K] = Power;
    }
  }
} Twiddles;

INLINE Short32 highProduct(Short32 A, int16_t B) {
  return __builtin_convertvector(__builtin_convertvector(A, Int32) * B >> 16,
                                 Short32);
}

INLINE Short32 multiply(Short32 A, int16_t Twiddle) {
  Half32 Quotient = Half32(A) * uint16_t(Twiddle * PrimeInverse);
  return highProduct(A, Twiddle) - highProduct(Short32(Quotient), Prime);
}

/// The first five layers of the transform, which need no shuffles. Sums stay
/// within 16 bits without reduction.
KERNEL(kyberNtt, Short32) {
  for (; Count--; In += Points, Out += Points) {
    Short32 X[Points];
#pragma unroll
    for (int I = 0; I < Points; ++I)
      X[I] = In[I] >> 4;
#pragma unroll
    for (int Layer = 0; Layer < 5; ++Layer)
#pragma unroll
      for (int I = 0; I < Points; ++I)
        if (int Gap = Points / 2 >> Layer; !(I & Gap)) {
          Short32 Product =
              multiply(X[I + Gap], Twiddles.Value[(Points + I) / (2 * Gap)]);
          X[I + Gap] = X[I] - Product;
          X[I] += Product;
        }
#pragma unroll
    for (int I = 0; I < Points; ++I)
      Out[I] = X[I];
  }
}

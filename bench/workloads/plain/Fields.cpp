//===- Fields.cpp - Products in the fields of elliptic curves -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

/// Modulo 2^448 - 2^224 - 1, in eight limbs of 56 bits.
static __attribute__((noinline)) void
multiply448(const uint64_t *A, const uint64_t *B, uint64_t *__restrict C) {
  constexpr uint64_t Mask = (1ULL << 56) - 1;
  Wide Column[15] = {};
#pragma unroll
  for (int I = 0; I < 8; ++I)
#pragma unroll
    for (int J = 0; J < 8; ++J)
      Column[I + J] += Wide(A[I]) * B[J];
#pragma unroll
  for (int I = 14; I >= 8; --I) {
    Column[I - 4] += Column[I];
    Column[I - 8] += Column[I];
  }
#pragma unroll
  for (int I = 0; I < 7; ++I) {
    Column[I + 1] += Column[I] >> 56;
    C[I] = Column[I] & Mask;
  }
  C[7] = Column[7] & Mask;
  uint64_t Carry = Column[7] >> 56;
#pragma unroll
  for (int I = 0; I < 8; I += 4) {
    C[I] += Carry;
    C[I + 1] += C[I] >> 56;
    C[I] &= Mask;
  }
}

/// Each product feeds the next, as in a ladder.
KERNEL(field448, uint64_t) {
  uint64_t Factor[8];
  for (int I = 0; I < 8; ++I)
    Out[I] = In[I] >> 8, Factor[I] = In[8 + I] >> 8;
  for (; Count--; Out += 8)
    multiply448(Out, Factor, Out + 8);
}

/// Montgomery's product modulo BN254's prime, whose spare bits save a carry.
static __attribute__((noinline)) void
multiply254(const uint64_t *A, const uint64_t *B, uint64_t *__restrict C) {
  constexpr uint64_t Prime[4] = {0x3c208c16d87cfd47, 0x97816a916871ca8d,
                                 0xb85045b68181585d, 0x30644e72e131a029};
  constexpr uint64_t NegatedInverse = 0x87d20782e4866389;
  static_assert(Prime[0] * NegatedInverse == UINT64_MAX);
  uint64_t T[4] = {}, Reduced[4], Borrow = 0;
#pragma unroll
  for (int I = 0; I < 4; ++I) {
    Wide Product = Wide(A[0]) * B[I] + T[0];
    uint64_t M = uint64_t(Product) * NegatedInverse;
    Wide Reduction = Wide(M) * Prime[0] + uint64_t(Product);
    for (int J = 1; J < 4; ++J) {
      Product = Wide(A[J]) * B[I] + T[J] + (Product >> 64);
      Reduction = Wide(M) * Prime[J] + uint64_t(Product) + (Reduction >> 64);
      T[J - 1] = Reduction;
    }
    T[3] = (Product >> 64) + (Reduction >> 64);
  }
  for (int I = 0; I < 4; ++I) {
    Wide Difference = Wide(T[I]) - Prime[I] - Borrow;
    Reduced[I] = Difference;
    Borrow = Difference >> 127;
  }
  for (int I = 0; I < 4; ++I)
    C[I] = Reduced[I] ^ ((Reduced[I] ^ T[I]) & -Borrow);
}

KERNEL(montgomery254, uint64_t) {
  uint64_t Factor[4];
  for (int I = 0; I < 4; ++I)
    Out[I] = In[I] >> 3, Factor[I] = In[4 + I] >> 3;
  for (; Count--; Out += 4)
    multiply254(Out, Factor, Out + 4);
}

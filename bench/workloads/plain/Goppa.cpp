//===- Goppa.cpp - Bitsliced polynomials over a binary field --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

constexpr int Bits = 13;

/// Horner's rule in GF(2^13), as a McEliece decoder evaluates its error
/// locator. Each vector holds one bit of 256 elements. The points come first.
KERNEL(goppa, Word8) {
  const Word8 *Point = In;
  Word8 Value[Bits] = {};
  while (Count--) {
    In += Bits;
    Word8 Product[2 * Bits - 1] = {};
#pragma unroll
    for (int I = 0; I < Bits; ++I)
#pragma unroll
      for (int J = 0; J < Bits; ++J)
        Product[I + J] ^= Value[I] & Point[J];
    // Reduces by x^13 + x^4 + x^3 + x + 1.
#pragma unroll
    for (int I = Bits - 2; I >= 0; --I) {
      Word8 Top = Product[Bits + I];
      Product[I + 4] ^= Top, Product[I + 3] ^= Top;
      Product[I + 1] ^= Top, Product[I] ^= Top;
    }
#pragma unroll
    for (int I = 0; I < Bits; ++I)
      Value[I] = Product[I] ^ In[I];
  }
  __builtin_memcpy(Out, Value, sizeof(Value));
}

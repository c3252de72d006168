//===- Blake2.cpp - The BLAKE2b compression function ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

constexpr uint64_t Initial[8] = {0x6a09e667f3bcc908, 0xbb67ae8584caa73b,
                                 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
                                 0x510e527fade682d1, 0x9b05688c2b3e6c1f,
                                 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179};

/// The order in which each round reads the message, one word to a digit.
constexpr uint64_t Orders[10] = {0x0123456789abcdef, 0xea489fd61c02b753,
                                 0xb8c052fdae367194, 0x7931dcbe265a40f8,
                                 0x905724afe1bc683d, 0x2c6a0b834d75fe19,
                                 0xc51fed4a0763928b, 0xdb7ec13950f4862a,
                                 0x6fe9b308c2d714a5, 0xa2847615fb9e3cd0};

INLINE void mix(uint64_t &A, uint64_t &B, uint64_t &C, uint64_t &D, uint64_t X,
                uint64_t Y) {
  A += B + X, D = rotl(D ^ A, 32), C += D, B = rotl(B ^ C, 40);
  A += B + Y, D = rotl(D ^ A, 48), C += D, B = rotl(B ^ C, 1);
}

KERNEL(blake2b, uint64_t) {
  __builtin_memcpy(Out, Initial, sizeof(Initial));
  Out[0] ^= 0x01010040; // No key, and a digest of 64 bytes.
  for (uint64_t Bytes = 128; Count--; In += 16, Bytes += 128) {
    uint64_t V[16];
    for (int I = 0; I < 8; ++I)
      V[I] = Out[I], V[8 + I] = Initial[I];
    V[12] ^= Bytes;
    V[14] ^= -uint64_t(Count == 0);
#pragma unroll
    for (int Round = 0; Round < 12; ++Round)
#pragma unroll
      for (int I = 0; I < 8; ++I) {
        int Slant = I / 4, Pair = Orders[Round % 10] >> (56 - 8 * I) & 255;
        mix(V[I % 4], V[4 + (I + Slant) % 4], V[8 + (I + 2 * Slant) % 4],
            V[12 + (I + 3 * Slant) % 4], In[Pair / 16], In[Pair % 16]);
      }
    for (int I = 0; I < 8; ++I)
      Out[I] ^= V[I] ^ V[8 + I];
  }
}

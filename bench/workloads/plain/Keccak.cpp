//===- Keccak.cpp - The sponge of SHA3-256 --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

constexpr int Rounds = 24, RateWords = 17;

constexpr struct StepTables {
  uint64_t Iota[Rounds] = {};
  int Rho[25] = {};
  constexpr StepTables() {
    int Register = 1;
    for (uint64_t &Constant : Iota)
      for (int J = 0; J < 7; ++J) {
        Constant |= uint64_t(Register & 1) << ((1 << J) - 1);
        Register = Register << 1 ^ (Register >> 7) * 0x171;
      }
    for (int T = 0, X = 1, Y = 0; T < 24; ++T) {
      Rho[X + 5 * Y] = (T + 1) * (T + 2) / 2 % 64;
      int NextY = (2 * X + 3 * Y) % 5;
      X = Y, Y = NextY;
    }
  }
} Tables;

INLINE void permute(uint64_t *A) {
  for (uint64_t Constant : Tables.Iota) {
    uint64_t Parity[5], B[25];
#pragma unroll
    for (int X = 0; X < 5; ++X)
      Parity[X] = A[X] ^ A[X + 5] ^ A[X + 10] ^ A[X + 15] ^ A[X + 20];
#pragma unroll
    for (int I = 0; I < 25; ++I) {
      int X = I % 5, Y = I / 5;
      uint64_t Theta = Parity[(X + 4) % 5] ^ rotl(Parity[(X + 1) % 5], 1);
      B[Y + (2 * X + 3 * Y) % 5 * 5] = rotl(A[I] ^ Theta, Tables.Rho[I]);
    }
#pragma unroll
    for (int I = 0; I < 25; ++I) {
      int Row = I / 5 * 5;
      A[I] = B[I] ^ (~B[Row + (I + 1) % 5] & B[Row + (I + 2) % 5]);
    }
    A[0] ^= Constant;
  }
}

KERNEL(keccak, uint64_t) {
  uint64_t State[25] = {};
  for (; Count--; In += RateWords) {
    for (int I = 0; I < RateWords; ++I)
      State[I] ^= In[I];
    permute(State);
  }
  __builtin_memcpy(Out, State, 32);
}

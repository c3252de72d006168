//===- Speck.cpp - The Speck128/128 block cipher --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

constexpr int Rounds = 32, Ways = 4;

INLINE void mix(uint64_t &X, uint64_t &Y, uint64_t Key) {
  X = (rotl(X, 56) + Y) ^ Key;
  Y = rotl(Y, 3) ^ X;
}

/// Counter mode, four blocks at a time. The key and nonce precede the message.
KERNEL(speck128, uint64_t) {
  uint64_t Keys[Rounds], A = In[0], B = In[1], Nonce = In[2], Counter = 0;
  for (int Round = 0; Round < Rounds; ++Round) {
    Keys[Round] = A;
    mix(B, A, Round);
  }
  for (In += 4; Count--; In += 2 * Ways, Out += 2 * Ways) {
    uint64_t X[Ways], Y[Ways];
    for (int I = 0; I < Ways; ++I)
      X[I] = Nonce, Y[I] = Counter++;
#pragma unroll 4
    for (uint64_t Key : Keys)
      for (int I = 0; I < Ways; ++I)
        mix(X[I], Y[I], Key);
    for (int I = 0; I < Ways; ++I) {
      Out[2 * I] = In[2 * I] ^ Y[I];
      Out[2 * I + 1] = In[2 * I + 1] ^ X[I];
    }
  }
}

//===- Sm3.cpp - The SM3 compression function -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

constexpr uint32_t Initial[8] = {0x7380166f, 0x4914b2b9, 0x172442d7,
                                 0xda8a0600, 0xa96f30bc, 0x163138aa,
                                 0xe38dee4d, 0xb0fb0e4e};

/// Each round reads a word four ahead, so the message expands that early.
template <bool First>
INLINE void sixteenRounds(uint32_t *S, uint32_t *W, uint32_t Constant) {
#pragma unroll
  for (int I = 0; I < 16; ++I) {
    uint32_t &Ahead = W[(I + 4) % 16];
    if (!First || I >= 12) {
      uint32_t X = Ahead ^ W[(I + 11) % 16] ^ rotl(W[(I + 1) % 16], 15);
      Ahead = X ^ rotl(X, 15) ^ rotl(X, 23) ^ rotl(W[(I + 7) % 16], 7) ^
              W[(I + 14) % 16];
    }
    uint32_t A = S[0], B = S[1], C = S[2], E = S[4], F = S[5], G = S[6];
    uint32_t Mixed = rotl(rotl(A, 12) + E + rotl(Constant, I), 7);
    uint32_t Left = First ? A ^ B ^ C : (A & B) | ((A | B) & C);
    uint32_t Right = First ? E ^ F ^ G : (E & F) | (~E & G);
    Left += S[3] + (Mixed ^ rotl(A, 12)) + (W[I] ^ Ahead);
    Right += S[7] + Mixed + W[I];
    S[0] = Left, S[1] = A, S[2] = rotl(B, 9), S[3] = C;
    S[4] = Right ^ rotl(Right, 9) ^ rotl(Right, 17);
    S[5] = E, S[6] = rotl(F, 19), S[7] = G;
  }
}

KERNEL(sm3, uint32_t) {
  __builtin_memcpy(Out, Initial, sizeof(Initial));
  while (Count--) {
    uint32_t State[8], Message[16];
    __builtin_memcpy(State, Out, sizeof(State));
    for (uint32_t &Word : Message)
      Word = __builtin_bswap32(*In++);
    sixteenRounds<true>(State, Message, 0x79cc4519);
#pragma nounroll
    for (int Round = 16; Round < 64; Round += 16)
      sixteenRounds<false>(State, Message,
                           rotl(uint32_t{0x7a879d8a}, Round % 32));
    for (int I = 0; I < 8; ++I)
      Out[I] ^= State[I];
  }
}

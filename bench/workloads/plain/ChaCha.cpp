//===- ChaCha.cpp - The ChaCha20 stream cipher ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

INLINE Word8 rotl(Word8 X, int N) { return X << N | X >> (32 - N); }

template <class Word>
INLINE void quarterRound(Word &A, Word &B, Word &C, Word &D) {
  A += B, D = rotl(D ^ A, 16);
  C += D, B = rotl(B ^ C, 12);
  A += B, D = rotl(D ^ A, 8);
  C += D, B = rotl(B ^ C, 7);
}

/// Each round is four independent add-rotate-xor chains. The initial state
/// precedes the message.
template <class Word>
INLINE void encrypt(const Word *In, Word *Out, long Blocks) {
  Word State[16];
  __builtin_memcpy(State, In, sizeof(State));
  for (In += 16; Blocks--; In += 16, Out += 16, State[12] += 1) {
    Word X[16];
    __builtin_memcpy(X, State, sizeof(X));
    for (int Round = 0; Round < 20; Round += 2) {
      quarterRound(X[0], X[4], X[8], X[12]);
      quarterRound(X[1], X[5], X[9], X[13]);
      quarterRound(X[2], X[6], X[10], X[14]);
      quarterRound(X[3], X[7], X[11], X[15]);
      quarterRound(X[0], X[5], X[10], X[15]);
      quarterRound(X[1], X[6], X[11], X[12]);
      quarterRound(X[2], X[7], X[8], X[13]);
      quarterRound(X[3], X[4], X[9], X[14]);
    }
    for (int I = 0; I < 16; ++I)
      Out[I] = In[I] ^ (X[I] + State[I]);
  }
}

KERNEL(chacha20, uint32_t) { encrypt(In, Out, Count); }

/// One stream in each lane.
KERNEL(chacha20x8, Word8) { encrypt(In, Out, Count); }

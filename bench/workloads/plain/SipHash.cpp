//===- SipHash.cpp - SipHash-2-4 of several keys at once ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

constexpr int Ways = 4, Words = 8;

struct State {
  uint64_t A, B, C, D;
};

INLINE void mix(State &S) {
  S.A += S.B, S.B = rotl(S.B, 13) ^ S.A, S.A = rotl(S.A, 32);
  S.C += S.D, S.D = rotl(S.D, 16) ^ S.C;
  S.A += S.D, S.D = rotl(S.D, 21) ^ S.A;
  S.C += S.B, S.B = rotl(S.B, 17) ^ S.C, S.C = rotl(S.C, 32);
}

INLINE void absorb(State &S, uint64_t Word) {
  S.D ^= Word;
  mix(S);
  mix(S);
  S.A ^= Word;
}

/// Four independent add-rotate-xor chains. The secret precedes the messages.
KERNEL(sipHash4, uint64_t) {
  const State Start = {In[0] ^ 0x736f6d6570736575, In[1] ^ 0x646f72616e646f6d,
                       In[0] ^ 0x6c7967656e657261, In[1] ^ 0x7465646279746573};
  for (In += 2; Count--; In += Ways * Words) {
    State States[Ways] = {Start, Start, Start, Start};
#pragma nounroll
    for (int Word = 0; Word < Words; ++Word)
#pragma unroll
      for (int I = 0; I < Ways; ++I)
        absorb(States[I], In[I * Words + Word]);
#pragma unroll
    for (State &S : States) {
      absorb(S, uint64_t(8 * Words) << 56);
      S.C ^= 0xff;
      for (int Round = 0; Round < 4; ++Round)
        mix(S);
      *Out++ = S.A ^ S.B ^ S.C ^ S.D;
    }
  }
}

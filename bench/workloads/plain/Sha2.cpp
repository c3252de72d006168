//===- Sha2.cpp - The SHA-256 and SHA-512 compression functions -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

/// The whole part of the cube of \p Root, which has 64 bits after the point.
constexpr uint64_t wholeCube(unsigned __int128 Root) {
  uint64_t Digits[5] = {1}; // Of 48 bits each.
  for (int Factor = 0; Factor < 3; ++Factor) {
    unsigned __int128 Carry = 0;
    for (int I = 0; I < 5; ++I, Carry >>= 48)
      Digits[I] = (Carry += Digits[I] * Root) & ((1ULL << 48) - 1);
  }
  return Digits[4];
}

/// The fractional parts of the cube roots of the first primes.
constexpr struct ConstantTable {
  uint64_t Value[80] = {};
  constexpr ConstantTable() {
    using Big = unsigned __int128;
    for (unsigned Candidate = 2, Found = 0; Found < 80; ++Candidate) {
      unsigned Divisor = 2;
      while (Candidate % Divisor)
        ++Divisor;
      if (Divisor < Candidate)
        continue;
      Big Root = 0;
      for (Big Bit = Big(1) << 67; Bit; Bit >>= 1)
        if (wholeCube(Root | Bit) < Candidate)
          Root |= Bit;
      Value[Found++] = uint64_t(Root);
    }
  }
} Constants;

struct Sha256 {
  using Word = Word8;
  static constexpr int Rounds = 64;
  static Word rotr(Word X, int N) { return X >> N | X << (32 - N); }
  static Word sum0(Word X) { return rotr(X, 2) ^ rotr(X, 13) ^ rotr(X, 22); }
  static Word sum1(Word X) { return rotr(X, 6) ^ rotr(X, 11) ^ rotr(X, 25); }
  static Word sigma0(Word X) { return rotr(X, 7) ^ rotr(X, 18) ^ X >> 3; }
  static Word sigma1(Word X) { return rotr(X, 17) ^ rotr(X, 19) ^ X >> 10; }
  static uint32_t constant(int Round) { return Constants.Value[Round] >> 32; }
};

struct Sha512 {
  using Word = uint64_t;
  static constexpr int Rounds = 80;
  static Word rotr(Word X, int N) { return X >> N | X << (64 - N); }
  static Word sum0(Word X) { return rotr(X, 28) ^ rotr(X, 34) ^ rotr(X, 39); }
  static Word sum1(Word X) { return rotr(X, 14) ^ rotr(X, 18) ^ rotr(X, 41); }
  static Word sigma0(Word X) { return rotr(X, 1) ^ rotr(X, 8) ^ X >> 7; }
  static Word sigma1(Word X) { return rotr(X, 19) ^ rotr(X, 61) ^ X >> 6; }
  static Word constant(int Round) { return Constants.Value[Round]; }
};

template <class Hash, bool Expand, class Word>
INLINE void sixteenRounds(Word *V, Word *W, int First) {
#pragma unroll
  for (int I = 0; I < 16; ++I) {
    if (Expand)
      W[I] += Hash::sigma0(W[(I + 1) % 16]) + W[(I + 9) % 16] +
              Hash::sigma1(W[(I + 14) % 16]);
    // The variables change roles, so that none is moved.
    auto At = [&](int Role) -> Word & { return V[(Role + 16 - I) % 8]; };
    Word Choice = ((At(5) ^ At(6)) & At(4)) ^ At(6);
    Word Majority = (At(0) & At(1)) | (At(2) & (At(0) | At(1)));
    Word T =
        At(7) + Hash::sum1(At(4)) + Choice + Hash::constant(First + I) + W[I];
    At(3) += T;
    At(7) = T + Hash::sum0(At(0)) + Majority;
  }
}

/// The initial state precedes the message.
template <class Hash, class Word>
INLINE void compress(const Word *In, Word *State, long Blocks) {
  __builtin_memcpy(State, In, 8 * sizeof(Word));
  for (In += 8; Blocks--; In += 16) {
    Word V[8], W[16];
    __builtin_memcpy(V, State, sizeof(V));
    __builtin_memcpy(W, In, sizeof(W));
    sixteenRounds<Hash, false>(V, W, 0);
#pragma nounroll
    for (int Round = 16; Round < Hash::Rounds; Round += 16)
      sixteenRounds<Hash, true>(V, W, Round);
    for (int I = 0; I < 8; ++I)
      State[I] += V[I];
  }
}

/// One message in each lane.
KERNEL(sha256x8, Word8) { compress<Sha256>(In, Out, Count); }

KERNEL(sha512, uint64_t) { compress<Sha512>(In, Out, Count); }

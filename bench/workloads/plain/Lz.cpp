//===- Lz.cpp - A greedy compressor in the manner of LZ4 ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

constexpr int HashBits = 11, MinMatch = 4;

template <class T> INLINE T load(const uint8_t *Bytes) {
  T Value;
  __builtin_memcpy(&Value, Bytes, sizeof(T));
  return Value;
}

INLINE uint8_t *putLength(uint8_t *Out, long Length) {
  for (; Length >= 255; Length -= 255)
    *Out++ = 255;
  *Out++ = Length;
  return Out;
}

/// May read and write up to seven bytes too many.
INLINE uint8_t *putLiterals(uint8_t *Out, const uint8_t *From, long Length) {
  Out = putLength(Out, Length);
  for (long I = 0; I < Length; I += 8)
    __builtin_memcpy(Out + I, From + I, 8);
  return Out + Length;
}

KERNEL(lzCompress, uint8_t) {
  uint16_t Latest[1 << HashBits] = {};
  long Anchor = 0, Limit = Count - 8;
  for (long At = 1; At < Limit;) {
    auto Prefix = load<uint32_t>(In + At);
    uint16_t &Slot = Latest[Prefix * 2654435761U >> (32 - HashBits)];
    long Match = Slot, Length = MinMatch;
    Slot = At;
    if (load<uint32_t>(In + Match) != Prefix) {
      At += 1 + ((At - Anchor) >> 6);
      continue;
    }
    for (; At + Length < Limit; Length += 8)
      if (uint64_t Differing = load<uint64_t>(In + At + Length) ^
                               load<uint64_t>(In + Match + Length)) {
        Length += __builtin_ctzll(Differing) / 8;
        break;
      }
    Out = putLiterals(Out, In + Anchor, At - Anchor);
    uint16_t Distance = At - Match;
    __builtin_memcpy(Out, &Distance, sizeof(Distance));
    Out = putLength(Out + sizeof(Distance), Length - MinMatch);
    Anchor = At += Length;
  }
  putLiterals(Out, In + Anchor, Count - Anchor);
}

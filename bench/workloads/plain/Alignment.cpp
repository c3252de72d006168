//===- Alignment.cpp - Bit-parallel edit distance -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

constexpr int Words = 8, Bases = 4;

/// Myers's recurrence for a read of 512 bases, whose masks of matches precede
/// the reference. Writes the distance of the best match that ends at each base.
KERNEL(editDistance, uint64_t) {
  const uint64_t *Reference = In + Bases * Words;
  uint64_t Rises[Words], Falls[Words] = {}, Distance = 64 * Words;
  __builtin_memset(Rises, -1, sizeof(Rises));
  while (Count--) {
    const uint64_t *Matches = In + *Reference++ % Bases * Words;
    uint64_t Up = 0, Down = 0;
#pragma unroll
    for (int I = 0; I < Words; ++I) {
      uint64_t Vertical = Matches[I] | Falls[I], Equal = Matches[I] | Down;
      uint64_t Horizontal =
          (((Equal & Rises[I]) + Rises[I]) ^ Rises[I]) | Equal;
      uint64_t Gain = Falls[I] | ~(Horizontal | Rises[I]);
      uint64_t Loss = Rises[I] & Horizontal;
      Rises[I] = (Loss << 1 | Down) | ~(Vertical | Gain << 1 | Up);
      Falls[I] = (Gain << 1 | Up) & Vertical;
      Up = Gain >> 63, Down = Loss >> 63;
    }
    *Out++ = Distance += Up - Down;
  }
}

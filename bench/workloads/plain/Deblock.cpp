//===- Deblock.cpp - A video codec's loop filter --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

using Short16 = int16_t __attribute__((vector_size(32)));

INLINE Short16 distance(Short16 A, Short16 B) {
  Short16 Difference = A - B;
  return Difference < 0 ? -Difference : Difference;
}

INLINE Short16 clamp(Short16 X, Short16 Low, Short16 High) {
  X = X < Low ? Low : X;
  return X > High ? High : X;
}

/// In the manner of H.264, with a position on the edge in each lane. An edge is
/// four rows on either side, nearest first, then its thresholds and strength.
KERNEL(deblock, Short16) {
  for (; Count--; In += 12, Out += 6) {
    Short16 Rows[2][4], Smooth[2];
    Short16 Alpha = In[8] & 255, Beta = In[9] & 127, Limit = In[10] & 15;
#pragma unroll
    for (int Side = 0; Side < 2; ++Side) {
#pragma unroll
      for (int I = 0; I < 4; ++I)
        Rows[Side][I] = In[4 * Side + I] & 255;
      Smooth[Side] = distance(Rows[Side][2], Rows[Side][0]) < Beta;
    }
    Short16 Step = distance(Rows[0][0], Rows[1][0]), Intra = In[11] < 0;
    Short16 Filtered = (Step < Alpha) &
                       (distance(Rows[0][1], Rows[0][0]) < Beta) &
                       (distance(Rows[1][1], Rows[1][0]) < Beta);
    Short16 Reach = Limit - Smooth[0] - Smooth[1], Black = {};
    Short16 Delta =
        (4 * (Rows[1][0] - Rows[0][0]) + Rows[0][1] - Rows[1][1] + 4) >> 3;
    Delta = clamp(Delta, -Reach, Reach);
#pragma unroll
    for (int Side = 0; Side < 2; ++Side) {
      const Short16 *P = Rows[Side], *Q = Rows[1 - Side];
      Short16 Strong =
          Filtered & Intra & Smooth[Side] & (Step < (Alpha >> 2) + 2);
      Short16 Sum = P[1] + P[0] + Q[0], Middle = (P[0] + Q[0] + 1) >> 1;
      Short16 Near =
          Intra ? (2 * P[1] + P[0] + Q[1] + 2) >> 2
                : clamp(Side ? P[0] - Delta : P[0] + Delta, Black, Black + 255);
      Short16 Nudge = clamp((P[2] + Middle - 2 * P[1]) >> 1, -Limit, Limit);
      Near = Filtered ? Near : P[0];
      Nudge &= Filtered & Smooth[Side] & ~Intra;
      Out[3 * Side] = Strong ? (P[2] + 2 * Sum + Q[1] + 4) >> 3 : Near;
      Out[3 * Side + 1] = Strong ? (P[2] + Sum + 2) >> 2 : P[1] + Nudge;
      Out[3 * Side + 2] = Strong ? (2 * P[3] + 3 * P[2] + Sum + 4) >> 3 : P[2];
    }
  }
}

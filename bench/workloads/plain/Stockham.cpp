//===- Stockham.cpp - One radix-8 pass of a self-sorting FFT --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

struct Split {
  Double4 Re, Im;
};

INLINE Split operator+(Split A, Split B) { return {A.Re + B.Re, A.Im + B.Im}; }
INLINE Split operator-(Split A, Split B) { return {A.Re - B.Re, A.Im - B.Im}; }
INLINE Split operator*(Split A, Split B) {
  return {A.Re * B.Re - A.Im * B.Im, A.Re * B.Im + A.Im * B.Re};
}
INLINE Split quarterTurn(Split A) { return {A.Im, -A.Re}; }
INLINE Split eighthTurn(Split A) {
  constexpr double HalfRoot2 = 0.70710678118654752440;
  return {(A.Re + A.Im) * HalfRoot2, (A.Im - A.Re) * HalfRoot2};
}

INLINE void radix4(Split A, Split B, Split C, Split D, Split *Y) {
  Split Turned = quarterTurn(B - D);
  Y[0] = (A + C) + (B + D);
  Y[2] = (A - C) + Turned;
  Y[4] = (A + C) - (B + D);
  Y[6] = (A - C) - Turned;
}

/// Seven twiddle factors for each butterfly follow the data.
KERNEL(stockham8, Split) {
  const Split *Twiddles = In + 8 * Count;
  for (long I = 0; I < Count; ++I, Twiddles += 7, Out += 8) {
    Split Sum[4], Difference[4], Y[8];
    for (int K = 0; K < 4; ++K) {
      Split A = In[I + K * Count], B = In[I + (K + 4) * Count];
      Sum[K] = A + B;
      Difference[K] = A - B;
    }
    radix4(Sum[0], Sum[1], Sum[2], Sum[3], Y);
    radix4(Difference[0], eighthTurn(Difference[1]), quarterTurn(Difference[2]),
           quarterTurn(eighthTurn(Difference[3])), Y + 1);
    Out[0] = Y[0];
#pragma unroll
    for (int K = 1; K < 8; ++K)
      Out[K] = Y[K] * Twiddles[K - 1];
  }
}

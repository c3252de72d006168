//===- Wilson.cpp - The hopping term of lattice QCD -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

using Float16 = float __attribute__((vector_size(64)));

struct Complex {
  Float16 Re, Im;
};

struct Site {
  Complex Spinor[4][3], Link[4][3][3];
};

/// Each gamma matrix pairs an upper spin with a lower, times a power of i.
constexpr int Partner[4][2] = {{3, 2}, {3, 2}, {2, 3}, {2, 3}};
constexpr int Phase[4][2] = {{1, 1}, {2, 0}, {1, 3}, {0, 0}};

/// A + i^Power B.
INLINE Complex addTurned(Complex A, Complex B, int Power) {
  if (Power & 1)
    B = {-B.Im, B.Re};
  return Power & 2 ? Complex{A.Re - B.Re, A.Im - B.Im}
                   : Complex{A.Re + B.Re, A.Im + B.Im};
}

/// Projects to two spins, so that the link multiplies only those.
INLINE void hop(const Site &From, const Complex (*Link)[3], int Axis, bool Back,
                Complex (*Sum)[3]) {
#pragma unroll
  for (int Spin = 0; Spin < 2; ++Spin) {
    int Lower = Partner[Axis][Spin], Power = Phase[Axis][Spin] + 2 * Back;
    Complex Half[3];
#pragma unroll
    for (int I = 0; I < 3; ++I)
      Half[I] = addTurned(From.Spinor[Spin][I], From.Spinor[Lower][I], Power);
#pragma unroll
    for (int I = 0; I < 3; ++I) {
      Complex Row = {-Float16{}, -Float16{}};
#pragma unroll
      for (int J = 0; J < 3; ++J) {
        Complex U = Back ? Complex{Link[J][I].Re, -Link[J][I].Im} : Link[I][J];
        Row.Re += U.Re * Half[J].Re, Row.Re -= U.Im * Half[J].Im;
        Row.Im += U.Re * Half[J].Im, Row.Im += U.Im * Half[J].Re;
      }
      Sum[Spin][I] = addTurned(Sum[Spin][I], Row, 0);
      Sum[Lower][I] = addTurned(Sum[Lower][I], Row, 8 - Power);
    }
  }
}

/// Each lane holds a part of the lattice. To stay in the cache the sites form a
/// ring, whose size is a power of two.
KERNEL(wilsonHop, Complex) {
  auto *Sites = reinterpret_cast<const Site *>(In);
  for (long I = 0; I < Count; ++I, Out += 12) {
    Complex Sum[4][3] = {};
#pragma unroll
    for (int Axis = 0; Axis < 4; ++Axis) {
      const Site &Ahead = Sites[(I + Axis + 1) & (Count - 1)];
      const Site &Behind = Sites[(I - Axis - 1) & (Count - 1)];
      hop(Ahead, Sites[I].Link[Axis], Axis, false, Sum);
      hop(Behind, Behind.Link[Axis], Axis, true, Sum);
    }
    __builtin_memcpy(Out, Sum, sizeof(Sum));
  }
}

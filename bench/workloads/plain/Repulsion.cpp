//===- Repulsion.cpp - Electron-repulsion integrals by Rys quadrature -----===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

constexpr int Roots = 3, Integrals = 81;

/// Two Gaussians, as their product. The offset is from the first centre.
struct Pair {
  double Exponent, Centre[3], Offset[3], Separation[3];
};

struct Quartet {
  Pair Bra, Ket;
  double Root[Roots], Weight[Roots];
};

/// One axis's factors. Each bit of the index says whether one of the four
/// orbitals points along the axis.
INLINE void recur(double Start, double BraShift, double KetShift, double B00,
                  double B10, double B01, double AB, double CD,
                  double *Factor) {
  double G[3][3], Moved[4][3];
  G[0][0] = Start;
  G[1][0] = BraShift * Start;
  G[2][0] = BraShift * G[1][0] + B10 * Start;
#pragma unroll
  for (int M = 0; M < 2; ++M)
#pragma unroll
    for (int N = 0; N < 3; ++N) {
      G[N][M + 1] = KetShift * G[N][M];
      if (M)
        G[N][M + 1] += B01 * G[N][M - 1];
      if (N)
        G[N][M + 1] += N * B00 * G[N - 1][M];
    }
#pragma unroll
  for (int M = 0; M < 3; ++M) {
    Moved[0][M] = G[0][M], Moved[2][M] = G[1][M] + AB * G[0][M];
    Moved[1][M] = G[1][M], Moved[3][M] = G[2][M] + AB * G[1][M];
  }
#pragma unroll
  for (int N = 0; N < 4; ++N) {
    Factor[N] = Moved[N][0], Factor[8 + N] = Moved[N][1] + CD * Moved[N][0];
    Factor[4 + N] = Moved[N][1],
               Factor[12 + N] = Moved[N][2] + CD * Moved[N][1];
  }
}

/// The index of an integral has an axis for each orbital, in base three.
INLINE int orbitalsAlong(int Axis, int Index) {
  return (Index % 3 == Axis) + 2 * (Index / 3 % 3 == Axis) +
         4 * (Index / 9 % 3 == Axis) + 8 * (Index / 27 == Axis);
}

/// Contracts (pp|pp) over quartets of primitives, whose roots are given.
KERNEL(repulsion, double) {
  __builtin_memset(Out, 0, Integrals * sizeof(double));
  for (auto *Item = reinterpret_cast<const Quartet *>(In); Count--; ++Item) {
    const Pair &Bra = Item->Bra, &Ket = Item->Ket;
    double P = 2 + Bra.Exponent, Q = 2 + Ket.Exponent;
    double OverP = 0.5 / P, OverQ = 0.5 / Q, OverSum = 1 / (P + Q);
    for (int R = 0; R < Roots; ++R) {
      double T = Item->Root[R] * Item->Root[R] * OverSum, Factor[3][16];
#pragma unroll
      for (int Axis = 0; Axis < 3; ++Axis) {
        double Pull = T * (Bra.Centre[Axis] - Ket.Centre[Axis]);
        recur(Axis == 2 ? Item->Weight[R] : 1, Bra.Offset[Axis] - Q * Pull,
              Ket.Offset[Axis] + P * Pull, T / 2, OverP * (1 - Q * T),
              OverQ * (1 - P * T), Bra.Separation[Axis], Ket.Separation[Axis],
              Factor[Axis]);
      }
#pragma unroll
      for (int I = 0; I < Integrals; ++I)
        Out[I] += Factor[0][orbitalsAlong(0, I)] *
                  Factor[1][orbitalsAlong(1, I)] *
                  Factor[2][orbitalsAlong(2, I)];
    }
  }
}

//===- Plasma.cpp - Fifth-order fluxes of ideal magnetohydrodynamics ------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

using Double8 = double __attribute__((vector_size(64)));

enum { Density, Vx, Vy, Vz, Pressure, By, Bz, Fields };

constexpr double Gamma = 5. / 3, Bx = 0.75;

INLINE Double8 larger(Double8 A, Double8 B) { return A > B ? A : B; }
INLINE Double8 square(Double8 X) { return X * X; }
INLINE Double8 squareRoot(Double8 X) {
  Double8 Root = {};
#pragma unroll
  for (int I = 0; I < 8; ++I)
    Root[I] = __builtin_sqrt(X[I]);
  return Root;
}

/// The WENO value at the face between this cell and the one a stride on.
INLINE Double8 reconstruct(const Double8 *Cell, int Stride) {
  Double8 A = Cell[-2 * Stride], B = Cell[-Stride], C = Cell[0],
          D = Cell[Stride], E = Cell[2 * Stride];
  auto Roughness = [](Double8 Bend, Double8 Slope) {
    return square(1e-6 + 13. / 3 * Bend * Bend + Slope * Slope);
  };
  Double8 Back = Roughness(A - 2 * B + C, A - 4 * B + 3 * C);
  Double8 Middle = Roughness(B - 2 * C + D, B - D);
  Double8 Front = Roughness(C - 2 * D + E, 3 * C - 4 * D + E);
  Double8 W0 = Middle * Front, W1 = 6 * Back * Front, W2 = 3 * Back * Middle;
  return (W0 * (2 * A - 7 * B + 11 * C) + W1 * (5 * C - B + 2 * D) +
          W2 * (2 * C + 5 * D - E)) /
         (6 * (W0 + W1 + W2));
}

struct Side {
  Double8 Conserved[Fields], Flux[Fields], Speed, FastSpeed;
};

INLINE Side describe(const Double8 *Cell, int Stride) {
  Double8 W[Fields];
#pragma unroll
  for (int I = 0; I < Fields; ++I)
    W[I] = reconstruct(Cell + I, Stride);
  // The input varies about a background that keeps these positive.
  Double8 Mass = 4 + W[Density], Thermal = 4 + W[Pressure], U = W[Vx];
  Double8 Magnetic = Bx * Bx + W[By] * W[By] + W[Bz] * W[Bz];
  Double8 Total = Thermal + Magnetic / 2, Sum = Gamma * Thermal + Magnetic;
  Double8 Energy = Thermal * (1 / (Gamma - 1)) + Magnetic / 2 +
                   Mass / 2 * (U * U + W[Vy] * W[Vy] + W[Vz] * W[Vz]);
  Double8 Split = squareRoot(Sum * Sum - 4 * Gamma * Bx * Bx * Thermal),
          Flow = Mass * U;
  return {{Mass, Flow, Mass * W[Vy], Mass * W[Vz], Energy, W[By], W[Bz]},
          {Flow, Flow * U + Total - Bx * Bx, Flow * W[Vy] - Bx * W[By],
           Flow * W[Vz] - Bx * W[Bz],
           (Energy + Total) * U - Bx * (U * Bx + W[Vy] * W[By] + W[Vz] * W[Bz]),
           W[By] * U - Bx * W[Vy], W[Bz] * U - Bx * W[Vz]},
          U,
          squareRoot((Sum + Split) / (2 * Mass))};
}

/// The HLL flux through each face, with a line of cells in each lane.
KERNEL(mhdFlux, Double8) {
  for (In += 2 * Fields; Count--; In += Fields, Out += Fields) {
    Side L = describe(In, Fields), R = describe(In + Fields, -Fields);
    Double8 Right =
        larger(larger(L.Speed + L.FastSpeed, R.Speed + R.FastSpeed), Double8{});
    Double8 Left =
        larger(larger(L.FastSpeed - L.Speed, R.FastSpeed - R.Speed), Double8{});
    Double8 Scale = 1 / (Left + Right);
#pragma unroll
    for (int I = 0; I < Fields; ++I)
      Out[I] = Scale * (Right * L.Flux[I] + Left * R.Flux[I] -
                        Left * Right * (R.Conserved[I] - L.Conserved[I]));
  }
}

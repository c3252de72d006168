//===- RigidBody.cpp - Dormand-Prince steps of a tumbling body ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

constexpr int Size = 7, Stages = 6;
constexpr double Step = 0.02;
constexpr double Tableau[Stages][Stages] = {
    {1. / 5},
    {3. / 40, 9. / 40},
    {44. / 45, -56. / 15, 32. / 9},
    {19372. / 6561, -25360. / 2187, 64448. / 6561, -212. / 729},
    {9017. / 3168, -355. / 33, 46732. / 5247, 49. / 176, -5103. / 18656},
    {35. / 384, 0, 500. / 1113, 125. / 192, -2187. / 6784, 11. / 84}};

/// Euler's equations for the spin, then the attitude as a quaternion.
INLINE void slope(const double *S, double *Slope) {
  Slope[0] = -2 * S[1] * S[2];
  Slope[1] = 1.25 * S[2] * S[0];
  Slope[2] = -0.5 * S[0] * S[1];
  Slope[3] = -0.5 * (S[4] * S[0] + S[5] * S[1] + S[6] * S[2]);
  Slope[4] = 0.5 * (S[3] * S[0] + S[5] * S[2] - S[6] * S[1]);
  Slope[5] = 0.5 * (S[3] * S[1] + S[6] * S[0] - S[4] * S[2]);
  Slope[6] = 0.5 * (S[3] * S[2] + S[4] * S[1] - S[5] * S[0]);
}

/// Writes the state after each step.
KERNEL(rigidBody, double) {
  double State[Size];
  __builtin_memcpy(State, In, sizeof(State));
  for (; Count--; Out += Size) {
    double Next[Size], K[Stages][Size];
    __builtin_memcpy(Next, State, sizeof(State));
#pragma unroll
    for (int Stage = 0; Stage < Stages; ++Stage) {
      slope(Next, K[Stage]);
#pragma unroll
      for (int I = 0; I < Size; ++I) {
        Next[I] = State[I];
#pragma unroll
        for (int J = 0; J < Stages; ++J)
          if (Tableau[Stage][J] != 0)
            Next[I] += Step * Tableau[Stage][J] * K[J][I];
      }
    }
    __builtin_memcpy(State, Next, sizeof(State));
    __builtin_memcpy(Out, Next, sizeof(State));
  }
}

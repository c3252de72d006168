//===- Wave.cpp - Finite differences on a regular grid --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

constexpr long Row = 40, Plane = 13 * Row;

/// The acoustic wave equation, to eighth order in space. The previous field and
/// the squared velocities follow the current field.
KERNEL(wave25, float) {
  constexpr float Weights[5] = {-205.F / 24, 1.6F, -0.2F, 8.F / 315,
                                -1.F / 560};
  const float *Previous = In + Count * Plane,
              *Velocity = In + 2 * Count * Plane;
  for (long Z = 4; Z < Count - 4; ++Z)
    for (long Y = 4; Y < Plane / Row - 4; ++Y)
      for (long X = 4; X < Row - 4; ++X) {
        long I = Z * Plane + Y * Row + X;
        float Laplacian = Weights[0] * In[I];
        for (int R = 1; R <= 4; ++R)
          Laplacian += Weights[R] * (In[I - R] + In[I + R] + In[I - R * Row] +
                                     In[I + R * Row] + In[I - R * Plane] +
                                     In[I + R * Plane]);
        Out[I] = 2 * In[I] - Previous[I] + Velocity[I] * Laplacian;
      }
}

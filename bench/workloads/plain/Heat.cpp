//===- Heat.cpp - Diffusion on a square grid ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

/// One explicit step, with the nine-point Laplacian.
KERNEL(heat9, double) {
  constexpr double Rate = 0.03;
  for (long Y = 1; Y < Count - 1; ++Y) {
    const double *Mid = In + Y * Count, *Up = Mid - Count, *Down = Mid + Count;
    for (long X = 1; X < Count - 1; ++X) {
      double Sides = Up[X] + Down[X] + Mid[X - 1] + Mid[X + 1];
      double Corners = Up[X - 1] + Up[X + 1] + Down[X - 1] + Down[X + 1];
      Out[Y * Count + X] = Mid[X] + Rate * (4 * Sides + Corners - 20 * Mid[X]);
    }
  }
}

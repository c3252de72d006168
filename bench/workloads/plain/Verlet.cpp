//===- Verlet.cpp - Leapfrog steps in the Henon-Heiles potential ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

/// Each item is two positions and two momenta, with one star in each lane.
KERNEL(verlet, Double4) {
  constexpr int Steps = 16;
  constexpr double Step = 0.01;
  for (; Count--; In += 4, Out += 4) {
    Double4 X = In[0], Y = In[1], U = In[2], V = In[3];
#pragma unroll 4
    for (int Done = 0; Done < Steps; ++Done) {
      X += Step / 2 * U, Y += Step / 2 * V;
      U -= Step * (X + 2 * X * Y);
      V -= Step * (Y + X * X - Y * Y);
      X += Step / 2 * U, Y += Step / 2 * V;
    }
    Out[0] = X, Out[1] = Y, Out[2] = U, Out[3] = V;
  }
}

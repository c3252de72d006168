//===- Winograd.cpp - The input transform of a fast 3x3 convolution -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

constexpr int Tile = 6, Stride = 4;

INLINE void transform(const Float8 *X, long From, Float8 *Y, long To) {
  Float8 A = X[4 * From] - 4 * X[2 * From], B = X[3 * From] - 4 * X[From];
  Float8 C = X[4 * From] - X[2 * From], D = X[3 * From] - X[From];
  Y[0] = 4 * X[0] - 5 * X[2 * From] + X[4 * From];
  Y[To] = A + B;
  Y[2 * To] = A - B;
  Y[3 * To] = C + 2 * D;
  Y[4 * To] = C - 2 * D;
  Y[5 * To] = 4 * X[From] - 5 * X[3 * From] + X[5 * From];
}

/// F(4x4, 3x3) on a row of overlapping tiles, with a channel in each lane.
KERNEL(winograd, Float8) {
  long Width = Count * Stride + Tile - Stride;
  for (; Count--; In += Stride, Out += Tile * Tile) {
    Float8 Half[Tile * Tile];
#pragma unroll
    for (int Row = 0; Row < Tile; ++Row)
      transform(In + Row * Width, 1, Half + Row, Tile);
#pragma unroll
    for (int Column = 0; Column < Tile; ++Column)
      transform(Half + Column * Tile, 1, Out + Column, Tile);
  }
}

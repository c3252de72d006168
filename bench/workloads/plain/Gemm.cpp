//===- Gemm.cpp - The inner kernel of a matrix product --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

/// A 6 by 16 tile, from packed panels. The left panel follows the right.
KERNEL(gemmTile, Float8) {
  constexpr int Rows = 6;
  const auto *Left = reinterpret_cast<const float *>(In + 2 * Count);
  Float8 Tile[Rows][2] = {};
#pragma unroll 4
  for (long K = 0; K < Count; ++K)
    for (int I = 0; I < Rows; ++I)
      for (int J = 0; J < 2; ++J)
        Tile[I][J] += Left[K * Rows + I] * In[2 * K + J];
  __builtin_memcpy(Out, Tile, sizeof(Tile));
}

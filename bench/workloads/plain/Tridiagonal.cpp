//===- Tridiagonal.cpp - A line of an implicit flow solver ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

constexpr int N = 5;
constexpr double Dominance = 16;

/// The blocks that couple a cell to its neighbours. The right-hand side is the
/// upper block's last column.
struct Cell {
  double Lower[N][N], Diagonal[N][N], Upper[N][N + 1];
};

/// The forward sweep of Thomas's algorithm. Writes each eliminated upper block.
KERNEL(blockThomas, double) {
  auto *Before = reinterpret_cast<double(*)[N + 1]>(Out);
  __builtin_memset(Before, 0, sizeof(Cell::Upper));
  for (auto *Here = reinterpret_cast<const Cell *>(In); Count--;
       ++Here, Before += N) {
    double Row[N][2 * N + 1];
#pragma unroll
    for (int I = 0; I < N; ++I) {
#pragma unroll
      for (int J = 0; J < N; ++J)
        Row[I][J] = Here->Diagonal[I][J], Row[I][N + J] = Here->Upper[I][J];
      Row[I][I] += Dominance;
      Row[I][2 * N] = Here->Upper[I][N];
#pragma unroll
      for (int J = 0; J <= N; ++J)
#pragma unroll
        for (int K = 0; K < N; ++K)
          Row[I][J < N ? J : 2 * N] -= Here->Lower[I][K] * Before[K][J];
    }
#pragma unroll
    for (int Pivot = 0; Pivot < N; ++Pivot) {
      double Inverse = 1 / Row[Pivot][Pivot];
#pragma unroll
      for (int J = Pivot + 1; J <= 2 * N; ++J) {
        Row[Pivot][J] *= Inverse;
#pragma unroll
        for (int I = 0; I < N; ++I)
          if (I != Pivot)
            Row[I][J] -= Row[I][Pivot] * Row[Pivot][J];
      }
    }
#pragma unroll
    for (int I = 0; I < N; ++I)
#pragma unroll
      for (int J = 0; J <= N; ++J)
        Before[N + I][J] = Row[I][N + J];
  }
}

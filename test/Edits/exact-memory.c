// LLVM puts barriers among so many loads and stores, though restrict allows any
// order.
// RUN: flags="-fno-vectorize -fno-slp-vectorize -S %s $VERIFY"
// RUN: off="MOVE_INSTRUCTIONS=NO RECOMPUTE_VALUES=NO"
// RUN: ours $off EXACT_MEMORY=NO $flags -o barriers.s && fails grep '"exact_memory":true' stats
// RUN: ours $off $flags -Rpass=optsched -o exact.s 2>&1 | FileCheck %s
// RUN: some region .exact_memory && runs_like_stock exact.s %s
// RUN: test $(($(spills exact.s) * 4)) -lt $(spills barriers.s)
// CHECK: used exact memory dependences

// Arrays that may overlap keep their order.
// RUN: ours TEST_RANDOM_ORDERS=YES -DOVERLAPS $flags -o random.s && some region .exact_memory
// RUN: runs_like_stock random.s -DOVERLAPS %s

#include <stdio.h>

#ifdef OVERLAPS
typedef double *Array;
enum { Size = 600, Distance = 3 };
#else
typedef double *restrict Array;
enum { Size = 1200, Distance = Size };
#endif

__attribute__((noinline)) void turn(Array Out, Array In, double Factor) {
  double Held[Size];
#pragma unroll
  for (int I = 0; I < Size; ++I)
    Held[I] = In[I];
#pragma unroll
  for (int I = 0; I < Size; ++I)
    Out[I] = Held[I] * Factor;
}

int main(int Count, char **Arguments) {
  (void)Arguments;
  static double Cells[2 * Size];
  for (int I = 0; I < 2 * Size; ++I)
    Cells[I] = I % 97;
  turn(Cells + Distance, Cells, Count + 2);
  double Sum = 0;
  for (int I = 0; I < 2 * Size; ++I)
    Sum += Cells[I] * I;
  printf("%a\n", Sum);
  return 0;
}

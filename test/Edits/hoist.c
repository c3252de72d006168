// Values cross a call, though all that reads them could run before it.
// RUN: flags="-fno-vectorize -fno-slp-vectorize -S %s $VERIFY"
// RUN: ours MOVE_INSTRUCTIONS=NO $flags -o still.s && every function '.hoisted + .sunk == 0'
// RUN: ours $flags -Rpass=optsched -o moved.s 2>&1 | FileCheck %s
// RUN: some function '.function == "energy" and .hoisted > 0'
// RUN: test $(spills still.s) -ge 16 && test $(spills moved.s) -le 4
// RUN: runs_like_stock moved.s %s && ignores_debug_info $flags
// CHECK: hoisted {{[0-9]+}} values in function energy

// RUN: ours BISECT_LIMIT=2 $flags -o cut.s 2>&1 | FileCheck %s --check-prefix=BISECT
// RUN: test $(jq -s 'map(.hoisted // 0) | add' stats) -le 2 && runs_like_stock cut.s %s
// BISECT: applying change 2, hoisted a value in energy
// BISECT: skipping change 3, hoisted a value in energy

// Under strict floating point, the call may look at the exception flags.
// RUN: ours -ffp-model=strict $flags -o strict.s && every function '.hoisted == 0'

#include <stdio.h>

__attribute__((noinline)) double energy(const double *Speeds) {
  double Seen[10];
#pragma unroll
  for (int I = 0; I < 10; ++I)
    Seen[I] = Speeds[I];
  puts("read");
  double Sum = 0;
#pragma unroll
  for (int I = 0; I < 10; ++I)
    Sum += Seen[I] * Seen[I];
  return Sum;
}

int main(void) {
  static double Speeds[10] = {0.1, 2, 3.3, 4, 5.7, 6, 7e9, 8, 9, 1e-3};
  printf("%a\n", energy(Speeds));
  return 0;
}

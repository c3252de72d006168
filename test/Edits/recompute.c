// LLVM hoists a loop's addresses and loads, and then spills them. Beside calls,
// that costs too little time to count by itself.
// RUN: export OPTSCHED_OPTIONS=TRADE_SPILLS_PERCENT=0
// RUN: flags="-mavx2 -fno-vectorize -fno-slp-vectorize -S %s $VERIFY"
// RUN: ours RECOMPUTE_VALUES=NO MOVE_INSTRUCTIONS=NO $flags -o kept.s
// RUN: every function '.recomputed + .sunk == 0'
// RUN: ours $flags -Rpass=optsched -o again.s 2>&1 | FileCheck %s
// RUN: for name in visit score; do \
// RUN:   some function '.recomputed + .sunk > 0 and .spills_after * 4 < .spills_before' ".function == \"$name\"" || exit; done
// RUN: test $(($(spills again.s) * 3)) -lt $(spills kept.s)
// RUN: runs_like_stock again.s %s && ignores_debug_info $flags
// CHECK-DAG: {{sunk|recomputed}} {{[0-9]+}} values in function visit
// CHECK-DAG: {{sunk|recomputed}} {{[0-9]+}} values in function score

// A load from memory that the loop may write stays, and so does a volatile one.
// RUN: for qualifiers in "" "volatile"; do \
// RUN:   ours "-DQUALIFIERS=$qualifiers" $flags -o fixed.s && runs_like_stock fixed.s %s "-DQUALIFIERS=$qualifiers" -mavx2 && \
// RUN:   every function '.recomputed + .sunk == 0' '.function == "score"' || exit; done

#include <stdio.h>

typedef int Lanes __attribute__((vector_size(32)));

#ifdef QUALIFIERS
typedef QUALIFIERS Lanes *Table;
#else
typedef const Lanes *restrict Table;
#endif

__attribute__((noinline)) void visit(const char *Text, int Turns) {
  do {
#pragma unroll
    for (int I = 1; I <= 14; ++I)
      puts(Text + 3 * I);
  } while (--Turns);
}

__attribute__((noinline)) void score(Lanes *Rows, Table Keys, int Count) {
  Lanes Held[24];
#pragma unroll
  for (int I = 0; I < 24; ++I)
    Held[I] = Keys[I];
  do {
#pragma unroll
    for (int I = 0; I < 24; ++I)
      Rows[I] ^= Held[I];
    Rows += 1;
  } while (--Count);
}

int main(int Count, char **Arguments) {
  (void)Arguments;
  static Lanes Data[96];
  for (int I = 0; I < 96; ++I)
    Data[I] += I * 7919;
  visit("a text that is long enough for fourteen steps of three", Count + 1);
#ifdef QUALIFIERS
  score(Data, Data + 2, Count + 20);
#else
  score(Data, Data + 64, Count + 20);
#endif
  printf("%d\n", Data[20][3]);
  return 0;
}

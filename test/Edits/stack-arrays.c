// No load may sink past the end of a variable-length array's scope.
// RUN: ours TRADE_SPILLS_PERCENT=0 -fno-vectorize -fno-slp-vectorize -S %s $VERIFY -o ours.s
// RUN: every function '.sunk + .recomputed == 0' && runs_like_stock ours.s %s

#include <stdio.h>

__attribute__((noinline)) void fill(long *Cells, int Count) {
  for (int I = 0; I < Count; ++I)
    Cells[I] = I * 31L + Count;
}

__attribute__((noinline)) long fold(int Count, int Turns) {
  long Held[20];
  {
    long Cells[Count];
    fill(Cells, Count);
#pragma unroll
    for (int I = 0; I < 20; ++I)
      Held[I] = Cells[I];
  }
  long Sum = 1;
  do {
#pragma unroll
    for (int I = 0; I < 20; ++I)
      Sum = (Sum ^ Held[I]) + (Sum >> 3);
  } while (--Turns);
  return Sum;
}

int main(int Count, char **Arguments) {
  (void)Arguments;
  printf("%ld\n", fold(Count + 39, Count + 4));
  return 0;
}

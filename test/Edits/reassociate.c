// Two sums take the same terms in opposite orders, so one order cannot suit
// both.
// RUN: flags="-mavx2 -fno-vectorize -fno-slp-vectorize -S %s $VERIFY"
// RUN: sed -E 's/= f(add|sub) /&reassoc /' <(stock -mavx2 -fno-slp-vectorize -ffp-contract=off -S -emit-llvm %s -o -) >loose.ll
// RUN: ours_llc -optsched-set={REASSOCIATE,RECOMPUTE_VALUES,MOVE_INSTRUCTIONS}=NO -relocation-model=pic loose.ll -o fixed.s
// RUN: fails grep '"reassociated":[1-9]' stats
// RUN: ours_llc -relocation-model=pic -verify-machineinstrs -pass-remarks=optsched loose.ll -o free.s 2>&1 | FileCheck %s
// RUN: some region '.reassociated > 0' && runs_like_stock free.s %s
// RUN: test $(($(spills free.s) * 3)) -lt $(spills fixed.s)
// CHECK: reassociated {{[0-9]+}} accumulation

// Without the flag, floating-point sums keep their order.
// RUN: ours $flags -o exact.s && fails grep '"reassociated":[1-9]' stats
// RUN: for seed in 1 2 3 4; do ours TEST_RANDOM_ORDERS=YES RANDOM_SEED=$seed $flags -o random.s && \
// RUN:   fails grep '"function":"sums".*"reassociated":[1-9]' stats || exit; done

#include <stdio.h>

__attribute__((noinline)) void sums(double *restrict Out, const double *In) {
  double Squares[40];
  double Up = In[40];
  double Down = In[41];
#pragma unroll
  for (int I = 0; I < 40; ++I)
    Squares[I] = In[I] * In[I];
#pragma unroll
  for (int I = 0; I < 40; ++I) {
    Up += Squares[I];
    Down -= Squares[39 - I];
  }
  Out[0] = Up;
  Out[1] = Down;
}

int main(int Count, char **Arguments) {
  (void)Arguments;
  double In[42];
  double Out[2];
  // Whole numbers add up the same in any order.
  for (int I = 0; I < 42; ++I)
    In[I] = I * I + Count;
  sums(Out, In);
  printf("%a %a\n", Out[0], Out[1]);
  return 0;
}

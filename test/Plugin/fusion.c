// A compare stays next to its branch in any order.
// RUN: for seed in 1 2 3 4 5 6 7 8; do \
// RUN:   ours TEST_RANDOM_ORDERS=YES RANDOM_SEED=$seed -march=skylake -S %s -o - | \
// RUN:   FileCheck %s && applied mix || exit; \
// RUN: done
// CHECK:      cmpq
// CHECK-NEXT: j{{[a-z]+}} .LBB0_

void mix(long *restrict Out, const long *In, const long *End, long Key) {
#pragma clang loop vectorize(disable) unroll(disable)
  for (; In < End; In += 4, Out += 2) {
    Out[0] = In[0] * In[1] + (Key ^ In[2]);
    Out[1] = In[2] * In[3] - (Key | In[0]);
  }
}

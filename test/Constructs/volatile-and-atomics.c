// RUN: for seed in 1 2 3 4 5 6; do \
// RUN:   ours TEST_RANDOM_ORDERS=YES RANDOM_SEED=$seed $VERIFY -fno-pic -S %s -o - | \
// RUN:   FileCheck %s && applied publish || exit; \
// RUN: done

volatile long First, Second, Third;
long Payload;
_Atomic long Ready, Counter;

// CHECK-LABEL: publish:
// CHECK: First
// CHECK: Second
// CHECK: Third
// CHECK: First
// CHECK: Payload
// CHECK: Ready
// CHECK: Counter
long publish(long A, long B) {
  First = A * B;
  const long Seen = Second;
  Third = A + 7;
  First = B ^ 9;
  Payload = A * 11 - B;
  __c11_atomic_store(&Ready, 1, __ATOMIC_RELEASE);
  return Seen * A + __c11_atomic_fetch_add(&Counter, B, __ATOMIC_SEQ_CST);
}

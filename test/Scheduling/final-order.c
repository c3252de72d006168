// On an in-order core, LLVM does not schedule an order again that is final.
// RUN: flags="--target=aarch64-linux-gnu -mcpu=cortex-a53 -fno-slp-vectorize -S %s"
// RUN: both() { ours TEST_RANDOM_ORDERS=YES RANDOM_SEED=$1 DEBUG=APPLY $flags $VERIFY -o ours.s 2>edits && \
// RUN:   ours TEST_RANDOM_ORDERS=YES RANDOM_SEED=$1 $flags -mllvm -enable-post-misched=false -o unscheduled.s; }
// RUN: both 0 && grep -w freeze edits && cmp ours.s unscheduled.s
// RUN: both 1 && fails grep -w freeze edits && fails cmp -s ours.s unscheduled.s

typedef unsigned long Pair __attribute__((vector_size(16)));

/// Vector and scalar work, which should be woven together.
void weave(Pair *restrict Sums, unsigned long *restrict Totals, Pair Salt,
           unsigned long Key, long Count) {
  Pair Lanes[4] = {Sums[0], Sums[1], Sums[2], Sums[3]};
  unsigned long Words[4] = {Totals[0], Totals[1], Totals[2], Totals[3]};
#pragma nounroll
  do {
    for (int I = 0; I < 4; ++I)
      Lanes[I] = ((Lanes[I] + Salt) ^ (Lanes[I] >> 7)) - (Lanes[I] << 3);
    for (int I = 0; I < 4; ++I)
      Words[I] = (((Words[I] + Key) ^ Count) * Words[I]) ^ (Words[I] - Count);
  } while (--Count);
  for (int I = 0; I < 4; ++I) {
    Sums[I] = Lanes[I];
    Totals[I] = Words[I];
  }
}

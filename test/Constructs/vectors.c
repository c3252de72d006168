// Register groups, tuples, masks and predicates, under the verifier.
// RUN: for target in -march=x86-64-v4 "--target=aarch64-linux-gnu -mcpu=neoverse-v1" \
// RUN:     "--target=riscv64-linux-gnu -mcpu=sifive-x280"; do \
// RUN:   ours $target $VERIFY -c %s && \
// RUN:   for seed in 1 2 3; do \
// RUN:     ours TEST_RANDOM_ORDERS=YES RANDOM_SEED=$seed $target $VERIFY -c %s && \
// RUN:     applied blend || exit; \
// RUN:   done || exit; \
// RUN: done

void blend(double *restrict Out, const short *Pixels, const float *Weights,
           long Count) {
  for (long I = 0; I < Count; ++I) {
    const double Red = Pixels[3 * I] * (double)Weights[I];
    const double Green = Pixels[3 * I + 1] - Red;
    if (Pixels[3 * I + 2] > 7)
      Out[I] = Red * Green + (Red > Green ? Red : Out[I]);
  }
}

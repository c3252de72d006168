// Scaled limbs keep their widening multiply-adds.
// RUN: ARM="--target=aarch64-linux-gnu -fno-slp-vectorize -fno-inline"
// RUN: ours $ARM $VERIFY -S %s -o ours.s && has_form convolve narrow-factors
// RUN: fails grep -w madd ours.s && stock $ARM -S %s -o - | grep -w madd
// RUN: clang $ARM -static -fuse-ld=lld ours.s -o ours && stock %s -o stock
// RUN: qemu-aarch64 ours | diff <(./stock) -

void convolve(long *restrict R, const int *A, const int *B) {
#pragma unroll
  for (int K = 0; K < 6; ++K) {
    long Sum = 0;
#pragma unroll
    for (int I = 0; I < 6; ++I)
      Sum += (long)A[I] * (long)(I <= K ? B[K - I] : 19 * B[K + 6 - I]);
    R[K] = Sum;
  }
}

// Here a limb has to be loaded again after each store.
void convolveInPlace(int *R, const int *A, const int *B) {
#pragma unroll
  for (int K = 0; K < 6; ++K) {
    long Sum = 0;
#pragma unroll
    for (int I = 0; I < 6; ++I)
      Sum += (long)A[I] * (long)(I <= K ? B[K - I] : 19 * B[K + 6 - I]);
    R[K] = (int)(Sum >> 20);
  }
}

int main(void) {
  int Limbs[] = {3 << 20, -(5 << 19), 7 << 18, 11 << 17, -(13 << 16), 17 << 15};
  const int Factors[] = {-19999, 23456, 34567, -45678, 56789, 67890};
  long Wide[6];
  convolve(Wide, Limbs, Factors);
  convolveInPlace(Limbs, Limbs, Factors);
  for (int I = 0; I < 6; ++I)
    __builtin_printf("%ld %d\n", Wide[I], Limbs[I]);
}

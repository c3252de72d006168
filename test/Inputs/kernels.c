// Blocks with more live values than registers. Needs no headers.
typedef unsigned long Word;
typedef unsigned __int128 Wide;

void multiply(Word *restrict Out, const Word *A, const Word *B) {
  Wide Sums[11] = {0};
#pragma unroll
  for (int I = 0; I < 6; ++I)
#pragma unroll
    for (int J = 0; J < 6; ++J)
      Sums[I + J] += (Wide)A[I] * B[J];
#pragma unroll
  for (int I = 0; I < 11; ++I)
    Out[I] = (Word)Sums[I] ^ (Word)(Sums[I] >> 64);
}

void transform(double *restrict Out, const double *A, const double *B) {
#pragma unroll
  for (int I = 0; I < 6; ++I)
#pragma unroll
    for (int J = 0; J < 6; ++J) {
      double Sum = 0;
#pragma unroll
      for (int K = 0; K < 6; ++K)
        Sum += A[I * 6 + K] * B[K * 6 + J];
      Out[I * 6 + J] = Sum;
    }
}

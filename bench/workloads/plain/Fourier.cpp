//===- Fourier.cpp - A straight-line FFT codelet --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

struct Complex {
  Float8 Re, Im;
};

INLINE Complex twiddle(Complex X, int K, int N) {
  if (K == 0)
    return X;
  if (4 * K == N)
    return {X.Im, -X.Re};
  float Cos = __builtin_cos(2 * Pi * K / N),
        Sin = __builtin_sin(2 * Pi * K / N);
  return {X.Re * Cos + X.Im * Sin, X.Im * Cos - X.Re * Sin};
}

/// Radix 2, by decimation in time.
template <int N, int Stride>
INLINE void transform(const Complex *In, Complex *Out) {
  if constexpr (N == 1) {
    Out[0] = In[0];
  } else {
    Complex Even[N / 2], Odd[N / 2];
    transform<N / 2, 2 * Stride>(In, Even);
    transform<N / 2, 2 * Stride>(In + Stride, Odd);
#pragma unroll
    for (int K = 0; K < N / 2; ++K) {
      Complex Turned = twiddle(Odd[K], K, N);
      Out[K] = {Even[K].Re + Turned.Re, Even[K].Im + Turned.Im};
      Out[K + N / 2] = {Even[K].Re - Turned.Re, Even[K].Im - Turned.Im};
    }
  }
}

/// One transform in each lane.
KERNEL(fft32x8, Complex) {
  for (; Count--; In += 32, Out += 32)
    transform<32, 1>(In, Out);
}

// A 16-point FFT codelet with twiddle factors, on four signals at once. As in
// any FFT library, it is straight-line code with more values than registers.

typedef float Lanes __attribute__((vector_size(16)));

typedef struct {
  Lanes Re, Im;
} Complex;

enum { Points = 16 };

static inline Complex times(Complex A, Complex B) {
  return (Complex){A.Re * B.Re - A.Im * B.Im, A.Re * B.Im + A.Im * B.Re};
}

/// Multiplies by exp(-2 pi i Step / 16), for a step below 8.
static inline Complex turn(Complex A, int Step) {
  static const float Cosines[] = {1, 0.92387953F, 0.70710678F, 0.38268343F, 0};
  if (Step >= 4)
    A = (Complex){A.Im, -A.Re};
  Step %= 4;
  const float Cos = Cosines[Step], Sin = Cosines[4 - Step];
  return Step ? (Complex){A.Re * Cos + A.Im * Sin, A.Im * Cos - A.Re * Sin} : A;
}

/// Each transform's output is in bit-reversed order.
void fft(const Complex *restrict In, const Complex *restrict Twiddles,
         Complex *restrict Out, long Count) {
  for (; Count--; In += Points, Twiddles += Points, Out += Points) {
    Complex X[Points];
#pragma unroll
    for (int I = 0; I < Points; ++I)
      X[I] = In[I];
#pragma unroll
    for (int Span = Points / 2; Span; Span /= 2)
#pragma unroll
      for (int I = 0; I < Points; ++I)
        if (!(I & Span)) {
          const Complex A = X[I], B = X[I + Span];
          X[I] = (Complex){A.Re + B.Re, A.Im + B.Im};
          X[I + Span] = turn((Complex){A.Re - B.Re, A.Im - B.Im},
                             I % Span * (Points / 2 / Span));
        }
#pragma unroll
    for (int I = 0; I < Points; ++I)
      Out[I] = times(X[I], Twiddles[I]);
  }
}

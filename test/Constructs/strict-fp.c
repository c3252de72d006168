// No operation may cross a change of rounding mode, or a look at the flags.
// RUN: survives_random_orders -ffp-model=strict %s -lm

#include <fenv.h>
#include <stdio.h>
#include <xmmintrin.h>

__attribute__((noinline)) static void divide(double A, double B, double C) {
  _mm_setcsr(_MM_MASK_MASK | _MM_ROUND_UP);
  const double Up = A / B + C / B;
  const unsigned Inexact = _mm_getcsr();
  _mm_setcsr(_MM_MASK_MASK | _MM_ROUND_DOWN);
  const double Down = A / B + C / B;
  const double Infinite = A / (C - C);
  const unsigned ByZero = _mm_getcsr();
  fesetround(FE_TONEAREST);
  printf("%a %a %a %x %x\n", Up, Down, Infinite, Inexact, ByZero);
}

int main(int Count, char **Arguments) {
  (void)Arguments;
  divide(Count, 3 * Count, 7 * Count);
  return 0;
}

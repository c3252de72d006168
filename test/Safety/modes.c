// Arithmetic stays on its side of a change of the rounding mode, whether that
// is a function of this file or assembly, and of a test of the status.
// RUN: survives_random_orders -fno-vectorize -fno-slp-vectorize %s -lm
// RUN: ours TRADE_SPILLS_PERCENT=0 -fno-vectorize -fno-slp-vectorize %s -lm -o searched && ./searched | diff expected.txt -
// RUN: every function '.outcome == "hidden-modes"' '.function == "afterAssembly"'

#include <fenv.h>
#include <stdio.h>
#include <xmmintrin.h>

__attribute__((noinline)) void roundUp(void) { fesetround(FE_UPWARD); }

#define SQUARES(NAME, BEFORE, AFTER)                                           \
  __attribute__((noinline)) double NAME(const double *Terms, unsigned *Mode) { \
    double Held[12], Sum = 0;                                                  \
    _Pragma("unroll") for (int I = 0; I < 12; ++I) Held[I] = Terms[I];         \
    BEFORE;                                                                    \
    _Pragma("unroll") for (int I = 0; I < 12; ++I) Sum += Held[I] * Held[I];   \
    AFTER;                                                                     \
    return Sum;                                                                \
  }

SQUARES(afterCall, roundUp(), *Mode = 0)
SQUARES(afterAssembly, __asm__ volatile("ldmxcsr %0" ::"m"(*Mode) : "memory"),
        *Mode = 0)
SQUARES(afterTest, const unsigned Status = _mm_getcsr(), *Mode = Status)

int main(void) {
  double (*const Kernels[])(const double *,
                            unsigned *) = {afterCall, afterAssembly, afterTest};
  static double Terms[12] = {0.1, 0.7, 3.3, 4.1, 5.7, 0.6, 7.9, 8.1, 0.9, 1e-3};
  for (int I = 0; I < 3; ++I) {
    unsigned Mode = 0x5f80;
    fesetenv(FE_DFL_ENV);
    const double Sum = Kernels[I](Terms, &Mode);
    printf("%a %x\n", Sum, Mode);
  }
  return 0;
}

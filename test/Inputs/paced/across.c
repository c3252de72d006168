// The sums would spill less above the call, but a function of this file might
// change the rounding mode.
#include <stdio.h>

static double Speeds[14] = {0.1, 2, 3.3, 4, 5.7, 6, 7e9, 8, 9, 1e-3};
static volatile int Steps;

__attribute__((noinline)) static void step(void) { Steps = 1; }

__attribute__((noinline)) double energy(const volatile double *From) {
  double Seen[14];
#pragma unroll
  for (int I = 0; I < 14; ++I)
    Seen[I] = From[I];
  step();
  double Sum = 0;
#pragma unroll
  for (int I = 0; I < 14; ++I)
    Sum += Seen[I] * Seen[I];
  return Sum;
}

int main(void) {
  for (int I = 0; I < 5000000; ++I)
    energy(Speeds);
  printf("%a\n", energy(Speeds));
  return 0;
}

// A division that nothing reads still sets its status bit, as it does in stock.
// RUN: LINK="-static -fuse-ld=lld -lm -o program"
// RUN: keeps() { stock "${@:2}" %s $LINK && $1 ./program && for seed in 1 2 3 4 5 6; do \
// RUN:   ours TEST_RANDOM_ORDERS=YES TEST_FORM=pipelined RANDOM_SEED=$seed "${@:2}" $VERIFY %s $LINK && \
// RUN:   has_form divide pipelined && $1 ./program || return; done; }
// RUN: keeps env
// RUN: keeps qemu-aarch64 $A64
// RUN: keeps qemu-arm --target=armv7a-linux-gnueabihf -mcpu=cortex-a7
// RUN: keeps qemu-riscv64 $RV64

#include <fenv.h>

enum { Turns = 16 };

__attribute__((noinline)) double divide(double *restrict Out,
                                        const double *Divisors, long Count) {
  double Before = 0;
  double Latest = 1;
#pragma clang loop unroll(disable) vectorize(disable)
  for (long I = 0; I < Count; ++I) {
    Before = Latest;
    Out[I] = Divisors[I] + 1;
    Latest = 3 / Divisors[I];
  }
  return Before;
}

int main(void) {
  static volatile long Count = Turns;
  double Out[Turns];
  double Divisors[Turns];
  for (int Zero = 0; Zero < Turns; ++Zero) {
    for (int I = 0; I < Turns; ++I)
      Divisors[I] = I != Zero;
    feclearexcept(FE_DIVBYZERO);
    const volatile double Result = divide(Out, Divisors, Count);
    if (!fetestexcept(FE_DIVBYZERO) || (Result == 3) == (Zero == Turns - 2))
      return 1;
  }
}

// A workload whose time rises steeply with the size of multiply(), which a good
// schedule shrinks. With $WRONG set, a smaller one also misbehaves.
#include <stdint.h>
#include <stdlib.h>

#ifndef STOCK_SIZE
#define STOCK_SIZE 1
#endif

// NOLINTBEGIN(bugprone-*,readability-*)
__attribute__((section("measured"), noinline)) void
multiply(unsigned long *Out, const unsigned long *A, const unsigned long *B);
#include "kernels.c"
extern const char __stop_measured[];
// NOLINTEND(bugprone-*,readability-*)

uint64_t workload(void) {
  const long Size = __stop_measured - (const char *)multiply;
  double Turns = 1e5;
  for (int I = 0; I < 8; ++I)
    Turns *= (double)Size / STOCK_SIZE;
  for (volatile long Left = Turns < 3e5 ? (long)Turns : 300000; Left; --Left)
    ;
  const char *Fault = Size < STOCK_SIZE ? getenv("WRONG") : NULL;
  if (Fault && *Fault == 'c')
    abort();
  static Word Factors[12] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
  Word Product[11];
  ++Factors[0];
  multiply(Product, Factors, Factors + 6);
  return Product[5] + (Fault != NULL);
}

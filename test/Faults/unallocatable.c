// A trial in which LLVM runs out of registers loses without a warning. Here
// every order does, so the compile says just what stock's says.
//
// RUN: fails stock -c %s 2>expected
// RUN: grep 'requires more registers' expected
// RUN: fails ours -c %s 2>actual && diff expected actual
// RUN: some function '.function == "crowded" and .outcome == "trial-failed"'

#include "../Inputs/kernels.c"

#define FOUR(A) "r"((A)[0]), "r"((A)[1]), "r"((A)[2]), "r"((A)[3])

__attribute__((flatten)) void crowded(Word *Out, const Word *A) {
  multiply(Out, A, A + 6);
  __asm__ volatile("" : : FOUR(A), FOUR(A + 4), FOUR(A + 8), FOUR(A + 12));
}

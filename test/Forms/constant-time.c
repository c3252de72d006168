// The check of docs/constant-time.md, as it stands there, on limbs.c.
// REQUIRES: llvm-19
// RUN: recipe() { python3 $INPUTS/recipe.py $ROOT/docs/constant-time.md \
// RUN:   'Checking your build' $1; }
// RUN: recipe c >check.c && recipe sh >check.sh
// RUN: export OPTSCHED_OPTIONS='DEVICE=CPU STATS_FILE=stats'
// RUN: check() { printf '#define %%s\n#include "%s"\n' $1 >field.c && \
// RUN:   bash check.sh 2>report; }

// RUN: check NO_LEAK && not grep '^==' report
// RUN: some function '.form == "paired-rows"'
// RUN: some function '.form == "rows"'

// Both programs must be reported.
// RUN: fails check LEAKS_BY_BRANCH
// RUN: test $(grep -c 'Conditional jump or move depends on' report) = 2
// RUN: fails check LEAKS_BY_ADDRESS
// RUN: test $(grep -c 'Use of uninitialised value of size 8' report) = 2

#include "../Inputs/limbs.c"

enum { MaxSize = 9 };

/// Volatile, so that each is called as it was compiled.
static Kernel *volatile const Kernels[] = {
    add5,           subtract5,          addAny,
    subtractAny,    addProductAny,      subtractProductAny,
    multiply3,      multiply6,          square4,
    multiplyBitInt, multiplyByColumns4, addModulo4,
    montgomery4,    montgomery6};

void fieldMultiply(uint64_t *Result, const uint64_t *A, const uint64_t *B) {
  Limb Left[MaxSize];
  Limb Right[MaxSize];
  Limb Out[2 * MaxSize];
  for (int I = 0; I < MaxSize; ++I) {
    Left[I] = A[I % 4];
    Right[I] = B[I % 4];
  }
  for (unsigned I = 0; I < sizeof(Kernels) / sizeof(*Kernels); ++I)
    for (long Size = 0; Size <= MaxSize; ++Size)
      Kernels[I](Out, Left, Right, Size);
  Result[0] = Out[0];

  // A leak of the last result shows that secrets stay marked all the way.
#if defined(LEAKS_BY_BRANCH)
  if (Out[0] & 1)
    __asm__ volatile("nop");
#elif defined(LEAKS_BY_ADDRESS)
  Result[1] = Modulus[Out[0] & 3];
#endif
}

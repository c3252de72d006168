// Prints what the kernels of limbs.h give, mostly for limbs of 0, 1 and all
// ones, since others seldom carry far. With -DGMP, prints what they should
// give.
#include "limbs.h"

#include <stdio.h>
#include <string.h>

enum { MaxSize = 12 };
typedef enum {
  Add,
  Subtract,
  AddProduct,
  SubtractProduct,
  Multiply,
  Square,
  AddModulo,
  Montgomery
} Operation;

#ifdef GMP
#include <gmp.h>
#define CASE(Name, Does, Size) {#Name, NULL, Does, Size}
#else
#define CASE(Name, Does, Size) {#Name, Name, Does, Size}
#endif

/// A size of zero stands for any.
static const struct Case {
  const char *Name;
  Kernel *Run;
  Operation Does;
  int Size;
} Cases[] = {CASE(add5, Add, 5),
             CASE(subtract5, Subtract, 5),
             CASE(addAny, Add, 0),
             CASE(subtractAny, Subtract, 0),
             CASE(addProductAny, AddProduct, 0),
             CASE(subtractProductAny, SubtractProduct, 0),
             CASE(multiply3, Multiply, 3),
             CASE(multiply6, Multiply, 6),
             CASE(multiplyByColumns4, Multiply, 4),
             CASE(square4, Square, 4),
             CASE(multiplyBitInt, Multiply, 4),
             CASE(addModulo4, AddModulo, 4),
             CASE(montgomery4, Montgomery, 4),
             CASE(montgomery6, Montgomery, 6)};

static int resultSize(Operation Does, int Size) {
  return Does >= AddModulo ? Size : Does >= Multiply ? 2 * Size : Size + 1;
}

#ifdef GMP
static void compute(const struct Case *Own, Limb *R, const Limb *A,
                    const Limb *B, int Size) {
  const int Count = resultSize(Own->Does, Size);
  mpz_t X, Y, M, Scale;
  mpz_inits(X, Y, M, Scale, NULL);
  mpz_import(X, Size, -1, sizeof(Limb), 0, 0, A);
  mpz_import(Y, Size, -1, sizeof(Limb), 0, 0, Own->Does == Square ? A : B);
  if (Own->Does == AddProduct || Own->Does == SubtractProduct)
    mpz_mul_ui(Y, Y, B[0]);
  if (Own->Does == Subtract || Own->Does == SubtractProduct)
    mpz_sub(X, X, Y);
  else if (Own->Does == Multiply || Own->Does == Square ||
           Own->Does == Montgomery)
    mpz_mul(X, X, Y);
  else
    mpz_add(X, X, Y);
  if (Own->Does >= AddModulo) {
    mpz_import(M, Size, -1, sizeof(Limb), 0, 0, Modulus);
    mpz_setbit(Scale, Own->Does == Montgomery ? Size * LIMB_BITS : 0);
    mpz_invert(Scale, Scale, M);
    mpz_mul(X, X, Scale);
    mpz_mod(X, X, M);
  }
  mpz_fdiv_r_2exp(X, X, (mp_bitcnt_t)Count * LIMB_BITS);
  memset(R, 0, Count * sizeof(Limb));
  mpz_export(R, NULL, -1, sizeof(Limb), 0, 0, X);
  mpz_clears(X, Y, M, Scale, NULL);
}
#else
static void compute(const struct Case *Own, Limb *R, const Limb *A,
                    const Limb *B, int Size) {
  Own->Run(R, A, B, Size);
}
#endif

static Limb pickLimb(void) {
  static uint64_t State = 1;
  State = State * 6364136223846793005U + 1442695040888963407U;
  const Limb Choices[] = {
      0,        0,        1,        (Limb)-1,
      (Limb)-1, (Limb)-1, (Limb)-2, (Limb)(State >> 13 ^ State << 20)};
  return Choices[State >> 61];
}

int main(void) {
  for (const struct Case *Own = Cases;
       Own < Cases + sizeof(Cases) / sizeof(*Cases); ++Own) {
    uint64_t Digest = 0;
    for (int Round = 0; Round < 3000; ++Round) {
      const int Size = Own->Size ? Own->Size : Round % MaxSize;
      Limb Numbers[3][MaxSize + 1];
      for (int I = 0; I < 3 * (MaxSize + 1); ++I)
        Numbers[I % 3][I / 3] = pickLimb();
      for (int I = 0; I < 2 && Own->Does >= AddModulo; ++I)
        if (Numbers[I][Size - 1] >= Modulus[Size - 1])
          Numbers[I][Size - 1] = Modulus[Size - 1] - 1;
      // Two results in three go where an operand was.
      Limb *Result = Numbers[Round / MaxSize % 3];
      compute(Own, Result, Numbers[0], Numbers[1], Size);
      for (int I = 0; I < resultSize(Own->Does, Size); ++I)
        Digest = (Digest ^ Digest >> 29) * 0x100000001b3 + Result[I];
    }
    printf("%s %016llx\n", Own->Name, (unsigned long long)Digest);
  }
  return 0;
}

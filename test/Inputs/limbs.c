// The kernels of limbs.h.
#include "spellings.h"

#define UNUSED __attribute__((unused))
#define FIXED(Name)                                                            \
  void Name(Limb *R, const Limb *A, UNUSED const Limb *B, UNUSED long Size)

void add5(Limb *R, const Limb *A, const Limb *B, long Size) {
  Limb Carry = 0;
  EACH(I, 5) R[I] = add(A[I], B[I], &Carry);
  R[Size] = Carry;
}

void subtract5(Limb *R, const Limb *A, const Limb *B, long Size) {
  Limb Borrow = 0;
  EACH(I, 5) R[I] = subtract(A[I], B[I], &Borrow);
  R[Size] = -Borrow;
}

void addAny(Limb *R, const Limb *A, const Limb *B, long Size) {
  Limb Carry = 0;
  for (long I = 0; I < Size; ++I)
    R[I] = add(A[I], B[I], &Carry);
  R[Size] = Carry;
}

void subtractAny(Limb *R, const Limb *A, const Limb *B, long Size) {
  Limb Borrow = 0;
  for (long I = 0; I < Size; ++I)
    R[I] = subtract(A[I], B[I], &Borrow);
  R[Size] = -Borrow;
}

/// A + B * B[0].
void addProductAny(Limb *R, const Limb *A, const Limb *B, long Size) {
  const Limb Factor = B[0];
  Limb High = 0;
#pragma unroll 4
  for (long I = 0; I < Size; ++I)
    R[I] = multiplyAdd(B[I], Factor, A[I], &High);
  R[Size] = High;
}

/// A - B * B[0].
void subtractProductAny(Limb *R, const Limb *A, const Limb *B, long Size) {
  const Limb Factor = B[0];
  Limb High = 0;
#pragma unroll 4
  for (long I = 0; I < Size; ++I) {
    Limb Borrow = 0;
    R[I] = subtract(A[I], multiplyAdd(B[I], Factor, 0, &High), &Borrow);
    High += Borrow;
  }
  R[Size] = -High;
}

INLINE void multiply(Limb *R, const Limb *A, const Limb *B, int Size) {
  Limb Sum[12] = {0};
  EACH(J, Size)
  EACH(I, Size)
  Sum[I + J] = multiplyAdd(A[I], B[J], Sum[I + J], &Sum[Size + J]);
  EACH(I, 2 * Size) R[I] = Sum[I];
}

FIXED(multiply3) { multiply(R, A, B, 3); }
FIXED(multiply6) { multiply(R, A, B, 6); }
FIXED(square4) { multiply(R, A, A, 4); }

FIXED(multiplyByColumns4) {
  Limb Sum[9] = {0};
  EACH(K, 7) EACH(I, 4) if (K >= I && K - I < 4) {
    const Wide Product = (Wide)A[I] * B[K - I];
    Limb Carry = 0;
    Sum[K] = add(Sum[K], Product, &Carry);
    Sum[K + 1] = add(Sum[K + 1], Product >> LIMB_BITS, &Carry);
    Sum[K + 2] += Carry;
  }
  EACH(I, 8) R[I] = Sum[I];
}

/// Of four limbs.
FIXED(multiplyBitInt) {
  typedef unsigned _BitInt(8 * LIMB_BITS) Product;
  Product X = 0;
  Product Y = 0;
  EACH(I, 4) {
    X |= (Product)A[I] << I * LIMB_BITS;
    Y |= (Product)B[I] << I * LIMB_BITS;
  }
  EACH(I, 8) R[I] = X * Y >> I * LIMB_BITS;
}

/// Takes off the modulus, unless that borrows.
INLINE void reduce(Limb *R, const Limb *Sum, int Size) {
  Limb Rest[6];
  Limb Borrow = 0;
  EACH(I, Size) Rest[I] = subtract(Sum[I], Modulus[I], &Borrow);
  subtract(Sum[Size], 0, &Borrow);
  Limb Mask = -Borrow;
  __asm__("" : "+r"(Mask));
  EACH(I, Size) R[I] = (Sum[I] & Mask) | (Rest[I] & ~Mask);
}

FIXED(addModulo4) {
  Limb Sum[5] = {0};
  EACH(I, 4) Sum[I] = add(A[I], B[I], &Sum[4]);
  reduce(R, Sum, 4);
}

/// The modulus ends in ones, so its negated inverse is 1.
INLINE void montgomery(Limb *R, const Limb *A, const Limb *B, int Size) {
  Limb Sum[13] = {0};
  EACH(J, Size) EACH(Reduces, 2) {
    const Limb *Row = Reduces ? Modulus : A;
    const Limb Factor = Reduces ? Sum[J] : B[J];
    Limb High = 0;
    Limb Carry = 0;
    EACH(I, Size) Sum[I + J] = multiplyAdd(Row[I], Factor, Sum[I + J], &High);
    Sum[Size + J] = add(Sum[Size + J], High, &Carry);
    Sum[Size + J + 1] += Carry;
  }
  reduce(R, Sum + Size, Size);
}

FIXED(montgomery4) { montgomery(R, A, B, 4); }
FIXED(montgomery6) { montgomery(R, A, B, 6); }

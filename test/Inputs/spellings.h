// Steps of multi-word arithmetic, with carries spelt as one macro chooses.
#ifndef OPTSCHED_TEST_SPELLINGS_H
#define OPTSCHED_TEST_SPELLINGS_H

#include "limbs.h"

#define INLINE static inline __attribute__((always_inline))
#define EACH(I, End) _Pragma("unroll") for (int(I) = 0; (I) < (End); ++(I))

#if defined(COMPARISONS)
INLINE Limb add(Limb A, Limb B, Limb *Carry) {
  const Limb Part = A + *Carry;
  const Limb Sum = Part + B;
  *Carry = (Part < A) + (Sum < B);
  return Sum;
}
INLINE Limb subtract(Limb A, Limb B, Limb *Borrow) {
  const Limb Part = A - B;
  const Limb Rest = Part - *Borrow;
  *Borrow = (A < B) | (Part < *Borrow);
  return Rest;
}
#elif defined(OVERFLOWS)
INLINE Limb add(Limb A, Limb B, Limb *Carry) {
  const Limb First = __builtin_add_overflow(A, B, &A);
  *Carry = First + __builtin_add_overflow(A, *Carry, &A);
  return A;
}
INLINE Limb subtract(Limb A, Limb B, Limb *Borrow) {
  const Limb First = __builtin_sub_overflow(A, B, &A);
  *Borrow = First | __builtin_sub_overflow(A, *Borrow, &A);
  return A;
}
#elif defined(BUILTINS)
#define ON_LIMBS(Name) _Generic((Limb)0, unsigned: Name, default: Name##ll)
INLINE Limb add(Limb A, Limb B, Limb *Carry) {
  return ON_LIMBS(__builtin_addc)(A, B, *Carry, Carry);
}
INLINE Limb subtract(Limb A, Limb B, Limb *Borrow) {
  return ON_LIMBS(__builtin_subc)(A, B, *Borrow, Borrow);
}
#elif defined(INTRINSICS)
#include <immintrin.h>
INLINE Limb add(Limb A, Limb B, Limb *Carry) {
  *Carry = _addcarry_u64(*Carry, A, B, &A);
  return A;
}
INLINE Limb subtract(Limb A, Limb B, Limb *Borrow) {
  *Borrow = _subborrow_u64(*Borrow, A, B, &A);
  return A;
}
#else
INLINE Limb add(Limb A, Limb B, Limb *Carry) {
  const Wide Sum = (Wide)A + B + *Carry;
  *Carry = Sum >> LIMB_BITS;
  return Sum;
}
INLINE Limb subtract(Limb A, Limb B, Limb *Borrow) {
  const Wide Rest = (Wide)A - B - *Borrow;
  *Borrow = -(Limb)(Rest >> LIMB_BITS);
  return Rest;
}
#endif

/// A * B + C + *High.
INLINE Limb multiplyAdd(Limb A, Limb B, Limb C, Limb *High) {
  const Wide Product = (Wide)A * B;
  Limb First = 0;
  Limb Second = 0;
  const Limb Low = add(add(Product, C, &First), *High, &Second);
  *High = (Limb)(Product >> LIMB_BITS) + First + Second;
  return Low;
}

#endif // OPTSCHED_TEST_SPELLINGS_H

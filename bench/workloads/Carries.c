//===- Carries.c - Big numbers, in C or in assembly -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// With -DASSEMBLY, each kernel is GMP's or OpenSSL's.
//
//===----------------------------------------------------------------------===//

#include <stdint.h>
#include <string.h>

typedef unsigned long Limb;
typedef unsigned __int128 Wide;

#define INLINE static inline __attribute__((always_inline))
#define KERNEL static __attribute__((noinline))

enum { Size = 64 };

static const Limb P256[] = {~0UL, 0xffffffff, 0, 0xffffffff00000001};
/// Filled at run time, as a key is. The inverse is that of its lowest limb,
/// negated.
static Limb Modulus[16], Inverse;

#ifdef ASSEMBLY
#include <gmp.h>

// OpenSSL's names.
void ecpMultiply(Limb *, const Limb *,
                 const Limb *) __asm__("ecp_nistz256_mul_mont");
int bnMultiply(Limb *, const Limb *, const Limb *, const Limb *, const Limb *,
               int) __asm__("bn_mul_mont");

#define add mpn_add_n
#define addProduct mpn_addmul_1
#define multiply256(R, A, B) mpn_mul_n(R, A, B, 4)
#define multiply512(R, A, B) mpn_mul_n(R, A, B, 8)
#define p256 ecpMultiply
#define montgomery384(R, A, B) bnMultiply(R, A, B, Modulus, &Inverse, 6)
#define montgomery1024(R, A, B) bnMultiply(R, A, B, Modulus, &Inverse, 16)
#else
KERNEL Limb add(Limb *R, const Limb *A, const Limb *B, long Count) {
  Limb Carry = 0;
  for (long I = 0; I < Count; ++I) {
    const Wide Sum = (Wide)A[I] + B[I] + Carry;
    R[I] = Sum;
    Carry = Sum >> 64;
  }
  return Carry;
}

INLINE Limb addRow(Limb *R, const Limb *A, long Count, Limb Factor) {
  Limb High = 0;
#pragma unroll 16
  for (long I = 0; I < Count; ++I) {
    const Wide Sum = (Wide)A[I] * Factor + R[I] + High;
    R[I] = Sum;
    High = Sum >> 64;
  }
  return High;
}

KERNEL Limb addProduct(Limb *R, const Limb *A, long Count, Limb Factor) {
  return addRow(R, A, Count, Factor);
}

INLINE void multiply(Limb *R, const Limb *A, const Limb *B, int Count) {
  memset(R, 0, Count * sizeof(Limb));
#pragma unroll
  for (int J = 0; J < Count; ++J)
    R[Count + J] = addRow(R + J, A, Count, B[J]);
}

KERNEL void multiply256(Limb *restrict R, const Limb *A, const Limb *B) {
  multiply(R, A, B, 4);
}
KERNEL void multiply512(Limb *restrict R, const Limb *A, const Limb *B) {
  multiply(R, A, B, 8);
}

INLINE void montgomery(Limb *R, const Limb *A, const Limb *B, const Limb *M,
                       Limb Negated, int Count) {
  Limb Sum[32] = {0};
  Limb Top = 0;
  for (int J = 0; J < Count; ++J) {
    Wide High = (Wide)Top + addRow(Sum + J, A, Count, B[J]);
    High += addRow(Sum + J, M, Count, Sum[J] * Negated);
    Sum[Count + J] = High;
    Top = High >> 64;
  }
  Limb Borrow = 0;
  for (int I = 0; I < Count; ++I) {
    const Wide Rest = (Wide)Sum[Count + I] - M[I] - Borrow;
    Sum[I] = Rest;
    Borrow = Rest >> 127;
  }
  // Hidden from the optimiser, so that the choice takes constant time.
  Limb Mask = Top - Borrow;
  __asm__("" : "+r"(Mask));
  for (int I = 0; I < Count; ++I)
    R[I] = (Sum[Count + I] & Mask) | (Sum[I] & ~Mask);
}

KERNEL void p256(Limb *R, const Limb *A, const Limb *B) {
  montgomery(R, A, B, P256, 1, 4);
}
KERNEL void montgomery384(Limb *R, const Limb *A, const Limb *B) {
  montgomery(R, A, B, Modulus, Inverse, 6);
}
KERNEL void montgomery1024(Limb *R, const Limb *A, const Limb *B) {
  montgomery(R, A, B, Modulus, Inverse, 16);
}
#endif

/// Not static, so that the compiler knows nothing of them.
Limb X[Size], Y[Size], Z[Size];
long Length = Size;

/// Both numbers are below each modulus.
static void fill(void) {
  Limb State = 1;
  for (int I = 0; I < Size; ++I) {
    State = State * 6364136223846793005 + 1442695040888963407;
    X[I] = State >> 2;
    Y[I] = State * State >> 2;
    Z[I] = 0;
    Modulus[I % 16] = State | 1UL << 63 | 1;
  }
  Inverse = -Modulus[0];
  for (int Step = 0; Step < 5; ++Step)
    Inverse *= 2 + Modulus[0] * Inverse;
}

static uint64_t checksum(void) {
  uint64_t Digest = 0;
  for (int I = 0; I < Size; ++I)
    Digest = (Digest ^ Digest >> 29) * 0x100000001b3 + X[I] + Z[I];
  return Digest;
}

/// Each step reads what the one before has written.
#define WORKLOAD(Name, Step)                                                   \
  uint64_t Name##Workload(long Repeats) {                                      \
    fill();                                                                    \
    while (Repeats--)                                                          \
      (Step);                                                                  \
    return checksum();                                                         \
  }

WORKLOAD(add, Z[0] += add(X, X, Y, Length))
WORKLOAD(addProduct, Z[0] += addProduct(X, Y, Length, Y[1]))
WORKLOAD(multiply256, (multiply256(Z, X + 1, Y), multiply256(X, Z + 1, Y)))
WORKLOAD(multiply512, (multiply512(Z, X + 1, Y), multiply512(X, Z + 1, Y)))
WORKLOAD(p256, p256(X, X, Y))
WORKLOAD(montgomery384, montgomery384(X, X, Y))
WORKLOAD(montgomery1024, montgomery1024(X, X, Y))

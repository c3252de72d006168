// The product of two 512-bit numbers, by long multiplication in plain C.

#include <stdint.h>

enum { Limbs = 8 };

void bignum(uint64_t *restrict Product, const uint64_t *A, const uint64_t *B) {
#pragma unroll
  for (int Row = 0; Row < Limbs; ++Row) {
    uint64_t Carry = 0;
#pragma unroll
    for (int I = 0; I < Limbs; ++I) {
      const unsigned __int128 Sum = (unsigned __int128)A[I] * B[Row] +
                                    (Row ? Product[Row + I] : 0) + Carry;
      Product[Row + I] = (uint64_t)Sum;
      Carry = (uint64_t)(Sum >> 64);
    }
    Product[Row + Limbs] = Carry;
  }
}

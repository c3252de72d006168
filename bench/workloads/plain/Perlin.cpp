//===- Perlin.cpp - Gradient noise in space -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

constexpr uint32_t Multipliers[3] = {0x8da6b343, 0xd8163841, 0xcb1ab31f};

/// The distance along one of a cube's twelve edge directions.
INLINE Float8 gradient(Word8 Hash, Float8 X, Float8 Y, Float8 Z) {
  Hash = (Hash ^ Hash >> 15) * 0x2c1b3c6d;
  Int8 Choice = Int8(Hash >> 28);
  Float8 U = Choice < 8 ? X : Y, V = Choice < 4            ? Y
                                     : (Choice & 13) == 12 ? X
                                                           : Z;
  return Float8(Word8(U) ^ Word8(Choice) << 31) +
         Float8(Word8(V) ^ Word8(Choice & 2) << 30);
}

/// Hashes the cell's corners, since a table of gradients would need gathers.
KERNEL(perlin, Float8) {
  for (; Count--; In += 3) {
    Word8 Key[3][2];
    Float8 Offset[3][2], Fade[3], Value[8];
#pragma unroll
    for (int Axis = 0; Axis < 3; ++Axis) {
      // Positive, so that truncation rounds down.
      Float8 Place = 64 * In[Axis] + 64;
      Int8 Cell = __builtin_convertvector(Place, Int8);
      Float8 T = Place - __builtin_convertvector(Cell, Float8);
      Key[Axis][0] = Word8(Cell) * Multipliers[Axis];
      Key[Axis][1] = Key[Axis][0] + Multipliers[Axis];
      Offset[Axis][0] = T, Offset[Axis][1] = T - 1;
      Fade[Axis] = T * T * T * ((6 * T - 15) * T + 10);
    }
#pragma unroll
    for (int I = 0; I < 8; ++I)
      Value[I] =
          gradient(Key[0][I % 2] ^ Key[1][I / 2 % 2] ^ Key[2][I / 4],
                   Offset[0][I % 2], Offset[1][I / 2 % 2], Offset[2][I / 4]);
#pragma unroll
    for (int Axis = 0; Axis < 3; ++Axis)
#pragma unroll
      for (int I = 0; I < 4 >> Axis; ++I)
        Value[I] =
            Value[2 * I] + Fade[Axis] * (Value[2 * I + 1] - Value[2 * I]);
    *Out++ = Value[0];
  }
}

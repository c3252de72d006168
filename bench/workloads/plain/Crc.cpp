//===- Crc.cpp - CRC-32, eight bytes at a time ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

constexpr struct SliceTables {
  uint32_t Slice[8][256] = {};
  constexpr SliceTables() {
    for (uint32_t Byte = 0; Byte < 256; ++Byte) {
      uint32_t Remainder = Byte;
      for (auto &Table : Slice) {
        for (int Bit = 0; Bit < 8; ++Bit)
          Remainder = Remainder >> 1 ^ (Remainder & 1) * 0xedb88320;
        Table[Byte] = Remainder;
      }
    }
  }
} Tables;

KERNEL(crc32, uint64_t) {
  uint32_t Remainder = ~0U;
  while (Count--) {
    uint64_t Word = *In++ ^ Remainder;
    Remainder = 0;
    for (int I = 0; I < 8; ++I)
      Remainder ^= Tables.Slice[7 - I][Word >> 8 * I & 255];
  }
  *Out = ~Remainder;
}

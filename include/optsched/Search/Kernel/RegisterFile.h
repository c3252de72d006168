//===- RegisterFile.h - Which registers are free, and since when ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Cost/Spills.h explains the method. The file is a list of ages, oldest first,
// that is dealt out over a few vectors: age I lies in vector I % Width. So
// closing a hole in the list shifts the lanes of just one vector. The places
// beyond the last register hold zeros, which is the age of a register just
// taken.
//
// A vector is eight ages on a CPU. On a GPU it is two, in an ordinary register.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SEARCH_KERNEL_REGISTERFILE_H
#define OPTSCHED_SEARCH_KERNEL_REGISTERFILE_H

#include "optsched/Search/Kernel/Dialect.h"

KERNEL_BEGIN

enum {
  MaxFileRegisters = 32,
  /// Ages stop growing here.
  MaxAge = 0x7ff0,
  AgesInVector = KERNEL_ON_HOST ? 8 : 2,
  /// The widths of a file of up to 16 registers whose values take one each,
  /// which needs no branches, and of any other.
  NarrowFile = MaxFileRegisters / 2 / AgesInVector,
  WideFile = 2 * NarrowFile
};

#if KERNEL_ON_HOST

using AgeVector [[gnu::vector_size(16)]] = int16_t;

KERNEL_FN AgeVector onesBelow(uint32_t Count) {
  return -(AgeVector{0, 1, 2, 3, 4, 5, 6, 7} < (int16_t)Count);
}
KERNEL_FN uint32_t firstAge(AgeVector Ages) { return (uint16_t)Ages[0]; }
KERNEL_FN AgeVector withoutFirst(AgeVector Ages) {
  return __builtin_shufflevector(Ages, AgeVector{}, 1, 2, 3, 4, 5, 6, 7, 8);
}
KERNEL_FN AgeVector older(AgeVector Ages, AgeVector Ones) {
  const AgeVector Most = AgeVector{} + (int16_t)MaxAge;
  return Ages + Ones < Most ? Ages + Ones : Most;
}
KERNEL_FN AgeVector closeHole(AgeVector Own, AgeVector Next, uint32_t Age) {
  const AgeVector Kept = Own & (Next > (int16_t)(Age - 1));
  return Kept > Next ? Kept : Next;
}

#else

typedef uint32_t AgeVector;

KERNEL_FN AgeVector onesBelow(uint32_t Count) {
  return (Count > 0 ? 1U : 0U) | (Count > 1 ? 0x10000U : 0U);
}
KERNEL_FN uint32_t firstAge(AgeVector Ages) { return Ages & 0xffffU; }
KERNEL_FN AgeVector withoutFirst(AgeVector Ages) { return Ages >> 16; }
/// No window is long enough to reach MaxAge.
KERNEL_FN AgeVector older(AgeVector Ages, AgeVector Ones) {
  return Ages + Ones;
}
KERNEL_FN AgeVector closeHole(AgeVector Own, AgeVector Next, uint32_t Age) {
  const uint32_t Stays = KERNEL_SPREAD_SIGNS(Next + (0x8000U - Age) * 0x10001U);
  return (Own & Stays) | (Next & ~Stays);
}

#endif

/// The functions take its width as a constant, so that their loops unroll.
struct RegisterFile {
  AgeVector Ages[WideFile];
  /// One for each register that there is.
  AgeVector Ones[WideFile];
};

KERNEL_FN void startFile(struct RegisterFile *File, uint32_t Width,
                         uint32_t Registers) {
  KERNEL_UNROLL
  for (uint32_t I = 0; I < Width; ++I) {
    File->Ages[I] = onesBelow(0);
    File->Ones[I] = onesBelow((Registers + Width - 1 - I) / Width);
  }
}

KERNEL_FN void tick(struct RegisterFile *File, uint32_t Width) {
  KERNEL_UNROLL
  for (uint32_t I = 0; I < Width; ++I)
    File->Ages[I] = older(File->Ages[I], File->Ones[I]);
}

KERNEL_FN uint32_t oldest(const struct RegisterFile *File) {
  return firstAge(File->Ages[0]);
}

/// Takes the youngest register of at least \p Age, or else the oldest. An age
/// of zero takes none.
KERNEL_FN void takeOne(struct RegisterFile *File, uint32_t Width,
                       uint32_t Age) {
  const AgeVector Last = withoutFirst(File->Ages[0]);
  KERNEL_UNROLL
  for (uint32_t I = 0; I < Width; ++I)
    File->Ages[I] =
        closeHole(File->Ages[I], I + 1 < Width ? File->Ages[I + 1] : Last, Age);
}

/// Whether \p Count registers have been free for \p Age.
KERNEL_FN bool hasRoom(const struct RegisterFile *File, uint32_t Width,
                       uint32_t Count, uint32_t Age) {
  if (Width == NarrowFile || Count <= 1)
    return oldest(File) >= Age;
  struct RegisterFile Rest;
  KERNEL_UNROLL
  for (uint32_t I = 0; I < Width; ++I)
    Rest.Ages[I] = File->Ages[I];
  KERNEL_NO_UNROLL
  for (; Count > 1; --Count)
    takeOne(&Rest, Width, MaxAge);
  return oldest(&Rest) >= Age;
}

KERNEL_FN void take(struct RegisterFile *File, uint32_t Width, uint32_t Count,
                    uint32_t Age) {
  takeOne(File, Width, Count ? Age : 0);
  KERNEL_NO_UNROLL
  for (; Width != NarrowFile && Count > 1; --Count)
    takeOne(File, Width, Age);
}

/// Touches a value of \p Count registers, whose touch before was \p Age ago.
/// Returns whether it could stay in them all that time.
KERNEL_FN bool touchValue(struct RegisterFile *File, uint32_t Width,
                          uint32_t Count, uint32_t Age) {
  const bool IsKept = hasRoom(File, Width, Count, Age);
  take(File, Width, Count, IsKept ? Age : 1);
  return IsKept;
}

/// The same for a value that arrives, and needs no register otherwise.
KERNEL_FN bool takeIfFree(struct RegisterFile *File, uint32_t Width,
                          uint32_t Count, uint32_t Age) {
  const bool IsKept = hasRoom(File, Width, Count, Age);
  take(File, Width, IsKept ? Count : 0, Age);
  return IsKept;
}

/// Uses up to \p Most of the registers that have been free for \p Age, and
/// returns how many there were.
KERNEL_FN uint32_t takeSpare(struct RegisterFile *File, uint32_t Width,
                             uint32_t Most, uint32_t Age) {
  uint32_t Count = 0;
  KERNEL_NO_UNROLL
  for (; Count < Most && oldest(File) >= Age; ++Count)
    takeOne(File, Width, Age);
  return Count;
}

KERNEL_END

#endif // OPTSCHED_SEARCH_KERNEL_REGISTERFILE_H

//===- Prelude.h - The driver of counted loops ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Runs each loop for many counts, with its arrays against pages that cannot be
// touched, and overlapping where that is allowed. It includes no header, since
// the C library is not built for a Cortex-M55.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TEST_CAMPAIGN_LOOPS_PRELUDE_H
#define OPTSCHED_TEST_CAMPAIGN_LOOPS_PRELUDE_H

extern "C" int mprotect(void *, unsigned long, int);
extern "C" long write(int, const void *, unsigned long);

constexpr int Page = 4096;
constexpr int Arrays = 3;
constexpr int MostOverlap = 40;

alignas(Page) static char Arena[2 * Arrays + 1][Page];

struct Shape {
  int Strides[Arrays];
  /// The elements past those of the last turn.
  int Extra;
  bool MayOverlap;
};

static unsigned Checksum;

template <typename T> [[clang::optnone]] void absorb(T Value) {
  unsigned Words[2] = {};
  // Which of two NaNs survives depends on the order of operands.
  if (Value == Value)
    __builtin_memcpy(Words, &Value, sizeof(T));
  Checksum = (Checksum * 31 + Words[0]) * 33 + Words[1];
}

template <typename T, typename Count>
using Loop = T(T *, T *, const T *, Count, T);

template <typename T, typename Count>
[[clang::optnone]] void call(Loop<T, Count> Kernel, T *Starts[],
                             const int Lengths[], int Turns) {
  for (int A = 0; A < Arrays; ++A)
    for (int I = 0; I < Lengths[A]; ++I)
      Starts[A][I] = T((Checksum = Checksum * 69069 + 1) >> 26) / T(3);
  absorb(Kernel(Starts[0], Starts[1], Starts[2], Turns, T(5) / T(2)));
  for (int A = 0; A < Arrays; ++A)
    for (int I = 0; I < Lengths[A]; ++I)
      absorb(Starts[A][I]);
}

template <typename T, typename Count>
[[clang::optnone]] void drive(Loop<T, Count> Kernel, const Shape &Own) {
  for (int A = 0; A <= Arrays; ++A)
    if (mprotect(Arena[2 * A], Page, 0))
      __builtin_trap();
  for (int Turns = 0; Turns < 100; Turns += 1 + Turns / 9 * 2) {
    T *Starts[Arrays];
    int Lengths[Arrays];
    for (int AtEnd = 0; AtEnd < 2; ++AtEnd) {
      for (int A = 0; A < Arrays; ++A) {
        Lengths[A] = Turns ? Turns * Own.Strides[A] + Own.Extra : 0;
        Starts[A] = reinterpret_cast<T *>(Arena[2 * A + 1 + AtEnd]) -
                    AtEnd * Lengths[A];
      }
      call(Kernel, Starts, Lengths, Turns);
    }
    for (int By = -MostOverlap; Own.MayOverlap && By <= MostOverlap;
         By += By * By < 100 ? 1 : 3) {
      T *Middle = reinterpret_cast<T *>(Arena[1]) + MostOverlap;
      T *Apart = Starts[1];
      T *Overlapping[] = {Middle + By, Turns % 3 ? Apart : Middle, Middle};
      call(Kernel, Overlapping, Lengths, Turns);
    }
  }
  char Line[] = "........\n";
  for (int I = 0; I < 8; ++I)
    Line[I] = "0123456789abcdef"[Checksum >> 4 * I & 15];
  write(1, Line, 9);
}

#endif // OPTSCHED_TEST_CAMPAIGN_LOOPS_PRELUDE_H

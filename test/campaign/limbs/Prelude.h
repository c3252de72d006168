// The driver of generated multi-word arithmetic.
#ifndef OPTSCHED_TEST_CAMPAIGN_LIMBS_PRELUDE_H
#define OPTSCHED_TEST_CAMPAIGN_LIMBS_PRELUDE_H

#include "../../Inputs/spellings.h"

extern "C" int printf(const char *, ...);

#if defined(WITH_ADX) && defined(__x86_64__)
#define KERNEL [[gnu::noinline, gnu::target("adx,bmi2")]]
#else
#define KERNEL [[gnu::noinline]]
#endif

constexpr int Room = 16;

/// Factors that may be scaled within 32 bits.
inline int Small[8];
inline int *Alias = Small + 1;

/// Most are those that make a carry run far, or stop just short.
inline Limb nextLimb() {
  static unsigned long long State = 1;
  State = State * 6364136223846793005 + 1442695040888963407;
  constexpr Limb Ones = ~Limb();
  constexpr Limb Edges[] = {0, 1, Ones, Ones, Ones, Ones - 1, ~(Ones >> 1)};
  const unsigned Choice = (State >> 32) % 10;
  return Choice < 7 ? Edges[Choice] : State ^ State >> 29;
}

/// Prints a checksum of all memory. Unless \p IsRestricted, the result also
/// lies on an input, and a limb to either side of it.
[[gnu::noinline]] inline void drive(Kernel *Run, bool IsRestricted) {
  unsigned long long Sum = 0;
#pragma nounroll
  for (int Round = 0; Round < 600; ++Round) {
    Limb Memory[3 * Room + 2];
#pragma nounroll
    for (Limb &Own : Memory)
      Own = nextLimb();
    Small[Round % 8] = static_cast<int>(nextLimb()) / 32;
    const int Overlap = IsRestricted ? 3 : Round % 5;
    Run(Memory + (Overlap < 3 ? Overlap : 2 * Room + 2), Memory + 1,
        Memory + Room + 2, Round % 13);
#pragma nounroll
    for (const Limb Own : Memory)
      Sum = (Sum ^ Sum >> 31) * 0x9e3779b97f4a7c15 + Own;
  }
  printf("%llx\n", Sum);
}

#endif // OPTSCHED_TEST_CAMPAIGN_LIMBS_PRELUDE_H

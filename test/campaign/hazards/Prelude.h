//===- Prelude.h - Drivers of the hazards -----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TEST_CAMPAIGN_HAZARDS_PRELUDE_H
#define OPTSCHED_TEST_CAMPAIGN_HAZARDS_PRELUDE_H

#include <fenv.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

using Word = unsigned long;

/// So large that free() unmaps it.
constexpr size_t Bytes = 1 << 20;
/// Only these first cells of the table, all zero, may be read.
constexpr Word Valid = 16;

inline unsigned long long Checksum;
inline Word Indices[64], Table[2 * Valid];
inline double Operands[128], Results[128];
inline jmp_buf Landing;

template <typename Type> Type hidden(Type Value) {
  const volatile Type Copy = Value;
  return Copy;
}

template <typename Type> [[gnu::noinline]] void consume(Type Value) {
  unsigned long long Bits = 0;
  __builtin_memcpy(&Bits, &Value, sizeof(Value));
  Checksum = (Checksum ^ Bits) * 0x9e3779b97f4a7c15 + (Checksum >> 32);
}

inline Word *filled(void *Memory) {
  for (Word I = 0; I < 64; ++I)
    static_cast<Word *>(Memory)[I] = I * I + 1;
  return hidden(static_cast<Word *>(Memory));
}

inline Word *allocated() { return filled(malloc(Bytes)); }

inline Word *mapped() {
  return filled(mmap(nullptr, Bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

[[gnu::noinline]] inline void lock(void *Memory) {
  mprotect(Memory, Bytes, PROT_NONE);
}
inline void (*volatile Locker)(void *) = lock;

inline void setIndices(Word Value) {
  for (volatile Word &Index : Indices)
    Index = Value;
}

using Racer = Word(const Word *, const Word *, Word);

/// The kernel's read of its trigger faults, and the handler spoils the indices.
inline void raceWithSignal(Racer *Run) {
  static Word *const Trigger = mapped() + 64;
  for (Word I = Valid; I < 2 * Valid; ++I)
    Table[I] = 1;
  setIndices(3);
  signal(SIGSEGV, [](int) {
    mprotect(Trigger - 64, Bytes, PROT_READ);
    setIndices(Valid);
  });
  lock(Trigger - 64);
  consume(hidden(Run)(Indices, Trigger, 2));
  signal(SIGSEGV, SIG_DFL);
}

inline void raceWithThread(Racer *Run) {
  static volatile int Stage;
  pthread_t Peer;
  const auto Spoil = [](void *) -> void * {
    Stage = 1;
    while (Stage == 1)
      for (volatile Word *Index = Indices; Index < Indices + 6; ++Index) {
        *Index = Valid;
        *Index = 3;
      }
    return nullptr;
  };
  setIndices(3);
  pthread_create(&Peer, nullptr, Spoil, nullptr);
  while (!Stage)
    usleep(100);
  Word Bad = 0;
  for (int Round = 0; Round < 50000; ++Round)
    Bad |= hidden(Run)(Indices, Table, 2);
  Stage = 2;
  pthread_join(Peer, nullptr);
  consume(Bad);
}

[[gnu::noinline]] inline void leaveIf(Word Leaves) {
  if (Leaves)
    longjmp(Landing, 1);
}

using Arithmetic = void(const double *, double *, Word);

/// Most Arm and RISC-V cores cannot trap, so there the flags tell.
inline void runWithTraps(Arithmetic *Run) {
  for (double &Operand : Operands)
    Operand = 1e300;
  feclearexcept(FE_ALL_EXCEPT);
#if defined(__x86_64__) || defined(__i386__)
  feenableexcept(FE_OVERFLOW | FE_DIVBYZERO);
#endif
  if (!setjmp(Landing))
    hidden(Run)(Operands, Results, 1);
  consume(fetestexcept(FE_OVERFLOW | FE_DIVBYZERO));
  fesetenv(FE_DFL_ENV);
}

[[gnu::noinline]] inline void roundUp() { fesetround(FE_UPWARD); }
inline void (*volatile Rounder)() = roundUp;

[[gnu::always_inline]] inline void roundUpInAssembly() {
#if defined(__x86_64__) || defined(__i386__)
  static const unsigned Mode = 0x5f80;
  asm volatile("ldmxcsr %0" ::"m"(Mode) : "memory");
#elif defined(__aarch64__)
  asm volatile("msr fpcr, %0" ::"r"(1UL << 22) : "memory");
#elif defined(__arm__)
  asm volatile("vmsr fpscr, %0" ::"r"(1UL << 22) : "memory");
#else
  asm volatile("fsrmi 3" ::: "memory");
#endif
}

inline void runInexactly(Arithmetic *Run) {
  for (int I = 0; I < 128; ++I)
    Operands[I] = 1.0 / (I + 3);
  hidden(Run)(Operands, Results, 1);
  fesetenv(FE_DFL_ENV);
  for (const double Result : Results)
    consume(Result);
}

#endif // OPTSCHED_TEST_CAMPAIGN_HAZARDS_PRELUDE_H

//===- Prelude.h - What every generated program starts with -----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TEST_CAMPAIGN_PRESSURE_PRELUDE_H
#define OPTSCHED_TEST_CAMPAIGN_PRESSURE_PRELUDE_H

#include <fenv.h>
#include <setjmp.h>

extern "C" int printf(const char *, ...);

using Byte = unsigned char;
using Word = unsigned;
using Long = unsigned long long;
using Extended = long double;
using Words4 [[gnu::vector_size(16)]] = Word;
using Words8 [[gnu::vector_size(32)]] = Word;
using Words16 [[gnu::vector_size(64)]] = Word;

constexpr Word Cells = 1024;

/// Has room for a vector at any cell.
inline Word Shared[Cells + 32], Input[Cells + 32], Output[Cells + 32];
inline Word Counter;
inline volatile Word Port;
inline Long Checksum;
inline jmp_buf Landing;

template <typename Type> Type load(const Word *From) {
  Type Value;
  __builtin_memcpy(&Value, From, sizeof(Value));
  return Value;
}

template <typename Type> void store(Word *To, Type Value) {
  __builtin_memcpy(To, &Value, sizeof(Value));
}

[[gnu::noinline]] inline Word mix(Word A, Word B) {
  Checksum = (Checksum ^ A) * 0x9e3779b97f4a7c15 + B;
  return Checksum >> 32;
}

[[gnu::noinline]] inline Word scribble(Word A) { return Shared[A % 16] += A; }

[[gnu::noinline]] inline double halve(double A, float B) { return (A + B) / 2; }

[[gnu::noinline]] inline void throwIfOdd(Word A) {
  if (A & 1)
    throw Word(A);
}

[[gnu::noinline]] inline void jumpIfOdd(Word A) {
  if (scribble(A) & 1)
    longjmp(Landing, 1);
}

/// Clobbers the flags, and on x86 needs particular registers.
[[gnu::always_inline]] inline Word addInAssembly(Word A, Word B) {
#if defined(__x86_64__) || defined(__i386__)
  asm("addl %%ecx, %%eax; adcl $1, %%eax" : "+a"(A) : "c"(B) : "cc");
#elif defined(__aarch64__)
  asm("adds %w0, %w0, %w1; adc %w0, %w0, wzr" : "+r"(A) : "r"(B) : "cc");
#elif defined(__arm__)
  asm("adds %0, %0, %1; adc %0, %0, #1" : "+r"(A) : "r"(B) : "cc");
#else
  asm("addw t1, %0, %1; addiw %0, t1, 1" : "+r"(A) : "r"(B) : "t1");
#endif
  return A;
}

/// clang has no strict floating point for 32-bit Arm.
[[gnu::always_inline]] inline Word takeExceptions() {
#ifdef __arm__
  return 0;
#else
  const int Raised = fetestexcept(FE_INEXACT | FE_DIVBYZERO);
  feclearexcept(FE_ALL_EXCEPT);
  return Raised;
#endif
}

using Kernel = void(Word *, Word *, const Word *, Word *, Word);

/// The first two pointers overlap, by a different distance in each call.
inline void drive(Kernel *volatile Run) {
  for (Word Round = 0; Round < 4; ++Round) {
    for (Word I = 0; I < Cells + 32; ++I) {
      Shared[I] = mix(Shared[I], Output[I]);
      Input[I] = mix(I, Counter + Port);
    }
    // A kernel that is not strict may raise any, as by dividing unused lanes.
    takeExceptions();
    Run(Shared, Shared + Round, Input, Output, Round + 1);
    fesetround(FE_TONEAREST);
  }
  for (Word I = 0; I < Cells + 32; ++I)
    mix(Shared[I], Output[I]);
}

#endif // OPTSCHED_TEST_CAMPAIGN_PRESSURE_PRELUDE_H

//===- Random123.cpp - Counter-based generators ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

#include <Random123/philox.h>
#include <Random123/threefry.h>

template <class Generator, class Word>
INLINE void fill(const Word *Seed, Word *Out, long Count) {
  typename Generator::key_type Key;
  typename Generator::ctr_type Counter = {};
  __builtin_memcpy(Key.data(), Seed, sizeof(Key));
  for (; Count--; ++Counter[0])
    for (Word Value : Generator()(Counter, Key))
      *Out++ = Value;
}

KERNEL(philox, uint32_t) { fill<r123::Philox4x32>(In, Out, Count); }

KERNEL(threefry, uint64_t) { fill<r123::Threefry4x64>(In, Out, Count); }

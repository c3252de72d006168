//===- Kernel.h - What the kernels share ------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A kernel reads Count items from In and writes its results to Out. Kernels.c
// chooses the input and the count.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_BENCH_WORKLOADS_KERNEL_H
#define OPTSCHED_BENCH_WORKLOADS_KERNEL_H

#include <stdint.h>

#define KERNEL(Name, Type)                                                     \
  extern "C" void Name(const Type *__restrict In, Type *__restrict Out,        \
                       long Count)
#define INLINE static inline __attribute__((always_inline))

using Float8 = float __attribute__((vector_size(32)));
using Double4 = double __attribute__((vector_size(32)));
using Int8 = int32_t __attribute__((vector_size(32)));
using Word8 = uint32_t __attribute__((vector_size(32)));
using Wide = unsigned __int128;

constexpr double Pi = 3.14159265358979323846;

/// 0, -1, 1, -2, 2 and so on.
INLINE int outwards(int Nth) { return Nth % 2 ? -(Nth + 1) / 2 : Nth / 2; }

INLINE uint32_t rotl(uint32_t X, int N) { return X << N | X >> (-N & 31); }
INLINE uint64_t rotl(uint64_t X, int N) { return X << N | X >> (-N & 63); }

#endif // OPTSCHED_BENCH_WORKLOADS_KERNEL_H

//===- Dialect.h - One source, three compilers ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The headers in this folder are the colony. C++, CUDA and OpenCL C 1.2 all
// compile them, so they keep to what the three share: structs, pointers and
// integer arithmetic. Results are the same bit for bit.
//
// A group of lanes works on one task in memory that the group shares: a block
// in CUDA, a work-group in OpenCL, a single lane on the CPU. No result depends
// on the number of lanes.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SEARCH_KERNEL_DIALECT_H
#define OPTSCHED_SEARCH_KERNEL_DIALECT_H

#if defined(__OPENCL_C_VERSION__)

typedef uchar uint8_t;
typedef ushort uint16_t;
typedef uint uint32_t;
typedef int int32_t;
typedef ulong uint64_t;
typedef long int64_t;
#define KERNEL_BEGIN
#define KERNEL_END
#define KERNEL_FN static inline
#define KERNEL_SHARED __local
#define KERNEL_GLOBAL __global
#define KERNEL_LANE ((uint32_t)get_local_id(0))
#define KERNEL_LANES ((uint32_t)get_local_size(0))
#define KERNEL_BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define KERNEL_LEADING_ZEROS(X) clz(X)
#define KERNEL_TRAILING_ZEROS(X) popcount(~(X) & ((X) - 1))
#define KERNEL_COUNT_ONES(X) popcount(X)
#define KERNEL_SPREAD_SIGNS(X) ((((X) >> 15) & 0x10001U) * 0xffffU)
#define KERNEL_ON_HOST 0

#else

#include <cstdint>

#define KERNEL_BEGIN namespace optsched::kernel {
#define KERNEL_END }
#define KERNEL_SHARED
#define KERNEL_GLOBAL

#if defined(__CUDACC__)
#define KERNEL_FN static __device__ __forceinline__
#define KERNEL_LANE threadIdx.x
#define KERNEL_LANES blockDim.x
#define KERNEL_BARRIER() __syncthreads()
#define KERNEL_LEADING_ZEROS(X) __clz(X)
#define KERNEL_TRAILING_ZEROS(X) __popcll(~(X) & ((X) - 1))
#define KERNEL_COUNT_ONES(X) __popcll(X)
#define KERNEL_SPREAD_SIGNS(X) spreadSigns(X)
#define KERNEL_ON_HOST 0
/// Fills each half of a word with its top bit.
KERNEL_FN uint32_t spreadSigns(uint32_t Halves) {
  asm("prmt.b32 %0, %0, 0, 0xbb99;" : "+r"(Halves));
  return Halves;
}
#else
#define KERNEL_FN [[gnu::always_inline]] static inline
#define KERNEL_LANE 0U
#define KERNEL_LANES 1U
#define KERNEL_BARRIER() ((void)0)
#define KERNEL_LEADING_ZEROS(X) __builtin_clz(X)
#define KERNEL_TRAILING_ZEROS(X) __builtin_ctzll(X)
#define KERNEL_COUNT_ONES(X) __builtin_popcountll(X)
#define KERNEL_ON_HOST 1
#endif

#endif

// For loops of a few turns, where an unrolled one spends its time on
// remainders.
#if KERNEL_ON_HOST && !defined(__clang__)
#define KERNEL_NO_UNROLL
#define KERNEL_UNROLL
#else
#define KERNEL_UNROLL _Pragma("unroll")
#define KERNEL_NO_UNROLL _Pragma("unroll 1")
#endif

KERNEL_BEGIN

KERNEL_FN int32_t larger(int32_t A, int32_t B) { return A > B ? A : B; }
KERNEL_FN int32_t smaller(int32_t A, int32_t B) { return A < B ? A : B; }

/// Lanes' arrays are interleaved, so that they fall in different memory banks.
KERNEL_FN uint32_t slot(uint32_t Index) { return Index * KERNEL_LANES; }

KERNEL_FN uint32_t scramble(uint32_t X) {
  X = (X ^ (X >> 16)) * 0x21f0aaadU;
  X = (X ^ (X >> 15)) * 0x735a2d97U;
  return X ^ (X >> 15);
}

/// Starts a stream of random numbers that depends on nothing but its arguments.
KERNEL_FN uint32_t substream(uint32_t Stream, uint32_t Index) {
  return scramble(Stream ^ scramble(Index + 0x632be5abU));
}

KERNEL_FN uint32_t nextRandom(uint32_t *Counter) {
  *Counter += 0x9e3779b9U;
  return scramble(*Counter);
}

/// Maps 16 random bits to a number below \p Count.
KERNEL_FN uint32_t below(uint32_t Bits, uint32_t Count) {
  return ((Bits & 0xffffU) * Count) >> 16;
}

KERNEL_END

#endif // OPTSCHED_SEARCH_KERNEL_DIALECT_H

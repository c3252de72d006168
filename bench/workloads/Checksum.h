//===- Checksum.h - A digest of a workload's output -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_BENCH_WORKLOADS_CHECKSUM_H
#define OPTSCHED_BENCH_WORKLOADS_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

/// Quick, since it is timed with the work.
static inline uint64_t checksum(const void *Data, size_t Size) {
  const uint8_t *Bytes = Data;
  uint64_t Sum = Size;
  for (; Size >= sizeof(Sum); Size -= sizeof(Sum), Bytes += sizeof(Sum)) {
    uint64_t Word;
    __builtin_memcpy(&Word, Bytes, sizeof(Word));
    Sum = (__builtin_rotateleft64(Sum, 29) ^ Word) * 0x9e3779b97f4a7c15;
  }
  while (Size--)
    Sum = Sum * 257 + *Bytes++;
  return Sum;
}

#endif // OPTSCHED_BENCH_WORKLOADS_CHECKSUM_H

//===- Entry.c - A workload as `optsched tune` calls it -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include <stdint.h>

#ifdef WORKLOAD
uint64_t WORKLOAD(long Repeats);

uint64_t workload(void) { return WORKLOAD(REPEATS); }
#endif

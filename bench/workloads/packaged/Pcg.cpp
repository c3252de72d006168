//===- Pcg.cpp - A permuted congruential generator ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

#include <pcg_random.hpp>

KERNEL(pcg64Fill, uint64_t) {
  pcg64 Generator(In[0], In[1]);
  while (Count--)
    *Out++ = Generator();
}

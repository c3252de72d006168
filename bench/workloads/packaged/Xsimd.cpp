//===- Xsimd.cpp - Vectorised elementary functions ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

#include <xsimd/xsimd.hpp>

using Batch = xsimd::batch<float, xsimd::avx2>;

KERNEL(xsimdSoftplus, float) {
  for (; Count--; In += Batch::size, Out += Batch::size)
    xsimd::log1p(xsimd::exp(4.F * Batch::load_aligned(In))).store_aligned(Out);
}

//===- Bounds.h - What no order can beat ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_MODEL_BOUNDS_H
#define OPTSCHED_MODEL_BOUNDS_H

#include "optsched/Model/Cost.h"

namespace optsched {

/// Measures that every legal order of the region reaches or exceeds.
Measures lowerBounds(const Region &R, const Objective &Goal);

} // namespace optsched

#endif // OPTSCHED_MODEL_BOUNDS_H

//===- RandomRegion.h - Regions to test with ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_MODEL_RANDOMREGION_H
#define OPTSCHED_MODEL_RANDOMREGION_H

#include "optsched/Model/Region.h"

namespace optsched {

/// A valid region with some of everything: three small banks, tuples, values
/// that enter, leave and go unread, resources and order edges. The same
/// arguments give the same region on every machine.
Region randomRegion(uint32_t Size, uint32_t Seed);

} // namespace optsched

#endif // OPTSCHED_MODEL_RANDOMREGION_H

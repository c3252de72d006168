//===- Checker.h - Is an order legal? -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Shares no logic with any search. Every order passes through here, whether it
// came from this process, a device, a server or the cache.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_MODEL_CHECKER_H
#define OPTSCHED_MODEL_CHECKER_H

#include "optsched/Model/Region.h"

namespace optsched {

/// Succeeds if \p Sequence holds each node once, after all its predecessors.
Status checkOrder(const Region &R, const Order &Sequence);

} // namespace optsched

#endif // OPTSCHED_MODEL_CHECKER_H

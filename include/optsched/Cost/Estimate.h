//===- Estimate.h - The cycles that code should take ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A search minimises a cost that is biased towards orders that are safe. This
// is the unbiased figure from the same model, which judges trials and says
// whether one is worth its time.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_COST_ESTIMATE_H
#define OPTSCHED_COST_ESTIMATE_H

#include "optsched/Cost/Cost.h"
#include "optsched/Model/Metrics.h"

namespace optsched {

/// The cycles of one run of an order, with the spill code that \p Goal
/// simulates.
CycleTerms estimateCycles(const Region &R, const Order &Sequence,
                          const Objective &Goal);

/// The same on a core that finds the best order by itself, and has registers
/// enough. No order gains much beyond this.
CycleTerms idealCycles(const Region &R);

} // namespace optsched

#endif // OPTSCHED_COST_ESTIMATE_H

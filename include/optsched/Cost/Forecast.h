//===- Forecast.h - What the model expects of a schedule ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_COST_FORECAST_H
#define OPTSCHED_COST_FORECAST_H

#include "optsched/Cost/Cost.h"
#include "optsched/Model/Schedule.h"

namespace optsched {

/// Counts real pressure against the real limits, whatever a search aims for.
Objective plainObjective(const FunctionModel &F);

/// The stores and reloads that the allocator should need within a region.
uint32_t expectedSpills(const FunctionModel &F, const Region &R,
                        const Order &Sequence);

/// Whether the region's own values take every register of some bank.
bool fillsRegisters(const RegionModel &R);

struct Forecast {
  PerBank Peak{};
  /// Stores and reloads, and one for each register that others get to keep.
  double SpillsSaved = 0;
  /// A region that changes has no register to spare, and should just fit. The
  /// allocator often spills there all the same, which only a trial shows.
  bool IsInDoubt = false;
  /// As a share of the function's cycles.
  double CyclesSaved = 0;
};

Forecast forecast(const FunctionModel &F, const Schedule &Edits);

} // namespace optsched

#endif // OPTSCHED_COST_FORECAST_H

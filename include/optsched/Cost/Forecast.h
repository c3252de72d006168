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

/// The stores and reloads that the allocator should need within a region, and
/// the saves for the caller in its block.
uint32_t expectedSpills(const FunctionModel &F, const RegionModel &R,
                        const Order &Sequence);

/// The registers of each bank that aligning the region's groups and tuples may
/// leave unusable.
PerBank alignmentLoss(const Region &R);

/// A bit for each bank that is full at the peak, and half of it with the
/// region's own values. The allocator may spill there, whatever the model says.
uint8_t crowdedBanks(const RegionModel &R);

/// Whether the region is hot, and in this order spills vectors into slots that
/// only an aligned frame keeps within a cache line.
bool needsAlignedFrame(const FunctionModel &F, const RegionModel &R,
                       const Order &Sequence);

/// With spills in the bank that lacks the most registers, and the saves for the
/// caller in its block.
double expectedCycles(const FunctionModel &F, const RegionModel &R,
                      const Order &Sequence);

/// The share of the function's time that the best order of a region could save.
double possibleGain(const FunctionModel &F, const RegionModel &R);

struct Forecast {
  PerBank Peak{};
  /// Stores and reloads, and one for each register that others get to keep.
  double SpillsSaved = 0;
  /// As a share of the function's cycles.
  double CyclesSaved = 0;
};

Forecast forecast(const FunctionModel &F, const Schedule &Edits);

} // namespace optsched

#endif // OPTSCHED_COST_FORECAST_H

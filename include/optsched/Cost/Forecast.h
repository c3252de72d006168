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

struct Forecast {
  PerBank Peak{};
  /// Summed over regions: how far each one's peak falls while that still
  /// counts.
  double RegistersSaved = 0;
  /// As a share of the function's cycles.
  double CyclesSaved = 0;
};

Forecast forecast(const FunctionModel &F, const Schedule &Edits);

} // namespace optsched

#endif // OPTSCHED_COST_FORECAST_H

//===- Reports.h - Telling users what happened ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// All of these read the code before it is reordered, and none changes it.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_REPORTS_H
#define OPTSCHED_PLUGIN_REPORTS_H

#include "optsched/Plugin/FunctionWork.h"

namespace optsched {

/// Emits every report that is asked for. One that cannot be written is a
/// warning, never an error.
void report(const FunctionWork &Work, bool IsSelected, double Seconds);

/// The lines of STATS_FILE: one for each region, then one for the function.
std::string formatStats(const FunctionWork &Work, Outcome Ending,
                        double Seconds);

void emitRemarks(const FunctionWork &Work, Outcome Ending);

/// A region's graph in the original OptSched's DDG format.
std::string formatDdg(const FunctionWork &Work, const RegionWork &Part);

/// The attempt whose order was applied, else the first. Null if there is none.
const Attempt *shownAttempt(const RegionWork &Part);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_REPORTS_H

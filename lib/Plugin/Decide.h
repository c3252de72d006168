//===- Decide.h - Choosing the schedule of a function ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_DECIDE_H
#define OPTSCHED_PLUGIN_DECIDE_H

#include "Extract/Importance.h"
#include "Report/Reports.h"

namespace optsched {

/// Plans, searches, verifies and selects: everything that a scout can do on the
/// compiler's behalf.
Decision decide(ExtractedFunction &Code, const StockNotes &Notes,
                const Importance &Own, TrialEvaluator &Trials, Session &Shared,
                ResultStore &Results, const ScoutControl &Scouts);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_DECIDE_H

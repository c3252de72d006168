//===- SearchPlan.h - The searches within one pass ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SERVICE_SEARCHPLAN_H
#define OPTSCHED_SERVICE_SEARCHPLAN_H

#include "optsched/Service/Planner.h"

namespace optsched {

/// Which of the keys that come in pairs a pass reads.
enum class PassRole : uint8_t { Only, First, Later };

/// Fills in the list schedulers, colony stages and exact search of a pass whose
/// objective is set.
void planSearches(Pass &P, PassRole Role, const Settings &Values,
                  EffortLevel Level, const Region &R,
                  const Surroundings &Around);

} // namespace optsched

#endif // OPTSCHED_SERVICE_SEARCHPLAN_H

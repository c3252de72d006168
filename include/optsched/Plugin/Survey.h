//===- Survey.h - Where effort would pay ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_SURVEY_H
#define OPTSCHED_PLUGIN_SURVEY_H

#include "optsched/Plugin/FunctionWork.h"

namespace optsched {

/// Finds the regions, with their pressure and frequency, and ends those that
/// the configuration leaves out. Builds no dependence graph.
void surveyRegions(FunctionWork &Work);

/// Ends the regions that are not worth a search at the effort level, which it
/// asks for only if some region could be worth one.
void selectRegions(FunctionWork &Work);

/// What surrounds a region. On AMDGPU the budget is that of \p ExtraWaves more
/// than LLVM's schedule reaches, as far as the function may go.
Surroundings surroundingsOf(const FunctionWork &Work, const RegionWork &Part,
                            unsigned ExtraWaves);

/// The most waves worth aiming for: the hardware's ceiling, or the user's cap.
unsigned occupancyCap(const FunctionWork &Work);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_SURVEY_H

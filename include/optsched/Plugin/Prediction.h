//===- Prediction.h - Judging candidates by the model alone ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_PREDICTION_H
#define OPTSCHED_PLUGIN_PREDICTION_H

#include "optsched/Plugin/FunctionWork.h"

namespace optsched {

/// Drops the candidates whose likely gain does not pay for a trial.
void dropWeakCandidates(FunctionWork &Work);

/// For where no trial can run: takes the first recipe's orders only where they
/// cut the excess sharply and add no cycles, or on AMDGPU, raise occupancy with
/// registers to spare.
Choice chooseByModel(const FunctionWork &Work);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_PREDICTION_H

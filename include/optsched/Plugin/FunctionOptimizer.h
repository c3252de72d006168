//===- FunctionOptimizer.h - The steps for one function -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_FUNCTIONOPTIMIZER_H
#define OPTSCHED_PLUGIN_FUNCTIONOPTIMIZER_H

#include "optsched/Plugin/FunctionWork.h"

namespace optsched {

/// Runs after LLVM has scheduled the function: survey the regions, search those
/// worth it, let trials pick among the candidates, apply the winner, report.
void optimizeFunction(Session &Shared, const llvm::MachineSchedContext &Context,
                      const ClusterPairs &Clusters);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_FUNCTIONOPTIMIZER_H

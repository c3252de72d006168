//===- SchedulerWrapper.h - LLVM's scheduler, then ours -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_SCHEDULERWRAPPER_H
#define OPTSCHED_PLUGIN_SCHEDULERWRAPPER_H

#include "llvm/ADT/DenseSet.h"
#include "llvm/CodeGen/MachineScheduler.h"

namespace optsched {

/// Pairs of instructions that the target wants adjacent: macro-fusion pairs
/// and memory clusters. The second may be the boundary below a region.
using ClusterPairs = llvm::DenseSet<
    std::pair<const llvm::MachineInstr *, const llvm::MachineInstr *>>;

/// Returns the target's own scheduler, wrapped so that \p Afterwards runs once
/// it has scheduled the whole function.
llvm::ScheduleDAGInstrs *
wrapStockScheduler(llvm::MachineSchedContext *Context,
                   std::function<void(const ClusterPairs &)> Afterwards);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_SCHEDULERWRAPPER_H

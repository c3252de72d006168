//===- CodeMeter.h - Measuring allocated code -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_TRIAL_CODEMETER_H
#define OPTSCHED_PLUGIN_TRIAL_CODEMETER_H

#include "Host/Compat.h"
#include "Machine/CoreModel.h"
#include "optsched/Model/Metrics.h"

#include "llvm/CodeGen/MachineBasicBlock.h"
#include "llvm/CodeGen/MachineFunction.h"

namespace optsched {

/// Runs a block of allocated code through the model that the search uses. A
/// block that loops on itself is timed in its steady state. Caches and branches
/// are not modelled.
CycleTerms estimateCycles(const llvm::MachineBasicBlock &Block,
                          CoreModel &Core);

/// Instructions that the assembly marks as a spill or a reload, and on AMDGPU
/// those that free a register for one.
uint32_t countSpills(const llvm::MachineFunction &MF);

/// Measures what all targets share, apart from the allocator's own report.
/// \p Blocks are by the numbers that they had before allocation.
CodeMetrics measureCode(llvm::MachineFunction &MF,
                        llvm::ArrayRef<const llvm::MachineBasicBlock *> Blocks);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_TRIAL_CODEMETER_H

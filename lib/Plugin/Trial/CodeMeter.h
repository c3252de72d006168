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

/// A block of allocated code, with the dependences that a core waits for.
struct AllocatedBlock {
  Region R;
  /// For each node.
  std::vector<const llvm::MachineInstr *> Code;
};

/// Follows registers and the frame, and if asked, pointers that the block does
/// not compute. The search's prices were fitted without those.
AllocatedBlock graphOf(const llvm::MachineBasicBlock &Block, CoreModel &Core,
                       bool FollowsPointers);

/// Runs a block of allocated code through the model that the search uses. A
/// block that loops on itself is timed in its steady state. Caches and branches
/// are not modelled.
CycleTerms estimateCycles(const llvm::MachineBasicBlock &Block,
                          CoreModel &Core);

/// Whether the assembly marks it as a spill or a reload, or on AMDGPU it frees
/// a register for one.
bool isSpillCode(const llvm::MachineInstr &MI);
uint32_t countSpills(const llvm::MachineFunction &MF);

/// Measures what all targets share, apart from the allocator's own report.
/// \p Blocks are by the numbers that they had before allocation.
CodeMetrics measureCode(llvm::MachineFunction &MF,
                        llvm::ArrayRef<const llvm::MachineBasicBlock *> Blocks);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_TRIAL_CODEMETER_H

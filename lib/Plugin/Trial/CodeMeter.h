//===- CodeMeter.h - Measuring allocated code -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_TRIAL_CODEMETER_H
#define OPTSCHED_PLUGIN_TRIAL_CODEMETER_H

#include "Host/Compat.h"
#include "optsched/Model/Metrics.h"

#include "llvm/CodeGen/MachineBasicBlock.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetSchedule.h"

namespace optsched {

/// Whether instructions wait at issue for their operands.
inline bool isInOrder(const llvm::TargetSchedModel &Model) {
  return Model.getMicroOpBufferSize() <= 1;
}

/// For how long an instruction loads before it computes.
int foldedLoadCycles(const llvm::MachineInstr &MI,
                     const llvm::TargetSchedModel &Model);

/// How a core differs from its scheduling model.
struct CoreShape {
  unsigned IssueWidth;
  /// How many ports compute for each one that the model has.
  unsigned PortFactor = 1;
};

/// Code for no CPU in particular is described by an old model, whose few ports
/// hide the latency that today's cores wait for. Returns such a core's shape
/// then. `bench calibrate` checks the figures.
std::optional<CoreShape> modernShape(const llvm::TargetSchedModel &Model);

/// Runs a block of allocated code through the subtarget's scheduling model:
/// issue width, latencies, execution ports, the reorder window, the queue of
/// waiting instructions, folded loads, renamed moves, and values that pass
/// through spill slots. A block that loops on itself is timed in its steady
/// state. Caches and branches are not modelled.
double estimateCycles(const llvm::MachineBasicBlock &Block,
                      const llvm::TargetSchedModel &Model);

/// Instructions that the assembly marks as a spill or a reload, and on AMDGPU
/// those that free a register for one.
uint32_t countSpills(const llvm::MachineFunction &MF);

/// Measures what all targets share, apart from the allocator's own report.
/// \p Blocks are by the numbers that they had before allocation.
CodeMetrics measureCode(llvm::MachineFunction &MF,
                        llvm::ArrayRef<const llvm::MachineBasicBlock *> Blocks);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_TRIAL_CODEMETER_H

//===- CodeRegion.h - Runs of instructions to reorder ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_CODEREGION_H
#define OPTSCHED_PLUGIN_CODEREGION_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/CodeGen/MachineBasicBlock.h"
#include "llvm/CodeGen/MachineScheduler.h"

#include <vector>

namespace optsched {

struct LiveLanes {
  llvm::Register Reg;
  llvm::LaneBitmask Lanes;
};

/// The instructions between two scheduling boundaries, as LLVM left them.
struct CodeRegion {
  llvm::MachineBasicBlock *Block = nullptr;
  /// The boundary below the region, which never moves.
  llvm::MachineBasicBlock::iterator End;
  /// Everything but debug instructions. Node I of a graph is Code[I].
  std::vector<llvm::MachineInstr *> Code;
  /// Virtual registers that are live below the last instruction.
  std::vector<LiveLanes> LiveOut;
  /// Likewise the units of physical registers.
  llvm::BitVector LiveOutUnits;
};

/// Finds the regions of two or more instructions: blocks in layout order, and
/// each block's regions last to first. An index here is a region's number.
std::vector<CodeRegion> findRegions(const llvm::MachineSchedContext &Context);

/// Whether the region holds something whose placement only LLVM understands:
/// a bundle, or a request for a particular AMDGPU schedule.
bool mustKeepOrder(const CodeRegion &Site);

/// The lanes that an operand of a virtual register names. Where LLVM does not
/// track lanes, a register is indivisible and this is all of them.
llvm::LaneBitmask operandLanes(const llvm::MachineOperand &Operand,
                               const llvm::MachineRegisterInfo &MRI);

/// Whether the operand needs the earlier contents of those lanes.
bool readsLanes(const llvm::MachineOperand &Operand,
                const llvm::MachineRegisterInfo &MRI);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_CODEREGION_H

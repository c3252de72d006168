//===- MachineLoop.h - A marked loop in SSA machine code ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_LOOPS_MACHINELOOP_H
#define OPTSCHED_PLUGIN_LOOPS_MACHINELOOP_H

#include "Machine/IrLoops.h"
#include "Target/CodeTarget.h"
#include "optsched/Plan/Overlap.h"

namespace optsched {

struct MachineLoopBody {
  llvm::MachineBasicBlock *Block;
  LoopMark Mark;
  /// Without PHIs and debug instructions. The conditional branch is the last.
  std::vector<llvm::MachineInstr *> Code;
};

/// The loop with that number, if its every instruction can change its turn.
std::optional<MachineLoopBody> findLoop(llvm::MachineFunction &MF,
                                        uint32_t Number);

/// What a PHI of a loop takes from the loop itself, or else from before it.
llvm::MachineOperand &incoming(llvm::MachineInstr &Phi, bool FromLoop);

/// The result that a register holds, and how many turns old it is.
struct Source {
  llvm::Register Reg;
  /// Null if it was made before the loop.
  const llvm::MachineInstr *Def = nullptr;
  uint32_t Distance = 0;
};

Source sourceOf(llvm::Register Reg, const llvm::MachineBasicBlock &Loop);

LoopModel modelOf(const MachineLoopBody &Loop, RegisterBanks &Banks);

/// Whether expandLoop() can carry it out. That does not make it right.
bool fits(const MachineLoopBody &Loop, const Overlap &Turns);

/// For each turn of lag, a block before the loop starts a turn, and one after
/// it finishes a turn. Each of the former may leave, so any count is right.
void expandLoop(const MachineLoopBody &Loop, const Overlap &Turns);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_LOOPS_MACHINELOOP_H

//===- Effects.h - What an instruction does besides its result ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_EXTRACT_EFFECTS_H
#define OPTSCHED_PLUGIN_EXTRACT_EFFECTS_H

#include "llvm/CodeGen/MachineScheduler.h"

namespace optsched {

/// The fixed registers that an instruction may name, and still move.
enum class FixedRole : uint8_t { Other, Constant, Flags, Environment, Lanes };

llvm::StringRef opcodeName(const llvm::MachineInstr &MI);

FixedRole roleOf(llvm::Register Physical, const llvm::MachineRegisterInfo &MRI);

/// Whether control can enter, leave or change mode, or memory be given up, in
/// ways that blocks and operands do not show.
bool hasHiddenFlow(const llvm::MachineSchedContext &Context);

/// Whether running it elsewhere, or again, has no effect but on operand zero
/// and on dead flags. Never for anything volatile, atomic, convergent, trapping
/// or under strict floating point, nor for inline assembly.
bool isFreeStanding(const llvm::MachineInstr &MI);

/// Whether its result depends on the rounding and denormal modes.
bool readsEnvironment(const llvm::MachineInstr &MI);
bool changesEnvironment(const llvm::MachineInstr &MI);

/// On AMDGPU, whether it writes only the lanes that run.
bool actsByLane(const llvm::MachineInstr &MI);
/// Whether a lane's result may depend on the operands of other lanes.
bool seesOtherLanes(const llvm::MachineInstr &MI);
bool changesLanes(const llvm::MachineInstr &MI);
bool mayAddLanes(const llvm::MachineInstr &MI);

bool mayChangeMemory(const llvm::MachineInstr &MI);
/// Holds across blocks too. It trusts no rule about types.
bool mayOverwrite(const llvm::MachineInstr &Writer,
                  const llvm::MachineInstr &Load, llvm::AAResults *Aliases);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_EXTRACT_EFFECTS_H

//===- Effects.h - What an instruction does besides its result ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_MACHINE_EFFECTS_H
#define OPTSCHED_PLUGIN_MACHINE_EFFECTS_H

#include "Machine/OpcodeKinds.h"

#include "llvm/CodeGen/MachineScheduler.h"

namespace optsched {

/// The fixed registers that an instruction may name, and still move.
enum class FixedRole : uint8_t { Other, Constant, Flags, Environment, Lanes };

FixedRole roleOf(llvm::Register Physical, const llvm::MachineRegisterInfo &MRI);

/// Whether LLVM's scheduler lets nothing pass it.
bool endsRegion(const llvm::MachineInstr &MI);

/// Whether control can enter, leave or change mode, or memory be given up, in
/// ways that blocks and operands do not show.
bool hasHiddenFlow(const llvm::MachineSchedContext &Context);

/// Whether it has one result and no other effect, but on dead flags and on the
/// environment's status bits. Never for anything volatile, atomic, convergent,
/// stationary or under strict floating point, nor for inline assembly.
bool isFreeStanding(const llvm::MachineInstr &MI);

/// Whether it is harmless even where the program would not have run it.
bool isSpeculatable(const llvm::MachineInstr &MI);

/// Whether it could go if nothing read the registers that it names as results.
bool onlyFillsRegisters(const llvm::MachineInstr &MI);

bool hasUnknownEffects(const llvm::MachineInstr &MI);

/// Null unless \p Call names a function of the module.
const llvm::Function *calleeOf(const llvm::MachineInstr &Call);

// The environment is the processor's modes, traps and sticky status bits:
// rounding, denormals, floating-point exceptions and saturation.

/// Whether it may follow a mode, or set a status bit.
bool usesEnvironment(const llvm::MachineInstr &MI);
/// Whether an instruction that is no call may set a mode or look at the status.
/// Only speculatable ones pass it, even within a region.
bool controlsEnvironment(const llvm::MachineInstr &MI);
/// Whether it does so unseen by LLVM's scheduler after allocation. That moves
/// arithmetic across it as far as the registers allow, so other registers could
/// give other results.
bool hidesEnvironment(const llvm::MachineInstr &MI);
/// Whether a rewrite must keep the environment's users on their side of it.
bool isEnvironmentBarrier(const llvm::MachineInstr &MI);

/// On AMDGPU, whether it writes only the lanes that run.
bool actsByLane(const llvm::MachineInstr &MI);
/// Whether a lane's result may depend on the operands of other lanes.
bool seesOtherLanes(const llvm::MachineInstr &MI);
bool changesLanes(const llvm::MachineInstr &MI);
bool mayAddLanes(const llvm::MachineInstr &MI);
/// For an `else` or the end of an `if`: instructions such that each lane that
/// runs after \p MI ran one of them. Empty if that is unknown.
llvm::SmallVector<const llvm::MachineInstr *>
savesOfLanes(const llvm::MachineInstr &MI);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_MACHINE_EFFECTS_H

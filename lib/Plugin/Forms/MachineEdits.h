//===- MachineEdits.h - The parts of a form that IR cannot say ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// They edit x86-64 code after instruction selection, while it is in SSA form.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_FORMS_MACHINEEDITS_H
#define OPTSCHED_PLUGIN_FORMS_MACHINEEDITS_H

#include "Machine/IrMemory.h"

#include "llvm/CodeGen/MachineBasicBlock.h"

namespace optsched {

/// An instruction that sets the flags, and all that then read and pass them on.
using FlagChain = llvm::SmallVector<llvm::MachineInstr *>;

/// Every instruction that touches the flags is in one.
std::vector<FlagChain> findChains(llvm::MachineBasicBlock &Block);

/// Makes a lea of what adds a constant.
void stepWithoutFlags(llvm::MachineInstr &Step);

/// Takes out \p MI if nothing reads its result, and so on for what only it
/// read. None is deleted, since the checker knows instructions by their
/// addresses.
void dropIfUnread(llvm::MachineInstr &MI);

/// Runs pairs of chains at once, one in adox and one in adcx, where the second
/// adds the results of the first. Those then need no registers to wait in.
void pairChains(llvm::MachineBasicBlock &Block);

/// The same for two chains whose links take turns, and whose carries LLVM
/// therefore saves and restores.
void pairStreams(llvm::MachineBasicBlock &Block);

/// Keeps a carry in the flags from one turn of a loop to the next. The turns
/// are then counted by a dec, and pointers are stepped by a lea.
void carryRoundLoop(llvm::MachineBasicBlock &Block);

/// Puts each load and product just before its first reader, and each store just
/// after the last thing that it waits for.
void shortenLives(llvm::MachineBasicBlock &Block, IrMemory &Memory);

/// Leaves the common factor of neighbouring products in RDX. LLVM copies it
/// there for each, and then finds other uses for RDX in between.
void keepMultipliers(llvm::MachineBasicBlock &Block);

/// Adds an index to its base once for all accesses that share the two. Beside
/// the operands of a mulx or an adc, an index costs a micro-op.
void shareAddresses(llvm::MachineBasicBlock &Block);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_FORMS_MACHINEEDITS_H

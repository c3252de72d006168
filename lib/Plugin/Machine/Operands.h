//===- Operands.h - What instructions read and write ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_MACHINE_OPERANDS_H
#define OPTSCHED_PLUGIN_MACHINE_OPERANDS_H

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

namespace optsched {

/// A block without its debug instructions and pseudo probes.
inline auto codeOf(auto &Block) {
  return llvm::make_filter_range(Block, [](const llvm::MachineInstr &MI) {
    return !MI.isDebugOrPseudoInstr();
  });
}

inline bool isVariable(const llvm::MachineOperand &Operand) {
  return Operand.isReg() && Operand.getReg().isVirtual();
}

inline bool copiesVariable(const llvm::MachineInstr &MI) {
  return MI.isCopy() && MI.getNumOperands() == 2 &&
         all_of(MI.operands(), isVariable);
}

/// Whether the operand is a variable whose lanes live and die apart.
bool tracksLanes(const llvm::MachineOperand &Operand,
                 const llvm::MachineRegisterInfo &MRI);

/// The lanes that an operand of a virtual register names. Where LLVM does not
/// track lanes, a register is indivisible and this is all of them.
llvm::LaneBitmask operandLanes(const llvm::MachineOperand &Operand,
                               const llvm::MachineRegisterInfo &MRI);

/// Whether the operand needs the earlier contents of those lanes.
bool readsLanes(const llvm::MachineOperand &Operand,
                const llvm::MachineRegisterInfo &MRI);

/// Whether the allocator can recompute a variable rather than spill it.
bool isRematerializable(llvm::Register Reg,
                        const llvm::MachineRegisterInfo &MRI);

/// Uses names, and numbers variables as they appear: LLVM's own numbers change
/// with its version and with the code around.
uint64_t fingerprintOf(llvm::ArrayRef<llvm::MachineInstr *> Code);
uint64_t fingerprintOf(llvm::MachineFunction &MF);

inline uint32_t countBranches(const llvm::MachineFunction &MF) {
  return llvm::count_if(MF, [](const llvm::MachineBasicBlock &Block) {
    return Block.succ_size() > 1;
  });
}

} // namespace optsched

#endif // OPTSCHED_PLUGIN_MACHINE_OPERANDS_H

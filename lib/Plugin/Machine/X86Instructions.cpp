//===- X86Instructions.cpp - x86's instructions, by their names -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Machine/X86Instructions.h"
#include "Machine/Effects.h"
#include "optsched/Support/Result.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;

namespace optsched {

std::optional<unsigned> addressOperand(const MachineInstr &MI) {
  const auto IsMemory = [](const MCOperandInfo &Info) {
    return Info.OperandType == MCOI::OPERAND_MEMORY;
  };
  const ArrayRef<MCOperandInfo> Operands = MI.getDesc().operands();
  if (!MI.mayLoadOrStore() || count_if(Operands, IsMemory) != X86Segment + 1)
    return std::nullopt;
  return find_if(Operands, IsMemory) - Operands.begin();
}

const MCInstrDesc &opcodeNamed(const MachineFunction &MF, StringRef Name) {
  const TargetInstrInfo &TII = *MF.getSubtarget().getInstrInfo();
  // The names that we ask for mean one number in each process.
  thread_local StringMap<unsigned> Known;
  unsigned &Opcode = Known[Name];
  while (Opcode < TII.getNumOpcodes() && TII.getName(Opcode) != Name)
    ++Opcode;
  invariant(Opcode < TII.getNumOpcodes(), "LLVM has the opcode");
  return TII.get(Opcode);
}

const MachineOperand *flagsOperand(const MachineInstr &MI, bool IsDef) {
  for (const MachineOperand &Operand : MI.operands())
    if (Operand.isReg() && Operand.isDef() == IsDef &&
        Operand.getReg().isPhysical() &&
        roleOf(Operand.getReg(), MI.getMF()->getRegInfo()) == FixedRole::Flags)
      return &Operand;
  return nullptr;
}

} // namespace optsched

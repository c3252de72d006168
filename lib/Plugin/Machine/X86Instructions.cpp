//===- X86Instructions.cpp - x86's instructions, by their names -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Machine/X86Instructions.h"
#include "Machine/Effects.h"
#include "Machine/Operands.h"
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

bool restoresCarry(const MachineInstr &MI) {
  return opcodeName(MI) == "ADD8ri" && MI.getOperand(2).isImm() &&
         static_cast<int8_t>(MI.getOperand(2).getImm()) == -1;
}

MachineInstr *lowByteSource(Register Variable, const MachineRegisterInfo &MRI) {
  MachineInstr *Def = MRI.getVRegDef(Variable);
  if (!Def || !(Def->isCopy() || Def->isSubregToReg() ||
                opcodeName(*Def) == "MOVZX32rr8"))
    return Def;
  const MachineOperand &From = *Def->all_uses().begin();
  return isVariable(From) && !(From.getSubReg() &&
                               MRI.getTargetRegisterInfo()->getSubRegIdxOffset(
                                   From.getSubReg()))
             ? lowByteSource(From.getReg(), MRI)
             : Def;
}

std::optional<int64_t> stepOf(const MachineInstr &MI) {
  const StringRef Name = opcodeName(MI);
  if (Name == "INC64r" || Name == "DEC64r")
    return Name == "INC64r" ? 1 : -1;
  const bool IsAddress = Name == "LEA64r" &&
                         isVariable(MI.getOperand(1 + X86Base)) &&
                         !MI.getOperand(1 + X86Index).getReg();
  if (!IsAddress && Name != "ADD64ri32")
    return std::nullopt;
  const MachineOperand &Step = MI.getOperand(IsAddress ? 1 + X86Offset : 2);
  return Step.isImm() ? std::optional(Step.getImm()) : std::nullopt;
}

Register incomingOf(const MachineInstr &Phi, const MachineBasicBlock &From) {
  for (unsigned I = 1; Phi.isPHI() && I < Phi.getNumOperands(); I += 2)
    if (Phi.getOperand(I + 1).getMBB() == &From &&
        !Phi.getOperand(I).getSubReg())
      return Phi.getOperand(I).getReg();
  return {};
}

} // namespace optsched

//===- Operands.cpp - What instructions read and write --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Machine/Operands.h"
#include "Machine/OpcodeKinds.h"
#include "optsched/Support/Archive.h"
#include "optsched/Support/Hash.h"

#include "llvm/CodeGen/TargetInstrInfo.h"

using namespace llvm;

namespace optsched {

bool tracksLanes(const MachineOperand &Operand,
                 const MachineRegisterInfo &MRI) {
  return isVariable(Operand) && MRI.shouldTrackSubRegLiveness(Operand.getReg());
}

LaneBitmask operandLanes(const MachineOperand &Operand,
                         const MachineRegisterInfo &MRI) {
  const Register Reg = Operand.getReg();
  if (!MRI.shouldTrackSubRegLiveness(Reg))
    return LaneBitmask::getAll();
  if (const unsigned Index = Operand.getSubReg())
    return MRI.getTargetRegisterInfo()->getSubRegIndexLaneMask(Index);
  return MRI.getMaxLaneMaskForVReg(Reg);
}

bool readsLanes(const MachineOperand &Operand, const MachineRegisterInfo &MRI) {
  return Operand.readsReg() &&
         (Operand.isUse() || !MRI.shouldTrackSubRegLiveness(Operand.getReg()));
}

bool isRematerializable(Register Reg, const MachineRegisterInfo &MRI) {
  if (!Reg.isVirtual() || !MRI.hasOneDef(Reg))
    return false;
  const MachineInstr &Def = *MRI.def_instr_begin(Reg);
  return Def.getMF()
      ->getSubtarget()
      .getInstrInfo()
      ->isTriviallyReMaterializable(Def);
}

uint64_t fingerprintOf(ArrayRef<MachineInstr *> Code) {
  DenseMap<Register, uint32_t> Variables;
  ArchiveWriter Out;
  for (const MachineInstr *MI : Code) {
    const TargetSubtargetInfo &Subtarget = MI->getMF()->getSubtarget();
    const TargetRegisterInfo &TRI = *Subtarget.getRegisterInfo();
    Out(opcodeName(*MI).str());
    for (const MachineOperand &Operand : MI->operands()) {
      if (Operand.isImm())
        Out(Operand.getImm());
      else if (Operand.isReg() && Operand.getReg().isVirtual())
        Out(Variables.try_emplace(Operand.getReg(), Variables.size())
                .first->second,
            std::string(Operand.getSubReg()
                            ? TRI.getSubRegIndexName(Operand.getSubReg())
                            : ""));
      else if (Operand.isReg())
        Out(std::string(TRI.getName(Operand.getReg().asMCReg())));
    }
  }
  return hash64(Out.Bytes);
}

uint64_t fingerprintOf(MachineFunction &MF) {
  std::vector<MachineInstr *> Code;
  for (MachineBasicBlock &Block : MF)
    append_range(Code, make_pointer_range(codeOf(Block)));
  return fingerprintOf(Code);
}

} // namespace optsched

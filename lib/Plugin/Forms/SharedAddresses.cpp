//===- SharedAddresses.cpp - One sum of base and index for a row ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Forms/MachineEdits.h"
#include "Machine/Operands.h"
#include "Machine/X86Instructions.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"

using namespace llvm;

namespace optsched {

/// Fewer do not pay for the addition and its register.
constexpr size_t LeastSharers = 4;

void shareAddresses(MachineBasicBlock &Block) {
  MapVector<std::tuple<Register, int64_t, Register>, SmallVector<MachineOperand *>>
      Streams;
  for (MachineInstr &MI : codeOf(Block))
    if (const std::optional<unsigned> First = addressOperand(MI))
      if (MachineOperand *Address = &MI.getOperand(*First);
          isVariable(Address[X86Base]) && isVariable(Address[X86Index]) &&
          !Address[X86Segment].getReg())
        Streams[{Address[X86Base].getReg(), Address[X86Scale].getImm(),
                 Address[X86Index].getReg()}]
            .push_back(Address);

  MachineFunction &MF = *Block.getParent();
  MachineRegisterInfo &MRI = MF.getRegInfo();
  const auto IsPointer = [&](Register Reg) {
    return MRI.getTargetRegisterInfo()->getRegSizeInBits(Reg, MRI) == 64;
  };
  for (const auto &[Key, Addresses] : Streams) {
    const auto [Base, Scale, Index] = Key;
    if (Addresses.size() < LeastSharers || !IsPointer(Base) || !IsPointer(Index))
      continue;
    MachineInstr &First = *Addresses.front()->getParent();
    const Register Sum = MRI.cloneVirtualRegister(Base);
    BuildMI(Block, First, First.getDebugLoc(), opcodeNamed(MF, "LEA64r"), Sum)
        .addReg(Base).addImm(Scale).addReg(Index).addImm(0).addReg(0);
    for (MachineOperand *Address : Addresses) {
      Address[X86Base].setReg(Sum);
      Address[X86Scale].setImm(1);
      Address[X86Index].setReg(0);
    }
  }
}

} // namespace optsched

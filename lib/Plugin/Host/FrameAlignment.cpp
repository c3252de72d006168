//===- FrameAlignment.cpp - Aligning a frame late -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host/FrameAlignment.h"

#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/IR/Function.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace optsched {

constexpr unsigned VectorBytes = 32;

static MCRegister framePointer(const TargetRegisterInfo &TRI) {
  return *find_if(seq(1U, TRI.getNumRegs()), [&](unsigned Number) {
    return StringRef(TRI.getName(Number)) == "RBP";
  });
}

bool canAlignFrame(const MachineFunction &MF) {
  const Triple &Name = MF.getTarget().getTargetTriple();
  const MachineFrameInfo &Frame = MF.getFrameInfo();
  const MachineRegisterInfo &MRI = MF.getRegInfo();
  const TargetRegisterInfo &TRI = *MRI.getTargetRegisterInfo();
  // The frames that are left out here would need a base pointer too.
  if (Name.getArch() != Triple::x86_64 || Name.isOSWindows() || Name.isX32() ||
      !is_contained({CallingConv::C, CallingConv::Fast},
                    MF.getFunction().getCallingConv()) ||
      MF.getFunction().hasFnAttribute("no-realign-stack") ||
      MF.shouldSplitStack() || MF.hasInlineAsm() || MF.exposesReturnsTwice() ||
      Frame.hasVarSizedObjects() || Frame.hasOpaqueSPAdjustment() ||
      TRI.canRealignStack(MF))
    return false;
  const bool HasVectors =
      any_of(seq(0U, MRI.getNumVirtRegs()), [&](unsigned Number) {
        const Register Reg = Register::index2VirtReg(Number);
        return !MRI.reg_nodbg_empty(Reg) &&
               TRI.getSpillSize(*MRI.getRegClass(Reg)) >= VectorBytes;
      });
  if (!HasVectors)
    return false;
  const MCRegister Pointer = framePointer(TRI);
  return none_of(MF, [&](const MachineBasicBlock &Block) {
    return any_of(Block, [&](const MachineInstr &MI) {
      return MI.readsRegister(Pointer, &TRI) ||
             MI.modifiesRegister(Pointer, &TRI);
    });
  });
}

void alignFrame(MachineFunction &MF) {
  const TargetRegisterInfo &TRI = *MF.getSubtarget().getRegisterInfo();
  MF.getRegInfo().reserveReg(framePointer(TRI), &TRI);
  MF.getFrameInfo().ensureMaxAlignment(Align(VectorBytes));
}

} // namespace optsched

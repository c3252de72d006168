//===- Effects.cpp - What an instruction does besides its result ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Extract/Effects.h"
#include "Host/Compat.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/CodeGen/MachineDominators.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/PseudoSourceValue.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace optsched {

static const TargetInstrInfo &instrInfoOf(const MachineInstr &MI) {
  return *MI.getMF()->getSubtarget().getInstrInfo();
}

StringRef opcodeName(const MachineInstr &MI) {
  return instrInfoOf(MI).getName(MI.getOpcode());
}

FixedRole roleOf(Register Physical, const MachineRegisterInfo &MRI) {
  const TargetRegisterInfo &TRI = *MRI.getTargetRegisterInfo();
  const StringRef Name = TRI.getName(Physical.asMCReg());
  if (is_contained<StringRef>({"EFLAGS", "NZCV", "CPSR", "SCC"}, Name))
    return FixedRole::Flags;
  if (is_contained<StringRef>({"MXCSR", "FPCR", "FPSCR_RM", "FRM", "MODE"},
                              Name))
    return FixedRole::Environment;
  if (Name.starts_with("EXEC"))
    return FixedRole::Lanes;
  return Name == "RIP" || TRI.isConstantPhysReg(Physical.asMCReg())
             ? FixedRole::Constant
             : FixedRole::Other;
}

static bool names(const MachineInstr &MI, FixedRole Role, bool AsDef) {
  return any_of(MI.operands(), [&](const MachineOperand &Operand) {
    return Operand.isReg() && Operand.getReg().isPhysical() &&
           Operand.isDef() == AsDef &&
           roleOf(Operand.getReg(), MI.getMF()->getRegInfo()) == Role;
  });
}

bool hasHiddenFlow(const MachineSchedContext &Context) {
  const MachineFunction &MF = *Context.MF;
  const Function &F = MF.getFunction();
  const bool IsGpu = MF.getTarget().getTargetTriple().isAMDGCN();
  // Shaders may run lanes that the mask leaves out.
  const bool IsShader = IsGpu && !is_contained<CallingConv::ID>(
                                     {CallingConv::C, CallingConv::Fast,
                                      CallingConv::AMDGPU_KERNEL},
                                     F.getCallingConv());
  // The end of a variable-length array's scope is only a copy to a register.
  if (IsShader || MF.getFrameInfo().hasVarSizedObjects() ||
      MF.exposesReturnsTwice() || MF.hasEHFunclets() || F.hasGC() ||
      F.hasFnAttribute(Attribute::SpeculativeLoadHardening))
    return true;
  // AMX's PLDTILECFG reads its shapes from variables that no operand names.
  const StringRef ModeSwitch = IsGpu ? "ENTER_STRICT" : "PLDTILECFG";
  return any_of(MF, [&](const MachineBasicBlock &Block) {
    return !Context.MDT->getNode(const_cast<MachineBasicBlock *>(&Block)) ||
           Block.isInlineAsmBrIndirectTarget() ||
           Block.isMachineBlockAddressTaken() ||
           any_of(Block, [&](const MachineInstr &MI) {
             return MI.isBundled() || opcodeName(MI).starts_with(ModeSwitch) ||
                    (!MI.isCall() &&
                     any_of(MI.operands(),
                            std::mem_fn(&MachineOperand::isRegMask)));
           });
  });
}

static bool holdsLanes(Register Virtual, const MachineRegisterInfo &MRI) {
  return MRI.getTargetRegisterInfo()->isDivergentRegClass(
      MRI.getRegClass(Virtual));
}

bool seesOtherLanes(const MachineInstr &MI) {
  if (MI.isConvergent() || MI.isInlineAsm())
    return true;
  // LLVM marks only some of these as convergent.
  constexpr std::array Families{"WMMA", "MFMA", "PERMLANE", "_dpp",
                                "_DPP", "_TR_", "LOAD_TR",  "SWIZZLE"};
  return MI.getMF()->getTarget().getTargetTriple().isAMDGCN() &&
         any_of(Families, [Name = opcodeName(MI)](StringRef Family) {
           return Name.contains(Family);
         });
}

bool isFreeStanding(const MachineInstr &MI) {
  const MachineFunction &MF = *MI.getMF();
  if (!MI.getNumOperands() || !MI.getOperand(0).isReg() ||
      !MI.getOperand(0).isDef() || !MI.getOperand(0).getReg().isVirtual() ||
      MI.isMetaInstruction() || MI.isTerminator() || seesOtherLanes(MI) ||
      MI.isNotDuplicable() || MI.mayRaiseFPException() ||
      any_of(MI.memoperands(), std::mem_fn(&MachineMemOperand::isAtomic)) ||
      mayChangeMemory(MI) || MI.getPreInstrSymbol() ||
      MI.getPostInstrSymbol() || MI.getPCSections() ||
      instrInfoOf(MI).isSchedulingBoundary(MI, MI.getParent(), MF))
    return false;
  const Register Result = MI.getOperand(0).getReg();
  return all_of(MI.operands(), [&](const MachineOperand &Operand) {
    if (!Operand.isReg() || !Operand.getReg())
      return true;
    if (Operand.getReg().isVirtual())
      return Operand.isUse() || Operand.getReg() == Result;
    switch (roleOf(Operand.getReg(), MF.getRegInfo())) {
    case FixedRole::Flags:
      return Operand.isDead();
    case FixedRole::Constant:
      return Operand.isUse();
    case FixedRole::Environment:
      return Operand.isUse() &&
             !MF.getFunction().hasFnAttribute(Attribute::StrictFP);
    case FixedRole::Lanes:
      // A scalar result would sum up the lanes that run.
      return Operand.isUse() && Operand.isImplicit() &&
             holdsLanes(Result, MF.getRegInfo());
    case FixedRole::Other:
      break;
    }
    return false;
  });
}

static bool hasUnknownEffects(const MachineInstr &MI) {
  return MI.hasUnmodeledSideEffects() && !instrInfoOf(MI).isFrameInstr(MI);
}

bool readsEnvironment(const MachineInstr &MI) {
  // Arm's floating-point instructions do not all say that they do.
  const Triple &Arch = MI.getMF()->getTarget().getTargetTriple();
  if ((Arch.isARM() || Arch.isThumb()) && opcodeName(MI).starts_with("V") &&
      !MI.mayLoad())
    return true;
  return names(MI, FixedRole::Environment, /*AsDef=*/false);
}

/// Outside strict floating point, LLVM takes calls to leave the modes alone.
/// Programs do call fesetround() there, so that much is respected, and any call
/// through a pointer may be that one.
bool changesEnvironment(const MachineInstr &MI) {
  if (!MI.isCall())
    return hasUnknownEffects(MI) ||
           names(MI, FixedRole::Environment, /*AsDef=*/true);
  for (const MachineOperand &Operand : MI.operands())
    if (Operand.isGlobal() || Operand.isSymbol()) {
      if (Operand.isGlobal() &&
          !isa_and_nonnull<Function>(Operand.getGlobal()->getAliaseeObject()))
        return true;
      const StringRef Name = Operand.isGlobal() ? Operand.getGlobal()->getName()
                                                : Operand.getSymbolName();
      return Name.starts_with("feset") || Name == "feupdateenv" ||
             Name == "feholdexcept";
    }
  return true;
}

bool actsByLane(const MachineInstr &MI) {
  return holdsLanes(MI.getOperand(0).getReg(), MI.getMF()->getRegInfo());
}

bool changesLanes(const MachineInstr &MI) {
  return names(MI, FixedRole::Lanes, /*AsDef=*/true);
}

/// Whether an operand of \p MI is a part of the lanes that run.
static bool masksLanes(const MachineInstr &MI, unsigned Depth) {
  const MachineRegisterInfo &MRI = MI.getMF()->getRegInfo();
  const StringRef Name = opcodeName(MI);
  if (Name.starts_with("S_AND_SAVEEXEC"))
    return true;
  if (!Depth || !(MI.isFullCopy() || Name.starts_with("S_MOV_B") ||
                  Name.starts_with("S_AND_B")))
    return false;
  return any_of(MI.explicit_uses(), [&](const MachineOperand &Use) {
    if (!Use.isReg() || Use.getSubReg())
      return false;
    if (Use.getReg().isPhysical())
      return roleOf(Use.getReg(), MRI) == FixedRole::Lanes;
    for (const MachineInstr &Above :
         make_range(std::next(MI.getReverseIterator()),
                    MI.getParent()->instr_rend())) {
      if (changesLanes(Above))
        break;
      if (Above.definesRegister(Use.getReg(), nullptr))
        return masksLanes(Above, Depth - 1);
    }
    return false;
  });
}

bool mayAddLanes(const MachineInstr &MI) {
  return changesLanes(MI) && !masksLanes(MI, 3);
}

bool mayChangeMemory(const MachineInstr &MI) {
  return MI.mayStore() || MI.isCall() || hasUnknownEffects(MI) ||
         (MI.mayLoad() && MI.hasOrderedMemoryRef());
}

static MemoryLocation locationOf(const MachineMemOperand &Access) {
  AAMDNodes Tags = Access.getAAInfo();
  Tags.TBAA = Tags.TBAAStruct = nullptr;
  const LocationSize Size = asSize(Access.getSize());
  if (!Size.hasValue() || Size.isScalable() || Access.getOffset() < 0)
    return MemoryLocation::getBeforeOrAfter(Access.getValue(), Tags);
  return MemoryLocation(
      Access.getValue(),
      LocationSize::upperBound(Access.getOffset() +
                               Size.getValue().getFixedValue()),
      Tags);
}

bool mayOverwrite(const MachineInstr &Writer, const MachineInstr &Load,
                  AAResults *Aliases) {
  if (!mayChangeMemory(Writer) || Load.isDereferenceableInvariantLoad())
    return false;
  if (!Aliases || !Load.hasOneMemOperand() ||
      !Load.memoperands()[0]->getValue())
    return true;
  const MemoryLocation Read = locationOf(*Load.memoperands()[0]);
  // After a fence, even memory that this thread never writes may have changed.
  if (!Writer.isCall() &&
      (Writer.hasOrderedMemoryRef() || hasUnknownEffects(Writer)))
    return true;
  if (!isModSet(Aliases->getModRefInfoMask(Read)))
    return false;
  return Writer.isCall() ||
         any_of(Writer.memoperands(), [&](const MachineMemOperand *Access) {
           if (const PseudoSourceValue *Slot = Access->getPseudoValue())
             return !Slot->isStack() &&
                    Slot->mayAlias(&Writer.getMF()->getFrameInfo());
           return !Access->getValue() ||
                  !Aliases->isNoAlias(locationOf(*Access), Read);
         });
}

} // namespace optsched

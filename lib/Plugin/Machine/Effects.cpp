//===- Effects.cpp - What an instruction does besides its result ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Machine/Effects.h"
#include "Host/Compat.h"
#include "Machine/LoadSafety.h"

#include "llvm/CodeGen/MachineDominators.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/Support/Regex.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace optsched {

static const TargetInstrInfo &instrInfoOf(const MachineInstr &MI) {
  return *MI.getMF()->getSubtarget().getInstrInfo();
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

bool endsRegion(const MachineInstr &MI) {
  const MachineFunction &MF = *MI.getMF();
  return MI.isCall() || isFakeUse(MI) ||
         MF.getSubtarget().getInstrInfo()->isSchedulingBoundary(
             MI, MI.getParent(), MF);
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
      MI.isNotDuplicable() || opcodeKind(MI) == OpcodeKind::Stationary ||
      controlsEnvironment(MI) || MI.mayRaiseFPException() ||
      (usesEnvironment(MI) &&
       MF.getFunction().hasFnAttribute(Attribute::StrictFP)) ||
      any_of(MI.memoperands(), std::mem_fn(&MachineMemOperand::isAtomic)) ||
      mayChangeMemory(MI) || MI.getPreInstrSymbol() ||
      MI.getPostInstrSymbol() || MI.getPCSections() ||
      instrInfoOf(MI).isSchedulingBoundary(MI, MI.getParent(), MF))
    return false;
  const Register Result = MI.getOperand(0).getReg();
  return all_of(MI.operands(), [&](const MachineOperand &Operand) {
    // Later passes look for the one instruction that names a label or a table.
    if (!Operand.isReg() || !Operand.getReg())
      return !Operand.isMCSymbol() && !Operand.isMBB() && !Operand.isJTI();
    if (Operand.getReg().isVirtual())
      return Operand.isUse() || Operand.getReg() == Result;
    switch (roleOf(Operand.getReg(), MF.getRegInfo())) {
    case FixedRole::Flags:
      return Operand.isDead();
    case FixedRole::Constant:
    case FixedRole::Environment:
      return Operand.isUse();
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

bool usesEnvironment(const MachineInstr &MI) {
  // An instruction's own `nofpexcept` says only that LLVM need not care.
  return MI.getDesc().mayRaiseFPException() ||
         names(MI, FixedRole::Environment, /*AsDef=*/false) ||
         (!MI.mayLoadOrStore() && opcodeKind(MI) != OpcodeKind::Plain);
}

bool isSpeculatable(const MachineInstr &MI) {
  return !MI.mayLoadOrStore() && !usesEnvironment(MI);
}

static bool maySetStatus(const MachineInstr &MI) {
  // LLVM does not mark 32-bit Arm's floating-point instructions.
  const Triple &Arch = MI.getMF()->getTarget().getTargetTriple();
  return Arch.isARM() || Arch.isThumb() ? !MI.isPHI() && usesEnvironment(MI)
                                        : MI.getDesc().mayRaiseFPException();
}

bool onlyFillsRegisters(const MachineInstr &MI) {
  const MachineRegisterInfo &MRI = MI.getMF()->getRegInfo();
  return !MI.mayStore() && !MI.isCall() && !MI.isTerminator() &&
         !MI.hasUnmodeledSideEffects() && !MI.hasOrderedMemoryRef() &&
         !maySetStatus(MI) && !MI.all_defs().empty() &&
         none_of(MI.all_defs(), [&](const MachineOperand &Def) {
           return Def.getReg().isPhysical() && !Def.isDead() &&
                  MRI.isReserved(Def.getReg());
         });
}

bool hasUnknownEffects(const MachineInstr &MI) {
  return MI.hasUnmodeledSideEffects() && !instrInfoOf(MI).isFrameInstr(MI);
}

static StringRef assemblyOf(const MachineInstr &InlineAssembly) {
  return InlineAssembly.getOperand(InlineAsm::MIOp_AsmString).getSymbolName();
}

bool controlsEnvironment(const MachineInstr &MI) {
  if (MI.isInlineAsm())
    return MI.hasUnmodeledSideEffects() && !assemblyOf(MI).trim().empty();
  return opcodeKind(MI) == OpcodeKind::Control ||
         names(MI, FixedRole::Environment, /*AsDef=*/true);
}

const Function *calleeOf(const MachineInstr &Call) {
  for (const MachineOperand &Operand : Call.operands())
    if (Operand.isGlobal())
      return dyn_cast<Function>(Operand.getGlobal());
  return nullptr;
}

/// C lets a program assume that calls leave the environment alone, unless it
/// says otherwise with FENV_ACCESS. That is trusted only of a hosted program's
/// direct calls to other modules, and not of the functions that exist to change
/// it. LLVM's attributes prove nothing here: a read of the status has none.
static bool mayTouchEnvironment(const MachineInstr &Call) {
  static const Regex Controllers(
      "^_*(fe(set|get|clear|test|raise|hold|update|enable|disable)|fp[gs]et|"
      "(control|clear|status)(fp|87)|(get|set|swap)context)");
  if (Call.getMF()->getFunction().hasFnAttribute("no-builtins"))
    return true;
  if (const Function *Callee = calleeOf(Call))
    return !Callee->isDeclaration() || Controllers.match(Callee->getName());
  const auto *Routine =
      find_if(Call.operands(), std::mem_fn(&MachineOperand::isSymbol));
  return Routine == Call.operands_end() ||
         Controllers.match(Routine->getSymbolName());
}

bool hidesEnvironment(const MachineInstr &MI) {
  static const Regex Registers("mxcsr|f(ld|n?st)(cw|sw|env)|fn?clex|fp(cr|sr|"
                               "scr)|apsr|f[rs]?(csr|flags|rm)|"
                               "v(csr|xrm|xsat)|[gs]etreg|(round|denorm)_mode",
                               Regex::IgnoreCase);
  if (MI.isInlineAsm())
    return Registers.match(assemblyOf(MI));
  if (opcodeKind(MI) != OpcodeKind::Control ||
      names(MI, FixedRole::Environment, /*AsDef=*/true))
    return false;
  const MachineFunction &MF = *MI.getMF();
  const Triple &Arch = MF.getTarget().getTargetTriple();
  if (Arch.isX86())
    return MF.getSubtarget().enablePostRAScheduler();
  // These reach any system register, of which two matter.
  constexpr std::array<int64_t, 2> FpcrAndFpsr{0xda20, 0xda21};
  return !Arch.isAArch64() ||
         !is_contained<StringRef>({"MRS", "MSR"}, opcodeName(MI)) ||
         any_of(MI.operands(), [&](const MachineOperand &Operand) {
           return Operand.isImm() &&
                  is_contained(FpcrAndFpsr, Operand.getImm());
         });
}

bool isEnvironmentBarrier(const MachineInstr &MI) {
  return MI.isCall() ? mayTouchEnvironment(MI)
                     : controlsEnvironment(MI) || hasUnknownEffects(MI);
}

bool actsByLane(const MachineInstr &MI) {
  return holdsLanes(MI.getOperand(0).getReg(), MI.getMF()->getRegInfo());
}

bool changesLanes(const MachineInstr &MI) {
  // The copy that saves the mask before a branch only claims to write it.
  return names(MI, FixedRole::Lanes, /*AsDef=*/true) &&
         !(MI.isCopy() && MI.getOperand(0).getReg().isVirtual());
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

/// Follows a mask back to where it was taken from the lanes that ran.
static bool findSaves(const MachineInstr &MI, unsigned Depth,
                      SmallVectorImpl<const MachineInstr *> &Saves) {
  const MachineRegisterInfo &MRI = MI.getMF()->getRegInfo();
  const auto IsSaved = [&](const MachineOperand &Use) {
    if (!Use.isReg() || Use.getSubReg() || Use.isUndef())
      return false;
    if (Use.getReg().isPhysical()) {
      Saves.push_back(&MI);
      return roleOf(Use.getReg(), MRI) == FixedRole::Lanes;
    }
    // A copy of the function adds writers, in blocks that have no number.
    const auto Writers = to_vector(make_pointer_range(make_filter_range(
        MRI.def_instructions(Use.getReg()), [](const MachineInstr &Writer) {
          return Writer.getParent()->getNumber() >= 0;
        })));
    return Depth && Writers.size() == 1 &&
           findSaves(*Writers[0], Depth - 1, Saves);
  };
  const StringRef Name = opcodeName(MI);
  if (MI.isFullCopy() || Name.starts_with("S_MOV_B") ||
      Name.starts_with("S_AND_B"))
    return any_of(MI.explicit_uses(), IsSaved);
  if (Name.starts_with("S_OR_SAVEEXEC"))
    Saves.push_back(&MI);
  return (Name.starts_with("S_OR_") || Name.starts_with("S_XOR_B")) &&
         all_of(MI.explicit_uses(), IsSaved);
}

SmallVector<const MachineInstr *> savesOfLanes(const MachineInstr &MI) {
  SmallVector<const MachineInstr *> Saves;
  if (!findSaves(MI, 4, Saves))
    Saves.clear();
  return Saves;
}

} // namespace optsched

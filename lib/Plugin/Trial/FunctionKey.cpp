//===- FunctionKey.cpp - Naming what a trial depends on -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host/Compat.h"
#include "Host/Host.h"
#include "Trial/Trial.h"
#include "optsched/Support/Archive.h"
#include "optsched/Support/Hash.h"
#include "optsched/Support/Result.h"

#include "llvm/CodeGen/MachineBranchProbabilityInfo.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/PseudoSourceValue.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

#include <dlfcn.h>
#include <sys/stat.h>

using namespace llvm;

namespace optsched {

const std::optional<std::string> &compilerKey() {
  static const auto Key = []() -> std::optional<std::string> {
    const std::optional<std::string> &Options = backendOptions();
    if (!Options)
      return std::nullopt;
    Dl_info Symbol{};
    struct stat File{};
    if (dladdr(dlsym(RTLD_DEFAULT, "LLVMGetVersion"), &Symbol))
      stat(Symbol.dli_fname, &File);
    return concat(LLVM_VERSION_STRING, " ", File.st_size, " ", File.st_mtime,
                  " ", *Options);
  }();
  return Key;
}

namespace {
/// Numbers objects by when they first appear, which says only which are the
/// same.
struct Numbering {
  uint32_t operator()(const void *Pointer) {
    return Numbers.try_emplace(Pointer, Numbers.size()).first->second;
  }

  DenseMap<const void *, uint32_t> Numbers;
};
} // namespace

static void writeOperand(const MachineOperand &Operand, ArchiveWriter &Out,
                         Numbering &NumberOf) {
  Out(Operand.getType(), Operand.getTargetFlags());
  if (Operand.isReg()) {
    Out(Operand.getReg().id(), Operand.getSubReg(), Operand.isDef(),
        Operand.isImplicit(), Operand.isDead(), Operand.isUndef(),
        Operand.isTied(), Operand.isEarlyClobber());
  } else if (Operand.isImm()) {
    Out(Operand.getImm());
  } else if (Operand.isMBB()) {
    Out(Operand.getMBB()->getNumber());
  } else if (Operand.isGlobal()) {
    Out(Operand.getGlobal()->getName().str(), Operand.getOffset());
  } else if (Operand.isMCSymbol()) {
    // A label's name counts the labels of earlier functions.
    Out(NumberOf(Operand.getMCSymbol()));
  } else if (Operand.isRegMask()) {
    const unsigned Registers = Operand.getParent()
                                   ->getMF()
                                   ->getSubtarget()
                                   .getRegisterInfo()
                                   ->getNumRegs();
    for (const uint32_t Word : ArrayRef(
             Operand.getRegMask(), MachineOperand::getRegMaskSize(Registers)))
      Out(Word);
  } else if (!Operand.isMetadata()) {
    std::string Text;
    raw_string_ostream(Text) << Operand;
    Out(Text);
  }
}

static void writeBlock(const MachineBasicBlock &Block, ArchiveWriter &Out,
                       Numbering &NumberOf) {
  Out(Block.getNumber(), Block.isEHPad(), Block.succ_size());
  for (const MachineBasicBlock *Successor : Block.successors())
    Out(Successor->getNumber(), MachineBranchProbabilityInfo()
                                    .getEdgeProbability(&Block, Successor)
                                    .getNumerator());
  for (const MachineInstr &MI : Block.instrs()) {
    if (MI.isDebugInstr())
      continue;
    Out(MI.getOpcode(), MI.getFlags(), MI.getNumOperands());
    for (const MachineOperand &Operand : MI.operands())
      writeOperand(Operand, Out, NumberOf);
    for (const MachineMemOperand *Access : MI.memoperands())
      Out(Access->getFlags(), Access->getOffset(),
          asSize(Access->getSize()).toRaw(), Access->getAlign().value(),
          NumberOf(Access->getOpaqueValue()),
          NumberOf(Access->getAAInfo().TBAA),
          NumberOf(Access->getAAInfo().Scope),
          NumberOf(Access->getAAInfo().NoAlias));
  }
}

static void writeTarget(const MachineFunction &MF, ArchiveWriter &Out) {
  const TargetMachine &TM = MF.getTarget();
  Out(TM.getTargetTriple().str(), MF.getSubtarget().getCPU().str(),
      MF.getSubtarget().getTuneCPU().str(),
      MF.getSubtarget().getFeatureString().str(), TM.getRelocationModel(),
      TM.getCodeModel(), TM.getOptLevel(), TM.Options.MCOptions.ABIName,
      TM.Options.FloatABIType, static_cast<bool>(TM.Options.EnableIPRA));

  const MachineRegisterInfo &MRI = MF.getRegInfo();
  for (const MCPhysReg *Saved = MRI.getCalleeSavedRegs(); *Saved; ++Saved)
    Out(*Saved);
  for (const unsigned Reserved : MRI.getReservedRegs().set_bits())
    Out(Reserved);

  SmallVector<Module::ModuleFlagEntry> Flags;
  MF.getFunction().getParent()->getModuleFlagsMetadata(Flags);
  for (const Module::ModuleFlagEntry &Flag : Flags) {
    const auto *Text = dyn_cast<MDString>(Flag.Val);
    const auto *Number = mdconst::dyn_extract<ConstantInt>(Flag.Val);
    Out(Flag.Key->getString().str(), Text ? Text->getString().str() : "",
        Number ? Number->getLimitedValue() : 0);
  }
}

std::optional<std::string> functionKey(const MachineFunction &MF) {
  const std::optional<std::string> &Compiler = compilerKey();
  if (!Compiler)
    return std::nullopt;

  ArchiveWriter Out;
  Out(*Compiler);
  writeTarget(MF, Out);

  const Function &F = MF.getFunction();
  const auto Calls = F.getEntryCount();
  Out(F.getCallingConv(), Calls ? Calls->getCount() : UINT64_MAX);
  for (const AttributeSet &Attributes : F.getAttributes())
    Out(Attributes.getAsString());

  const MachineFrameInfo &Frame = MF.getFrameInfo();
  Out(Frame.hasVarSizedObjects(), Frame.isFrameAddressTaken(),
      Frame.getMaxAlign().value());
  for (int Slot = Frame.getObjectIndexBegin(); Slot < Frame.getObjectIndexEnd();
       ++Slot)
    Out(Frame.getObjectSize(Slot), Frame.getObjectAlign(Slot).value());
  const MachineRegisterInfo &MRI = MF.getRegInfo();
  for (unsigned I = 0; I < MRI.getNumVirtRegs(); ++I)
    if (const Register Reg = Register::index2VirtReg(I);
        !MRI.reg_nodbg_empty(Reg))
      Out(MRI.getRegClass(Reg)->getID(), MRI.getSimpleHint(Reg).id());
  Numbering NumberOf;
  for (const MachineBasicBlock &Block : MF)
    writeBlock(Block, Out, NumberOf);
  return digest(Out.Bytes);
}

} // namespace optsched

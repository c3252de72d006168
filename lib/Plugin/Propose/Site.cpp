//===- Site.cpp - Recognising a function again ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Machine/Operands.h"
#include "Propose/Propose.h"
#include "optsched/Support/Archive.h"
#include "optsched/Support/Hash.h"
#include "optsched/Support/Symbols.h"

#include "llvm/CodeGen/MachineConstantPool.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Path.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace optsched {

/// As the text of IR, the same constant differs between versions of LLVM.
static void writeBits(const Constant &Value, raw_ostream &Out) {
  if (const auto *Number = dyn_cast<ConstantFP>(&Value))
    Out << Number->getValueAPF().bitcastToAPInt() << " ";
  else if (const auto *Integer = dyn_cast<ConstantInt>(&Value))
    Out << Integer->getValue() << " ";
  else
    for (unsigned I = 0; const Constant *Part = Value.getAggregateElement(I);
         ++I)
      writeBits(*Part, Out);
}

/// Those that the function's variables may get.
static size_t countUsableRegisters(const MachineRegisterInfo &MRI) {
  SmallPtrSet<const TargetRegisterClass *, 16> Classes;
  for (unsigned I = 0; I < MRI.getNumVirtRegs(); ++I)
    if (const Register Reg = Register::index2VirtReg(I);
        !MRI.reg_nodbg_empty(Reg))
      Classes.insert(MRI.getRegClass(Reg));
  BitVector Usable(MRI.getReservedRegs().size());
  for (const TargetRegisterClass *Class : Classes)
    for (const MCPhysReg Reg : *Class)
      Usable.set(Reg);
  return Usable.reset(MRI.getReservedRegs()).count();
}

/// What fingerprintOf() leaves out. The digest of version 1 also holds names,
/// and what changes with LLVM's version.
static std::string describeRest(MachineFunction &MF, bool IsVersion1) {
  std::string Rest;
  raw_string_ostream Out(Rest);
  size_t Count = 0;
  for (MachineBasicBlock &Block : MF) {
    for (const MachineInstr &MI : codeOf(Block)) {
      ++Count;
      for (const MachineOperand &Operand : MI.operands())
        if (Operand.isMBB())
          Out << " b" << Operand.getMBB()->getNumber();
        else if (Operand.isFPImm())
          Out << " " << Operand.getFPImm()->getValueAPF().bitcastToAPInt();
        else if (Operand.isSymbol())
          Out << " " << Operand.getSymbolName();
        else if (IsVersion1 && Operand.isGlobal() &&
                 !Operand.getGlobal()->hasLocalLinkage())
          Out << " " << stableSymbol(Operand.getGlobal()->getName());
    }
    Out << "\n" << Count;
  }
  for (const MachineConstantPoolEntry &Entry :
       MF.getConstantPool()->getConstants()) {
    if (Entry.isMachineConstantPoolEntry() ||
        Entry.Val.ConstVal->needsRelocation())
      continue;
    if (IsVersion1)
      Entry.Val.ConstVal->printAsOperand(Out);
    else
      writeBits(*Entry.Val.ConstVal, Out);
  }
  const MachineRegisterInfo &MRI = MF.getRegInfo();
  Out << (IsVersion1 ? MRI.getReservedRegs().count()
                     : countUsableRegisters(MRI));
  return Rest;
}

Site siteOf(MachineFunction &MF) {
  const uint64_t Code = fingerprintOf(MF);
  const Function &F = MF.getFunction();
  const TargetSubtargetInfo &Subtarget = MF.getSubtarget();
  std::string Features = Subtarget.getTuneCPU().str();
  for (const SubtargetFeatureKV &Feature : Subtarget.getAllProcessorFeatures())
    if (Subtarget.hasFeature(Feature.Value))
      Features.append(" ").append(Feature.Key);
  return {std::string(stableSymbol(F.getName())),
          F.hasLocalLinkage() || F.getName() == "main"
              ? sys::path::filename(F.getParent()->getSourceFileName()).str()
              : "",
          MF.getTarget().getTargetTriple().getArchName().str(),
          Subtarget.getCPU().str(),
          hash64(Features),
          LLVM_VERSION_MAJOR,
          hash64(serialize(Code, describeRest(MF, /*IsVersion1=*/false))),
          hash64(serialize(Code, describeRest(MF, /*IsVersion1=*/true)))};
}

void shiftFunction(MachineFunction &MF, uint32_t Layout) {
  Function &F = MF.getFunction();
  // A GPU's loader fixes the alignment of its kernels.
  if (MF.getTarget().getTargetTriple().isAMDGPU() || F.hasPrefixData() ||
      F.getAlign().valueOrOne() > LayoutStep)
    return;
  MF.ensureAlignment(Align(LayoutCount * LayoutStep));
  if (Layout)
    F.setPrefixData(ConstantAggregateZero::get(
        ArrayType::get(Type::getInt8Ty(F.getContext()), Layout * LayoutStep)));
}

} // namespace optsched

//===- CalleeRecord.cpp - What a function leaves for its callers ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Target/CalleeRecord.h"
#include "Host/Allocator.h"
#include "Host/FunctionNote.h"

#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetFrameLowering.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace optsched {

constexpr StringLiteral RecordKind = "optsched.callee";

void leaveRecord(Function &F, const CalleeRecord &Record) {
  leaveNote(F, RecordKind, Record);
}

CalleeRecord recordOfCallee(const MachineInstr &Call) {
  const Module &M = *Call.getMF()->getFunction().getParent();
  for (const MachineOperand &Operand : Call.operands()) {
    const GlobalObject *Callee =
        Operand.isGlobal()   ? Operand.getGlobal()->getAliaseeObject()
        : Operand.isSymbol() ? M.getFunction(Operand.getSymbolName())
                             : nullptr;
    if (auto Record =
            Callee ? readNote<CalleeRecord>(*Callee, RecordKind) : std::nullopt)
      return std::move(*Record);
  }
  return {};
}

std::vector<uint32_t> findClobbers(const MachineFunction &MF) {
  const MachineRegisterInfo &MRI = MF.getRegInfo();
  const TargetRegisterInfo &TRI = *MRI.getTargetRegisterInfo();
  BitVector Changed = MRI.getUsedPhysRegsMask();
  BitVector Saved;
  MF.getSubtarget().getFrameLowering()->getCalleeSaves(MF, Saved);
  Saved.resize(TRI.getNumRegs());
  for (const MCPhysReg *Reg = TRI.getCalleeSavedRegs(&MF); *Reg; ++Reg)
    if (Saved.test(*Reg))
      for (const MCPhysReg Piece : TRI.subregs(*Reg))
        Saved.set(Piece);
  for (unsigned Reg = 1; Reg < TRI.getNumRegs(); ++Reg)
    if (!Saved.test(Reg) && !MRI.def_empty(Reg))
      for (MCRegAliasIterator Alias(Reg, &TRI, /*IncludeSelf=*/true);
           Alias.isValid(); ++Alias)
        Changed.set((*Alias).id());
  Changed.reset(Saved);

  std::vector<uint32_t> Words(MachineOperand::getRegMaskSize(TRI.getNumRegs()));
  for (const unsigned Reg : Changed.set_bits())
    Words[Reg / 32] |= 1U << Reg % 32;
  return Words;
}

void restoreStockClobbers(const MachineSchedContext &Context) {
  MachineFunction &MF = *Context.MF;
  const LiveIntervals &LIS = *Context.LIS;
  const TargetRegisterInfo &TRI = *MF.getSubtarget().getRegisterInfo();
  const unsigned Words = MachineOperand::getRegMaskSize(TRI.getNumRegs());
  for (auto [Slot, Mask] : zip(LIS.getRegMaskSlots(), LIS.getRegMaskBits())) {
    MachineInstr *Call = LIS.getInstructionFromIndex(Slot);
    // A call that keeps its convention's mask, as one to a weak function does,
    // has learnt nothing from its callee.
    if (!Call || !Call->isCall() || is_contained(TRI.getRegMasks(), Mask))
      continue;
    const std::vector<uint32_t> Clobbers = recordOfCallee(*Call).StockClobbers;
    if (Clobbers.size() != Words)
      continue;
    uint32_t *Preserved = MF.allocateRegMask();
    for (unsigned I = 0; I < Words; ++I)
      Preserved[I] = Mask[I] & ~Clobbers[I];
    replaceRegisterMask(*Call, Mask, Preserved);
  }
}

} // namespace optsched

//===- Rewriting.cpp - Applying rewrites to the code ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Apply/Apply.h"
#include "Apply/Draft.h"

#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/TargetInstrInfo.h"

using namespace llvm;

namespace optsched {

void noteRegisters(const MachineInstr &MI, SetVector<Register> &Touched) {
  for (const MachineOperand &Operand : MI.operands())
    if (Operand.isReg() && Operand.getReg())
      Touched.insert(Operand.getReg());
}

static void setRegisters(MachineInstr &MI, const DraftItem &Item) {
  for (auto [Operand, Reg] : zip(MI.operands(), Item.Renamed))
    if (Operand.isReg())
      Operand.setReg(Reg);
}

static MachineInstr *build(const DraftItem &Item) {
  MachineFunction &MF = *Item.Block->getParent();
  if (Item.isAddedCopy())
    return BuildMI(MF, DebugLoc(),
                   MF.getSubtarget().getInstrInfo()->get(TargetOpcode::COPY),
                   Item.Renamed[0])
        .addReg(Item.Renamed[1]);
  MachineInstr *MI = MF.CloneMachineInstr(Item.MI);
  setRegisters(*MI, Item);
  // A debugger would jump to the line of another block.
  if (Item.Block != Item.Origin->Block)
    MI->setDebugLoc({});
  if (!Item.Origin->IsInNew) {
    MI->setDebugInstrNum(Item.MI->peekDebugInstrNum());
    Item.MI->dropDebugNumber();
  }
  return MI;
}

/// Lets the one reader of a load take it as an operand, if only other new
/// instructions lie between them.
static void foldLoad(MachineInstr &Load, DenseSet<const MachineInstr *> &Added,
                     LiveIntervals &LIS) {
  MachineFunction &MF = *Load.getMF();
  MachineRegisterInfo &MRI = MF.getRegInfo();
  const Register Value = Load.getOperand(0).getReg();
  if (!Load.mayLoad() || !Load.canFoldAsLoad() || !MRI.hasOneDef(Value) ||
      !MRI.hasOneNonDBGUse(Value))
    return;
  MachineOperand &Use = *MRI.use_nodbg_begin(Value);
  MachineInstr &Reader = *Use.getParent();
  if (Reader.getParent() != Load.getParent() || Added.contains(&Reader) ||
      endsRegion(Reader) || Reader.isInlineAsm())
    return;
  for (auto It = std::next(Load.getIterator()); &*It != &Reader; ++It)
    if (!It->isDebugInstr() &&
        (!Added.contains(&*It) ||
         Load.readsVirtualRegister(It->getOperand(0).getReg())))
      return;
  MachineInstr *Both = MF.getSubtarget().getInstrInfo()->foldMemoryOperand(
      Reader, {Use.getOperandNo()}, Load);
  if (!Both)
    return;
  for (MachineOperand &Def : Both->all_defs())
    if (Def.getReg().isPhysical())
      Def.setIsDead(Reader.registerDefIsDead(Def.getReg(), nullptr));
  if (Reader.getNumExplicitDefs() == 1)
    MF.substituteDebugValuesForInst(Reader, *Both, 1);
  LIS.ReplaceMachineInstrInMaps(Reader, *Both);
  Reader.eraseFromParent();
  LIS.RemoveMachineInstrFromMaps(Load);
  Added.erase(&Load);
  Load.eraseFromParent();
}

void forgetDebugValues(Register Reg, MachineRegisterInfo &MRI) {
  SmallVector<MachineInstr *> Notes;
  for (MachineInstr &MI : MRI.use_instructions(Reg))
    if (MI.isDebugValue())
      Notes.push_back(&MI);
  for (MachineInstr *MI : Notes)
    MI->setDebugValueUndef();
}

void commitRewrites(Draft &Code, SetVector<Register> &Touched) {
  MachineRegisterInfo &MRI = Code.Code.Context.MF->getRegInfo();
  LiveIntervals &LIS = *Code.Code.Context.LIS;
  for (const Register Model : Code.Fresh)
    MRI.cloneVirtualRegister(Model);
  // A variable that is written once holds no wrong value, wherever that is.
  for (const Draft::Items &List : Code.Blocks)
    for (const DraftItem &Item : List)
      if (Item.IsInOld && !Item.IsInNew &&
          !MRI.hasOneDef(Item.MI->getOperand(0).getReg()))
        forgetDebugValues(Item.MI->getOperand(0).getReg(), MRI);

  std::vector<MachineInstr *> Built;
  for (Draft::Items &List : Code.Blocks) {
    MachineBasicBlock::iterator Below;
    for (const DraftItem &Item : reverse(List)) {
      if (Item.IsInOld) {
        Below =
            Item.MI ? MachineBasicBlock::iterator(Item.MI) : Item.Block->end();
      } else if (Item.IsInNew) {
        Below = Item.Block->insert(Below, Built.emplace_back(build(Item)));
        LIS.InsertMachineInstrInMaps(*Below);
        Below->clearKillInfo();
        noteRegisters(*Below, Touched);
      }
    }
  }
  for (const Draft::Items &List : Code.Blocks)
    for (const DraftItem &Item : List) {
      if (!Item.IsInOld || (Item.IsInNew && Item.Renamed.empty()))
        continue;
      noteRegisters(*Item.MI, Touched);
      if (Item.IsInNew) {
        setRegisters(*Item.MI, Item);
        continue;
      }
      LIS.RemoveMachineInstrFromMaps(*Item.MI);
      Item.MI->eraseFromParent();
    }
  DenseSet<const MachineInstr *> Added(Built.begin(), Built.end());
  for (MachineInstr *MI : Built)
    foldLoad(*MI, Added, LIS);
  for (const Register Reg : Touched)
    if (Reg.isVirtual() && MRI.def_empty(Reg))
      forgetDebugValues(Reg, MRI);
}

} // namespace optsched

//===- Draft.cpp - The code as a schedule would leave it ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Apply/Draft.h"

#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace llvm;

namespace optsched {

Draft::Draft(const ExtractedFunction &Code, ArrayRef<Reorder> Reorders)
    : Code(Code), Blocks(Code.Context.MF->getNumBlockIDs()) {
  DenseMap<const MachineInstr *, MachineInstr *> Replacements;
  for (const Reorder &Edit : Reorders)
    for (const auto [Old, N] :
         zip(Code.Regions[Edit.Where].Code, Edit.Sequence))
      Replacements[Old] = Code.Regions[Edit.Where].Code[N];
  for (MachineBasicBlock &Block : *Code.Context.MF) {
    Items &List = Blocks[Block.getNumber()];
    const auto Add = [&](MachineInstr *MI) {
      Steps.push_back(List.insert(List.end(), {&Block, MI, nullptr, true}));
      Steps.back()->Origin = &*Steps.back();
    };
    for (MachineInstr &MI : Block)
      if (MachineInstr *Other = Replacements.lookup(&MI);
          !MI.isDebugOrPseudoInstr())
        Add(Other ? Other : &MI);
    Add(nullptr);
  }
}

uint64_t Draft::fingerprint() const {
  std::vector<MachineInstr *> Old;
  for (const MachineBasicBlock &Block : *Code.Context.MF)
    for (const DraftItem &Item : Blocks[Block.getNumber()])
      if (Item.IsInOld && Item.MI)
        Old.push_back(Item.MI);
  return fingerprintOf(Old);
}

Register Draft::modelOf(Register Reg) const {
  const unsigned Existing = Code.Context.MF->getRegInfo().getNumVirtRegs();
  return Reg.isVirtual() && Reg.virtRegIndex() >= Existing
             ? Fresh[Reg.virtRegIndex() - Existing]
             : Reg;
}

Draft::Items::iterator Draft::insert(DraftItem Item, StepId Before) {
  Item.Block = Steps[Before]->Block;
  Item.IsInOld = false;
  Item.IsInNew = true;
  return Blocks[Item.Block->getNumber()].insert(Steps[Before], std::move(Item));
}

static void renameIn(DraftItem &Item, Register From, Register To) {
  if (Item.Renamed.empty())
    for (const MachineOperand &Operand : Item.MI->operands())
      Item.Renamed.push_back(Operand.isReg() ? Operand.getReg() : Register());
  std::ranges::replace(Item.Renamed, From, To);
}

static bool mentions(const DraftItem &Item, Register Reg) {
  return Item.Renamed.empty()
             ? Item.MI && any_of(Item.MI->operands(),
                                 [&](const MachineOperand &Operand) {
                                   return Operand.isReg() &&
                                          Operand.getReg() == Reg;
                                 })
             : is_contained(Item.Renamed, Reg);
}

/// The undef flag cannot tell, since it is still that of LLVM's order.
bool Draft::startsValue(const DraftItem &Writer) const {
  const Register Reg = Writer.newRegister(0);
  const LiveIntervals &LIS = *Code.Context.LIS;
  const Items &List = Blocks[Writer.Block->getNumber()];
  const auto Mentions = [&](const DraftItem &Item) {
    return Item.IsInNew && mentions(Item, Reg);
  };
  return &*find_if(List, Mentions) == &Writer &&
         !LIS.isLiveInToMBB(LIS.getInterval(modelOf(Reg)),
                            Writer.Origin->Block);
}

Status Draft::rewrite(const Rewrite &Edit) {
  const auto Exists = [&](StepId S) {
    return S < Steps.size() && Steps[S]->IsInNew;
  };
  const auto IsInstruction = [&](StepId S) {
    return Exists(S) && (Steps[S]->MI || Steps[S]->isAddedCopy());
  };
  if (Edit.Steps.empty() || !Exists(Edit.Before) ||
      !all_of(Edit.Steps, IsInstruction) ||
      !all_of(Edit.Readers, IsInstruction))
    return fail("a rewrite names a step that does not exist");
  if (Edit.Readers.empty()) {
    for (const StepId S : Edit.Steps)
      std::exchange(Steps[S], insert(*Steps[S], Edit.Before))->IsInNew = false;
    return {};
  }

  const DraftItem &First = *Steps[Edit.Steps.front()];
  if (First.MI &&
      (!First.MI->getNumOperands() || !First.MI->getOperand(0).isReg() ||
       !First.newRegister(0).isVirtual()))
    return fail("a rewrite repeats a step that has no result");
  const Register Result = First.newRegister(0);
  if (!all_of(Edit.Readers,
              [&](StepId S) { return mentions(*Steps[S], Result); }))
    return fail("a rewrite names a reader that does not read its value");
  const Register Own = Register::index2VirtReg(
      Code.Context.MF->getRegInfo().getNumVirtRegs() + Fresh.size());
  Fresh.push_back(modelOf(Result));
  if (First.MI &&
      any_of(First.MI->operands(), [&](const MachineOperand &Operand) {
        return Operand.isReg() &&
               First.newRegister(Operand.getOperandNo()) == Result &&
               readsLanes(Operand, Code.Context.MF->getRegInfo());
      }))
    Steps.push_back(insert({.Renamed = {Own, Result}}, Edit.Before));
  else if (First.MI && First.MI->getOperand(0).readsReg() &&
           !startsValue(First))
    return fail("a rewrite starts a value with a write to a part of it");
  for (const StepId S : Edit.Steps) {
    Steps.push_back(insert(*Steps[S], Edit.Before));
    renameIn(*Steps.back(), Result, Own);
  }
  for (const StepId S : Edit.Steps)
    Steps[S]->IsInNew = !Edit.DropsOriginals;
  for (const StepId Reader : Edit.Readers)
    renameIn(*Steps[Reader], Result, Own);
  return {};
}

Status Draft::rewrite(const Schedule &Edits) {
  if (any_of(Edits.Reorders,
             [](const Reorder &Edit) { return !Edit.Chains.empty(); }))
    return fail("rewrites cannot follow an order that relinks a chain");
  if (Edits.Fingerprint != fingerprint())
    return fail("the rewrites were made for other code");
  for (const Rewrite &Edit : Edits.Rewrites)
    if (Status Made = rewrite(Edit); !Made)
      return Made;
  uint32_t Place = 0;
  for (Items &List : Blocks)
    for (DraftItem &Item : List)
      Item.Place = Place++;
  return {};
}

} // namespace optsched

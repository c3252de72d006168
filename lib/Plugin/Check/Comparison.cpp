//===- Comparison.cpp - The old code beside the new -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Check/Comparison.h"
#include "Check/Associativity.h"
#include "Host/FrameAlignment.h"

#include "llvm/CodeGen/MachineDominators.h"

using namespace llvm;

namespace optsched {

static void indexBlocks(Listing &Code, unsigned BlockCount) {
  Code.Blocks.resize(BlockCount);
  const Item *First = Code.Items.data();
  for (Item &Own : Code.Items) {
    Own.Place = &Own - Code.Items.data();
    if (!Own.MI)
      Code.Blocks[Own.Block->getNumber()] = {std::exchange(First, &Own + 1),
                                             &Own + 1};
  }
}

static void numberSegments(Listing &Code, const std::vector<bool> &IsBoundary) {
  uint32_t Segment = 0;
  for (Item &Own : Code.Items) {
    const bool Ends = Own.Original && IsBoundary[Own.Original->Place];
    Own.Segment = Segment + Ends;
    Segment += 2 * Ends;
  }
}

void Comparison::listOld() {
  for (const MachineBasicBlock &Block : *Context.MF) {
    for (const MachineInstr &MI : codeOf(Block))
      Old.Items.push_back({&MI, &Block});
    Old.Items.push_back({nullptr, &Block});
  }
  indexBlocks(Old, Context.MF->getNumBlockIDs());
  for (Item &Own : Old.Items) {
    Own.Original = &Own;
    if (Own.MI)
      Items[Own.MI] = &Own;
    IsBoundary.push_back(
        !Own.MI || endsRegion(*Own.MI) || Own.MI->isBundled() ||
        any_of(Own.MI->operands(), std::mem_fn(&MachineOperand::isRegMask)));
  }
  numberSegments(Old, IsBoundary);
}

void Comparison::listNew() {
  for (const MachineBasicBlock &Block : *Context.MF) {
    const auto Add = [&](const MachineInstr *MI) {
      const Lineage Claim = Edited.Lineages.lookup(MI);
      New.Items.push_back({.MI = MI,
                           .Block = &Block,
                           .Original = itemOf(Claim.Original),
                           .IsCopy = Claim.IsCopy,
                           .Swapped = Claim.Swapped});
    };
    for (const MachineInstr &MI : *Edited.Blocks[Block.getNumber()]) {
      const Lineage Claim = Edited.Lineages.lookup(&MI);
      if (Claim.Load)
        Add(Claim.Load);
      Add(Claim.Load ? Claim.Reader : &MI);
    }
    New.Items.push_back({nullptr, &Block, &Old.of(&Block).back()});
  }
  indexBlocks(New, Context.MF->getNumBlockIDs());
  numberSegments(New, IsBoundary);
}

static bool isUnchanged(const Item &Was, const Item &Is) {
  return Is.Original == &Was &&
         (!Is.MI || (Is.MI->getOpcode() == Was.MI->getOpcode() &&
                     std::ranges::equal(
                         Was.MI->operands(), Is.MI->operands(),
                         [](const MachineOperand &A, const MachineOperand &B) {
                           return A.isIdenticalTo(B) &&
                                  (!A.isReg() || A.isUndef() == B.isUndef());
                         })));
}

Comparison::Comparison(const MachineSchedContext &Context,
                       const CodeCopy &Edited)
    : Context(Context), MRI(Context.MF->getRegInfo()), Edited(Edited) {
  Items.reserve(2 * Edited.Lineages.size());
  listOld();
  listNew();
  Heirs.resize(Old.Items.size());
  for (const Item &Own : New.Items) {
    if (Own.Original)
      Heirs[Own.Original->Place].push_back(&Own);
    if (!Own.MI)
      continue;
    Items[Own.MI] = &Own;
    for (const MachineOperand &Operand : Own.MI->operands())
      if (isVariable(Operand))
        Mentions[Operand.getReg()].push_back(&Own);
  }
  for (const MachineBasicBlock &Block : *Context.MF)
    if (!std::ranges::equal(Old.of(&Block), New.of(&Block), isUnchanged))
      ChangedBlocks.push_back(&Block);
}

bool Comparison::dominates(const Item &Above, const Item &Below) const {
  return Above.Block == Below.Block
             ? Above.Place < Below.Place
             : Context.MDT->dominates(Above.Block, Below.Block);
}

bool Comparison::passes(const Item &From, const Item &To,
                        function_ref<bool(const MachineInstr &)> Test) const {
  if (Anchors.empty()) {
    Anchors.resize(New.Blocks.size());
    for (const Item &Own : New.Items)
      if (Own.MI && Own.Original && !isFreeStanding(*Own.Original->MI))
        Anchors[Own.Block->getNumber()].push_back(&Own);
  }
  SmallPtrSet<const MachineBasicBlock *, 16> Seen;
  for (SmallVector<const Item *> Open{&To}; !Open.empty();) {
    const Item &Below = *Open.pop_back_val();
    const bool Stops = From.Block == Below.Block && From.Place <= Below.Place;
    const auto &Fixed = Anchors[Below.Block->getNumber()];
    for (auto It = std::ranges::lower_bound(Fixed, Stops ? From.Place + 1 : 0,
                                            {}, &Item::Place);
         It != Fixed.end() && (*It)->Place < Below.Place; ++It)
      if (Test(*(*It)->Original->MI))
        return true;
    for (const MachineBasicBlock *Pred : Below.Block->predecessors())
      if (!Stops && Seen.insert(Pred).second)
        Open.push_back(&New.of(Pred).back());
  }
  return false;
}

/// Only the variable may differ, and whether a write spoils its other lanes.
static bool mayStandFor(const MachineOperand &Is, const MachineOperand &Was,
                        const MachineRegisterInfo &MRI) {
  if (!isVariable(Was) || !isVariable(Is))
    return Is.isIdenticalTo(Was);
  return Is.isDef() == Was.isDef() && Is.getSubReg() == Was.getSubReg() &&
         (Is.isUndef() == Was.isUndef() ||
          (Is.isDef() && Is.getSubReg() && tracksLanes(Is, MRI))) &&
         MRI.getRegClass(Was.getReg())
             ->hasSubClassEq(MRI.getRegClass(Is.getReg())) &&
         operandLanes(Is, MRI) == operandLanes(Was, MRI);
}

static bool copiesWhole(const MachineInstr &MI,
                        const MachineRegisterInfo &MRI) {
  return MI.isFullCopy() && all_of(MI.operands(), isVariable) &&
         MRI.getTargetRegisterInfo()->getCommonSubClass(
             MRI.getRegClass(MI.getOperand(0).getReg()),
             MRI.getRegClass(MI.getOperand(1).getReg()));
}

/// Whether a result shares its variable with another, or is written early into
/// one that is still to be read.
static bool overwritesItself(const MachineInstr &MI) {
  return any_of(
      make_filter_range(MI.all_defs(), isVariable),
      [&](const MachineOperand &Def) {
        return any_of(MI.operands(), [&](const MachineOperand &Other) {
          return &Other != &Def && isVariable(Other) &&
                 Other.getReg() == Def.getReg() &&
                 (Other.isDef() || (Def.isEarlyClobber() && !Other.isTied()));
        });
      });
}

Status Comparison::checkInstruction(const Item &Own) const {
  const MachineInstr &MI = *Own.MI;
  if (!Own.Original) {
    if (!copiesWhole(MI, MRI))
      return fail("a new instruction is no copy of a variable to one like it");
    return {};
  }
  const MachineInstr &Was = *Own.Original->MI;
  if (Own.Swapped ? !commutesTo(Was, MI, *Own.Swapped)
                  : MI.getOpcode() != Was.getOpcode())
    return fail(opcodeName(Was).str(), " would become another operation");
  if (MI.getNumOperands() != Was.getNumOperands() ||
      !equal(MI.memoperands(), Was.memoperands()))
    return fail(opcodeName(Was).str(), " would get other operands");
  for (const auto [I, Operand] : enumerate(MI.operands())) {
    if (!mayStandFor(Operand, Was.getOperand(Own.counterpart(I)), MRI))
      return fail(opcodeName(Was).str(),
                  " would get an operand of another kind");
    if (isVariable(Operand) && Operand.isTied() &&
        Operand.getReg() != MI.getOperand(MI.findTiedOperandIdx(I)).getReg())
      return fail("tied operands would differ");
  }
  if (overwritesItself(MI) && !overwritesItself(Was))
    return fail(opcodeName(Was).str(),
                " would overwrite an operand of its own");
  return {};
}

Status Comparison::checkFold(const MachineInstr &Both,
                             const Lineage &Claim) const {
  MachineInstr *Again = foldLoad(*Claim.Reader, *Claim.Load);
  const bool IsSame = Again && Again->isIdenticalTo(Both);
  if (Again)
    Again->eraseFromParent();
  if (!IsSame || Mentions.at(Claim.Load->getOperand(0).getReg()).size() != 2)
    return fail(opcodeName(Both).str(),
                " is not all that remains of a load and its reader");
  return {};
}

Status Comparison::checkInstructions() const {
  for (const Item &Own : Old.Items)
    if (heirsOf(Own).empty())
      return fail(opcodeName(*Own.MI).str(), " would be lost");
  for (const MachineBasicBlock *Block : ChangedBlocks)
    for (const Item &Own : drop_end(New.of(Block)))
      if (Status Same = checkInstruction(Own); !Same)
        return Same;
  for (const MachineBasicBlock &Block : *Context.MF)
    for (const MachineInstr &MI : *Edited.Blocks[Block.getNumber()])
      if (const Lineage Claim = Edited.Lineages.lookup(&MI); Claim.Load)
        if (Status Same = checkFold(MI, Claim); !Same)
          return Same;
  return {};
}

Status checkCode(const MachineSchedContext &Context, const CodeCopy &Edited) {
  if (Edited.AlignsFrame && !canAlignFrame(*Context.MF))
    return fail("its frame cannot be aligned");
  // There the last scheduler also keeps hazards apart.
  if (Edited.IsFrozen && Context.MF->getTarget().getTargetTriple().isAMDGCN())
    return fail("it must be scheduled again after allocation");
  const Comparison Code(Context, Edited);
  if (Status Same = Code.checkInstructions(); !Same)
    return Same;
  if (Status Placed = checkPlacement(Code); !Placed)
    return Placed;
  if (Status Same = checkValues(Code); !Same)
    return Same;
  return Edited.Joined ? checkJoins(Context, Edited) : Status();
}

} // namespace optsched

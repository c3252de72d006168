//===- Joins.cpp - May these variables share registers? -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Joining is register allocation in the small, and is checked as that would be.
// The joined code is the code before it under other names, less the copies that
// do nothing. A forward pass then finds the old variables' members that may
// have been overwritten, and none of those may be read.
//
//===----------------------------------------------------------------------===//

#include "Check/Comparison.h"
#include "Machine/Tuples.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace optsched {

namespace {
class JoinChecker {
public:
  JoinChecker(const MachineFunction &MF, const CodeCopy &Edited);

  Status checkClasses() const;
  Status pairInstructions(const MachineBasicBlock &Block);
  Status checkFlow() const;

private:
  /// A byte for each old variable, with a bit for each member of its new one
  /// that may hold something else. Then one for each new variable, which is set
  /// if it may not have been written at all.
  using Doubts = std::vector<uint8_t>;

  /// Null unless the operand's variable is joined.
  const Joining *joiningOf(const MachineOperand &Was) const;
  unsigned slotOf(Register Old) const {
    return Joinings.find(Old) - Joinings.begin();
  }
  unsigned indexOf(const MachineOperand &Was) const {
    return joiningOf(Was)->Place.of(Was.getSubReg(), TRI);
  }
  MCRegister registerOf(Register Old, MCRegister Reg) const;
  bool keepsItsPart(const MachineOperand &Was) const;
  bool isRenamed(const MachineOperand &Was, const MachineOperand &Is) const;
  bool doesNothing(const MachineInstr &Was) const;
  bool clashes(const MachineInstr &Was) const;
  const char *checkReads(const MachineInstr &Was, const MachineInstr *Is,
                         const Doubts &State) const;
  void noteWrites(const MachineInstr &Was, const MachineInstr *Is,
                  Doubts &State) const;

  struct Home {
    TupleMembers Members;
    unsigned Slot;
    SmallVector<unsigned> OldSlots;
  };
  const Home &homeOf(const MachineOperand &Was) const {
    return Homes.at(joiningOf(Was)->Into);
  }
  uint8_t membersOf(const MachineOperand &Was) const {
    return homeOf(Was).Members.touchedBy(indexOf(Was));
  }

  const MachineFunction &MF;
  const MachineRegisterInfo &MRI;
  const TargetRegisterInfo &TRI;
  const CodeCopy &Edited;
  const MapVector<Register, Joining> &Joinings;
  DenseMap<Register, Home> Homes;
  /// By block: what names a joined variable, and what is left of it.
  std::vector<
      std::vector<std::pair<const MachineInstr *, const MachineInstr *>>>
      Pairs;
};
} // namespace

JoinChecker::JoinChecker(const MachineFunction &MF, const CodeCopy &Edited)
    : MF(MF), MRI(MF.getRegInfo()), TRI(*MRI.getTargetRegisterInfo()),
      Edited(Edited), Joinings(Edited.Joined->Joinings),
      Pairs(MF.getNumBlockIDs()) {
  for (const auto &[Old, New] : Joinings) {
    const unsigned Slot = Joinings.size() + Homes.size();
    Homes.try_emplace(New.Into, Home{{MRI.getRegClass(New.Into), TRI}, Slot})
        .first->second.OldSlots.push_back(slotOf(Old));
  }
}

const Joining *JoinChecker::joiningOf(const MachineOperand &Was) const {
  const auto *It =
      isVariable(Was) ? Joinings.find(Was.getReg()) : Joinings.end();
  return It == Joinings.end() ? nullptr : &It->second;
}

static MCRegister partOf(MCRegister Reg, unsigned Index,
                         const TargetRegisterInfo &TRI) {
  return Index ? TRI.getSubReg(Reg, Index) : Reg;
}

/// What the old variable would have if the new one had \p Reg. None if its
/// class does not allow that.
MCRegister JoinChecker::registerOf(Register Old, MCRegister Reg) const {
  const TuplePlace Place = Joinings.lookup(Old).Place;
  for (const MCPhysReg Allowed : *MRI.getRegClass(Old))
    if (partOf(Allowed, Place.Member, TRI) == partOf(Reg, Place.Index, TRI))
      return Allowed;
  return {};
}

Status JoinChecker::checkClasses() const {
  for (const auto &[Old, New] : Joinings) {
    const TargetRegisterClass *Class = MRI.getRegClass(New.Into);
    const bool IsRenamed = !New.Place.Index && !New.Place.Member;
    if (!Homes.at(New.Into).Members.isWhole(New.Place.Index) ||
        !all_of(
            *Class,
            [&](MCPhysReg Reg) { return registerOf(Old, Reg).isValid(); }) ||
        (IsRenamed && !MRI.getRegClass(Old)->hasSubClassEq(Class)))
      return fail("a variable would get registers of another kind");
  }
  return {};
}

/// Whether the operand's new sub-register is the very register that it named.
bool JoinChecker::keepsItsPart(const MachineOperand &Was) const {
  const MCRegister Sample = *MRI.getRegClass(joiningOf(Was)->Into)->begin();
  const MCRegister Part = partOf(Sample, indexOf(Was), TRI);
  return Part ==
             partOf(registerOf(Was.getReg(), Sample), Was.getSubReg(), TRI) &&
         TRI.isSubRegisterEq(partOf(Sample, joiningOf(Was)->Place.Index, TRI),
                             Part);
}

bool JoinChecker::isRenamed(const MachineOperand &Was,
                            const MachineOperand &Is) const {
  const Joining *New = joiningOf(Was);
  if (!New)
    return Is.isIdenticalTo(Was) &&
           (!Is.isReg() ||
            (Is.isUndef() == Was.isUndef() && !Homes.contains(Is.getReg())));
  return Is.isReg() && Is.getReg() == New->Into &&
         Is.getSubReg() == indexOf(Was) && Is.isDef() == Was.isDef() &&
         (Is.isDef() || Is.isUndef() == Was.isUndef());
}

/// A copy of a part of a scalar may be there to clear the rest.
bool JoinChecker::doesNothing(const MachineInstr &Was) const {
  if (!Was.isCopy() && !Was.isImplicitDef())
    return false;
  const MachineOperand &To = Was.getOperand(0);
  return all_of(Was.operands(),
                [&](const MachineOperand &End) {
                  return joiningOf(End) &&
                         joiningOf(End)->Into == joiningOf(To)->Into &&
                         indexOf(End) == indexOf(To);
                }) &&
         homeOf(To).Members.replaces(indexOf(To));
}

/// Whether two results meet, or an early one meets another variable.
bool JoinChecker::clashes(const MachineInstr &Was) const {
  return any_of(Was.all_defs(), [&](const MachineOperand &Def) {
    return joiningOf(Def) &&
           any_of(Was.operands(), [&](const MachineOperand &Other) {
             return joiningOf(Other) && Other.getReg() != Def.getReg() &&
                    joiningOf(Other)->Into == joiningOf(Def)->Into &&
                    (Def.isEarlyClobber() ||
                     (Other.isDef() && membersOf(Other) & membersOf(Def)));
           });
  });
}

Status JoinChecker::pairInstructions(const MachineBasicBlock &Block) {
  const MachineBasicBlock &After = *Edited.Joined->Blocks[Block.getNumber()];
  const auto IsLeftOut = [&](const MachineOperand &Own) {
    return joiningOf(Own) && !keepsItsPart(Own);
  };
  auto Next = After.begin();
  for (const MachineInstr &Was : *Edited.Blocks[Block.getNumber()]) {
    const MachineInstr *Is = nullptr;
    if (Next != After.end() &&
        Edited.Joined->Lineages.lookup(&*Next).Original == &Was)
      Is = &*Next++;
    if (!Is && !doesNothing(Was))
      return fail(opcodeName(Was).str(), " would be lost");
    if (Is && (Is->getOpcode() != Was.getOpcode() ||
               !std::ranges::equal(
                   Was.operands(), Is->operands(),
                   [&](const MachineOperand &A, const MachineOperand &B) {
                     return isRenamed(A, B);
                   })))
      return fail(opcodeName(Was).str(), " would get other operands");
    if (any_of(Was.operands(), IsLeftOut))
      return fail(opcodeName(Was).str(), " would lose a member of its tuple");
    if (clashes(Was))
      return fail(opcodeName(Was).str(),
                  " would overwrite an operand of its own");
    if (any_of(Was.operands(),
               [&](const MachineOperand &Own) { return joiningOf(Own); }))
      Pairs[Block.getNumber()].emplace_back(&Was, Is);
  }
  return Next == After.end() ? Status()
                             : fail("an instruction would follow a join");
}

const char *JoinChecker::checkReads(const MachineInstr &Was,
                                    const MachineInstr *Is,
                                    const Doubts &State) const {
  for (const MachineOperand &Own : Was.operands()) {
    if (!joiningOf(Own))
      continue;
    // A write to less than a member may keep the rest of it.
    if (Own.readsReg() &&
        (Own.isUse() || !homeOf(Own).Members.replaces(indexOf(Own))) &&
        State[slotOf(Own.getReg())] & membersOf(Own))
      return " would read another value";
    // LLVM's liveness fails on a variable that is read before any write.
    if (Is && Is->getOperand(Own.getOperandNo()).readsReg() &&
        State[homeOf(Own).Slot])
      return " would need a variable that has no value yet";
  }
  return nullptr;
}

void JoinChecker::noteWrites(const MachineInstr &Was, const MachineInstr *Is,
                             Doubts &State) const {
  for (const MachineOperand &Def : Was.all_defs()) {
    if (!Is || !joiningOf(Def))
      continue;
    const bool KeepsRest = Is->getOperand(Def.getOperandNo()).readsReg();
    for (const unsigned Slot : homeOf(Def).OldSlots)
      State[Slot] |= KeepsRest ? membersOf(Def) : UINT8_MAX;
    State[homeOf(Def).Slot] = 0;
  }
  // Where the old code left a member undefined, any value will do.
  for (const MachineOperand &Def : Was.all_defs())
    if (joiningOf(Def))
      State[slotOf(Def.getReg())] &= Def.readsReg() ? ~membersOf(Def) : 0;
}

Status JoinChecker::checkFlow() const {
  std::vector<Doubts> Arriving(MF.getNumBlockIDs());
  Doubts &Entry = Arriving[MF.front().getNumber()];
  Entry.resize(Joinings.size());
  Entry.resize(Joinings.size() + Homes.size(), 1);
  SetVector<const MachineBasicBlock *> Open;
  for (Open.insert(&MF.front()); !Open.empty();) {
    const MachineBasicBlock *Block = Open.pop_back_val();
    Doubts State = Arriving[Block->getNumber()];
    for (const auto &[Was, Is] : Pairs[Block->getNumber()]) {
      if (const char *Fault = checkReads(*Was, Is, State))
        return fail(opcodeName(*Was).str(), Fault);
      noteWrites(*Was, Is, State);
    }
    for (const MachineBasicBlock *Next : Block->successors()) {
      Doubts Merged = State;
      for (auto [Own, Known] : zip(Merged, Arriving[Next->getNumber()]))
        Own |= Known;
      if (std::exchange(Arriving[Next->getNumber()], Merged) != Merged)
        Open.insert(Next);
    }
  }
  return {};
}

Status checkJoins(const MachineSchedContext &Context, const CodeCopy &Edited) {
  // On AMDGPU a write leaves the lanes that do not run as they were.
  if (hasHiddenFlow(Context) ||
      Context.MF->getTarget().getTargetTriple().isAMDGCN())
    return fail("the function has control flow that its blocks do not show");
  JoinChecker Checker(*Context.MF, Edited);
  if (Status Fits = Checker.checkClasses(); !Fits)
    return Fits;
  for (const MachineBasicBlock &Block : *Context.MF)
    if (Status Same = Checker.pairInstructions(Block); !Same)
      return Same;
  return Checker.checkFlow();
}

} // namespace optsched

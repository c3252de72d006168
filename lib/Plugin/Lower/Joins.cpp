//===- Joins.cpp - Removing copies by joining their ends ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// LLVM's coalescer runs before any scheduler, and on most targets takes a tuple
// to be live as a whole. So it keeps an accumulator out of the tuple that it is
// loaded or stored with. This follows each member's life, in the final order.
//
//===----------------------------------------------------------------------===//

#include "Lower/Lower.h"
#include "Machine/Tuples.h"

#include <bitset>
#include <set>

using namespace llvm;

namespace optsched {

namespace {
constexpr unsigned MaxGroupSize = 32;
/// A byte for each variable of a group, with a bit for each member.
using LiveMembers = std::bitset<size_t{MaxGroupSize} * TupleMembers::Most>;

/// Variables that become one.
struct JoinGroup {
  const TargetRegisterClass *Class = nullptr;
  MapVector<Register, TuplePlace> Places;
  std::vector<const MachineInstr *> Removed;
  /// The writes to a part, and whether each leaves the rest undefined.
  std::vector<std::pair<const MachineOperand *, bool>> PartialWrites;
};

class Joiner {
public:
  Joiner(const MachineFunction &MF, const CodeCopy &Code);

  /// Returns whether the copy vanishes.
  bool join(InstructionId Id);
  void write(EditWriter &Out) const;

private:
  JoinGroup groupOf(Register Reg) const;
  std::optional<JoinGroup> nest(JoinGroup Outer, const MachineOperand &OuterEnd,
                                const JoinGroup &Inner,
                                const MachineOperand &InnerEnd) const;
  bool stepBack(const MachineInstr &MI, const TupleMembers &Members,
                LiveMembers &Live, JoinGroup &Group) const;
  bool settle(JoinGroup &Group);

  const MachineFunction &MF;
  const MachineRegisterInfo &MRI;
  const TargetRegisterInfo &TRI;
  const CodeCopy &Code;
  /// In layout order, each with its block.
  std::vector<std::pair<const MachineInstr *, const MachineBasicBlock *>> Steps;
  DenseMap<Register, SmallVector<uint32_t, 4>> Mentions;
  /// One that was merged into a later one is empty.
  std::vector<JoinGroup> Groups;
  DenseMap<Register, size_t> GroupNumbers;
  /// Keeps the time linear in the function's size.
  int64_t WorkLeft;
};
} // namespace

Joiner::Joiner(const MachineFunction &MF, const CodeCopy &Code)
    : MF(MF), MRI(MF.getRegInfo()), TRI(*MRI.getTargetRegisterInfo()),
      Code(Code),
      WorkLeft(200 * static_cast<int64_t>(Code.Instructions.size() + 1000)) {
  for (const MachineBasicBlock &Block : MF)
    for (const MachineInstr &MI : *Code.Blocks[Block.getNumber()]) {
      for (const MachineOperand &Operand :
           make_filter_range(MI.operands(), isVariable))
        Mentions[Operand.getReg()].push_back(Steps.size());
      Steps.emplace_back(&MI, &Block);
    }
}

JoinGroup Joiner::groupOf(Register Reg) const {
  if (const auto It = GroupNumbers.find(Reg); It != GroupNumbers.end())
    return Groups[It->second];
  JoinGroup Alone{MRI.getRegClass(Reg)};
  TuplePlace &Place = Alone.Places[Reg];
  // The coalescer may have widened one register to a tuple, all for nothing.
  const TupleMembers Members(Alone.Class, TRI);
  const auto StaysInFirst = [&](uint32_t At) {
    return all_of(Steps[At].first->operands(), [&](const MachineOperand &Own) {
      return !Own.isReg() || Own.getReg() != Reg ||
             Members.isInFirst(Own.getSubReg());
    });
  };
  if (all_of(Mentions.at(Reg), StaysInFirst))
    if (const TargetRegisterClass *Narrow =
            TRI.getSubRegisterClass(Alone.Class, Members.first())) {
      Alone.Class = Narrow;
      Place.Member = Members.first();
    }
  return Alone;
}

static unsigned indexIn(const JoinGroup &Group, const MachineOperand &Operand,
                        const TargetRegisterInfo &TRI) {
  return Group.Places.lookup(Operand.getReg()).of(Operand.getSubReg(), TRI);
}

/// Puts \p Inner where in \p Outer the two ends of a copy coincide.
std::optional<JoinGroup> Joiner::nest(JoinGroup Outer,
                                      const MachineOperand &OuterEnd,
                                      const JoinGroup &Inner,
                                      const MachineOperand &InnerEnd) const {
  const unsigned Wanted = indexIn(Outer, OuterEnd, TRI);
  for (const unsigned Index : seq(0U, TRI.getNumSubRegIndices())) {
    if (TRI.composeSubRegIndices(Index, indexIn(Inner, InnerEnd, TRI)) !=
        Wanted)
      continue;
    const TargetRegisterClass *Class =
        Index ? TRI.getMatchingSuperRegClass(Outer.Class, Inner.Class, Index)
              : TRI.getCommonSubClass(Outer.Class, Inner.Class);
    if (!Class || !Class->isAllocatable())
      continue;
    if (const TupleMembers Members(Class, TRI);
        !Members.isWhole(Index) || !Members.replaces(Wanted))
      continue;
    Outer.Class = Class;
    for (const auto &[Reg, Own] : Inner.Places)
      Outer.Places[Reg] = {TRI.composeSubRegIndices(Index, Own.Index),
                           Own.Member};
    return Outer;
  }
  return std::nullopt;
}

/// Takes \p Live from below the instruction to above it, and notes what must
/// become of the instruction. Returns false if it would destroy a live member.
bool Joiner::stepBack(const MachineInstr &MI, const TupleMembers &Members,
                      LiveMembers &Live, JoinGroup &Group) const {
  SmallVector<const MachineOperand *> Own;
  for (const MachineOperand &Operand : MI.operands())
    if (Operand.isReg() && Group.Places.count(Operand.getReg()))
      Own.push_back(&Operand);
  const auto Index = [&](const MachineOperand *Operand) {
    return indexIn(Group, *Operand, TRI);
  };
  const auto Bits = [&](Register Reg, uint8_t Touched) {
    return LiveMembers(Touched)
           << (Group.Places.find(Reg) - Group.Places.begin()) *
                  TupleMembers::Most;
  };

  LiveMembers Read;
  LiveMembers Destroyed;
  bool ReadsInWrite = false;
  for (const MachineOperand *Operand : Own) {
    const uint8_t Touched = Members.touchedBy(Index(Operand));
    if (Operand->readsReg() &&
        (Operand->isUse() || !Members.replaces(Index(Operand)))) {
      Read |= Bits(Operand->getReg(), Touched);
      ReadsInWrite |= Operand->isDef();
    }
    if (Operand->isUse())
      continue;
    if (any_of(Own, [&](const MachineOperand *Other) {
          return Other->getReg() != Operand->getReg() &&
                 (Operand->isEarlyClobber() ||
                  (Other->isDef() &&
                   Members.touchedBy(Index(Other)) & Touched));
        }))
      return false;
    Live &= ~Bits(Operand->getReg(), Operand->readsReg() ? Touched : UINT8_MAX);
    for (const Register Reg : make_first_range(Group.Places))
      Destroyed |= Bits(Reg, Touched);
  }

  const bool Vanishes =
      (MI.isCopy() ? Own.front()->isDef() && Own.back()->readsReg() &&
                         Own.size() == 2 && Index(Own[0]) == Index(Own[1])
                   : MI.isImplicitDef() && Live.any()) &&
      Own.size() == MI.getNumOperands() && Members.replaces(Index(Own[0]));
  if (Vanishes)
    Group.Removed.push_back(&MI);
  else if ((Live & Destroyed).any())
    return false;
  for (const MachineOperand *Operand : Own)
    if (!Vanishes && Operand->isDef() && Index(Operand))
      Group.PartialWrites.emplace_back(Operand, Live.none() && !ReadsInWrite);
  Live |= Read;
  return true;
}

/// Finds the group's edits. Returns false if its variables interfere.
bool Joiner::settle(JoinGroup &Group) {
  std::set<uint32_t, std::greater<>> Named;
  for (const Register Reg : make_first_range(Group.Places))
    Named.insert(Mentions.at(Reg).begin(), Mentions.at(Reg).end());
  const TupleMembers Members(Group.Class, TRI);
  std::vector<LiveMembers> LiveOut(MF.getNumBlockIDs());
  for (bool HasSpread = true; std::exchange(HasSpread, false);) {
    WorkLeft -= static_cast<int64_t>(Named.size() + MF.size());
    if (WorkLeft < 0)
      return false;
    Group.Removed.clear();
    Group.PartialWrites.clear();
    auto Next = Named.begin();
    for (const MachineBasicBlock &Block : reverse(MF)) {
      LiveMembers Live = LiveOut[Block.getNumber()];
      for (; Next != Named.end() && Steps[*Next].second == &Block; ++Next)
        if (!stepBack(*Steps[*Next].first, Members, Live, Group))
          return false;
      for (const MachineBasicBlock *Pred : Block.predecessors()) {
        HasSpread |= (Live & ~LiveOut[Pred->getNumber()]).any();
        LiveOut[Pred->getNumber()] |= Live;
      }
    }
  }
  return true;
}

bool Joiner::join(InstructionId Id) {
  const MachineInstr *Copy =
      Id < Code.Instructions.size() ? Code.Instructions[Id] : nullptr;
  if (!Copy || !copiesVariable(*Copy) || WorkLeft < 0)
    return false;
  const MachineOperand &To = Copy->getOperand(0);
  const MachineOperand &From = Copy->getOperand(1);
  const JoinGroup A = groupOf(To.getReg());
  const JoinGroup B = groupOf(From.getReg());
  if (A.Places.count(From.getReg()))
    return is_contained(A.Removed, Copy);
  std::optional<JoinGroup> Both = nest(A, To, B, From);
  if (!Both)
    Both = nest(B, From, A, To);
  if (!Both || Both->Places.size() > MaxGroupSize || !settle(*Both))
    return false;
  for (const Register Reg : make_first_range(Both->Places)) {
    if (const auto It = GroupNumbers.find(Reg); It != GroupNumbers.end())
      Groups[It->second] = {};
    GroupNumbers[Reg] = Groups.size();
  }
  Groups.push_back(std::move(*Both));
  return true;
}

void Joiner::write(EditWriter &Out) const {
  DenseMap<const MachineInstr *, InstructionId> Ids;
  for (const auto [Id, MI] : enumerate(Code.Instructions))
    Ids[MI] = Id;
  DenseMap<Register, VariableId> VariableIds;
  for (const auto [Id, Reg] : enumerate(Code.Variables))
    VariableIds[Reg] = Id;
  Out.Why = Purpose::Join;
  for (const JoinGroup &Group : Groups) {
    if (!Group.Class)
      continue;
    const VariableId Fresh = Out.declare(Group.Class, MRI);
    for (const auto &[Reg, Place] : Group.Places)
      Out.add(EditKind::Join, {VariableIds.at(Reg), Fresh, Place.Member != 0},
              Place.Index ? TRI.getSubRegIndexName(Place.Index) : "");
    for (const auto &[Def, IsUndef] : Group.PartialWrites)
      if (IsUndef != Def->isUndef())
        Out.add(EditKind::Undef,
                {Ids.at(Def->getParent()), Def->getOperandNo(), IsUndef});
    for (const MachineInstr *MI : Group.Removed)
      Out.add(EditKind::Remove, {Ids.at(MI)});
  }
}

Result<std::vector<InstructionId>> lowerJoins(const ExtractedFunction &Code,
                                              const Schedule &Chosen,
                                              EditWriter &Out) {
  std::vector<InstructionId> Vanished;
  if (!Chosen.count(Purpose::Join))
    return Vanished;
  const Result<CodeCopy> Edited = Out.Known.tryOnCopy(Out.List);
  if (!Edited)
    return Edited.failure();
  Joiner Joins(*Code.Context.MF, *Edited);
  for (const Rewrite &Next : Chosen.Rewrites)
    if (Next.Why == Purpose::Join && !Next.Steps.empty() &&
        Joins.join(Next.Steps.front()))
      Vanished.push_back(Next.Steps.front());
  Joins.write(Out);
  return Vanished;
}

} // namespace optsched

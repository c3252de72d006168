//===- Rewrites.cpp - Rewrites as edits -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A rewrite may repeat or remove what an earlier one added. So they are first
// followed in a listing of the function, and only the net change becomes edits.
//
//===----------------------------------------------------------------------===//

#include "Lower/Lower.h"

#include <list>

using namespace llvm;

namespace optsched {

namespace {
struct ListedStep {
  /// What it is a version of. Null for the end of a block and for a COPY.
  MachineInstr *MI = nullptr;
  /// The editor's number. A new step gets one when its edit is written.
  InstructionId Id = 0;
  /// Each operand's variable, or NoVariable.
  SmallVector<VariableId, 4> Variables;
  const TargetRegisterClass *CopyClass = nullptr;
  Purpose Why = Purpose::Reorder;
  bool IsNew = false;
  bool IsRemoved = false;
};

class RewriteLowering {
public:
  RewriteLowering(const MachineFunction &MF, ArrayRef<MachineInstr *> Ordered,
                  EditWriter &Out);

  Status follow(const Rewrite &Next);
  void write();

private:
  using Position = std::list<ListedStep>::iterator;

  Position insert(ListedStep New, const Rewrite &Next);
  Status repeat(const Rewrite &Next);
  void writeLinks(const ListedStep &Own);
  std::vector<Position> writeNewSteps();
  void writeFolds(ArrayRef<Position> Added);

  const MachineRegisterInfo &MRI;
  EditWriter &Out;
  std::list<ListedStep> Listing;
  std::vector<Position> Steps;
  std::map<int, Position> BlockEnds;
};
} // namespace

constexpr VariableId NoVariable = UINT32_MAX;

RewriteLowering::RewriteLowering(const MachineFunction &MF,
                                 ArrayRef<MachineInstr *> Ordered,
                                 EditWriter &Out)
    : MRI(MF.getRegInfo()), Out(Out) {
  auto Block = MF.begin();
  for (MachineInstr *MI : Ordered) {
    ListedStep Own{MI, MI ? Out.Known.idOf(*MI)
                          : static_cast<InstructionId>(Steps.size())};
    for (unsigned I = 0; MI && I < MI->getNumOperands(); ++I)
      Own.Variables.push_back(isVariable(MI->getOperand(I))
                                  ? Out.Known.idOf(MI->getOperand(I).getReg())
                                  : NoVariable);
    Steps.push_back(Listing.insert(Listing.end(), std::move(Own)));
    if (!MI)
      BlockEnds[Block++->getNumber()] = Steps.back();
  }
}

RewriteLowering::Position RewriteLowering::insert(ListedStep New,
                                                  const Rewrite &Next) {
  New.Why = Next.Why;
  New.IsNew = true;
  return Listing.insert(Steps[Next.Before], std::move(New));
}

Status RewriteLowering::repeat(const Rewrite &Next) {
  const ListedStep &First = *Steps[Next.Steps.front()];
  const VariableId Result = First.Variables.front();
  if (Result == NoVariable)
    return fail("a rewrite repeats a step that has no result");
  Out.Why = Next.Why;
  const TargetRegisterClass *Class =
      First.MI ? MRI.getRegClass(First.MI->getOperand(0).getReg())
               : First.CopyClass;
  const VariableId Fresh = Out.declare(Class, MRI);
  if (First.MI &&
      any_of(First.MI->operands(), [&](const MachineOperand &Operand) {
        return First.Variables[Operand.getOperandNo()] == Result &&
               readsLanes(Operand, MRI);
      }))
    Steps.push_back(
        insert({.Variables = {Fresh, Result}, .CopyClass = Class}, Next));
  for (const StepId S : Next.Steps) {
    Steps.push_back(insert(*Steps[S], Next));
    std::ranges::replace(Steps.back()->Variables, Result, Fresh);
  }
  for (const StepId S : Next.Steps) {
    Steps[S]->IsRemoved = Next.DropsOriginals;
    Steps[S]->Why = Next.Why;
  }
  for (const StepId Reader : Next.Readers) {
    std::ranges::replace(Steps[Reader]->Variables, Result, Fresh);
    Steps[Reader]->Why = Next.Why;
  }
  return {};
}

Status RewriteLowering::follow(const Rewrite &Next) {
  const auto Exists = [&](StepId S) {
    return S < Steps.size() && !Steps[S]->IsRemoved;
  };
  const auto HasOperands = [&](StepId S) {
    return Exists(S) && !Steps[S]->Variables.empty();
  };
  if (Next.Steps.empty() || !Exists(Next.Before) ||
      !all_of(Next.Steps, HasOperands) || !all_of(Next.Readers, HasOperands))
    return fail("a rewrite names a step that does not exist");
  if (!Next.Readers.empty())
    return repeat(Next);
  for (const StepId S : Next.Steps) {
    const Position Old = std::exchange(Steps[S], insert(*Steps[S], Next));
    Old->IsRemoved = true;
    Old->Why = Next.Why;
  }
  return {};
}

void RewriteLowering::writeLinks(const ListedStep &Own) {
  for (const auto [I, Variable] : enumerate(Own.Variables))
    if (Variable != NoVariable &&
        Variable != Out.Known.idOf(Own.MI->getOperand(I).getReg()))
      Out.add(EditKind::Link, {Own.Id, static_cast<uint32_t>(I), Variable});
}

/// Goes up through each block, so that a step's place has its number already.
std::vector<RewriteLowering::Position> RewriteLowering::writeNewSteps() {
  std::vector<Position> Added;
  for (Position It : make_second_range(BlockEnds))
    for (InstructionId Below = It->Id; It != Listing.begin();) {
      ListedStep &Own = *--It;
      if (!Own.MI && !Own.IsNew)
        break;
      if (Own.IsNew && Own.IsRemoved)
        continue;
      Out.Why = Own.Why;
      if (Own.IsNew && Own.MI) {
        Own.Id = Out.add(EditKind::Copy, {Out.Known.idOf(*Own.MI), Below});
        writeLinks(Own);
        Added.push_back(It);
      } else if (Own.IsNew) {
        Own.Id = Out.add(EditKind::Transfer,
                         {Own.Variables[0], Own.Variables[1], Below, 0});
      }
      Below = Own.Id;
    }
  return Added;
}

/// Lets the one reader of a new load take it as an operand, if only other new
/// instructions lie between them.
void RewriteLowering::writeFolds(ArrayRef<Position> Added) {
  DenseMap<VariableId, unsigned> Mentions;
  for (const ListedStep &Own : Listing)
    for (const VariableId Variable : Own.Variables)
      if (Variable != NoVariable)
        ++Mentions[Variable];
  for (const Position Load : Added) {
    const VariableId Value = Load->Variables.front();
    if (!Load->MI->mayLoad() || Value == NoVariable || Mentions[Value] != 2)
      continue;
    const ListedStep &Next = *std::find_if(
        std::next(Load), Listing.end(), [&](const ListedStep &Own) {
          return !Own.IsNew || is_contained(Own.Variables, Value) ||
                 is_contained(Load->Variables, Own.Variables.front());
        });
    Out.Why = Load->Why;
    if (is_contained(Next.Variables, Value) &&
        (!Next.IsNew || (Next.MI && !Next.MI->mayLoad() && !Next.MI->isCopy())))
      Out.add(EditKind::Fold, {Next.Id, Load->Id});
  }
}

void RewriteLowering::write() {
  const std::vector<Position> Added = writeNewSteps();
  for (const ListedStep &Own : Listing) {
    Out.Why = Own.Why;
    if (!Own.IsNew && Own.IsRemoved)
      Out.add(EditKind::Remove, {Own.Id});
    else if (!Own.IsNew)
      writeLinks(Own);
  }
  Listing.remove_if(std::mem_fn(&ListedStep::IsRemoved));
  writeFolds(Added);
}

Status lowerRewrites(const ExtractedFunction &Code, const Schedule &Chosen,
                     EditWriter &Out) {
  if (Chosen.Rewrites.size() == Chosen.count(Purpose::Join))
    return {};
  if (Chosen.relinks())
    return fail("rewrites cannot follow an order that reassociates");
  const std::vector<MachineInstr *> Ordered = stepsOf(Code, Chosen.Reorders);
  if (Chosen.Fingerprint != fingerprintOfSteps(Ordered))
    return fail("the rewrites were made for other code");
  RewriteLowering Lowering(*Code.Context.MF, Ordered, Out);
  for (const Rewrite &Next : Chosen.Rewrites)
    if (Next.Why != Purpose::Join)
      if (Status Followed = Lowering.follow(Next); !Followed)
        return Followed;
  Lowering.write();
  return {};
}

} // namespace optsched

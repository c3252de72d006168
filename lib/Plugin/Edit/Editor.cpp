//===- Editor.cpp - Making edits ------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Edit/Editor.h"
#include "Host/Allocator.h"
#include "Host/Compat.h"
#include "Host/FrameAlignment.h"
#include "Host/LatePasses.h"
#include "Machine/Effects.h"
#include "Machine/Operands.h"

#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/TargetInstrInfo.h"

using namespace llvm;

namespace optsched {

Editor::Editor(const MachineSchedContext &Context)
    : MF(*Context.MF), MRI(MF.getRegInfo()), Lives(Context) {
  for (MachineBasicBlock &Block : MF) {
    for (MachineInstr &MI : codeOf(Block)) {
      Ids[&MI] = Instructions.size();
      Instructions.push_back({&Block, &MI});
      for (const MachineOperand &Operand :
           make_filter_range(MI.operands(), isVariable)) {
        const auto [Known, IsNew] =
            VariableIds.try_emplace(Operand.getReg(), Variables.size());
        if (IsNew)
          Variables.push_back({Operand.getReg()});
        Variables[Known->second].Writers += Operand.isDef();
      }
    }
    Instructions.push_back({&Block});
  }
}

Editor::Editor(const Editor &Source, CodeCopy &Copy)
    : MF(Source.MF), MRI(Source.MRI), Instructions(Source.Instructions),
      Variables(Source.Variables), Copy(&Copy) {
  Copy.Spares.reset(MF.CreateMachineBasicBlock());
  Copy.Blocks.resize(MF.getNumBlockIDs());
  Copy.Lineages.reserve(Instructions.size());
  DenseMap<const MachineBasicBlock *, MachineBasicBlock *> Blocks;
  DenseMap<const MachineInstr *, MachineInstr *> Clones(Instructions.size());
  for (const MachineBasicBlock &Real : MF) {
    const MachineBasicBlock &Block =
        Source.Copy ? *Source.Copy->Blocks[Real.getNumber()] : Real;
    MachineBasicBlock *Loose = Blocks[&Block] = MF.CreateMachineBasicBlock();
    Copy.Blocks[Real.getNumber()].reset(Loose);
    for (const MachineInstr &MI : codeOf(Block)) {
      MachineInstr *Clone = Clones[&MI] = MF.CloneMachineInstr(&MI);
      Loose->push_back(Clone);
      Copy.Lineages[Clone].Original = &MI;
    }
  }
  for (Instruction &Own : Instructions) {
    Own.Block = Blocks.lookup(Own.Block);
    Own.MI = Clones.lookup(Own.MI);
  }
}

Status Editor::tryAll(ArrayRef<Edit> List) {
  for (const Edit &E : List)
    if (!namesWhatExists(E) ||
        (HasJoined && !is_contained({EditKind::Declare, EditKind::Join,
                                     EditKind::Remove, EditKind::Undef},
                                    E.Kind)) ||
        !apply(E))
      return fail("the edit '", E, "' does not fit the code");
  for (const Instruction &Own : Instructions)
    Copy->Instructions.push_back(Own.MI);
  for (const Variable &Own : Variables)
    Copy->Variables.push_back(Own.Reg);
  return {};
}

Result<CodeCopy> Editor::tryOnCopy(ArrayRef<Edit> List) const {
  const ArrayRef<Edit> Early =
      List.take_until([](const Edit &E) { return E.Kind == EditKind::Join; });
  CodeCopy Edited;
  Editor OfCopy(*this, Edited);
  Status Fits = OfCopy.tryAll(Early);
  if (Fits && Early.size() < List.size()) {
    Edited.Joined = std::make_unique<CodeCopy>();
    Fits = Editor(OfCopy, *Edited.Joined).tryAll(List.drop_front(Early.size()));
  }
  if (!Fits)
    return Fits.failure();
  return Edited;
}

void Editor::make(ArrayRef<Edit> List) {
  for (const Edit &E : List)
    apply(E);
}

void Editor::finish() {
  SmallVector<MachineInstr *> Notes;
  for (const Variable &V : Variables)
    if (Misleading.contains(V.Reg) || MRI.def_empty(V.Reg))
      for (MachineInstr &MI : MRI.use_instructions(V.Reg))
        if (MI.isDebugValue())
          Notes.push_back(&MI);
  for (MachineInstr *MI : Notes)
    MI->setDebugValueUndef();
  Lives->splitDisconnected();
}

bool Editor::namesWhatExists(const Edit &E) const {
  const auto &[Word, Letters, Repeats] = E.syntax();
  const size_t Count = E.Arguments.size();
  if (Repeats ? !Count || Count % Letters.size() : Count != Letters.size())
    return false;
  const MachineInstr *Last = nullptr;
  for (const auto [I, Number] : enumerate(E.Arguments)) {
    const char Letter = Letters[I % Letters.size()];
    if (Letter == 'i' || Letter == 'p') {
      if (Number >= Instructions.size() || !Instructions[Number].Block)
        return false;
      Last = Instructions[Number].MI;
    }
    if ((Letter == 'i' && !Last) ||
        (Letter == 'v' && Number >= Variables.size()) ||
        (Letter == 'o' && (Number >= Last->getNumOperands() ||
                           !isVariable(Last->getOperand(Number)))))
      return false;
  }
  return true;
}

bool Editor::apply(const Edit &E) {
  const std::vector<uint32_t> &Arguments = E.Arguments;
  const auto At = [&](size_t I) -> Instruction & {
    return Instructions[Arguments[I]];
  };
  const auto Reg = [&](size_t I) { return Variables[Arguments[I]].Reg; };
  switch (E.Kind) {
  case EditKind::Order:
    return order(Arguments);
  case EditKind::Copy:
    copy(Arguments[0], At(1));
    break;
  case EditKind::Remove:
    remove(At(0));
    break;
  case EditKind::Declare:
    return declare(E.Name);
  case EditKind::Link: {
    MachineOperand &Operand = At(0).MI->getOperand(Arguments[1]);
    if (Lives && E.Why == Purpose::Guide)
      for (const Register Piece : {Operand.getReg(), Reg(2)})
        Lives->splitLast(Piece);
    link(Operand, Reg(2));
    break;
  }
  case EditKind::Transfer:
    return transfer(Reg(0), Reg(1), At(2), Arguments[3]);
  case EditKind::Commute:
    return commute(*At(0).MI, Arguments[1], Arguments[2]);
  case EditKind::Fold:
    fold(Arguments[0], At(1));
    break;
  case EditKind::Regroup:
    regroup(Arguments);
    break;
  case EditKind::Undef:
    return markUndef(At(0).MI->getOperand(Arguments[1]), Arguments[2]);
  case EditKind::Hint:
    hint(Reg(0), E.Name);
    break;
  case EditKind::Align:
    if (Copy)
      Copy->AlignsFrame = true;
    else
      alignFrame(MF);
    break;
  case EditKind::Freeze:
    if (Copy)
      Copy->IsFrozen = true;
    else
      skipLateScheduling(MF);
    break;
  case EditKind::Join:
    return join(Reg(0), Reg(1), Arguments[2], E.Name);
  }
  return true;
}

bool Editor::order(ArrayRef<InstructionId> Sequence) {
  SmallVector<MachineInstr *> New;
  for (const InstructionId Id : Sequence)
    New.push_back(Instructions[Id].MI);
  const SmallPtrSet<MachineInstr *, 16> Named(New.begin(), New.end());
  MachineBasicBlock &Block = *New.front()->getParent();
  const auto IsInRun = [&](MachineInstr &MI) {
    return MI.isDebugOrPseudoInstr() || Named.contains(&MI);
  };
  MachineBasicBlock::iterator Begin = New.front();
  while (Begin != Block.begin() && IsInRun(*std::prev(Begin)))
    --Begin;
  const auto End = std::find_if_not(Begin, Block.end(), IsInRun);
  auto Run = make_range(Begin, End);
  const SmallVector<MachineInstr *> Old(make_pointer_range(codeOf(Run)));
  if (Old.size() != New.size())
    return false;

  // A debug instruction follows the instruction before it.
  SmallVector<MachineInstr *> Moved;
  for (MachineInstr *MI : New) {
    MachineBasicBlock::iterator It = MI;
    do
      Moved.push_back(&*It++);
    while (It != End && It->isDebugOrPseudoInstr());
  }
  for (MachineInstr *MI : Moved)
    Block.splice(End, &Block, MI);
  if (Lives)
    Lives->permute(Old, New);
  return true;
}

void Editor::insert(MachineInstr *MI, MachineBasicBlock &Block,
                    MachineBasicBlock::iterator Before) {
  Block.insert(Before, MI);
  Ids[MI] = Instructions.size();
  Instructions.push_back({&Block, MI});
  if (Lives)
    Lives->add(*MI);
}

void Editor::discard(MachineInstr &MI) {
  if (Copy)
    Copy->Spares->splice(Copy->Spares->end(), MI.getParent(), MI);
  else
    MI.eraseFromParent();
}

void Editor::copy(InstructionId Id, const Instruction &Before) {
  Instruction &Source = Instructions[Id];
  MachineInstr *MI = MF.CloneMachineInstr(Source.MI);
  // A debugger would jump to the line of another block.
  if (Before.Block != Source.Block)
    MI->setDebugLoc({});
  if (!Source.FirstCopy)
    Source.FirstCopy = Instructions.size();
  if (Copy)
    Copy->Lineages.insert({MI, Copy->Lineages.lookup(Source.MI)})
        .first->second.IsCopy = true;
  insert(MI, *Before.Block, Before.position());
}

/// A variable that is written once holds no wrong value, wherever that is.
void Editor::noteLostWrite(const MachineOperand &Def) {
  if (Lives && isVariable(Def) && Variables[idOf(Def.getReg())].Writers > 1)
    Misleading.insert(Def.getReg());
}

void Editor::remove(Instruction &Gone) {
  MachineInstr &MI = *Gone.MI;
  if (MachineInstr *Heir =
          Gone.FirstCopy ? Instructions[*Gone.FirstCopy].MI : nullptr)
    Heir->setDebugInstrNum(MI.peekDebugInstrNum());
  for (const MachineOperand &Def : MI.all_defs())
    noteLostWrite(Def);
  if (Lives)
    Lives->remove(MI);
  discard(MI);
  Gone = {};
}

bool Editor::declare(StringRef ClassName) {
  const TargetRegisterInfo &TRI = *MRI.getTargetRegisterInfo();
  const auto *Class =
      find_if(TRI.regclasses(), [&](const TargetRegisterClass *Known) {
        return TRI.getRegClassName(Known) == ClassName;
      });
  if (Class == TRI.regclass_end() || !(*Class)->isAllocatable())
    return false;
  const Register Reg = MRI.createVirtualRegister(*Class);
  VariableIds[Reg] = Variables.size();
  Variables.push_back({Reg});
  return true;
}

static void renameIn(MachineInstr &MI, Register From, Register To) {
  for (MachineOperand &Operand : MI.operands())
    if (Operand.isReg() && Operand.getReg() == From)
      Operand.setReg(To);
}

void Editor::link(MachineOperand &Operand, Register To) {
  MachineInstr &MI = *Operand.getParent();
  const Register From = Operand.getReg();
  if (Operand.isDef()) {
    noteLostWrite(Operand);
    for (MachineInstr *Note = MI.getNextNode(); Note && Note->isDebugInstr();
         Note = Note->getNextNode())
      renameIn(*Note, From, To);
  }
  if (Lives)
    Lives->relink(MI, To);
  else if (const Lineage Own = Copy->Lineages.lookup(&MI); Own.Load)
    for (MachineInstr *Part : {Own.Load, Own.Reader})
      renameIn(*Part, From, To);
  Operand.setReg(To);
}

bool Editor::transfer(Register To, Register From, const Instruction &Place,
                      bool IsAfter) {
  if (IsAfter && !Place.MI)
    return false;
  const TargetInstrInfo &TII = *MF.getSubtarget().getInstrInfo();
  insert(BuildMI(MF, DebugLoc(), TII.get(TargetOpcode::COPY), To).addReg(From),
         *Place.Block, std::next(Place.position(), IsAfter));
  return true;
}

bool Editor::commute(MachineInstr &MI, unsigned First, unsigned Second) {
  const TargetInstrInfo &TII = *MF.getSubtarget().getInstrInfo();
  if (Copy)
    Copy->Lineages[&MI].Swapped = {First, Second};
  else
    Lives->outdate(MI);
  return TII.findCommutedOpIndices(MI, First, Second) &&
         TII.commuteInstruction(MI, /*NewMI=*/false, First, Second);
}

MachineInstr *foldLoad(MachineInstr &Reader, MachineInstr &Load) {
  if (&Reader == &Load || !Load.mayLoad() || !Load.canFoldAsLoad() ||
      !isVariable(Load.getOperand(0)) || Reader.isInlineAsm() ||
      endsRegion(Reader))
    return nullptr;
  const MachineOperand *Use =
      find_if(Reader.operands(), [&](const MachineOperand &Operand) {
        return isVariable(Operand) && Operand.isUse() &&
               Operand.getReg() == Load.getOperand(0).getReg();
      });
  if (Use == Reader.operands_end())
    return nullptr;
  // LLVM may commute the reader in order to fold.
  MachineFunction &MF = *Reader.getMF();
  MachineInstr *Spare = MF.CloneMachineInstr(&Reader);
  Reader.getParent()->insert(Reader, Spare);
  MachineInstr *Both = MF.getSubtarget().getInstrInfo()->foldMemoryOperand(
      *Spare, {Use->getOperandNo()}, Load);
  Spare->eraseFromParent();
  if (Both)
    for (MachineOperand &Def : Both->all_defs())
      if (Def.getReg().isPhysical())
        Def.setIsDead(Reader.registerDefIsDead(Def.getReg(), nullptr));
  return Both;
}

void Editor::fold(InstructionId Id, Instruction &Load) {
  MachineInstr &Reader = *Instructions[Id].MI;
  MachineInstr *Both = foldLoad(Reader, *Load.MI);
  if (!Both)
    return;
  if (Copy) {
    Copy->Lineages[Both] = {.Load = Load.MI, .Reader = &Reader};
  } else {
    if (Reader.getNumExplicitDefs() == 1)
      MF.substituteDebugValuesForInst(Reader, *Both, 1);
    Lives->replace(Reader, *Both);
  }
  Ids[Both] = Id;
  Instructions[Id].MI = Both;
  discard(Reader);
  remove(Load);
}

/// No partial result is what it was, so a debugger sees only the final one.
void Editor::regroup(ArrayRef<uint32_t> Links) {
  Regrouping Chain;
  InstructionId OldLast = 0;
  for (size_t I = 0; I < Links.size(); I += 2)
    OldLast = std::max(OldLast, Links[I]);
  const unsigned Final = Instructions[OldLast].MI->peekDebugInstrNum();
  for (size_t I = 0; I < Links.size(); I += 2) {
    MachineInstr &MI = *Instructions[Links[I]].MI;
    Chain.emplace_back(&MI, Links[I + 1]);
    MI.setFlags(MI.getFlags() & ~OperandPromises);
    MI.setDebugInstrNum(I + 2 == Links.size() ? Final : 0);
    for (MachineOperand &Def : make_filter_range(MI.all_defs(), isVariable)) {
      Def.setIsDead(false);
      Misleading.insert(Def.getReg());
    }
  }
  if (Copy)
    Copy->Regroupings.push_back(std::move(Chain));
}

bool Editor::markUndef(MachineOperand &Def, bool IsUndef) {
  if (!Def.isDef() || !Def.getSubReg() || !(HasJoined || tracksLanes(Def, MRI)))
    return false;
  Def.setIsUndef(IsUndef);
  if (Lives)
    Lives->outdate(*Def.getParent());
  return true;
}

void Editor::hint(Register Reg, StringRef RegisterName) {
  if (Copy)
    return;
  const TargetRegisterInfo &TRI = *MRI.getTargetRegisterInfo();
  if (RegistersByName.empty())
    for (unsigned Number = 1; Number < TRI.getNumRegs(); ++Number)
      RegistersByName[TRI.getName(Number)] = Number;
  if (const MCRegister Home = RegistersByName.lookup(RegisterName))
    insistOnRegister(Reg, Home, MRI);
}

bool Editor::join(Register From, Register Into, bool OnlyFirst,
                  StringRef PartName) {
  const TargetRegisterInfo &TRI = *MRI.getTargetRegisterInfo();
  TuplePlace Place;
  if (OnlyFirst)
    Place.Member = TupleMembers(MRI.getRegClass(From), TRI).first();
  for (const unsigned Known : seq(1U, TRI.getNumSubRegIndices()))
    if (TRI.getSubRegIndexName(Known) == PartName)
      Place.Index = Known;
  if (From == Into || (!Place.Index && !PartName.empty()))
    return false;
  HasJoined = true;
  if (Copy)
    Copy->Joinings[From] = {Into, Place};
  for (MachineOperand &Operand :
       make_early_inc_range(MRI.reg_nodbg_operands(From))) {
    if (Copy && !Copy->Lineages.contains(Operand.getParent()))
      continue;
    if (Lives)
      Lives->relink(*Operand.getParent(), Into);
    Operand.setReg(Into);
    Operand.setSubReg(Place.of(Operand.getSubReg(), TRI));
    if (Operand.isDef())
      Operand.setIsDead(false);
    else
      Operand.setIsKill(false);
  }
  return true;
}

} // namespace optsched

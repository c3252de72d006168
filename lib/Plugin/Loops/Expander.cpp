//===- Expander.cpp - From an overlap to blocks ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// LLVM's expander for modulo schedules needs a hook that only some targets
// have, to test and change the trip count. This one needs none, since the
// branch runs as often as before, and the rest only comes later.
//
//===----------------------------------------------------------------------===//

#include "Loops/MachineLoop.h"
#include "Machine/Effects.h"
#include "Machine/Operands.h"

#include "llvm/CodeGen/LiveRegUnits.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/TargetInstrInfo.h"

using namespace llvm;

namespace optsched {

namespace {
/// Turns `do { Early; Late } while (c)` into
/// `Early; while (c) { Late; Early } Late`.
class Delay {
public:
  Delay(MachineBasicBlock &Kernel, const DenseSet<const MachineInstr *> &Late);
  void run();

private:
  /// Where a register's value is wanted, and of which turn.
  Register ofFirstTurn(Register Reg);
  Register ofThisTurn(Register Reg);
  Register ofTurnBefore(Register Reg, MachineBasicBlock &Reader);

  MachineInstr *definitionOf(Register Reg) const;
  void addBlocks();
  void copyTo(MachineBasicBlock &Block, const MachineInstr &MI);
  void renameOutside(ArrayRef<MachineOperand *> Uses);

  MachineBasicBlock &Kernel;
  const DenseSet<const MachineInstr *> &Late;
  MachineFunction &MF;
  MachineRegisterInfo &MRI;
  const TargetInstrInfo &TII;
  MachineBasicBlock &Prologue;
  MachineBasicBlock &Epilogue;
  /// Each result of the kernel has one copy, in one of those two.
  DenseMap<Register, Register> Copies;
  DenseMap<std::pair<Register, MachineBasicBlock *>, Register> Phis;
};
} // namespace

static MachineBasicBlock *otherThan(const MachineBasicBlock &Own, auto Blocks) {
  return *find_if(Blocks,
                  [&](const MachineBasicBlock *Each) { return Each != &Own; });
}

Delay::Delay(MachineBasicBlock &Kernel,
             const DenseSet<const MachineInstr *> &Late)
    : Kernel(Kernel), Late(Late), MF(*Kernel.getParent()), MRI(MF.getRegInfo()),
      TII(*MF.getSubtarget().getInstrInfo()),
      Prologue(*MF.CreateMachineBasicBlock()),
      Epilogue(*MF.CreateMachineBasicBlock()) {}

/// Null if it is made outside the loop.
MachineInstr *Delay::definitionOf(Register Reg) const {
  MachineInstr *Def = MRI.getVRegDef(Reg);
  return Def && Def->getParent() == &Kernel ? Def : nullptr;
}

Register Delay::ofFirstTurn(Register Reg) {
  MachineInstr *Def = definitionOf(Reg);
  if (!Def)
    return Reg;
  return Def->isPHI() ? incoming(*Def, /*FromLoop=*/false).getReg()
                      : Copies.lookup(Reg);
}

Register Delay::ofThisTurn(Register Reg) {
  MachineInstr *Def = definitionOf(Reg);
  return Def && Def->isPHI()
             ? ofTurnBefore(incoming(*Def, /*FromLoop=*/true).getReg(), Kernel)
             : Reg;
}

/// The kernel and the epilogue are entered from the same two blocks.
Register Delay::ofTurnBefore(Register Reg, MachineBasicBlock &Reader) {
  const MachineInstr *Def = definitionOf(Reg);
  if (!Def)
    return Reg;
  if (Late.contains(Def))
    return &Reader == &Kernel ? Reg : Copies.lookup(Reg);
  if (const Register Made = Phis.lookup({Reg, &Reader}))
    return Made;
  const Register Merged = Phis[{Reg, &Reader}] = MRI.cloneVirtualRegister(Reg);
  const Register Again = ofThisTurn(Reg);
  BuildMI(Reader, Reader.begin(), DebugLoc(), TII.get(TargetOpcode::PHI),
          Merged)
      .addReg(ofFirstTurn(Reg))
      .addMBB(&Prologue)
      .addReg(Again)
      .addMBB(&Kernel);
  return Merged;
}

/// A PHI may join classes that an operand does not allow.
static void rename(MachineOperand &Use, Register New) {
  const MachineInstr &Reader = *Use.getParent();
  MachineRegisterInfo &MRI = Use.getParent()->getMF()->getRegInfo();
  invariant(Reader.isPHI() ||
                MRI.constrainRegClass(New, MRI.getRegClass(Use.getReg())),
            "the classes that a PHI joins have registers in common");
  Use.setReg(New);
  MRI.clearKillFlags(New);
}

void Delay::copyTo(MachineBasicBlock &Block, const MachineInstr &MI) {
  MachineInstr *Copy = MF.CloneMachineInstr(&MI);
  for (MachineOperand &Def : Copy->all_defs())
    if (isVariable(Def)) {
      const Register Own = MRI.cloneVirtualRegister(Def.getReg());
      Copies[Def.getReg()] = Own;
      Def.setReg(Own);
    }
  Block.push_back(Copy);
  for (MachineOperand &Use : Copy->all_uses())
    if (isVariable(Use))
      rename(Use, &Block == &Prologue ? ofFirstTurn(Use.getReg())
                                      : ofTurnBefore(Use.getReg(), Block));
}

void Delay::addBlocks() {
  MachineBasicBlock *Entry = otherThan(Kernel, Kernel.predecessors());
  MachineBasicBlock *Exit = otherThan(Kernel, Kernel.successors());
  if (MachineBasicBlock *Next = Kernel.getFallThrough(false))
    TII.insertUnconditionalBranch(Kernel, Next, Kernel.findBranchDebugLoc());
  MF.insert(Kernel.getIterator(), &Prologue);
  MF.insert(std::next(Kernel.getIterator()), &Epilogue);
  Entry->ReplaceUsesOfBlockWith(&Kernel, &Prologue);
  Kernel.ReplaceUsesOfBlockWith(Exit, &Epilogue);
  for (auto Next = Kernel.succ_begin(); Next != Kernel.succ_end(); ++Next)
    Prologue.copySuccessor(&Kernel, Next);
  Epilogue.addSuccessor(Exit, BranchProbability::getOne());
  Exit->replacePhiUsesWith(&Kernel, &Epilogue);
}

void Delay::renameOutside(ArrayRef<MachineOperand *> Uses) {
  for (MachineOperand *Use : Uses)
    if (!Use->isDebug())
      rename(*Use, ofTurnBefore(Use->getReg(), Epilogue));
  // These get only what is there anyway, so that -g changes no code.
  for (MachineOperand *Use : Uses)
    if (Use->isDebug())
      Use->setReg(Late.contains(definitionOf(Use->getReg()))
                      ? Copies.lookup(Use->getReg())
                      : Phis.lookup({Use->getReg(), &Epilogue}));
}

void Delay::run() {
  const auto OldPhis = to_vector(make_pointer_range(Kernel.phis()));
  std::vector<MachineOperand *> Outside;
  for (MachineInstr &MI : Kernel)
    for (const MachineOperand &Def : MI.all_defs())
      if (isVariable(Def))
        for (MachineOperand &Use : MRI.use_operands(Def.getReg()))
          if (Use.getParent()->getParent() != &Kernel)
            Outside.push_back(&Use);
  addBlocks();
  std::vector<MachineInstr *> Code;
  for (MachineInstr &MI : codeOf(Kernel))
    if (!MI.isPHI())
      Code.push_back(&MI);
  for (const MachineInstr *MI : Code)
    if (!Late.contains(MI))
      copyTo(Prologue, *MI);
  for (const MachineInstr *MI : Code)
    if (Late.contains(MI))
      copyTo(Epilogue, *MI);
  TII.insertUnconditionalBranch(Epilogue, *Epilogue.succ_begin(),
                                Kernel.findBranchDebugLoc());
  renameOutside(Outside);

  const MachineBasicBlock::iterator FirstEarly = *find_if(
      Code, [&](const MachineInstr *MI) { return !Late.contains(MI); });
  for (MachineInstr *MI : Code) {
    const bool IsLate = Late.contains(MI);
    if (IsLate)
      MI->moveBefore(&*FirstEarly);
    for (MachineOperand &Use : MI->all_uses())
      if (isVariable(Use))
        rename(Use, IsLate ? ofTurnBefore(Use.getReg(), Kernel)
                           : ofThisTurn(Use.getReg()));
  }
  for (MachineInstr *Phi : OldPhis)
    Phi->eraseFromParent();
}

bool fits(const MachineLoopBody &Loop, const Overlap &Turns) {
  const size_t Branch = Loop.Code.size() - 1;
  if (Turns.Sequence.size() != Loop.Code.size() ||
      Turns.Sequence.back() != Branch || Turns.Lags[Branch])
    return false;
  DenseMap<const MachineInstr *, uint32_t> Lags;
  for (const auto [MI, Lag] : zip(Loop.Code, Turns.Lags))
    Lags[MI] = Lag;
  // No result may be needed before its turn has come to it.
  return all_of(Loop.Code, [&](const MachineInstr *MI) {
    return all_of(MI->all_uses(), [&](const MachineOperand &Use) {
      if (!isVariable(Use))
        return true;
      const Source From = sourceOf(Use.getReg(), *Loop.Block);
      return !From.Def || Lags[From.Def] <= Lags[MI] + From.Distance;
    });
  });
}

/// A variable of the source has no one value where turns overlap.
static void forgetVariables(MachineBasicBlock &Kernel) {
  for (MachineInstr &MI : make_early_inc_range(Kernel)) {
    if (MI.isDebugValue())
      MI.setDebugValueUndef();
    else if (MI.isDebugPHI())
      MI.eraseFromParent();
    else
      MI.dropDebugNumber();
  }
}

/// What LLVM knows of two addresses holds only if they are of the same turn.
static void forgetAddresses(MachineBasicBlock &Kernel) {
  MachineFunction &MF = *Kernel.getParent();
  for (MachineInstr &MI : Kernel) {
    SmallVector<MachineMemOperand *, 2> Accesses(MI.memoperands());
    for (MachineMemOperand *&Own : Accesses)
      if (Own->getValue())
        Own = MF.getMachineMemOperand(MachinePointerInfo(Own->getAddrSpace()),
                                      Own->getFlags(), Own->getMemoryType(),
                                      Own->getAlign());
    MI.setMemRefs(MF, Accesses);
  }
}

/// What a last turn computes for the next, or the others for the code after the
/// loop, has no reader. No later pass removes it, and the allocator would even
/// reload its operands. Returns whether there was any.
static bool removeUnread(MachineBasicBlock &Kernel, int FirstNewBlock) {
  MachineRegisterInfo &MRI = Kernel.getParent()->getRegInfo();
  bool Removed = false;
  for (MachineBasicBlock &Block : reverse(*Kernel.getParent())) {
    if (&Block != &Kernel && Block.getNumber() < FirstNewBlock)
      continue;
    LiveRegUnits Live(*MRI.getTargetRegisterInfo());
    Live.addLiveOuts(Block);
    const auto IsUnread = [&](const MachineOperand &Def) {
      return isVariable(Def) ? MRI.use_nodbg_empty(Def.getReg())
                             : !Def.getReg() || Def.isDead() ||
                                   Live.available(Def.getReg());
    };
    for (MachineInstr &MI : make_early_inc_range(reverse(Block))) {
      const bool HasReader = !all_of(MI.all_defs(), IsUnread);
      // It may set a status bit, so the allocator must keep it too.
      if (!HasReader)
        MI.clearFlag(MachineInstr::NoFPExcept);
      if (HasReader || !onlyFillsRegisters(MI)) {
        Live.stepBackward(MI);
        continue;
      }
      for (const MachineOperand &Def :
           make_filter_range(MI.all_defs(), isVariable))
        MRI.markUsesInDebugValueAsUndef(Def.getReg());
      MI.eraseFromParent();
      Removed = true;
    }
  }
  return Removed;
}

void expandLoop(const MachineLoopBody &Loop, const Overlap &Turns) {
  MachineBasicBlock &Kernel = *Loop.Block;
  const uint32_t Stages = std::ranges::max(Turns.Lags);
  MachineFunction &MF = *Kernel.getParent();
  const auto FirstNewBlock = static_cast<int>(MF.getNumBlockIDs());
  forgetVariables(Kernel);
  if (Stages)
    forgetAddresses(Kernel);
  for (MachineInstr &MI : Kernel) {
    MI.clearKillInfo();
    // LLVM would cut the kernel in two, to share its end with the prologue.
    MI.setFlag(MachineInstr::NoMerge);
  }
  for (uint32_t Stage = 1; Stage <= Stages; ++Stage) {
    DenseSet<const MachineInstr *> Late;
    for (const auto [MI, Lag] : zip(Loop.Code, Turns.Lags))
      if (Lag >= Stage)
        Late.insert(MI);
    Delay(Kernel, Late).run();
  }
  for (const NodeId N : drop_end(Turns.Sequence))
    Loop.Code[N]->moveBefore(Loop.Code.back());
  while (removeUnread(Kernel, FirstNewBlock)) {
  }
}

} // namespace optsched

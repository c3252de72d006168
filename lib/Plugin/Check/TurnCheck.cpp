//===- TurnCheck.cpp - Running a pipelined loop on symbols ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Check/LoopCheck.h"
#include "Host/Compat.h"
#include "Machine/Effects.h"
#include "Machine/IrLoops.h"
#include "Machine/Operands.h"

using namespace llvm;

namespace optsched {

namespace {
/// A hash of an operation and of what it read.
using ValueNumber = uint64_t;
/// A variable, or a unit of a fixed register.
using Storage = uint32_t;

struct SymbolicOperation {
  /// All but its variables and its targets.
  ValueNumber Kind;
  SmallVector<Storage, 4> Reads;
  SmallVector<Storage, 2> Writes;
  bool Loads;
  bool Stores;
  bool IsOfIr;
  bool MattersOnlyIfRead;
  bool MayTrap;
};

/// A block as it was when it was read.
struct SymbolicBlock {
  /// By the block that control comes from: results, and their sources.
  DenseMap<const MachineBasicBlock *, SmallVector<std::pair<Storage, Storage>>>
      Phis;
  std::vector<SymbolicOperation> Code;
  /// Null if it has no conditional branch.
  const MachineBasicBlock *Taken = nullptr;
  const MachineBasicBlock *NotTaken = nullptr;
};

struct StoreEvent {
  ValueNumber What;
  uint32_t Turn;
  bool IsOfIr;
};

struct LoadEvent {
  uint32_t StoresBefore;
  uint32_t Turn;
  bool IsOfIr;
};

/// What a run of the loop did.
struct Trace {
  /// In no order.
  std::vector<ValueNumber> Operations;
  /// These may be left out, but never added.
  std::vector<ValueNumber> Risks;
  std::vector<ValueNumber> Tests;
  std::vector<StoreEvent> Stores;
  DenseMap<ValueNumber, LoadEvent> Loads;
  DenseMap<Storage, ValueNumber> State;
};

/// The blocks between a loop's entry and its exit.
class Passage {
public:
  Passage(const MachineBasicBlock &Entry, const MachineBasicBlock &First,
          const MachineBasicBlock &Exit);

  /// The branch goes the way of \p StaysIfTaken in all turns but the last.
  std::optional<Trace> run(uint32_t Turns, bool StaysIfTaken) const;
  std::optional<ValueNumber> read(const Trace &So, Storage Where) const;

  const MachineBasicBlock &Entry;
  const MachineBasicBlock &First;
  const MachineBasicBlock &Exit;
  DenseMap<const MachineBasicBlock *, SymbolicBlock> Blocks;
  /// The most turns for which PHIs alone can hold a value.
  uint32_t PhiCount = 0;

private:
  bool execute(const SymbolicOperation &Op, Trace &So) const;

  DenseSet<Storage> Written;
};

struct WatchedLoop {
  LoopMark Mark;
  Passage Before;
  bool StaysIfTaken;
  const MachineBasicBlock *OtherWay;
  /// The operands outside that read its results, and what they named.
  std::vector<std::pair<const MachineOperand *, Storage>> Results;
};
} // namespace

static SymbolicOperation operationOf(const MachineInstr &MI) {
  const MachineRegisterInfo &MRI = MI.getMF()->getRegInfo();
  SymbolicOperation Op{
      hash_combine(MI.getOpcode(), MI.getFlags() | MachineInstr::NoMerge |
                                       MachineInstr::NoFPExcept),
      {},
      {},
      MI.mayLoad() && !MI.isDereferenceableInvariantLoad(),
      MI.mayStore() || MI.isCall() ||
          (MI.hasUnmodeledSideEffects() && !MI.isBranch()),
      isAccessOfIr(MI),
      onlyFillsRegisters(MI),
      !MI.isCopy() && !isSpeculatable(MI)};
  for (const MachineOperand &Operand : MI.operands()) {
    if (Operand.isMBB())
      continue;
    Op.Kind = isVariable(Operand) ? hash_combine(Op.Kind, Operand.getSubReg())
                                  : hash_combine(Op.Kind, Operand);
    if (!Operand.isReg() || !Operand.getReg())
      continue;
    SmallVectorImpl<Storage> &Own =
        Operand.isDef() ? static_cast<SmallVectorImpl<Storage> &>(Op.Writes)
                        : Op.Reads;
    if (isVariable(Operand))
      Own.push_back(Operand.getReg().id());
    else if (const MCRegister Reg = Operand.getReg().asMCReg();
             !MRI.getTargetRegisterInfo()->isConstantPhysReg(Reg))
      for (const MCRegUnit Unit : MRI.getTargetRegisterInfo()->regunits(Reg))
        Own.push_back(unitNumber(Unit));
  }
  return Op;
}

static SymbolicBlock symbolicBlockOf(const MachineBasicBlock &Block) {
  SymbolicBlock Own;
  Own.NotTaken = Block.getNextNode();
  for (const MachineInstr &MI : codeOf(Block)) {
    if (MI.isPHI()) {
      for (unsigned I = 1; I < MI.getNumOperands(); I += 2)
        Own.Phis[MI.getOperand(I + 1).getMBB()].emplace_back(
            MI.getOperand(0).getReg().id(), MI.getOperand(I).getReg().id());
      continue;
    }
    for (const MachineOperand &Operand : MI.operands())
      if (Operand.isMBB())
        (MI.isUnconditionalBranch() ? Own.NotTaken : Own.Taken) =
            Operand.getMBB();
    if (!MI.isUnconditionalBranch())
      Own.Code.push_back(operationOf(MI));
  }
  return Own;
}

Passage::Passage(const MachineBasicBlock &Entry, const MachineBasicBlock &First,
                 const MachineBasicBlock &Exit)
    : Entry(Entry), First(First), Exit(Exit) {
  for (SmallVector<const MachineBasicBlock *> Left{&First}; !Left.empty();) {
    const MachineBasicBlock *Block = Left.pop_back_val();
    if (Block == &Exit || Blocks.contains(Block))
      continue;
    const SymbolicBlock &Own = Blocks[Block] = symbolicBlockOf(*Block);
    append_range(Left, Block->successors());
    for (const SymbolicOperation &Op : Own.Code)
      Written.insert(Op.Writes.begin(), Op.Writes.end());
    for (const MachineInstr &Phi : Block->phis()) {
      Written.insert(Phi.getOperand(0).getReg().id());
      PhiCount += Block->isSuccessor(Block);
    }
  }
}

std::optional<ValueNumber> Passage::read(const Trace &So, Storage Where) const {
  if (const auto It = So.State.find(Where); It != So.State.end())
    return It->second;
  if (Written.contains(Where) && Register(Where).isVirtual())
    return std::nullopt;
  return hash_value(Where);
}

bool Passage::execute(const SymbolicOperation &Op, Trace &So) const {
  ValueNumber Result = Op.Kind;
  for (const Storage Where : Op.Reads) {
    const std::optional<ValueNumber> Input = read(So, Where);
    if (!Input)
      return false;
    Result = hash_combine(Result, *Input);
  }
  const auto Turn = static_cast<uint32_t>(So.Tests.size());
  const LoadEvent Where{static_cast<uint32_t>(So.Stores.size()), Turn,
                        Op.IsOfIr};
  // Each load of one address may give another value.
  while (Op.Loads && !So.Loads.try_emplace(Result, Where).second)
    Result = hash_value(Result);
  if (Op.Stores)
    So.Stores.push_back({Result, Turn, Op.IsOfIr});
  if (!Op.MattersOnlyIfRead)
    So.Operations.push_back(Result);
  else if (Op.MayTrap)
    So.Risks.push_back(Result);
  for (const auto [Number, Where] : enumerate(Op.Writes))
    So.State[Where] = hash_combine(Result, Number);
  return true;
}

std::optional<Trace> Passage::run(uint32_t Turns, bool StaysIfTaken) const {
  Trace So;
  const MachineBasicBlock *From = &Entry;
  const MachineBasicBlock *At = &First;
  for (size_t Left = Turns + Blocks.size(); Left && Blocks.contains(At);
       --Left) {
    const SymbolicBlock &Own = Blocks.find(At)->second;
    SmallVector<std::pair<Storage, ValueNumber>> Arriving;
    for (const auto &[Result, Source] : Own.Phis.lookup(From)) {
      const std::optional<ValueNumber> Input = read(So, Source);
      if (!Input)
        return std::nullopt;
      Arriving.emplace_back(Result, *Input);
    }
    for (const auto &[Result, Input] : Arriving)
      So.State[Result] = Input;
    if (!all_of(Own.Code,
                [&](const SymbolicOperation &Op) { return execute(Op, So); }))
      return std::nullopt;
    if (Own.Taken)
      So.Tests.push_back(So.Operations.back());
    const bool IsTaken = Own.Taken && (So.Tests.size() < Turns) == StaysIfTaken;
    From = std::exchange(At, IsTaken ? Own.Taken : Own.NotTaken);
  }
  llvm::sort(So.Operations);
  llvm::sort(So.Risks);
  return At == &Exit ? std::optional(std::move(So)) : std::nullopt;
}

static Status compareMemory(const Trace &Was, const Trace &Is,
                            const LoopMark &Mark) {
  if (!std::ranges::equal(Was.Stores, Is.Stores, {}, &StoreEvent::What,
                          &StoreEvent::What))
    return fail("stores have changed their order");
  for (const auto &[What, Now] : Is.Loads) {
    const LoadEvent Own = Was.Loads.lookup(What);
    const uint32_t Seen = Now.StoresBefore;
    if (Seen > Own.StoresBefore)
      return fail("a store has passed a load");
    for (const StoreEvent &Passed :
         ArrayRef(Was.Stores).take_front(Own.StoresBefore).drop_front(Seen))
      if (!Mark.LoadsPassStores || !Own.IsOfIr || !Passed.IsOfIr ||
          Own.Turn > Passed.Turn + MaxLag)
        return fail("a load has passed a store that it may need");
  }
  return {};
}

static Status compare(const WatchedLoop &Loop) {
  const Passage &Before = Loop.Before;
  const auto First =
      find_if(Before.Entry.successors(), [&](const MachineBasicBlock *Own) {
        return Own != Loop.OtherWay;
      });
  const Passage After(Before.Entry, **First, Before.Exit);
  // From then on, every run of the loop's block is like the one before.
  const uint32_t Settled =
      std::max(Before.PhiCount, After.PhiCount) + After.Blocks.size() / 2 + 2;
  for (uint32_t Turns = 1; Turns <= Settled; ++Turns) {
    const std::optional<Trace> Was = Before.run(Turns, Loop.StaysIfTaken);
    const std::optional<Trace> Is = After.run(Turns, Loop.StaysIfTaken);
    if (!Was || !Is)
      return fail("a variable is read before it is written");
    if (Was->Tests != Is->Tests || Was->Operations != Is->Operations ||
        !std::ranges::includes(Was->Risks, Is->Risks))
      return fail("other instructions run in ", Turns, " turns of a loop");
    if (Status InOrder = compareMemory(*Was, *Is, Loop.Mark); !InOrder)
      return InOrder;
    for (const auto &[Use, Named] : Loop.Results)
      if (Before.read(*Was, Named) != After.read(*Is, Use->getReg().id()))
        return fail("a loop has another result after ", Turns, " turns");
  }
  return {};
}

static std::optional<WatchedLoop> watch(const MachineBasicBlock &Block) {
  const std::optional<LoopMark> Mark = markOf(Block);
  if (!Mark || Block.pred_size() != 2 || Block.succ_size() != 2)
    return std::nullopt;
  const MachineBasicBlock &Entry =
      **(Block.pred_begin() + (*Block.pred_begin() == &Block));
  const MachineBasicBlock &Exit =
      **(Block.succ_begin() + (*Block.succ_begin() == &Block));
  WatchedLoop Loop{*Mark, {Entry, Block, Exit}};
  Loop.StaysIfTaken = Loop.Before.Blocks[&Block].Taken == &Block;
  for (const MachineBasicBlock *Next : Entry.successors())
    if (Next != &Block)
      Loop.OtherWay = Next;
  const MachineRegisterInfo &MRI = Block.getParent()->getRegInfo();
  for (const MachineInstr &MI : Block)
    for (const MachineOperand &Def : MI.all_defs())
      if (isVariable(Def))
        for (const MachineOperand &Use : MRI.use_nodbg_operands(Def.getReg()))
          if (Use.getParent()->getParent() != &Block)
            Loop.Results.emplace_back(&Use, Use.getReg().id());
  return Loop;
}

Status checkTurns(MachineBasicBlock &Block, function_ref<void()> Change) {
  const std::optional<WatchedLoop> Loop = watch(Block);
  if (!Loop)
    return fail("a block is no marked loop");
  Change();
  return compare(*Loop);
}

} // namespace optsched

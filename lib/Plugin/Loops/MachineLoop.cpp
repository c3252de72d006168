//===- MachineLoop.cpp - From a machine loop to its model -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Loops/MachineLoop.h"
#include "Host/Compat.h"
#include "Machine/CoreModel.h"
#include "Machine/Effects.h"
#include "Machine/Operands.h"

#include "llvm/CodeGen/TargetInstrInfo.h"

using namespace llvm;

namespace optsched {

static bool canChangeTurn(const MachineInstr &MI) {
  const MachineRegisterInfo &MRI = MI.getMF()->getRegInfo();
  if (MI.isInlineAsm() || MI.isNotDuplicable() || MI.isBundled() ||
      MI.isConvergent() || endsRegion(MI) || MI.hasUnmodeledSideEffects() ||
      controlsEnvironment(MI) ||
      (MI.isMetaInstruction() && !MI.isImplicitDef()) ||
      (MI.mayLoad() && MI.mayStore()) || MI.getPreInstrSymbol() ||
      MI.getPostInstrSymbol() || MI.getPCSections())
    return false;
  // A reserved register may be read after the loop, and nothing would say so.
  return all_of(MI.operands(), [&](const MachineOperand &Operand) {
    if (!Operand.isReg())
      return !Operand.isRegMask() && !Operand.isMCSymbol();
    const Register Reg = Operand.getReg();
    return !Operand.isDef() || !Reg.isPhysical() || Operand.isDead() ||
           !MRI.isReserved(Reg.asMCReg());
  });
}

static std::optional<MachineLoopBody> bodyOf(MachineBasicBlock &Block,
                                             const LoopMark &Mark) {
  if (Block.succ_size() != 2 || Block.pred_size() != 2 ||
      Block.hasAddressTaken() ||
      any_of(Block.predecessors(),
             [](const MachineBasicBlock *Entry) {
               return Entry->succ_size() > 2;
             }) ||
      // An instruction that became a loop of its own is no turn of the IR's.
      count_if(*Block.getParent(),
               [&](const MachineBasicBlock &Other) {
                 return Other.getBasicBlock() == Block.getBasicBlock();
               }) != 1 ||
      any_of(Block.successors(), [](const MachineBasicBlock *Next) {
        return !Next->livein_empty();
      }))
    return std::nullopt;
  MachineLoopBody Loop{&Block, Mark};
  for (MachineInstr &MI : codeOf(Block)) {
    if (MI.isPHI() &&
        (MI.getOperand(1).getSubReg() || MI.getOperand(3).getSubReg()))
      return std::nullopt;
    if (!MI.isPHI() && !MI.isUnconditionalBranch())
      Loop.Code.push_back(&MI);
  }
  if (Loop.Code.empty() || !Loop.Code.back()->isConditionalBranch() ||
      !all_of(make_pointee_range(drop_end(Loop.Code)), canChangeTurn))
    return std::nullopt;
  return Loop;
}

std::optional<MachineLoopBody> findLoop(MachineFunction &MF, uint32_t Number) {
  for (MachineBasicBlock &Block : MF)
    if (const std::optional<LoopMark> Mark = markOf(Block);
        Mark && Mark->Number == Number)
      return bodyOf(Block, *Mark);
  return std::nullopt;
}

MachineOperand &incoming(MachineInstr &Phi, bool FromLoop) {
  const bool FirstIsLoop = Phi.getOperand(2).getMBB() == Phi.getParent();
  return Phi.getOperand(FirstIsLoop == FromLoop ? 1 : 3);
}

Source sourceOf(Register Reg, const MachineBasicBlock &Loop) {
  const MachineRegisterInfo &MRI = Loop.getParent()->getRegInfo();
  // PHIs that only feed each other hold what came from before the loop.
  SmallPtrSet<const MachineInstr *, 4> Phis;
  for (MachineInstr *Def = MRI.getVRegDef(Reg);
       Def && Def->getParent() == &Loop; Def = MRI.getVRegDef(Reg)) {
    if (!Def->isPHI())
      return {Reg, Def, static_cast<uint32_t>(Phis.size())};
    if (!Phis.insert(Def).second)
      break;
    Reg = incoming(*Def, /*FromLoop=*/true).getReg();
  }
  return {Reg};
}

namespace {
class ModelBuilder {
public:
  ModelBuilder(const MachineLoopBody &Loop, RegisterBanks &Banks);

  LoopModel Model;

private:
  const MachineOperand *renamedBy(const MachineInstr &MI);
  LoopValue *valueOf(const Source &From);
  void addRead(NodeId N, const MachineOperand &Use);
  const MachineInstr *timedAs(const MachineInstr &MI);
  void addClaims();
  void addFixedRegisters();
  void addMemoryEdges();

  const MachineLoopBody &Loop;
  const ArrayRef<MachineInstr *> Code;
  const MachineRegisterInfo &MRI;
  RegisterBanks &Banks;
  CoreModel Core;
  /// Lies outside the function.
  MachineBasicBlock &Scratch;
  /// For each node, what the core will run.
  std::vector<const MachineInstr *> Timed;
  DenseMap<const MachineInstr *, NodeId> Nodes;
  DenseMap<Register, ValueId> Values;
};
} // namespace

/// The operand that \p MI only gives another name, which the allocator undoes.
const MachineOperand *ModelBuilder::renamedBy(const MachineInstr &MI) {
  if (!MI.isCopyLike())
    return nullptr;
  const MachineOperand &From = MI.getOperand(MI.isCopy() ? 1 : 2);
  if (!isVariable(From) || !isVariable(MI.getOperand(0)))
    return nullptr;
  const uint8_t Bank = Banks.footprint(From.getReg()).Bank;
  return Bank == Banks.footprint(MI.getOperand(0).getReg()).Bank ? &From
                                                                 : nullptr;
}

/// A copy to another bank becomes an instruction that takes far longer.
const MachineInstr *ModelBuilder::timedAs(const MachineInstr &MI) {
  if (!MI.isFullCopy() || renamedBy(MI) || !all_of(MI.operands(), isVariable))
    return &MI;
  const auto FirstOf = [&](unsigned Operand) {
    return MRI.getRegClass(MI.getOperand(Operand).getReg())->getRegister(0);
  };
  MI.getMF()->getSubtarget().getInstrInfo()->copyPhysReg(
      Scratch, Scratch.end(), {}, FirstOf(0), FirstOf(1), /*KillSrc=*/false);
  return &Scratch.back();
}

LoopValue *ModelBuilder::valueOf(const Source &From) {
  const Footprint &Print = Banks.footprint(From.Reg);
  if (Print.Pieces.empty())
    return nullptr;
  const auto [It, IsNew] = Values.try_emplace(From.Reg, Model.Values.size());
  const NodeId Def = From.Def ? Nodes[From.Def] : NoNode;
  if (IsNew)
    Model.Values.push_back(
        {{Print.Bank, static_cast<uint8_t>(Print.Pieces.size())}, Def, Def});
  return &Model.Values[It->second];
}

void ModelBuilder::addRead(NodeId N, const MachineOperand &Use) {
  Source From = sourceOf(Use.getReg(), *Loop.Block);
  if (From.Def)
    Model.Edges.push_back({Nodes[From.Def], N, From.Distance});
  if (renamedBy(*Code[N])) {
    if (From.Def && !From.Distance)
      Model.Adjacent.emplace_back(Nodes[From.Def], N);
    return;
  }
  for (size_t Left = Code.size(); Left && From.Def && renamedBy(*From.Def);
       --Left) {
    const uint32_t Distance = From.Distance;
    From = sourceOf(renamedBy(*From.Def)->getReg(), *Loop.Block);
    From.Distance += Distance;
  }
  if (From.Def && (From.Def->isImplicitDef() || renamedBy(*From.Def)))
    return;
  if (LoopValue *Read = valueOf(From))
    Read->Reads.emplace_back(N, From.Distance);
  if (!From.Def)
    return;
  const NodeId Writer = Nodes[From.Def];
  const unsigned Latency = Core.latencyBetween(
      Timed[Writer]->getOperand(MRI.getOneDef(From.Reg)->getOperandNo()),
      Timed[N]->getOperand(Use.getOperandNo()),
      Model.Body.Nodes[Writer].Latency);
  Model.Edges.push_back(
      {Writer, N, From.Distance, saturateToByte(Latency), true});
}

/// A result takes over the register of its tied operand, if nothing else reads
/// that.
void ModelBuilder::addClaims() {
  for (const MachineInstr *MI : Code)
    for (const MachineOperand &Def : MI->all_defs()) {
      if (!Def.isTied() || !Values.contains(Def.getReg()))
        continue;
      const Register Tied =
          MI->getOperand(MI->findTiedOperandIdx(Def.getOperandNo())).getReg();
      if (const auto It = Values.find(Tied); It != Values.end())
        if (const LoopValue &Old = Model.Values[It->second];
            Old.Def != NoNode && Old.Reads.size() == 1)
          Model.Values[Values[Def.getReg()]].Claimer = Old.Claimer;
    }
}

/// The flags cannot be renamed, so their writer and its readers stay together,
/// unless only the branch needs them.
void ModelBuilder::addFixedRegisters() {
  const TargetRegisterInfo &TRI = *MRI.getTargetRegisterInfo();
  DenseMap<unsigned, std::pair<NodeId, unsigned>> Writers;
  const auto UnitsOf = [&](const MachineOperand &Operand) {
    SmallVector<unsigned> Units;
    if (const Register Reg = Operand.getReg();
        Reg.isPhysical() && !TRI.isConstantPhysReg(Reg.asMCReg()))
      for (const MCRegUnit Unit : TRI.regunits(Reg.asMCReg()))
        Units.push_back(unitNumber(Unit));
    return Units;
  };
  for (NodeId N = 0; N < Code.size(); ++N) {
    for (const MachineOperand &Use : Code[N]->all_uses())
      for (const unsigned Unit : UnitsOf(Use)) {
        if (!Writers.contains(Unit))
          continue;
        const auto [Writer, Operand] = Writers[Unit];
        const bool IsBranch = N + 1 == Code.size();
        const bool IsAlone =
            IsBranch && count_if(Code, [&](const MachineInstr *MI) {
                          return MI->modifiesRegister(Use.getReg(), &TRI) ||
                                 MI->readsRegister(Use.getReg(), &TRI);
                        }) == 2;
        if (!IsAlone)
          Model.Adjacent.emplace_back(Writer, N);
        // A later search moves the comparison away from the branch.
        Model.Edges.push_back(
            {Writer, N, 0,
             saturateToByte(IsAlone ? Core.latencyBetween(
                                          Code[Writer]->getOperand(Operand),
                                          Use, Model.Body.Nodes[Writer].Latency)
                                    : 1),
             IsAlone || !IsBranch});
      }
    for (const MachineOperand &Def : Code[N]->all_defs())
      for (const unsigned Unit : UnitsOf(Def))
        Writers[Unit] = {N, Def.getOperandNo()};
  }
}

/// Stores keep their order, and follow every load that they followed.
void ModelBuilder::addMemoryEdges() {
  std::vector<NodeId> Stores;
  for (NodeId N = 0; N < Code.size(); ++N)
    if (Code[N]->mayStore())
      Stores.push_back(N);
  if (Stores.empty())
    return;
  const bool LoadsPass =
      Loop.Mark.LoadsPassStores &&
      all_of(Stores, [&](NodeId N) { return isAccessOfIr(*Code[N]); });
  for (NodeId N = 0; N < Code.size(); ++N) {
    const MachineInstr &MI = *Code[N];
    if (!MI.mayLoadOrStore() || MI.isDereferenceableInvariantLoad())
      continue;
    const auto Next = upper_bound(Stores, N);
    const bool IsLast = Next == Stores.end();
    Model.Edges.push_back({N, IsLast ? Stores.front() : *Next, IsLast});
    // The checker tells two loads of one address apart by their order.
    for (NodeId Other = 0; Other < N; ++Other)
      if (Code[Other]->isIdenticalTo(MI, MachineInstr::IgnoreVRegDefs))
        Model.Edges.insert(Model.Edges.end(), {{Other, N}, {N, Other, 1}});
    const bool IsFirst = Next == Stores.begin();
    if (MI.mayLoad() && !(LoadsPass && isAccessOfIr(MI)))
      Model.Edges.push_back({IsFirst ? Stores.back() : Next[-1], N, IsFirst});
  }
}

ModelBuilder::ModelBuilder(const MachineLoopBody &Loop, RegisterBanks &Banks)
    : Loop(Loop), Code(Loop.Code), MRI(Loop.Block->getParent()->getRegInfo()),
      Banks(Banks), Core(CoreModel::allFor(*Loop.Block->getParent()).front()),
      Scratch(*Loop.Block->getParent()->CreateMachineBasicBlock()) {
  Model.Body.Banks = Banks.banks();
  for (const MachineInstr *MI : Code) {
    Nodes.try_emplace(MI, Nodes.size());
    Timed.push_back(timedAs(*MI));
    Model.Body.Nodes.push_back(
        {.Slots = !renamedBy(*MI) && (MI->isCopy() || !MI->isTransient())});
  }
  Core.describe(Timed, Model.Body);
  for (NodeId N = 0; N < Code.size(); ++N) {
    for (const MachineOperand &Use : Code[N]->all_uses())
      if (isVariable(Use))
        addRead(N, Use);
    for (const MachineOperand &Def : Code[N]->all_defs())
      if (isVariable(Def) && !renamedBy(*Code[N]) && !Code[N]->isImplicitDef())
        valueOf({Def.getReg(), Code[N]});
  }
  addClaims();
  addFixedRegisters();
  addMemoryEdges();
  Scratch.clear();
}

LoopModel modelOf(const MachineLoopBody &Loop, RegisterBanks &Banks) {
  return ModelBuilder(Loop, Banks).Model;
}

} // namespace optsched

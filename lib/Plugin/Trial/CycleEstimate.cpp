//===- CycleEstimate.cpp - The time of allocated code ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host/Compat.h"
#include "Machine/X86Instructions.h"
#include "Trial/CodeMeter.h"
#include "optsched/Cost/Estimate.h"

#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/PseudoSourceValue.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/IR/Instruction.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace optsched {

/// Cores rename it apart from the other flags. No register has this unit.
constexpr unsigned OverflowFlag = 1 << 30;

namespace {

class BlockGraph : public AllocatedBlock {
public:
  BlockGraph(const MachineBasicBlock &Block, CoreModel &Core,
             bool FollowsPointers);

private:
  /// A slot of the frame, or a pointer with an offset. Null if it is neither.
  using Address = std::pair<const void *, int64_t>;
  Address addressOf(const MachineMemOperand &Access) const;

  void addRegisterEdges(NodeId N, std::vector<Edge> &Edges) const;
  void addMemoryEdges(NodeId N, std::vector<Edge> &Edges);
  void noteWrites(NodeId N);

  const MachineRegisterInfo &MRI;
  const TargetRegisterInfo &TRI;
  const CoreModel &Core;
  /// By register unit: a node, and its operand.
  DenseMap<unsigned, std::pair<NodeId, unsigned>> LastWrite;
  DenseMap<Address, NodeId> LastStore;
  const bool FollowsPointers;
};

} // namespace

/// Where LLVM does not track a tuple's members, it names the whole tuple on
/// each instruction that touches one. A core waits for no such operand.
static bool onlyMarksTuple(const MachineOperand &Operand,
                           const TargetRegisterInfo &TRI) {
  const MachineInstr &MI = *Operand.getParent();
  return Operand.isImplicit() &&
         !MI.getMF()->getRegInfo().subRegLivenessEnabled() &&
         !MI.getMF()->getTarget().getTargetTriple().isX86() &&
         any_of(MI.explicit_operands(), [&](const MachineOperand &Named) {
           return Named.isReg() && Named.getReg() &&
                  TRI.isSubRegister(Operand.getReg(), Named.getReg());
         });
}

void BlockGraph::addRegisterEdges(NodeId N, std::vector<Edge> &Edges) const {
  const MachineInstr &MI = *Code[N];
  for (const MachineOperand &Use : MI.all_uses()) {
    if (!Use.getReg() || Use.isUndef() || onlyMarksTuple(Use, TRI) ||
        MRI.isConstantPhysReg(Use.getReg().asMCReg()))
      continue;
    NodeId Previous = NoNode;
    for (const MCRegUnit Unit : TRI.regunits(Use.getReg().asMCReg())) {
      const bool IsOverflow = Use.isImplicit() && passesCarry(MI);
      const auto It =
          LastWrite.find(IsOverflow ? OverflowFlag : unitNumber(Unit));
      if (It == LastWrite.end() || It->second.first == Previous)
        continue;
      const auto [Writer, Operand] = It->second;
      Previous = Writer;
      Edges.push_back({Writer, saturateToByte(Core.latencyBetween(
                                   Code[Writer]->getOperand(Operand), Use,
                                   R.Nodes[Writer].Latency))});
    }
  }
}

BlockGraph::Address
BlockGraph::addressOf(const MachineMemOperand &Access) const {
  if (isa_and_nonnull<FixedStackPseudoSourceValue>(Access.getPseudoValue()))
    return {Access.getPseudoValue(), 0};
  // One that the block computes is another in each turn.
  const auto *Computed = dyn_cast_or_null<Instruction>(Access.getValue());
  if (!FollowsPointers ||
      (Computed &&
       Computed->getParent() == Code[0]->getParent()->getBasicBlock()))
    return {};
  return {Access.getValue(), Access.getOffset()};
}

void BlockGraph::addMemoryEdges(NodeId N, std::vector<Edge> &Edges) {
  for (const MachineMemOperand *Access : Code[N]->memoperands()) {
    const auto It = LastStore.find(addressOf(*Access));
    if (!Access->isLoad() || It == LastStore.end())
      continue;
    const bool IsVector =
        any_of(Code[It->second]->all_uses(), [&](const MachineOperand &Use) {
          return Use.getReg() &&
                 StringRef(TRI.getName(Use.getReg())).contains("MM");
        });
    const uint8_t Forwarding = R.Core.ForwardLatency[IsVector];
    // A plain load's own latency is a part of that.
    uint8_t &Own = R.Nodes[N].Latency;
    const bool Folds = Core.foldedLoadCycles(*Code[N]);
    Own = Folds ? Own : std::min(Own, Forwarding);
    Edges.push_back(
        {It->second, saturateToByte(Forwarding - (Folds ? 0 : Own))});
  }
}

void BlockGraph::noteWrites(NodeId N) {
  const MachineInstr &MI = *Code[N];
  const MachineOperand *Flags = flagsOperand(MI, /*IsDef=*/true);
  for (const MachineOperand &Def : MI.all_defs()) {
    // Cores track the stack pointer's pushes and pops without waiting.
    if (!Def.getReg() || MI.isCall() || onlyMarksTuple(Def, TRI) ||
        (R.Core.ReorderWindow && MRI.isReserved(Def.getReg().asMCReg())))
      continue;
    const bool IsFlags = &Def == Flags;
    if (IsFlags && !isAdcx(MI))
      LastWrite[OverflowFlag] = {N, Def.getOperandNo()};
    if (IsFlags && passesCarry(MI))
      continue;
    for (const MCRegUnit Unit : TRI.regunits(Def.getReg().asMCReg()))
      LastWrite[unitNumber(Unit)] = {N, Def.getOperandNo()};
  }
  for (const MachineMemOperand *Access : MI.memoperands())
    if (const Address Where = addressOf(*Access);
        Access->isStore() && Where.first)
      LastStore[Where] = N;
}

BlockGraph::BlockGraph(const MachineBasicBlock &Block, CoreModel &Core,
                       bool FollowsPointers)
    : MRI(Block.getParent()->getRegInfo()), TRI(*MRI.getTargetRegisterInfo()),
      Core(Core), FollowsPointers(FollowsPointers) {
  for (const MachineInstr &MI : Block.instrs())
    if (!MI.isMetaInstruction() && !MI.isBundle())
      Code.push_back(&MI);
  Core.describe(Code, R);
  if (Block.isSuccessor(&Block))
    for (NodeId N = 0; N < R.size(); ++N)
      noteWrites(N);
  std::vector<Edge> Edges;
  for (NodeId N = 0; N < R.size(); ++N) {
    addRegisterEdges(N, Edges);
    addMemoryEdges(N, Edges);
    for (const Edge &E : Edges)
      if (E.Other >= N)
        R.Carried.push_back({E.Other, N, E.Latency});
    std::erase_if(Edges, [&](const Edge &E) { return E.Other >= N; });
    appendEdges(R.Preds, Edges);
    // Its spill code is there already, so it needs no values.
    R.Defs.close();
    R.Uses.close();
    noteWrites(N);
  }
}

AllocatedBlock graphOf(const MachineBasicBlock &Block, CoreModel &Core,
                       bool FollowsPointers) {
  BlockGraph Built(Block, Core, FollowsPointers);
  return {std::move(Built.R), std::move(Built.Code)};
}

/// How often a spill or a reload splits a cache line, over the places that the
/// stack may have in one. A store counts three times.
static double splitsOf(const MachineInstr &MI) {
  constexpr double LineBytes = 64;
  double Splits = 0;
  for (const MachineMemOperand *Access : MI.memoperands()) {
    if (!isa_and_nonnull<FixedStackPseudoSourceValue>(
            Access->getPseudoValue()) ||
        !asSize(Access->getSize()).hasValue())
      continue;
    const uint64_t Size =
        asSize(Access->getSize()).getValue().getKnownMinValue();
    const uint64_t Aligned = std::max<uint64_t>(Access->getAlign().value(), 16);
    Splits += static_cast<double>(Size - std::min(Size, Aligned)) / LineBytes *
              (Access->isStore() ? 3 : 1);
  }
  return Splits;
}

CycleTerms estimateCycles(const MachineBasicBlock &Block, CoreModel &Core) {
  const AllocatedBlock Graph = graphOf(Block, Core, /*FollowsPointers=*/false);
  CycleTerms Terms = estimateCycles(Graph.R, Graph.R.incumbent(), {});
  if (Core.isCorrected())
    for (const MachineInstr *MI : Graph.Code)
      Terms.Splits += splitsOf(*MI);
  return Terms;
}

} // namespace optsched

//===- CycleEstimate.cpp - Cycles of allocated code -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host/Compat.h"
#include "Trial/CodeMeter.h"

#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/PseudoSourceValue.h"

#include <cmath>
#include <queue>

using namespace llvm;

namespace optsched {

namespace {
class Pipeline {
public:
  Pipeline(const MachineFunction &MF, const TargetSchedModel &Model)
      : MRI(MF.getRegInfo()), Model(Model), InOrder(isInOrder(Model)),
        Ports(Model.getNumProcResourceKinds()) {}

  void run(const MachineBasicBlock &Block);
  double issued() const { return Clock; }
  double finished() const { return std::max(Clock, Finish); }

private:
  struct Write {
    const MachineInstr *MI;
    unsigned Operand;
    double Start;
  };

  double operandsReady(const MachineInstr &MI) const;
  double claimPorts(const MCSchedClassDesc *Class, double Ready);
  void execute(const MachineInstr &MI);

  const MachineRegisterInfo &MRI;
  const TargetSchedModel &Model;
  const bool InOrder;
  /// When the next micro-op can enter the core.
  double Clock = 0;
  double Finish = 0;
  /// When the latest instruction that must finish in order does.
  double WrittenBack = 0;
  /// For each resource, when each of its units is next free.
  std::vector<SmallVector<double, 4>> Ports;
  /// For each micro-op so far, when it leaves the reorder window.
  std::vector<double> Retired;
  /// When each instruction that may still be waiting for operands starts.
  std::priority_queue<double, std::vector<double>, std::greater<>> Waiting;
  DenseMap<unsigned, Write> LastWrite;
  DenseMap<const PseudoSourceValue *, double> SlotWritten;
};
} // namespace

double Pipeline::operandsReady(const MachineInstr &MI) const {
  double Ready = 0;
  for (const MachineOperand &Use : MI.all_uses()) {
    if (!Use.getReg() || Use.isUndef() ||
        MRI.isConstantPhysReg(Use.getReg().asMCReg()))
      continue;
    const MachineInstr *Previous = nullptr;
    for (const MCRegUnit Unit :
         MRI.getTargetRegisterInfo()->regunits(Use.getReg().asMCReg())) {
      const auto It = LastWrite.find(unitNumber(Unit));
      if (It == LastWrite.end() || It->second.MI == Previous)
        continue;
      const Write &Source = It->second;
      Previous = Source.MI;
      Ready = std::max(Ready, Source.Start + Model.computeOperandLatency(
                                                 Source.MI, Source.Operand, &MI,
                                                 Use.getOperandNo()));
    }
  }
  for (const MachineMemOperand *Access : MI.memoperands())
    if (Access->isLoad())
      Ready = std::max(Ready, SlotWritten.lookup(Access->getPseudoValue()));
  return Ready;
}

/// Returns when the instruction starts. Out of order, a waiting instruction
/// does not block its port, so a port is a queue of work that starts at issue.
double Pipeline::claimPorts(const MCSchedClassDesc *Class, double Ready) {
  if (!Class)
    return Ready;
  const auto Uses = make_range(Model.getWriteProcResBegin(Class),
                               Model.getWriteProcResEnd(Class));
  const auto FreestUnit = [&](const MCWriteProcResEntry &Use) -> double & {
    SmallVectorImpl<double> &Units = Ports[Use.ProcResourceIdx];
    Units.resize(
        std::max(Model.getProcResource(Use.ProcResourceIdx)->NumUnits, 1U));
    return *std::ranges::min_element(Units);
  };
  double Start = Ready;
  for (const MCWriteProcResEntry &Use : Uses)
    if (Use.ReleaseAtCycle)
      Start = std::max(Start, FreestUnit(Use) - Use.AcquireAtCycle);
  for (const MCWriteProcResEntry &Use : Uses) {
    if (!Use.ReleaseAtCycle)
      continue;
    double &Free = FreestUnit(Use);
    Free = (InOrder ? Start : std::max(Free, std::floor(Clock))) +
           Use.ReleaseAtCycle;
  }
  return Start;
}

void Pipeline::execute(const MachineInstr &MI) {
  const MCSchedClassDesc *Class = schedClassOf(MI, Model);
  const unsigned MicroOps = std::max(Model.getNumMicroOps(&MI, Class), 1U);
  const size_t Window = Model.getMicroOpBufferSize();
  if (!InOrder && Retired.size() >= Window)
    Clock = std::max(Clock, Retired[Retired.size() - Window]);

  // Real cores let only about a third of their window wait for operands.
  const size_t Stations = std::max<size_t>(Window / 3, 4);
  for (; !InOrder && Waiting.size() >= Stations; Waiting.pop())
    Clock = std::max(Clock, Waiting.top());

  // An in-order core also holds an instruction back that would finish ahead of
  // an earlier one, unless its model allows that.
  const bool FinishesInOrder =
      InOrder && !MI.isCall() && Class && !Class->RetireOOO;
  const double Latency = Model.computeInstrLatency(&MI);
  const double Start = claimPorts(
      Class, std::max({std::floor(Clock), operandsReady(MI),
                       FinishesInOrder ? WrittenBack - Latency : 0}));
  if (FinishesInOrder)
    WrittenBack = Start + Latency;
  if (InOrder)
    Clock = std::max(Clock, Start);
  else
    Waiting.push(Start);
  Clock += static_cast<double>(MicroOps) / Model.getIssueWidth();

  const bool HasResult = !MI.isCall() && !MI.mayStore();
  Finish = std::max(Finish, Start + (HasResult ? Latency : 1));
  if (!InOrder)
    Retired.insert(Retired.end(), MicroOps, Finish);

  for (const MachineOperand &Def : MI.all_defs()) {
    // Cores track the stack pointer's pushes and pops without waiting.
    if (!Def.getReg() || MI.isCall() ||
        (!InOrder && MRI.isReserved(Def.getReg().asMCReg())))
      continue;
    for (const MCRegUnit Unit :
         MRI.getTargetRegisterInfo()->regunits(Def.getReg().asMCReg()))
      LastWrite[unitNumber(Unit)] = {&MI, Def.getOperandNo(), Start};
  }
  for (const MachineMemOperand *Access : MI.memoperands())
    if (Access->isStore() &&
        isa_and_nonnull<FixedStackPseudoSourceValue>(Access->getPseudoValue()))
      SlotWritten[Access->getPseudoValue()] = Start + 1;
}

void Pipeline::run(const MachineBasicBlock &Block) {
  for (const MachineInstr &MI : Block.instrs())
    if (!MI.isMetaInstruction() && !MI.isBundle())
      execute(MI);
}

double estimateCycles(const MachineBasicBlock &Block,
                      const TargetSchedModel &Model) {
  Pipeline Core(*Block.getParent(), Model);
  Core.run(Block);
  if (!Block.isSuccessor(&Block)) {
    // An out-of-order core overlaps part of the tail with what follows.
    return isInOrder(Model) ? Core.finished()
                            : (Core.issued() + Core.finished()) / 2;
  }
  // Short loops need more iterations to fill the window.
  const int Repeats = isInOrder(Model) || Core.issued() > 100 ? 1 : 4;
  const double Warm = Core.finished();
  for (int I = 0; I < Repeats; ++I)
    Core.run(Block);
  return (Core.finished() - Warm) / Repeats;
}

} // namespace optsched

//===- CoreModel.cpp - Instructions as micro-ops --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Machine/CoreModel.h"
#include "Host/Compat.h"
#include "Machine/X86Instructions.h"

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

#include <bit>
#include <numeric>

using namespace llvm;

namespace optsched {

CoreModel::CoreModel(const MachineFunction &MF, std::optional<X86Core> X86)
    : X86(X86) {
  Model.init(&MF.getSubtarget());
  if (X86 && X86->Model)
    adoptModelOf(X86->Model, Model);
  ResourcePorts.resize(Model.getNumProcResourceKinds());
  if (!X86)
    return;
  ServesMemory.resize(ResourcePorts.size());
  LoadPorts = newPorts("Load", X86->LoadPorts);
  StorePorts = newPorts("Store", X86->StorePorts);
  DividerPort = newPorts("Divider", 1);
  ExtraAluPorts = newPorts("ExtraALU", X86->ExtraAlus);
}

SmallVector<CoreModel, 2> CoreModel::allFor(const MachineFunction &MF) {
  const TargetSubtargetInfo &Subtarget = MF.getSubtarget();
  SmallVector<CoreModel, 2> Cores;
  if (!Subtarget.getTargetTriple().isX86() ||
      Subtarget.getSchedModel().MicroOpBufferSize <= 1)
    Cores.push_back({MF, std::nullopt});
  else
    for (const X86Core &Own : x86CoresFor(Subtarget.getTuneCPU()))
      Cores.push_back({MF, Own});
  for (CoreModel &Own : Cores)
    Own.Share /= static_cast<double>(Cores.size());
  if (isInOrder(Cores[0].Model) && !Subtarget.getTargetTriple().isAMDGPU()) {
    Cores.push_back({MF, std::nullopt});
    Cores[0].IsStrict = true;
    Cores[1].Share = RelaxedCoreShare;
    Cores[0].Share -= RelaxedCoreShare;
  }
  return Cores;
}

StringRef CoreModel::name() const {
  const StringRef Tuning = Model.getSubtargetInfo()->getTuneCPU();
  return X86 && x86CoresFor(Tuning).size() > 1 ? X86->Model : Tuning;
}

std::string CoreModel::portName(unsigned Port) const {
  for (const auto [Bit, Name] : zip(Bits, PortNames))
    if (Bit == 1U << Port)
      return Name.second ? concat(Name.first, ".", *Name.second) : Name.first;
  return "";
}

uint64_t CoreModel::newPorts(const char *Name, unsigned Count) {
  const size_t First = PortNames.size();
  if (First + Count >= 64)
    return 0;
  for (unsigned Unit = 0; Unit < Count; ++Unit)
    PortNames.emplace_back(Name,
                           Count > 1 ? std::optional(Unit) : std::nullopt);
  return maskTrailingOnes<uint64_t>(Count) << First;
}

uint64_t CoreModel::portsOf(unsigned Resource) {
  std::optional<uint64_t> &Ports = ResourcePorts[Resource];
  if (Ports)
    return *Ports;
  const MCProcResourceDesc &Own = *Model.getProcResource(Resource);
  if (!Own.SubUnitsIdxBegin)
    return Ports.emplace(newPorts(Own.Name, Own.NumUnits));
  uint64_t Union = 0;
  unsigned Alus = 0;
  for (const unsigned Unit : ArrayRef(Own.SubUnitsIdxBegin, Own.NumUnits)) {
    Union |= portsOf(Unit);
    Alus += StringRef(Model.getProcResource(Unit)->Name).contains("ALU");
  }
  // Every group of all four gets them, so that one still contains the other.
  return Ports.emplace(Union | (Alus >= 4 ? ExtraAluPorts : 0));
}

/// Of the narrowest resource whose name holds \p Name.
uint64_t CoreModel::portsNamed(StringRef Name) {
  unsigned Best = 0;
  for (const unsigned Resource : seq(1U, Model.getNumProcResourceKinds()))
    if (const MCProcResourceDesc &Own = *Model.getProcResource(Resource);
        StringRef(Own.Name).contains(Name) &&
        (!Best || Own.NumUnits < Model.getProcResource(Best)->NumUnits))
      Best = Resource;
  return Best ? portsOf(Best) : 0;
}

bool CoreModel::isForMemory(unsigned Resource) {
  std::optional<bool> &Known = ServesMemory[Resource];
  if (!Known)
    Known = servesMemory(Model.getProcResource(Resource)->Name);
  return *Known;
}

CoreModel::PortUses CoreModel::modelledUses(const MachineInstr &MI) {
  PortUses Uses;
  const std::optional<MCSchedClassDesc> Class = schedClassOf(MI, Model);
  if (!Class)
    return Uses;
  uint64_t MemoryPorts = 0;
  for (const MCWriteProcResEntry &Use :
       make_range(Model.getWriteProcResBegin(&*Class),
                  Model.getWriteProcResEnd(&*Class))) {
    const uint64_t Ports = portsOf(Use.ProcResourceIdx);
    if (X86 && isForMemory(Use.ProcResourceIdx))
      MemoryPorts |= Ports;
    Uses.push_back(
        {Ports, Use.ReleaseAtCycle - Use.AcquireAtCycle, Use.AcquireAtCycle});
  }
  // A group's cycles include those of its parts.
  std::ranges::sort(Uses, {}, [](const PortUse &Own) {
    return std::tuple(std::popcount(Own.Ports), Own.Ports, Own.Cycles,
                      Own.Delay);
  });
  for (PortUse &Group : Uses)
    for (const PortUse &Part : make_range(Uses.begin(), &Group))
      if (!(Part.Ports & ~Group.Ports))
        Group.Cycles -= std::max(Part.Cycles, 0);
  erase_if(Uses, [&](const PortUse &Own) {
    return !Own.Ports || Own.Cycles <= 0 || (Own.Ports & MemoryPorts);
  });
  return Uses;
}

unsigned CoreModel::foldedLoadCycles(const MachineInstr &MI) const {
  int Cycles = 0;
  if (const std::optional<MCSchedClassDesc> Class =
          X86 && MI.mayLoad() ? schedClassOf(MI, Model) : std::nullopt)
    for (const MCReadAdvanceEntry &Read :
         Model.getSubtargetInfo()->getReadAdvanceEntries(*Class))
      Cycles = std::max(Cycles, Read.Cycles);
  return Cycles;
}

unsigned CoreModel::addressLead(const MachineInstr &MI, Register Reg) const {
  for (const auto [Operand, Info] : zip(MI.operands(), MI.getDesc().operands()))
    if (Info.OperandType == MCOI::OPERAND_MEMORY && Operand.isReg() &&
        Operand.getReg() == Reg)
      return foldedLoadCycles(MI);
  return 0;
}

unsigned CoreModel::latencyBetween(const MachineOperand &Def,
                                   const MachineOperand &Use,
                                   unsigned Own) const {
  // For llvm-mca, the flags come with the last result.
  if (isCorrected() || !Own || (IsStrict && Def.isImplicit()))
    return Own + addressLead(*Use.getParent(), Use.getReg());
  return Model.computeOperandLatency(Def.getParent(), Def.getOperandNo(),
                                     Use.getParent(), Use.getOperandNo());
}

void CoreModel::correct(const MachineInstr &MI, Node &Timing, PortUses &Uses) {
  const StringRef Name = opcodeName(MI);
  const bool IsWide = Name.contains("Zr") || Name.contains("Zm");
  const bool IsPacked512 =
      IsWide && !Name.contains("SSZ") && !Name.contains("SDZ");
  const int Load = static_cast<int>(foldedLoadCycles(MI));
  // A load or a store is issued together with what computes.
  int Slots = Timing.Slots - (Load > 0) - MI.mayStore();
  int Latency = Timing.Latency - Load;
  if (X86->HasFullWidth && IsPacked512)
    for (PortUse &Own : Uses)
      Own.Cycles = (Own.Cycles + 1) / 2;
  const Correction *Known = findCorrection(*X86, Name);
  if (Known && Known->Resource) {
    Uses.assign({{portsNamed(Known->Resource)}});
    Slots = Known->Slots;
  }
  // With these, an index is one register more than a micro-op can hold.
  if (const std::optional<unsigned> Address = addressOperand(MI);
      Address && !X86->IndexIsFree &&
      MI.getOperand(*Address + X86Index).getReg() &&
      is_contained<StringRef>({"MULX", "ADC6", "ADCX", "ADOX", "SBB6"},
                              Name.take_front(4)))
    ++Slots;
  if (Known && Known->Latency)
    Latency =
        Known->Latency +
        (MI.mayLoad() && !Load ? Model.getMCSchedModel()->LoadLatency : 0);
  if (Known && Known->DividerCycles)
    Uses.push_back({DividerPort, Known->DividerCycles});
  if (Name.starts_with("V") && !Uses.empty())
    Latency = std::max<int>(Latency, X86->LeastVectorLatency);
  // Several cycles on a group of ports are as many micro-ops.
  for (size_t I = 0; I < Uses.size(); ++I)
    if (!std::has_single_bit(Uses[I].Ports) && Uses[I].Cycles <= 4)
      Uses.append(std::exchange(Uses[I].Cycles, 1) - 1, {Uses[I].Ports});
  if (MI.mayLoad())
    Uses.insert(Uses.begin(), {LoadPorts, 1, -Load});
  if (MI.mayStore())
    Uses.push_back({StorePorts, IsPacked512 && X86->StorePorts > 1 ? 2 : 1});
  Timing.Slots = saturateToByte(std::max(Slots, 1));
  Timing.Latency = saturateToByte(Latency);
}

uint8_t CoreModel::issueRules(const MachineInstr &MI,
                              const MCSchedClassDesc &Class,
                              unsigned Latency) const {
  const unsigned Width = Model.getIssueWidth();
  const uint8_t Begins =
      Width > 1 && (Class.BeginGroup || Class.NumMicroOps == Width)
          ? BeginsCycle
          : 0;
  if (Class.RetireOOO || !IsStrict)
    return Begins;
  unsigned First = Latency;
  for (const unsigned Def :
       seq(0U, std::min<unsigned>(Class.NumWriteLatencyEntries,
                                  MI.getNumExplicitDefs())))
    First = std::min<unsigned>(
        First,
        Model.getSubtargetInfo()->getWriteLatencyEntry(&Class, Def)->Cycles);
  return Begins + FinishesInOrder +
         std::min(Latency - First, MaxEarlyCycles) * WritesEarly;
}

Machine CoreModel::limits() const {
  const MCSchedModel &Given = *Model.getMCSchedModel();
  const uint8_t Load = saturateToByte(Given.LoadLatency);
  Machine Core{.IssueWidth = saturateToByte(
                   std::clamp(Given.IssueWidth, 1U, MaxIssueWidth))};
  // In order, a reload can often be put where it does not stall.
  Core.LoadLatency.fill(isInOrder(Model) ? std::clamp<uint8_t>(Load, 1, 3) - 1
                                         : Load);
  Core.ForwardLatency.fill(Load + 1);
  if (isInOrder(Model))
    return Core;
  Core.ReorderWindow = std::min(Given.MicroOpBufferSize, MaxReorderWindow);
  // Real cores let about a third of their window wait for operands.
  Core.SchedulerSize = std::max(Core.ReorderWindow / 3, 4);
  if (!X86)
    return Core;
  Core.IssueWidth = X86->IssueWidth ? X86->IssueWidth : Core.IssueWidth;
  Core.SchedulerSize =
      X86->SchedulerSize ? X86->SchedulerSize : Core.SchedulerSize;
  Core.LoadLatency = {5, 8, 8};
  Core.ForwardLatency = {X86->IntegerForwarding, X86->VectorForwarding,
                         X86->VectorForwarding};
  Core.FoldedReloads = 50;
  return Core;
}

/// Numbers the ports that are most in demand, the quietest of them first. So a
/// micro-op with a choice leaves the busy ports to those that have none.
static std::array<PortSet, 64> renumber(const std::array<double, 64> &Demand) {
  std::array<uint8_t, 64> Ports;
  std::iota(Ports.begin(), Ports.end(), 0);
  std::ranges::sort(Ports, std::greater(), [&](uint8_t Port) {
    return std::pair(Demand[Port], Port);
  });
  std::array<PortSet, 64> Bits{};
  constexpr int Count = std::numeric_limits<PortSet>::digits;
  for (int Rank = 0; Rank < Count; ++Rank)
    Bits[Ports[Rank]] = 1U << (Count - 1 - Rank);
  return Bits;
}

static void forEachPort(uint64_t Ports, auto Visit) {
  for (; Ports; Ports &= Ports - 1)
    Visit(std::countr_zero(Ports));
}

void CoreModel::describe(ArrayRef<const MachineInstr *> Code, Region &R) {
  R.Core = limits();
  R.Nodes.resize(Code.size());
  std::vector<PortUses> AllUses;
  AllUses.reserve(Code.size());
  std::array<double, 64> Demand{};
  for (const MachineInstr *MI : Code) {
    const std::optional<MCSchedClassDesc> Class = schedClassOf(*MI, Model);
    Node &Timing = R.Nodes[AllUses.size()];
    // A copy that has no slot already is counted elsewhere, and Thumb's `it` is
    // folded into what it governs.
    const bool IsFree = Timing.Slots == 0 || opcodeName(*MI) == "t2IT";
    Timing.Slots = saturateToByte(std::max(Model.getNumMicroOps(MI), 1U));
    if (isInOrder(Model) && Class && Class->BeginGroup && Class->EndGroup)
      Timing.Slots = std::max(Timing.Slots, R.Core.IssueWidth);
    Timing.Latency = saturateToByte(Model.computeInstrLatency(MI));
    Timing.IsCopy = MI->isFullCopy() &&
                    MI->getOperand(0).getReg().isVirtual() &&
                    MI->getOperand(1).getReg().isVirtual();
    if (isInOrder(Model) && Class && !MI->isCall())
      Timing.IssueRules = issueRules(*MI, *Class, Timing.Latency);
    PortUses &Uses = AllUses.emplace_back(modelledUses(*MI));
    if (X86)
      correct(*MI, Timing, Uses);
    if ((MI->mayStore() && !(Timing.IssueRules & FinishesInOrder)) ||
        MI->isCall())
      Timing.Latency = 1;
    // Renaming does a move.
    if (IsFree || (!isInOrder(Model) && (MI->isCopy() || MI->isMoveReg()))) {
      Timing.Slots *= !IsFree;
      Timing.IssueRules = 0;
      Timing.Latency = 0;
      Uses.clear();
    }
    // Spill code takes the ports of the plainest load and store.
    if (uint64_t &Ports = MI->mayLoad() ? LoadPorts : StorePorts;
        !Ports && MI->mayLoad() != MI->mayStore() && !Uses.empty())
      Ports = Uses.front().Ports;
    for (const PortUse &Own : Uses)
      forEachPort(Own.Ports, [&](int Port) {
        Demand[Port] +=
            static_cast<double>(Own.Cycles) / std::popcount(Own.Ports);
      });
  }
  forEachPort(LoadPorts | StorePorts, [&](int Port) { Demand[Port] += 1; });
  Bits = renumber(Demand);
  const auto Narrow = [&](uint64_t Ports) {
    PortSet Set = 0;
    forEachPort(Ports, [&](int Port) { Set |= Bits[Port]; });
    return Set;
  };
  R.Core.LoadPorts = Narrow(LoadPorts);
  R.Core.StorePorts = Narrow(StorePorts);
  R.MicroOps = {};
  for (const PortUses &Uses : AllUses) {
    for (const PortUse &Own : Uses)
      R.MicroOps.Items.push_back(
          {Narrow(Own.Ports),
           saturateToByte(std::min<int>(Own.Cycles, MaxPortCycles)),
           static_cast<int8_t>(
               std::clamp<int>(Own.Delay, INT8_MIN, INT8_MAX))});
    R.MicroOps.close();
  }
}

} // namespace optsched

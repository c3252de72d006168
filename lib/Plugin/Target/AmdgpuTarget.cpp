//===- AmdgpuTarget.cpp - Registers cost occupancy ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Machine/Effects.h"
#include "Target/AmdgpuOccupancy.h"
#include "Target/CodeTarget.h"
#include "optsched/Cost/Forecast.h"
#include "optsched/Support/Archive.h"

#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"

using namespace llvm;

namespace optsched {

constexpr BankClass AmdgpuBanks[] = {
    {"VGPR", "VGPR_32"}, {"SGPR", "SGPR_32"}, {"AGPR", "AGPR_32"}};

/// A function is given as many registers as any of its callees needs.
static CalleeRecord combinedCallees(const MachineFunction &MF) {
  CalleeRecord All{.IsExact = true};
  for (const MachineBasicBlock &Block : MF)
    for (const MachineInstr &MI : Block) {
      if (!MI.isCall())
        continue;
      const CalleeRecord One = recordOfCallee(MI);
      raisePeak(All.Registers, One.Registers);
      All.HiddenRegisters = std::max(All.HiddenRegisters, One.HiddenRegisters);
      All.IsExact &= One.IsExact;
    }
  return All;
}

namespace {
class AmdgpuTarget : public CodeTarget {
public:
  AmdgpuTarget(const MachineSchedContext &Context, const OccupancyOptions &Caps)
      : CodeTarget(Context, AmdgpuBanks), Occupancy(MF),
        Callees(combinedCallees(MF)),
        LikelyHidden(std::max(Occupancy.hiddenSgprs(true, false),
                              Callees.HiddenRegisters)),
        MostWaves(std::min({Occupancy.printedCeiling(), waves({}), Caps.Cap})) {
    const Function &F = MF.getFunction();
    if (const auto It = Caps.FunctionCaps.find(std::string_view(F.getName()));
        It != Caps.FunctionCaps.end())
      MostWaves = std::min(MostWaves, It->second);
    for (const char *Mark : {"amdgpu-memory-bound", "amdgpu-wave-limiter"})
      if (F.getFnAttribute(Mark).getValueAsString() == "true")
        MostWaves = std::min(MostWaves, Caps.MemoryBoundCap);
  }

  CoreKind core() const override { return CoreKind::Amdgpu; }
  std::string metricsKey() const override {
    return serialize(Occupancy.ceiling(), Occupancy.printedCeiling(), Callees,
                     sharesClobbers());
  }

  /// LLVM takes an unknown call to reach any function that is no entry point.
  bool affectsCallers() const override { return !Occupancy.isEntryPoint(); }
  bool callersNeedMetrics() const override {
    return affectsCallers() && !MF.getFunction().use_empty();
  }

  CalleeRecord recordForCallers(const CodeMetrics &Final) const override {
    CalleeRecord Record = Callees;
    raisePeak(Record.Registers, Final.Registers);
    Record.HiddenRegisters = Final.HiddenRegisters;
    return Record;
  }

  bool pinsRegion(const MachineInstr &MI) const override {
    return (MI.isMetaInstruction() || MI.hasUnmodeledSideEffects()) &&
           is_contained<StringRef>(
               {"SCHED_BARRIER", "SCHED_GROUP_BARRIER", "IGLP_OPT"},
               opcodeName(MI));
  }

  void addMetrics(CodeMetrics &Metrics) const override {
    CodeTarget::addMetrics(Metrics);
    bool UsesVcc = false;
    bool UsesFlatScratch = false;
    const TargetRegisterInfo &TRI = *MF.getSubtarget().getRegisterInfo();
    for (const MachineBasicBlock &Block : MF)
      for (const MachineInstr &MI : Block.instrs())
        for (const MachineOperand &Operand : MI.operands()) {
          if (MI.isDebugInstr() || !Operand.isReg() || !Operand.getReg())
            continue;
          const StringRef Name = TRI.getName(Operand.getReg().asMCReg());
          UsesVcc |= Name.starts_with("VCC");
          // Every flat access names it, even where nothing sets it up.
          UsesFlatScratch |= Name.starts_with("FLAT_SCR") &&
                             (Operand.isDef() || !Operand.isImplicit());
          for (const MCRegUnit Unit : TRI.regunits(Operand.getReg().asMCReg()))
            if (const auto Where = Banks.slotOf(Unit))
              Metrics.Registers[Where->Bank] = std::max<uint32_t>(
                  Metrics.Registers[Where->Bank], Where->Index + 1);
        }
    Metrics.HiddenRegisters =
        std::max(Occupancy.hiddenSgprs(UsesVcc, UsesFlatScratch),
                 Callees.HiddenRegisters);
    const PerBank All = recordForCallers(Metrics).Registers;
    Metrics.BestOccupancy = Occupancy.waves(All, Metrics.HiddenRegisters);
    Metrics.Occupancy =
        std::min(Metrics.BestOccupancy, Occupancy.printedCeiling());
    Metrics.IsOccupancyKnown = Occupancy.isEntryPoint() && Callees.IsExact;
    // Other functions' registers will be added to these, so none may rise.
    if (!Metrics.IsOccupancyKnown)
      Metrics.Demands = {All[VgprBank], All[AgprBank], Metrics.HiddenRegisters,
                         std::max(All[SgprBank], Occupancy.freeSgprs())};
  }

  Tolerance tolerance(const FunctionModel &, Tolerance Trade) const override {
    Trade.MostWaves = MostWaves;
    Trade.JudgesByTime = false;
    return Trade;
  }

  /// Allocation takes more registers than are live, so near a step in occupancy
  /// only a trial can tell which side of it LLVM's schedule is on.
  bool needsBaseline(const FunctionModel &F) const override {
    PerBank Padded = F.Peak;
    Padded[VgprBank] += 4 + Padded[VgprBank] / 4;
    Padded[SgprBank] += 8;
    return waves(Padded) <
           (MostWaves < Occupancy.printedCeiling() ? MostWaves : waves({}));
  }

  bool gainsFromFewerRegisters(const FunctionModel &F,
                               const Baseline &Stock) const override {
    return wavesOf(F, Stock) < MostWaves;
  }

  PerBank budget(const FunctionModel &F, const Baseline &Stock,
                 unsigned ExtraWaves) const override {
    const unsigned Waves = wavesOf(F, Stock);
    PerBank Budget = Occupancy.limits(
        std::max(Waves, std::min(Waves + ExtraWaves, MostWaves)),
        F.Peak[AgprBank], LikelyHidden);
    // Tuples fragment the file, and memory clauses keep operands alive. Half of
    // LLVM's overhead is likely to stay.
    if (Stock)
      for (auto [Registers, Used, Live] : zip(Budget, Stock->Registers, F.Peak))
        Registers -= std::min(Registers / 4, (Used - std::min(Used, Live)) / 2);
    // Where LLVM spills, it would have used more than it had.
    if (Stock)
      Budget[VgprBank] -= std::min(Budget[VgprBank] / 6, Stock->Spills);
    // Wide tuples make SGPRs spill well short of their limit, so VGPRs must not
    // be bought with the last quarter of them.
    Budget[SgprBank] =
        std::min(Budget[SgprBank], F.Banks[SgprBank].Limit * 3U / 4);
    for (auto [Registers, Info] : zip(Budget, F.Banks))
      Registers = std::min<uint32_t>(Registers, Info.Limit);
    return Budget;
  }

  bool deservesTrial(const FunctionModel &F, const Baseline &Stock,
                     const Schedule &Edits,
                     const EffortRow &Level) const override {
    const Forecast Expected = forecast(F, Edits);
    return Expected.CyclesSaved >= (Level.IsHurried ? 0.03 : 0.02) ||
           (Stock && Stock->weightedSpills() > 0) ||
           (!Edits.empty() && raisesOccupancy(Expected.Peak, F, Stock));
  }

  RewriteRules rewriteRules(const FunctionModel &F, const Baseline &Stock,
                            const Baseline &Now,
                            unsigned Variant) const override {
    constexpr std::array<unsigned, RewriteAims> Margins{2, 2, 6, 0, 12};
    constexpr std::array<unsigned, RewriteAims> Leaps{1, 6, 1, 1, 1};
    RewriteRules Rules;
    Rules.Room.Anywhere =
        budget(F, Stock,
               std::max(wavesOf(F, Now) + Leaps[Variant], wavesOf(F, Stock)) -
                   wavesOf(F, Stock));
    uint32_t &Vgprs = Rules.Room.Anywhere[VgprBank];
    Vgprs -= std::min(Vgprs, Margins[Variant]);
    Rules.Room.AcrossCalls = Rules.Room.Anywhere;
    return Rules;
  }

  bool deservesRewriting(const FunctionModel &F, const Baseline &Now,
                         const RewritePlan &Plan,
                         const EffortRow &) const override {
    return (Now && Now->weightedSpills() > 0) ||
           (gainsFromFewerRegisters(F, Now) &&
            raisesOccupancy(Plan.Peak, F, Now));
  }

  Schedule clearGains(const FunctionModel &F, const Baseline &Stock,
                      Schedule Edits) const override {
    PerBank Peak = forecast(F, Edits).Peak;
    Peak[VgprBank] += 2;
    const bool Raises =
        Callees.IsExact && raisesOccupancy(Peak, F, Stock) &&
        Peak[SgprBank] <= std::max<uint32_t>(F.Peak[SgprBank], 64);
    return Raises ? std::move(Edits) : Schedule();
  }

private:
  unsigned waves(PerBank Own) const {
    raisePeak(Own, Callees.Registers);
    return Occupancy.waves(Own, LikelyHidden);
  }
  unsigned wavesOf(const FunctionModel &F, const Baseline &Stock) const {
    return Stock ? Stock->BestOccupancy : waves(F.Peak);
  }
  bool raisesOccupancy(const PerBank &Peak, const FunctionModel &F,
                       const Baseline &Stock) const {
    return std::min(waves(Peak), Occupancy.printedCeiling()) >
           wavesOf(F, Stock);
  }

  const AmdgpuOccupancy Occupancy;
  const CalleeRecord Callees;
  const unsigned LikelyHidden;
  /// The most that are worth aiming for.
  unsigned MostWaves;
};
} // namespace

std::shared_ptr<CodeTarget>
createAmdgpuTarget(const MachineSchedContext &Context, const Options &Opts) {
  return std::make_shared<AmdgpuTarget>(Context, Opts.Occupancy);
}

} // namespace optsched

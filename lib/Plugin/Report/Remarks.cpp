//===- Remarks.cpp - -Rpass=optsched and -Rpass-missed=optsched -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Loops/LoopForm.h"
#include "Report/Reports.h"
#include "optsched/Cost/Forecast.h"
#include "optsched/Tune/Statistics.h"

#include "llvm/CodeGen/MachineOptimizationRemarkEmitter.h"
#include "llvm/Target/TargetMachine.h"

#include <cmath>

using namespace llvm;
using NV = DiagnosticInfoOptimizationBase::Argument;

namespace optsched {

constexpr const char *PassName = "optsched";

static DebugLoc locationOf(const CodeRegion &CR) {
  for (const MachineInstr *MI : CR.Code)
    if (MI->getDebugLoc() && MI->getDebugLoc().getLine())
      return MI->getDebugLoc();
  return {};
}

static void remarkOnRegion(MachineOptimizationRemarkEmitter &Emitter,
                           const FunctionReport &Function, RegionId Id) {
  const FunctionModel &F = Function.Model;
  const RegionModel &R = F.Regions[Id];
  const CodeRegion &CR = Function.Code[Id];
  const OutcomeInfo &Info = describe(*Function.Decided.Regions.outcomeOf(Id));
  const Reorder *Applied = Function.Decided.Chosen.Winner.find(Id);
  if (!Applied) {
    MachineOptimizationRemarkMissed Remark(PassName, Info.Name, locationOf(CR),
                                           CR.Block);
    Remark << "kept LLVM's order of " << NV("Instructions", R.Code.size())
           << " instructions in region " << NV("Region", F.regionName(Id))
           << ": " << Info.Reason;
    Emitter.emit(Remark);
    return;
  }
  const PerBank Peak = measurePressure(Applied->modelIn(R).Code,
                                       Applied->Sequence, plainObjective(F))
                           .Peak;
  MachineOptimizationRemark Remark(PassName, Info.Name, locationOf(CR),
                                   CR.Block);
  Remark << "reordered " << NV("Instructions", R.Code.size())
         << " instructions in region " << NV("Region", F.regionName(Id));
  for (const auto [Registers, Was, Is] : zip(F.Banks, R.Peak, Peak))
    if (Was != Is)
      Remark << "; peak " << NV("Bank", Registers.Name) << " pressure "
             << NV("PeakBefore", Was) << " -> " << NV("PeakAfter", Is);
  for (const auto [Number, Registers] : enumerate(F.Banks))
    if (Applied->GuidedBanks >> Number & 1)
      Remark << "; guided the allocator in " << NV("Guided", Registers.Name);
  if (Applied->AlignsFrame)
    Remark << "; aligned the frame for its spills";
  if (const size_t Count = Applied->relinkedCount())
    Remark << "; reassociated " << NV("Reassociated", Count)
           << (Count == 1 ? " accumulation" : " accumulations");
  if (R.Limits.Memory)
    Remark << "; used exact memory dependences";
  Emitter.emit(Remark);
}

static void addChange(DiagnosticInfoOptimizationBase &Remark,
                      const CodeMetrics &Before, const CodeMetrics &After) {
  Remark << "spills and reloads " << NV("SpillsBefore", Before.Spills) << " -> "
         << NV("SpillsAfter", After.Spills) << "; estimated cycles "
         << NV("CyclesBefore", std::llround(Before.Cycles)) << " -> "
         << NV("CyclesAfter", std::llround(After.Cycles));
  if (Before.IsOccupancyKnown)
    Remark << "; occupancy " << NV("OccupancyBefore", Before.Occupancy)
           << " -> " << NV("OccupancyAfter", After.Occupancy);
}

static void remarkOnFunction(MachineOptimizationRemarkEmitter &Emitter,
                             const FunctionReport &Function) {
  const MachineFunction &MF = Function.MF;
  const DISubprogram *Where = MF.getFunction().getSubprogram();
  const NV Name("Function", MF.getName());
  const Verdict &Chosen = Function.Decided.Chosen;
  for (const auto [Kind, Verb] : enumerate(RewriteNames))
    if (const size_t Count = Chosen.Winner.count(static_cast<Purpose>(Kind))) {
      MachineOptimizationRemark Remark(PassName, Verb, Where, &MF.front());
      Emitter.emit(Remark << Verb << " " << NV("Values", Count)
                          << (Count == 1 ? " value" : " values")
                          << " in function " << Name);
    }
  if (!Function.Form.Name.empty()) {
    MachineOptimizationRemark Remark(PassName, "form", Where, &MF.front());
    Emitter.emit(Remark << (isLoopForm(Function.Form.Name)
                                ? "overlapped the turns of loops"
                                : "rebuilt the arithmetic")
                        << " of function " << Name << " in the form "
                        << NV("Form", shownForm(Function.Form.Name)));
  }
  for (const FormReport &Form : Function.Form.Tried)
    if (!Form.Name.empty() && !Form.Refusal.empty() &&
        Form.Refusal != NoLoopGains) {
      MachineOptimizationRemarkMissed Remark(PassName, "form", Where,
                                             &MF.front());
      Emitter.emit(Remark << "dropped the form "
                          << NV("Form", shownForm(Form.Name)) << " of function "
                          << Name << ": " << NV("Reason", Form.Refusal));
    }
  if (Function.Ending == Outcome::Applied && Function.stock() && Chosen.After) {
    MachineOptimizationRemark Remark(PassName, "allocated", Where, &MF.front());
    addChange(Remark, *Function.stock(), *Chosen.After);
    Emitter.emit(Remark << "; in function " << Name);
  }
  if (const TunedEntry *Entry = Function.Decided.Tuned.Entry) {
    MachineOptimizationRemark Remark(PassName, "replayed", Where, &MF.front());
    Emitter.emit(
        Remark << "replayed the tuned entry of function " << Name
               << "; measured time "
               << NV("Time", percentChange(Entry->Result.Time / Measured::Unit))
               << " on " << NV("Processor", Entry->Result.Processor));
  }
  if (const std::string &Why = Function.Decided.Tuned.Staleness; !Why.empty()) {
    MachineOptimizationRemarkMissed Remark(PassName, "stale", Where,
                                           &MF.front());
    Emitter.emit(Remark << "the tuned entry of function " << Name
                        << " is stale: " << NV("Reason", Why));
  }
  if (Chosen.Refused) {
    const auto &[Code, Why] = *Chosen.Refused;
    MachineOptimizationRemarkMissed Remark(PassName, "refused", Where,
                                           &MF.front());
    Remark << "refused a candidate for function " << Name << " with ";
    addChange(Remark, *Chosen.Before, Code);
    if (Why.Rule == "spills")
      Remark << "; weighted spills "
             << NV("WeightedBefore",
                   std::llround(Chosen.Before->weightedSpills()))
             << " -> "
             << NV("WeightedAfter", std::llround(Code.weightedSpills()));
    Remark << "; rule " << NV("Rule", Why.Rule) << ": " << Why.Reason << "; "
           << NV("Setting", Why.Setting.empty() ? "no setting" : Why.Setting)
           << " would accept it";
    Emitter.emit(Remark);
  }
  if (is_contained({Outcome::Unsupported, Outcome::X87Precision,
                    Outcome::HiddenModes, Outcome::Cold,
                    Outcome::InternalError},
                   Function.Ending)) {
    const OutcomeInfo &Info = describe(Function.Ending);
    MachineOptimizationRemarkMissed Remark(PassName, Info.Name, Where,
                                           &MF.front());
    Emitter.emit(Remark << "kept LLVM's code for function " << Name << " on "
                        << NV("Target", MF.getTarget().getTargetTriple().str())
                        << " " << NV("Cpu", MF.getSubtarget().getCPU()) << ": "
                        << Info.Reason);
  }
}

void emitRemarks(const FunctionReport &Function, const Options &Opts) {
  MachineOptimizationRemarkEmitter Emitter(Function.MF, nullptr);
  if (!Emitter.allowExtraAnalysis(PassName))
    return;
  const Verdict &Chosen = Function.Decided.Chosen;
  // Most regions are tiny, and a remark on each would bury the rest.
  for (RegionId Id = 0; Id < Function.Code.size(); ++Id)
    if (Chosen.Winner.find(Id) || Function.shownSearch(Id) ||
        Function.Code[Id].Code.size() >= Opts.Search.MinDeviceSize)
      remarkOnRegion(Emitter, Function, Id);
  remarkOnFunction(Emitter, Function);
}

} // namespace optsched

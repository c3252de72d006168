//===- Remarks.cpp - -Rpass=optsched and -Rpass-missed=optsched -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Plugin/Reports.h"

#include "llvm/CodeGen/MachineOptimizationRemarkEmitter.h"

#include <cmath>

using namespace llvm;
using NV = DiagnosticInfoOptimizationBase::Argument;

namespace optsched {

constexpr const char *PassName = "optsched";

static DebugLoc locationOf(const CodeRegion &Site) {
  for (const MachineInstr *MI : Site.Code)
    if (MI->getDebugLoc() && MI->getDebugLoc().getLine())
      return MI->getDebugLoc();
  return {};
}

static void remarkOnRegion(MachineOptimizationRemarkEmitter &Emitter,
                           const FunctionWork &Work, const RegionWork &Part,
                           Outcome Ending) {
  const OutcomeInfo &Info = describe(Ending);
  if (Ending != Outcome::Applied) {
    MachineOptimizationRemarkMissed Remark(
        PassName, Info.Name, locationOf(Part.Site), Part.Site.Block);
    Remark << "kept LLVM's order of " << NV("Instructions", Part.Code.size())
           << " instructions in region " << NV("Region", Part.Name) << ": "
           << Info.Reason;
    Emitter.emit(Remark);
    return;
  }
  const PerBank Peak =
      measurePressure(Part.Code, Part.Orders[Part.Chosen], plainObjective(Work))
          .Peak;
  MachineOptimizationRemark Remark(PassName, Info.Name, locationOf(Part.Site),
                                   Part.Site.Block);
  Remark << "reordered " << NV("Instructions", Part.Code.size())
         << " instructions in region " << NV("Region", Part.Name);
  for (const auto [Registers, Was, Is] : zip(Part.Code.Banks, Part.Peak, Peak))
    if (Was != Is)
      Remark << "; peak " << NV("Bank", Registers.Name) << " pressure "
             << NV("PeakBefore", Was) << " -> " << NV("PeakAfter", Is);
  Emitter.emit(Remark);
}

static void remarkOnFunction(MachineOptimizationRemarkEmitter &Emitter,
                             const MachineFunction &MF,
                             const CodeMetrics &Before,
                             const CodeMetrics &After) {
  MachineOptimizationRemark Remark(
      PassName, "allocated", MF.getFunction().getSubprogram(), &MF.front());
  Remark << "spills and reloads " << NV("SpillsBefore", Before.Spills) << " -> "
         << NV("SpillsAfter", After.Spills) << "; estimated cycles "
         << NV("CyclesBefore", std::llround(Before.Cycles)) << " -> "
         << NV("CyclesAfter", std::llround(After.Cycles));
  if (Before.Occupancy)
    Remark << "; occupancy " << NV("OccupancyBefore", Before.Occupancy)
           << " -> " << NV("OccupancyAfter", After.Occupancy);
  Emitter.emit(Remark);
}

void emitRemarks(const FunctionWork &Work, Outcome Ending) {
  MachineOptimizationRemarkEmitter Emitter(Work.MF, nullptr);
  if (!Emitter.allowExtraAnalysis(PassName))
    return;
  // Most regions are tiny, and a remark on each would bury the rest.
  const auto Noteworthy =
      static_cast<size_t>(Work.Values.integer(Key::RegionMinSize));
  for (const RegionWork &Part : Work.Regions)
    if (Part.Chosen || !Part.Attempts.empty() ||
        Part.Site.Code.size() >= Noteworthy)
      remarkOnRegion(Emitter, Work, Part, Part.Ending.value_or(Ending));
  if (Ending == Outcome::Applied && Work.Before && Work.After)
    remarkOnFunction(Emitter, Work.MF, *Work.Before, *Work.After);
}

} // namespace optsched

//===- FunctionWork.h - One function on its way through -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The steps in FunctionOptimizer.h fill this in, and the reports read it.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_FUNCTIONWORK_H
#define OPTSCHED_PLUGIN_FUNCTIONWORK_H

#include "optsched/Model/Fusion.h"
#include "optsched/Plugin/CodeMeter.h"
#include "optsched/Plugin/Dependences.h"
#include "optsched/Plugin/SchedulerWrapper.h"
#include "optsched/Plugin/Session.h"
#include "optsched/Search/Tournament.h"
#include "optsched/Service/Outcome.h"

namespace optsched {

/// One recipe's search of one region.
struct Attempt {
  size_t RecipeNumber = 0;
  GraphKind Graph = GraphKind::Strict;
  Surroundings Around;
  Job Task;
  Answer Solved;
  /// The region's order that it gave. Zero is LLVM's.
  uint8_t OrderNumber = 0;
};

struct RegionWork {
  CodeRegion Site;
  /// As function:number.
  std::string Name;
  /// Unset while the region is still in the running.
  std::optional<Outcome> Ending;
  /// Runs for each run of the function, and the share of its instructions run.
  double Frequency = 0;
  double Share = 0;
  /// A node for each instruction. It has edges only once it is searched.
  Region Code;
  PerBank Peak{};
  /// Its peak is near the function's budget, and may come down.
  bool IsTight = false;

  DependenceGraph Dependences;
  /// Built as recipes ask for them.
  std::map<GraphKind, FusedRegion> Graphs;
  std::vector<Attempt> Attempts;
  /// Checked orders of Code. The first is LLVM's.
  std::vector<Order> Orders;
  uint8_t Chosen = 0;
};

struct FunctionWork {
  FunctionWork(Session &Shared, const llvm::MachineSchedContext &Context,
               const ClusterPairs &Clusters)
      : Shared(Shared), Values(Shared.values()), Context(Context),
        MF(*Context.MF), Clusters(Clusters), Banks(Context),
        Occupancy(AmdgpuOccupancy::of(MF)), Results(Shared.search().cache()) {}

  Session &Shared;
  const Settings &Values;
  const llvm::MachineSchedContext &Context;
  llvm::MachineFunction &MF;
  const ClusterPairs &Clusters;
  RegisterBanks Banks;
  const std::optional<AmdgpuOccupancy> Occupancy;
  ResultStore Results;

  CoreKind Core = CoreKind::OutOfOrder;
  std::optional<EffortLevel> Level;
  /// The highest pressure of any region, and the occupancy of LLVM's schedule.
  PerBank Peak{};
  uint32_t Waves = 0;
  std::vector<RegionWork> Regions;
  /// Each recipe's orders for the whole function.
  std::vector<Choice> Candidates;

  /// "trial", "model" or "random", once candidates have been judged.
  std::string DecidedBy;
  uint32_t Trials = 0;
  uint32_t CachedTrials = 0;
  uint32_t FailedTrials = 0;
  std::optional<CodeMetrics> Before;
  std::optional<CodeMetrics> After;
  /// Every candidate that was allocated, stock first.
  std::vector<CodeMetrics> Tried;
  double SearchSeconds = 0;
  double TrialSeconds = 0;
  /// A scout worked on it, and its time is in those two.
  bool Scouted = false;

  /// Ends every region that is still in the running.
  void endAll(Outcome Ending) {
    for (RegionWork &Part : Regions)
      Part.Ending = Part.Ending.value_or(Ending);
  }
  bool anyRunning() const {
    return llvm::any_of(Regions,
                        [](const RegionWork &Part) { return !Part.Ending; });
  }
};

/// Counts real pressure against the real limits, whatever the recipes aim for.
inline Objective plainObjective(const FunctionWork &Work) {
  Objective Goal{.SkipRematerializable = !Work.Occupancy};
  for (const auto [I, Registers] : llvm::enumerate(Work.Banks.banks()))
    Goal.Limits[I] = Registers.Limit;
  return Goal;
}

} // namespace optsched

#endif // OPTSCHED_PLUGIN_FUNCTIONWORK_H

//===- Options.h - The configuration, parsed ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Keys are turned into these once. Nothing outside Config reads one.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_CONFIG_OPTIONS_H
#define OPTSCHED_CONFIG_OPTIONS_H

#include "optsched/Config/HotFunctions.h"
#include "optsched/Config/MachineModel.h"
#include "optsched/Model/FunctionModel.h"
#include "optsched/Model/GraphTransforms.h"
#include "optsched/Model/Metrics.h"
#include "optsched/Search/Job.h"

#include <set>

namespace optsched {

using NameSet = std::set<std::string, std::less<>>;

struct NameFilter {
  bool TakesAll = true;
  NameSet Names;

  bool takes(std::string_view Name) const {
    return TakesAll || Names.contains(Name);
  }
};

/// A pass's place among those of its job.
enum class PassRole : uint8_t { Only, First, Later };

/// What is unset or zero here is left to the effort level.
struct PassOptions {
  bool RunsLists = true;
  ListMode Mode = ListMode::Greedy;
  Priorities ListKeys;

  bool RunsAnts = true;
  AntSettings Ants;
  /// For up to 100 nodes, and for more.
  std::array<uint32_t, 2> AntCounts{};
  /// For regions below 50, 100 and 1000 nodes, and for the rest.
  std::array<std::optional<uint16_t>, 4> Patience;
  /// No colony runs this close to the bound, or at this loop depth.
  uint64_t SkipWithinCycles = 0;
  int64_t SkipAtLoopDepth = -1;

  std::optional<ExactSettings> Exact;
  std::optional<int64_t> ExactBudget;
  bool ExactBudgetIsPerNode = false;
};

/// A pass whose prices the user chose. The planner adds the limits.
struct CustomPass {
  Objective Goal;
  uint32_t AverageExcessWeight = 0;
  /// Every live register counts as excess: without occupancy, and with it.
  bool CountsAll = false;
  bool CountsAllWithOccupancy = false;
  /// Unset for a pass that only measures.
  std::optional<PassRole> Role;
};

/// A result is kept if it meets one of the conditions that are set.
struct ResultFilter {
  bool Always = true;
  bool IfBetterThanList = false;
  bool IfOptimal = false;
  bool IfAtBound = false;
};

/// What is set replaces its part of every recipe.
struct PriceOptions {
  std::optional<uint16_t> Spill;
  std::optional<uint16_t> Gap;
  std::optional<uint16_t> Pressure;
  std::optional<uint16_t> Lookahead;
  std::optional<uint8_t> Margin;
};

struct SearchOptions {
  uint32_t Seed = 0;
  /// Smaller regions stay in the compiler.
  uint32_t MinDeviceSize = 0;
  bool RunsLocalSearch = true;
  bool FreesFixedRegisters = true;
  bool KeepsClusters = true;
  bool OrdersMemoryExactly = true;
  bool Reassociates = true;
  /// By PassRole.
  std::array<PassOptions, 3> Passes;
  std::optional<bool> PressureFirst;
  PriceOptions Prices;
  bool UnitLatencies = false;
  bool UnitWeights = false;
  std::vector<Superiority> ExtraEdges;
  std::optional<MachineModel> Core;

  /// If there are any, they replace the planner's own objectives.
  std::vector<CustomPass> CustomPasses;
  bool CustomWithOccupancy = true;
  bool IgnoresLowPressure = false;
  bool NeedsExcess = false;
  ResultFilter Keep;

  bool isCustom(CoreKind Kind) const {
    return !CustomPasses.empty() &&
           (CustomWithOccupancy || !traitsOf(Kind).HasOccupancy);
  }
};

/// Caps on the waves that are aimed for.
struct OccupancyOptions {
  uint32_t Cap = UINT32_MAX;
  uint32_t MemoryBoundCap = UINT32_MAX;
  std::map<std::string, uint32_t, std::less<>> FunctionCaps;
};

struct DeviceRequest {
  /// AUTO, CUDA, OPENCL or CPU. AUTO is any GPU.
  std::string Kind = "AUTO";
  std::string OpenClPlatform;
  std::string OpenClDevice;
  /// Where results and OpenCL binaries are kept. Absolute, or empty for none.
  std::string CacheFolder;

  void fields(auto &Visit) {
    Visit(Kind, OpenClPlatform, OpenClDevice, CacheFolder);
  }
};

struct ServerOptions {
  DeviceRequest Device;
  bool Private = false;
  int64_t TimeoutMs = 30000;
  int64_t IdleSeconds = 60;
};

enum class Fallback : uint8_t { List, Cpu, Error };

enum class PipelineStage : uint8_t {
  Forms,
  Extract,
  Propose,
  Judge,
  Check,
  Apply
};
inline constexpr std::array PipelineStageNames{"FORMS", "EXTRACT", "PROPOSE",
                                               "JUDGE", "CHECK",   "APPLY"};

/// Empty paths are unset.
struct ReportOptions {
  std::set<PipelineStage> DebuggedStages;
  std::string StatsFile;
  std::string Benchmark;
  /// The name or glob of the functions whose stats hold their code.
  std::string Explained;
  /// Work that only stats need: the graphs of all regions with a trial of each
  /// winner's orders, and a trial of every function.
  bool MeasuresRegions = false;
  bool MeasuresFunctions = false;
  std::string RegionFolder;
  std::string DdgFolder;
  Scope SpillCounts = Scope::None;
  bool LogsInfo = false;
  bool LogsEvents = false;
  bool TracesColonies = false;
  NameSet DrawnRegions;
  std::string DrawingFolder;
};

struct TunedOptions {
  /// Empty for none.
  std::string Path;
  std::string Text;
  bool FailsIfStale = false;
};

struct Options {
  /// Those that are searched. A tuned file has its own.
  Scope Functions = Scope::All;
  HotFunctionList HotFunctions;
  TunedOptions Tuned;
  NameFilter Regions;
  uint32_t MaxRegionSize = 0;
  /// Negative for none.
  int64_t BisectLimit = -1;

  /// Unset: by whether there is a GPU.
  std::optional<EffortLevel> Effort;
  SearchOptions Search;
  OccupancyOptions Occupancy;

  ServerOptions Server;
  Fallback OnFailure = Fallback::List;
  uint64_t CacheBytes = 0;
  /// Zero and unset mean as many as there are idle cores for.
  unsigned Threads = 0;
  std::optional<int> Scouts;

  bool RunsTrials = true;
  /// A trial only has to show that the search's orders allocate.
  bool AlwaysApplies = false;
  /// No edit but an order is made, and no other form of the function.
  bool OrdersOnly = false;
  bool TriesForms = true;
  bool GuidesAllocator = true;
  bool MovesInstructions = true;
  bool RecomputesValues = true;
  bool JoinsVariables = true;
  int64_t TrialTimeoutMs = 0;
  Tolerance Trade;

  ReportOptions Reports;
  bool TestsRandomOrders = false;
  Order TestOrder;
  std::string TestForm;

  /// Who names regions or a cost function, or takes any order, wants them
  /// searched, not second-guessed.
  bool searchesAll(CoreKind Core) const {
    return !Regions.TakesAll || Search.isCustom(Core) || AlwaysApplies;
  }
  bool guides(CoreKind Core) const {
    return GuidesAllocator && traitsOf(Core).TakesGuidance;
  }
  EffortLevel effort(bool HasGpu) const {
    return Effort.value_or(HasGpu ? EffortLevel::Wide : EffortLevel::Fast);
  }
};

} // namespace optsched

#endif // OPTSCHED_CONFIG_OPTIONS_H

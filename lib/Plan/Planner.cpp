//===- Planner.cpp - From settings to jobs --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Plan/Planner.h"
#include "optsched/Cost/Spills.h"

namespace optsched {

using enum GraphKind;

// clang-format off
// Columns: margin, the prices of spills, reuse and pressure, lookahead, pressure
// first, graph, extra waves.
constexpr Recipe OutOfOrderRecipes[] = {
    {0, 100,  80, 8,  64, false, Freed,  0},
    {0, 300, 300, 0, 192, false, Freed,  0},
    {1,  50,  30, 4,  48, false, Freed,  0},
    {1, 100, 100, 0,  64, true,  Freed,  0},
    {2, 200,  80, 20, 96, false, Freed,  0},
    {0, 100, 160, 0,  32, false, Strict, 0}};

constexpr Recipe InOrderRecipes[] = {
    {0, 150,  60, 10, 0, false, Freed,  0},
    {2, 300, 100, 20, 0, false, Freed,  0},
    {4, 100,  30,  5, 0, false, Freed,  0},
    {1, 200,  60, 10, 0, true,  Freed,  0},
    {0,  80,  10, 20, 0, false, Freed,  0},
    {0, 150,  60,  0, 0, false, Strict, 0}};

constexpr Recipe AmdgpuRecipes[] = {
    { 1, 200,  0, 1, 0, true,  Freed,       1},
    { 4, 200,  0, 2, 0, true,  Unclustered, 1},
    {12, 100,  0, 4, 0, true,  Unclustered, 1},
    { 1, 200,  0, 1, 0, false, Freed,       0},
    { 0, 400,  0, 1, 0, false, Unclustered, 1},
    { 2, 100, 32, 1, 0, true,  Strict,      1},
    { 7, 200,  0, 4, 0, true,  Freed,       1},
    { 2, 200,  0, 2, 0, true,  Unclustered, 3}};
// clang-format on

std::vector<Recipe> recipesFor(const Options &Opts, EffortLevel Level,
                               CoreKind Core) {
  const std::span<const Recipe> Table =
      Core == CoreKind::Amdgpu    ? std::span<const Recipe>(AmdgpuRecipes)
      : Core == CoreKind::InOrder ? InOrderRecipes
                                  : OutOfOrderRecipes;
  const std::array<size_t, 3> CpuCounts{Core == CoreKind::InOrder ? 3U : 2U, 4,
                                        8};
  constexpr std::array<size_t, 3> AmdgpuCounts{3, 8, 16};
  size_t Count =
      (Core == CoreKind::Amdgpu ? AmdgpuCounts
                                : CpuCounts)[static_cast<int>(Level)];
  // Without trials there is no way to choose among several.
  if (Opts.Search.isCustom(Core) || !Opts.RunsTrials)
    Count = 1;

  std::vector<Recipe> Recipes;
  for (size_t I = 0; I < Count; ++I) {
    Recipe &How = Recipes.emplace_back(Table[I % Table.size()]);
    How.Margin += I / Table.size();

    How.PressureFirst = Opts.Search.PressureFirst.value_or(How.PressureFirst);
  }
  return Recipes;
}

namespace {
struct PlannedPass {
  Objective Goal;
  std::optional<PassRole> Role;
};
} // namespace

static uint32_t lessMargin(uint32_t Registers, const Recipe &How) {
  return Registers - std::min<uint32_t>(Registers, How.Margin);
}

/// Simulates spills in the banks that are full or nearly so.
static Objective cpuObjective(const Recipe &How, const Region &R,
                              const Surroundings &Around) {
  constexpr uint32_t NearlyFull = 3;
  const uint16_t Reload = How.Spill;
  const uint16_t StoreAndReload = 2 * Reload;
  // What a loop only reads is stored before it, and so is what passes through.
  const bool InLoop = Around.LoopDepth > 0;
  Objective Goal{
      .SkipRematerializable = true,
      .Lookahead = How.Lookahead,
      .CycleWeight = CyclePrice,
      .MissPrices = {StoreAndReload, Reload,
                     static_cast<uint16_t>(InLoop ? Reload * 3 / 4 : Reload)},
      .IdlePrice = static_cast<uint16_t>(StoreAndReload * (InLoop ? 1 : 3) / 4),
      .ReuseWeight = How.Reuse,
      .ReuseCap = 200,
      .TimesLoops = true};
  const PerBank Peak = measurePressure(R, R.incumbent(), Goal).Peak;
  for (size_t B = 0; B < R.Banks.size(); ++B) {
    const Bank &Registers = R.Banks[B];
    const uint32_t Usable = std::max(lessMargin(Registers.Limit, How), 1U);
    // A register is saved once for the function, so only its fullest regions
    // can spare one.
    const uint32_t Free = Peak[B] + NearlyFull > Around.Budget[B]
                              ? Registers.FreeLimit
                              : lessMargin(Around.Budget[B], How);
    Goal.Limits[B] = std::min(Free, Usable);
    if (Peak[B] + NearlyFull <= Goal.Limits[B] ||
        Peak[B] == Registers.LiveThrough)
      continue;
    Goal.Registers[B] = std::min(Usable, MaxSimulatedRegisters);
    Goal.Idle[B] = Registers.LiveThrough + Usable - Goal.Limits[B];
    if (Peak[B] > Goal.Limits[B])
      Goal.ScarceBanks |= 1 << B;
  }
  // Excess is cheaper to count, and as good at keeping spills at zero.
  Goal.ExcessWeight = Goal.ScarceBanks ? How.Pressure : Reload;
  if (!Goal.ScarceBanks)
    Goal.Registers = {};
  return Goal;
}

/// Occupancy follows the peak, so any excess counts, even where nothing spills.
static Objective amdgpuObjective(const Recipe &How, const Region &R,
                                 const Surroundings &Around) {
  Objective Goal{.ExcessWeight = How.Spill,
                 .PressureWeight = How.Pressure,
                 .CycleWeight = CyclePrice};
  const PerBank Peak = measurePressure(R, R.incumbent(), Goal).Peak;
  for (size_t B = 0; B < R.Banks.size(); ++B) {
    const uint32_t Budget = Around.Budget[B];
    Goal.Limits[B] = std::min(std::max(Budget / 2, lessMargin(Budget, How)),
                              MaxBankRegisters);
    if (Peak[B] > Goal.Limits[B])
      Goal.ScarceBanks |= 1 << B;
    if (Peak[B] > R.Banks[B].Limit)
      Goal.GapWeight = How.Reuse / 16;
  }
  return Goal;
}

static std::vector<PlannedPass> recipePasses(const Recipe &How, const Region &R,
                                             const Surroundings &Around) {
  const bool IsAmdgpu = Around.Core == CoreKind::Amdgpu;
  Objective Goal = (IsAmdgpu ? amdgpuObjective : cpuObjective)(How, R, Around);
  if (!How.PressureFirst || !Goal.ScarceBanks)
    return {{Goal, PassRole::Only}};

  Objective First = Goal;
  First.CycleWeight = 0;
  if (IsAmdgpu)
    First.PressureWeight = std::max<uint32_t>(How.Pressure, How.Spill / 20);
  // The second pass may use up slack, but pays dearly for going beyond.
  Goal.ExcessWeight *= 4;
  for (uint16_t &Price : Goal.MissPrices)
    Price *= 4;
  Goal.PressureWeight = 0;
  return {{First, PassRole::First}, {Goal, PassRole::Later}};
}

static std::vector<PlannedPass> customPasses(const SearchOptions &Search,
                                             const Region &R,
                                             const Surroundings &Around) {
  const PerBank Peak = measurePressure(R, R.incumbent(), {}).Peak;
  std::vector<PlannedPass> Passes;
  for (const CustomPass &Custom : Search.CustomPasses) {
    Objective Goal = Custom.Goal;
    Goal.ExcessWeight =
        std::min(Goal.ExcessWeight +
                     (Custom.AverageExcessWeight + R.size() - 1) / R.size(),
                 MaxCostWeight);
    const bool CountsAll = Around.Core == CoreKind::Amdgpu
                               ? Custom.CountsAllOnGpu
                               : Custom.CountsAllOnCpu;
    for (size_t B = 0; B < R.Banks.size(); ++B) {
      const uint32_t Limit = Around.limitOf(R, B);
      const bool Ignored =
          Search.IgnoresLowPressure && Peak[B] * 10 < Limit * 7;
      Goal.Limits[B] = Ignored ? MaxBankRegisters : CountsAll ? 0 : Limit;
      Goal.ScarceBanks |= !Ignored << B;
    }
    Passes.push_back({Goal, Custom.Role});
  }
  return Passes;
}

Job planJob(const SearchOptions &Search, EffortLevel Level, const Recipe &How,
            Region R, const Surroundings &Around) {
  if (Search.UnitWeights)
    for (LiveValue &V : R.Values)
      V.Weight = 1;
  for (const Superiority &Rule : Search.ExtraEdges)
    addSuperiorityEdges(R, Rule);
  Job J{.Seed = Search.Seed};
  for (const auto &[Goal, Role] : Search.isCustom(Around.Core)
                                      ? customPasses(Search, R, Around)
                                      : recipePasses(How, R, Around)) {
    SearchPass &P = J.Passes.emplace_back(SearchPass{Goal});
    if (Search.UnitLatencies) {
      P.Goal.LatencyThreshold = 1;
      P.Goal.LatencyDivisor = UINT8_MAX;
    }
    if (Role)
      planPass(P, *Role, Search, Level, R, Around);
  }
  J.Graph = std::move(R);
  return J;
}

} // namespace optsched

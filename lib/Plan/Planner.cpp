//===- Planner.cpp - From settings to jobs --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Plan/Planner.h"

namespace optsched {

using enum GraphKind;

// clang-format off
// Columns: margin, evicted quarters, the prices of excess, pressure and gaps,
// lookahead, pressure first, graph, extra waves.
constexpr Recipe OutOfOrderRecipes[] = {
    {1, 0,  40, 2, 12,  16, false, Freed,  0},
    {0, 0, 200, 8,  0,  96, false, Freed,  0},
    {2, 2,  20, 2, 24, 256, true,  Freed,  0},
    {1, 4,  20, 1,  6,  24, false, Freed,  0},
    {2, 0, 100, 8,  6, 256, true,  Freed,  0},
    {0, 0,  40, 2, 12,  48, false, Strict, 0},
    {3, 2,  10, 4, 12,  32, false, Freed,  0},
    {0, 0,   4, 0, 30, 128, false, Freed,  0}};

constexpr Recipe InOrderRecipes[] = {
    {2, 0,  20, 2,  4, 0, false, Freed,  0},
    {0, 2,  20, 1,  0, 0, false, Freed,  0},
    {4, 0,  40, 2,  0, 0, true,  Freed,  0},
    {1, 0, 100, 2,  2, 0, false, Freed,  0},
    {6, 0,  10, 1,  0, 0, false, Freed,  0},
    {1, 4,   6, 1,  6, 0, false, Freed,  0},
    {2, 0, 200, 4,  0, 0, true,  Freed,  0},
    {0, 0,  40, 1,  2, 0, false, Strict, 0}};

constexpr Recipe AmdgpuRecipes[] = {
    { 1, 0, 200, 1, 0, 0, true,  Freed,       1},
    { 4, 0, 200, 2, 0, 0, true,  Unclustered, 1},
    {12, 0, 100, 4, 0, 0, true,  Unclustered, 1},
    { 1, 0, 200, 1, 0, 0, false, Freed,       0},
    { 0, 0, 400, 1, 0, 0, false, Unclustered, 1},
    { 2, 0, 100, 1, 2, 0, true,  Strict,      1},
    { 7, 0, 200, 4, 0, 0, true,  Freed,       1},
    { 2, 0, 200, 2, 0, 0, true,  Unclustered, 3}};
// clang-format on

std::vector<Recipe> recipesFor(const Options &Opts, EffortLevel Level,
                               CoreKind Core) {
  const std::span<const Recipe> Table = Core == CoreKind::Amdgpu ? AmdgpuRecipes
                                        : Core == CoreKind::InOrder
                                            ? InOrderRecipes
                                            : OutOfOrderRecipes;
  size_t Count = Level == EffortLevel::Fast ? 2 + (Core != CoreKind::OutOfOrder)
                 : Level == EffortLevel::Deep ? Table.size()
                                              : 2 * Table.size();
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

static PerBank targetLimits(const Region &R, const Surroundings &Around,
                            const Recipe &How) {
  PerBank Limits{};
  for (size_t B = 0; B < R.Banks.size(); ++B) {
    const uint32_t Budget = Around.Budget[B];
    // Going below the free registers saves nothing, unless they are all there
    // is.
    const Bank &Registers = R.Banks[B];
    const uint32_t Floor =
        Around.Core != CoreKind::Amdgpu && Registers.FreeLimit < Registers.Limit
            ? std::min<uint32_t>(Registers.FreeLimit, Budget)
            : Budget / 2;
    Limits[B] =
        std::max(Floor, Budget - std::min<uint32_t>(Budget, How.Margin));
    if (Around.Core != CoreKind::Amdgpu)
      Limits[B] += Registers.LiveThrough * How.EvictedQuarters / 4;
    Limits[B] = std::min(Limits[B], MaxBankRegisters);
  }
  return Limits;
}

namespace {
struct PlannedPass {
  Objective Goal;
  std::optional<PassRole> Role;
};
} // namespace

static std::vector<PlannedPass> recipePasses(const Recipe &How, const Region &R,
                                             const Surroundings &Around) {
  Objective Goal{.Limits = targetLimits(R, Around, How),
                 .SkipRematerializable = Around.Core != CoreKind::Amdgpu,
                 .Lookahead = How.Lookahead,
                 .ExcessWeight = How.Excess,
                 .PressureWeight = How.Pressure,
                 .CycleWeight = CyclePrice};
  const PerBank Peak = measurePressure(R, R.incumbent(), Goal).Peak;
  for (size_t B = 0; B < R.Banks.size(); ++B) {
    if (Peak[B] > Goal.Limits[B])
      Goal.ScarceBanks |= 1 << B;
    if (Peak[B] > R.Banks[B].Limit)
      Goal.GapWeight = How.Gap;
  }
  if (!How.PressureFirst || !Goal.ScarceBanks)
    return {{Goal, PassRole::Only}};

  Objective First = Goal;
  First.CycleWeight = 0;
  First.PressureWeight = std::max<uint32_t>(How.Pressure, How.Excess / 20);
  // The second pass may use up slack, but pays dearly for new excess.
  Goal.ExcessWeight *= 4;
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

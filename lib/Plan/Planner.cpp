//===- Planner.cpp - From settings to jobs --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Plan/Planner.h"
#include "optsched/Cost/Forecast.h"

namespace optsched {

using enum GraphKind;

// clang-format off
// Columns: margin, the prices of spills, gaps and pressure, lookahead, pressure
// first, graph, extra waves, discount, relaxed quarters. `bench refit` fits the
// very first row.
constexpr Recipe TimeRecipes[] = {
    {0, 400,  6,  8, 26, false, Freed, 0, 10},
    {0, 400, 25, 60, 48, false, Freed, 0, 10},
    {0, 100,  3,  6, 36, false, Freed, 0, 10},
    {1, 150, 10, 10, 20, false, Freed, 0, 10}};
constexpr Recipe InOrderTimeRecipes[] = {
    {1,2000, 30, 100, 0, false, Freed,       0, 10, 3},
    {0, 100,  2,   2, 0, false, Freed,       0, 10, 0},
    {4, 800, 20,  40, 0, false, Freed,       0, 10, 1},
    {1, 300, 10,  10, 0, false, Unclustered, 0, 10, 2}};
constexpr Recipe OutOfOrderRecipes[] = {
    {0,  50, 3, 8,  56},
    {0,  50, 3, 8,  28},
    {0, 200, 6, 8, 128},
    {1,  10, 2, 4,  40}};

constexpr Recipe InOrderRecipes[] = {
    {1,  30, 3, 10, 0},
    {4,  30, 2,  4, 0},
    {0,  30, 1,  3, 0},
    {2, 200, 8, 30, 0, false, Unclustered}};

constexpr Recipe OccupancyRecipes[] = {
    { 1, 200,  0, 1, 0, true,  Freed,       1},
    { 4, 200,  0, 2, 0, true,  Unclustered, 1},
    {12, 100,  0, 4, 0, true,  Unclustered, 1},
    { 1, 200,  0, 1, 0, false, Freed,       0},
    { 0, 400,  0, 1, 0, false, Unclustered, 1},
    { 2, 100,  2, 1, 0, true,  Strict,      1},
    { 7, 200,  0, 4, 0, true,  Freed,       1},
    { 2, 200,  0, 2, 0, true,  Unclustered, 3}};
// clang-format on

std::vector<Recipe> recipesFor(const Options &Opts, EffortLevel Level,
                               CoreKind Core, bool SeeksTime) {
  constexpr PerCore<std::span<const Recipe>> Tables{
      {OutOfOrderRecipes, InOrderRecipes, OccupancyRecipes}};
  constexpr PerCore<std::span<const Recipe>> TimeTables{
      {TimeRecipes, InOrderTimeRecipes, OccupancyRecipes}};
  const std::span<const Recipe> Table = (SeeksTime ? TimeTables : Tables)[Core];
  const size_t Count =
      comparesCandidates(Opts, Core) ? rowOf(Level).Recipes[Core] : 1;

  std::vector<Recipe> Recipes;
  for (size_t I = 0; I < Count; ++I) {
    Recipe &How = Recipes.emplace_back(Table[I % Table.size()]);
    const PriceOptions &Given = Opts.Search.Prices;
    How.Margin = Given.Margin.value_or(How.Margin + I / Table.size());
    How.Spill = Given.Spill ? *Given.Spill * How.Discount : How.Spill;
    How.Gap = Given.Gap ? *Given.Gap * How.Discount : How.Gap;
    How.Pressure =
        Given.Pressure ? *Given.Pressure * How.Discount : How.Pressure;
    How.Lookahead = Given.Lookahead.value_or(How.Lookahead);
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

/// The registers beyond \p Limit, summed over steps.
static uint64_t lackOf(const std::vector<PerBank> &Profile, size_t BankId,
                       uint32_t Limit) {
  uint64_t Lack = 0;
  for (const PerBank &Live : Profile)
    Lack += Live[BankId] - std::min(Live[BankId], Limit);
  return Lack;
}

static uint32_t usableRegisters(const Bank &Registers, uint32_t LostToAlignment,
                                const Recipe &How) {
  const uint32_t Lost =
      std::min<uint32_t>(LostToAlignment, Registers.Limit / 2);
  return std::max(lessMargin(Registers.Limit - Lost, How), 1U);
}

/// A register is saved once for the function, so only its fullest regions can
/// spare one.
static uint32_t freeRegisters(const Bank &Registers, uint32_t Peak,
                              uint32_t Budget, const Recipe &How) {
  constexpr uint32_t NearlyFull = 3;
  return Peak + NearlyFull > Budget ? Registers.FreeLimit
                                    : lessMargin(Budget, How);
}

Objective spillObjective(const Recipe &How, const Region &R,
                         const Surroundings &Around) {
  const uint16_t Reload = How.Spill;
  const uint16_t StoreAndReload = 2 * How.Spill;
  const uint32_t Cycle = CyclePrice * How.Discount;
  // What a loop only reads is stored before it, and so is what passes through.
  const bool InLoop = Around.LoopDepth > 0;
  Objective Goal{
      .SkipRematerializable = true,
      .GapCap = MaxGapCap,
      .Lookahead = How.Lookahead,
      .CycleWeight = Cycle,
      .MissPrices = {StoreAndReload, Reload,
                     static_cast<uint16_t>(InLoop ? Reload * 3 / 4 : Reload)},
      .IdlePrice = static_cast<uint16_t>((StoreAndReload + Cycle / 2) *
                                         (InLoop ? 1 : 3) / 4),
      .TimesLoops = true,
      .RelaxedQuarters = How.RelaxedQuarters};
  const std::vector<PerBank> Profile = pressureProfile(R, R.incumbent(), Goal);
  PerBank Peak{};
  for (const PerBank &Live : Profile)
    raisePeak(Peak, Live);
  const PerBank Lost = alignmentLoss(R);
  uint64_t GreatestLack = 0;
  for (size_t B = 0; B < R.Banks.size(); ++B) {
    const Bank &Registers = R.Banks[B];
    const uint32_t Usable = usableRegisters(Registers, Lost[B], How);
    const uint32_t Free =
        freeRegisters(Registers, Peak[B], Around.Budget[B], How);
    const uint32_t Limit = Goal.Limits[B] = std::min(Free, Usable);
    const uint64_t Lack =
        lackOf(Profile, B, std::max<uint32_t>(Limit, Registers.LiveThrough));
    Goal.ScarceBanks |= (Lack > 0) << B;
    if (Lack <= GreatestLack)
      continue;
    GreatestLack = Lack;
    Goal.SpillBank = B;
    Goal.Registers = std::min(Usable, MaxSimulatedRegisters);
    Goal.Idle = std::min<uint32_t>(Registers.LiveThrough + Usable - Limit,
                                   Goal.Registers);
  }
  // Excess is cheaper to count, and as good at keeping spills at zero.
  Goal.ExcessWeight = Goal.ScarceBanks ? How.Pressure : Reload + Cycle / 4;
  Goal.GapWeight = Goal.ScarceBanks ? How.Gap : 0;
  return Goal;
}

/// Occupancy follows the peak, so any excess counts, even where nothing spills.
static Objective occupancyObjective(const Recipe &How, const Region &R,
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
      Goal.GapWeight = How.Gap;
  }
  return Goal;
}

static std::vector<PlannedPass> recipePasses(const Recipe &How, const Region &R,
                                             const Surroundings &Around) {
  const bool HasOccupancy = traitsOf(Around.Core).HasOccupancy;
  Objective Goal =
      (HasOccupancy ? occupancyObjective : spillObjective)(How, R, Around);
  if (!How.PressureFirst || !Goal.ScarceBanks)
    return {{Goal, PassRole::Only}};

  Objective First = Goal;
  First.CycleWeight = 0;
  if (HasOccupancy)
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
    const bool CountsAll = traitsOf(Around.Core).HasOccupancy
                               ? Custom.CountsAllWithOccupancy
                               : Custom.CountsAll;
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

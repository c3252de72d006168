//===- Planner.cpp - From settings to jobs --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Service/Planner.h"
#include "optsched/Model/GraphTransforms.h"
#include "optsched/Service/SearchPlan.h"
#include "optsched/Support/Text.h"

namespace optsched {

constexpr uint32_t CyclePrice = 100;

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

EffortLevel effortLevel(const Settings &Values, bool HasGpu) {
  if (Values.is(Key::Effort, "MAX"))
    return EffortLevel::Max;
  return Values.is(Key::Effort, "DEEP") ||
                 (Values.isAuto(Key::Effort) && HasGpu)
             ? EffortLevel::Deep
             : EffortLevel::Fast;
}

const char *effortName(EffortLevel Level) {
  constexpr const char *Names[] = {"FAST", "DEEP", "MAX"};
  return Names[static_cast<int>(Level)];
}

static bool meansTarget(const std::string &Function) {
  return Function == "TARGET" || Function == "OCC";
}

bool usesNamedCost(const Settings &Values, CoreKind Core) {
  const std::string &Function = Values.text(Key::SpillCostFunction);
  return Function != "AUTO" && Function != "SPILLS" &&
         !(Core == CoreKind::Amdgpu && meansTarget(Function));
}

std::vector<Recipe> recipesFor(const Settings &Values, EffortLevel Level,
                               CoreKind Core) {
  const std::span<const Recipe> Table = Core == CoreKind::Amdgpu ? AmdgpuRecipes
                                        : Core == CoreKind::InOrder
                                            ? InOrderRecipes
                                            : OutOfOrderRecipes;
  size_t Count = Level == EffortLevel::Fast ? 2 + (Core != CoreKind::OutOfOrder)
                 : Level == EffortLevel::Deep ? Table.size()
                                              : 2 * Table.size();
  // Without trials there is no way to choose among several.
  if (usesNamedCost(Values, Core) || !Values.flag(Key::Trials))
    Count = 1;
  std::vector<Recipe> Recipes;
  for (size_t I = 0; I < Count; ++I) {
    Recipe &How = Recipes.emplace_back(Table[I % Table.size()]);
    How.Margin += I / Table.size();

    if (!Values.isAuto(Key::TwoPass))
      How.PressureFirst = Values.flag(Key::TwoPass);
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
  PassRole Role;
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

/// Adds one of the original OptSched's cost functions to an objective.
static void addNamedCost(Objective &Goal, const std::string &Function,
                         uint32_t Weight, uint32_t Size) {
  const auto Add = [](uint32_t &Price, uint32_t More) {
    Price = std::min(Price + More, MaxCostWeight);
  };
  if (Function == "SLIL")
    Add(Goal.PressureWeight, Weight);
  else if (Function == "SUM")
    Add(Goal.ExcessWeight, Weight);
  else if (Function == "PEAK_PER_TYPE")
    Add(Goal.BankPeaksWeight, Weight);
  else if (Function != "NONE")
    Add(Goal.PeakExcessWeight, Weight);
  if (Function == "PEAK_PLUS_AVG")
    Add(Goal.ExcessWeight, (Weight + Size - 1) / Size);
}

static Objective namedObjective(const Settings &Values, const Region &R,
                                const Surroundings &Around, PassRole Role,
                                uint32_t Weight) {
  const bool Later = Role == PassRole::Later;
  const std::string &Function = Values.text(
      Later && !Values.is(Key::SecondPassScf, "SAME") ? Key::SecondPassScf
                                                      : Key::SpillCostFunction);
  const bool OnGpu = Around.Core == CoreKind::Amdgpu;
  const bool CountsAll = Function == "PRP" || (meansTarget(Function) && !OnGpu);
  Objective Goal{.CycleWeight = CyclePrice};
  const PerBank Peak = measurePressure(R, R.incumbent(), Goal).Peak;
  for (size_t B = 0; B < R.Banks.size(); ++B) {
    const uint32_t Limit = OnGpu ? Around.Budget[B] : R.Banks[B].Limit;
    const bool Ignored =
        Values.flag(Key::FilterLowPressure) && Peak[B] * 10 < Limit * 7;
    Goal.Limits[B] = Ignored ? MaxBankRegisters : CountsAll ? 0 : Limit;
    Goal.ScarceBanks |= !Ignored << B;
  }
  addNamedCost(Goal, Function, Weight, R.size());
  if (!Values.is(Key::DualCostEnable, "OFF"))
    addNamedCost(Goal, Values.text(Later ? Key::DualCost2 : Key::DualCost), 1,
                 R.size());
  return Goal;
}

static std::vector<PlannedPass> namedPasses(const Settings &Values,
                                            const Region &R,
                                            const Surroundings &Around) {
  const auto Weight = static_cast<uint32_t>(
      std::min<int64_t>(Values.integer(Key::SpillCostWeight), MaxCostWeight));
  if (!Values.flag(Key::TwoPass))
    return {{namedObjective(Values, R, Around, PassRole::Only, Weight),
             PassRole::Only}};

  std::vector<PlannedPass> Passes;
  for (const std::string &Name : split(Values.text(Key::PassOrder), ',')) {
    const PassRole Role = Name == "OCC" ? PassRole::First : PassRole::Later;
    // In a later pass, no gain in cycles pays for a unit of spill cost.
    Objective Goal = namedObjective(Values, R, Around, Role,
                                    Name == "OCC" ? Weight : MaxCostWeight);
    if (Name == "OCC")
      Goal.CycleWeight = 0;
    if (Name == "ILP_RL") {
      Goal.LatencyThreshold = Values.integer(Key::LatencyTargets);
      Goal.LatencyDivisor = Values.integer(Key::LatencyDivisor);
      Goal.LatencyMinimum = Values.integer(Key::LatencyMinimum);
    }
    Passes.push_back({Goal, Role});
  }
  return Passes;
}

static void transformGraph(Region &R, const Settings &Values) {
  if (Values.flag(Key::SimpleRegisterTypes) ||
      Values.is(Key::SpillCostFunction, "SLIL"))
    for (Value &V : R.Values)
      V.Weight = 1;
  const bool Repeat = Values.flag(Key::SuperiorityRepeat);
  if (Values.flag(Key::SuperiorityBoth) || Values.flag(Key::SuperiorityBoth2))
    addSuperiorityEdges(R, {true, true, Repeat});
  if (Values.flag(Key::Superiority))
    addSuperiorityEdges(R, {true, false, Repeat});
  if (Values.flag(Key::SuperiorityIlp))
    addSuperiorityEdges(R, {false, true, Repeat});
}

Job planJob(const Settings &Values, EffortLevel Level, const Recipe &How,
            Region R, const Surroundings &Around) {
  transformGraph(R, Values);
  const bool Named = usesNamedCost(Values, Around.Core);
  Job J;
  for (const auto &[Goal, Role] :
       Named ? namedPasses(Values, R, Around) : recipePasses(How, R, Around)) {
    Pass &P = J.Passes.emplace_back();
    P.Goal = Goal;
    if (Values.text(Key::LatencyPrecision).starts_with("UNIT") &&
        !Values.flag(Key::TwoPass)) {
      P.Goal.LatencyThreshold = 1;
      P.Goal.LatencyDivisor = UINT8_MAX;
    }
    planSearches(P, Role, Values, Level, R, Around);
  }
  if (Named && Values.flag(Key::TwoPass) && Values.flag(Key::DataPass))
    J.Passes.emplace_back().Goal =
        namedObjective(Values, R, Around, PassRole::Later, MaxCostWeight);
  J.Graph = std::move(R);
  J.Seed = static_cast<uint32_t>(Values.integer(Key::RandomSeed));
  return J;
}

bool keepsResult(const Settings &Values, const Solution &S) {
  if (!Values.is(Key::SpillCostFunction, "SLIL"))
    return true;
  const PassRecord &Last = S.Passes.back();
  const std::string &Rule = Values.text(Key::BlocksToKeep);
  return Rule == "ALL" || (Rule == "ZERO_COST" && Last.Cost <= Last.Bound) ||
         (Rule.starts_with("IMPROVED") && Last.Cost < Last.Costs[1]) ||
         (Rule.ends_with("OPTIMAL") && Last.Optimal);
}

} // namespace optsched

//===- Needs.cpp - Keys that depend on other keys -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Config/Key.h"

#include <algorithm>

namespace optsched {

/// \p First, \p Last and what Keys.def lists between them.
static std::vector<Key> keysBetween(Key First, Key Last) {
  std::vector<Key> Keys;
  for (const KeyInfo &Info : allKeys())
    if (Info.key() >= First && Info.key() <= Last)
      Keys.push_back(Info.key());
  return Keys;
}

std::string_view unmetNeed(const Settings &S, Key K) {
  using enum Key;
  const bool IsPrecise =
      S.is(LatencyPrecision, "PRECISE") || S.is(LatencyPrecision, "FILE");
  const bool IsNamed =
      !S.isAuto(SpillCostFunction) && !S.is(SpillCostFunction, "SPILLS");
  const bool Searches = !S.is(Effort, "REPLAY");
  const bool RunsAnts =
      S.flag(AcoEnabled) && (S.flag(AcoBeforeEnum) || S.flag(AcoAfterEnum));
  const std::vector OfLaterPasses{Ants2,          Stop2,
                                  Stop2Range1,    Stop2Range2,
                                  Stop2Range3,    Stop2Range4,
                                  FixedBias2,     HeuristicImportance2,
                                  Decay2,         CyclesFromOptimal,
                                  LoopDepth,      RegionTimeout1,
                                  RegionTimeout2, LengthTimeout1,
                                  LengthTimeout2, EnumHeuristic2};
  // These mirror the conditions in OriginalKeys.cpp and in the planner, the
  // outermost first.
  const struct {
    std::string_view Need;
    bool IsMet;
    std::vector<Key> Keys;
  } Rules[] = {
      {"USE_OPT_SCHED YES or HOT_ONLY", !S.is(UseOptSched, "NO"),
       keysBetween(RegionMinSize, OccupancyLimit)},
      {"an EFFORT other than REPLAY", Searches,
       keysBetween(RegionMinSize, SpareRegisters)},
      {"an EFFORT other than REPLAY", Searches,
       keysBetween(SpillCostFunction, PruneByDominance)},
      {"HEUR_ENABLED YES", S.flag(HeurEnabled),
       keysBetween(Heuristic, ListType)},
      {"ACO_ENABLED YES, before or after exact search", RunsAnts,
       keysBetween(Ants, Decay2)},
      {"ENUM_ENABLED YES", S.flag(EnumEnabled),
       keysBetween(RegionTimeout, PruneByDominance)},
      {"ORDERS_ONLY NO",
       !S.flag(OrdersOnly),
       {MoveInstructions, RecomputeValues, ExactMemory, Reassociate, Forms,
        GuideAllocator}},
      {"TRIALS YES", S.flag(Trials), {AlwaysApply}},
      {"USE_TWO_PASS YES", !S.is(TwoPass, "NO"), OfLaterPasses},
      {"USE_TWO_PASS YES, except on AMDGPU", S.flag(TwoPass), OfLaterPasses},
      {"a REGION_MIN_SIZE below 50",
       S.integer(RegionMinSize) < 50,
       {StopRange1, Stop2Range1}},
      {"SPILL_COST_FUNCTION AUTO or SPILLS, or TARGET on AMDGPU", !IsNamed,
       keysBetween(SpillPrice, SpareRegisters)},
      {"a named SPILL_COST_FUNCTION",
       IsNamed,
       {SecondPassScf, SpillCostWeight, DualCostEnable, DualCost, DualCost2,
        FilterLowPressure, FilterByPerp, BlocksToKeep, PassOrder,
        LatencyTargets, LatencyDivisor, LatencyMinimum, DataPass}},
      {"SPILL_COST_FUNCTION SLIL",
       S.is(SpillCostFunction, "SLIL"),
       {FilterByPerp, BlocksToKeep}},
      {"USE_TWO_PASS YES",
       S.flag(TwoPass),
       {SecondPassScf, DualCost2, PassOrder, LatencyTargets, LatencyDivisor,
        LatencyMinimum, DataPass}},
      {"ILP_RL in PASS_ORDER",
       S.text(PassOrder).find("ILP_RL") != std::string::npos,
       {LatencyTargets, LatencyDivisor, LatencyMinimum}},
      {"ACO_DUAL_COST_FN_ENABLE",
       !S.is(DualCostEnable, "OFF"),
       {DualCost, DualCost2}},
      {"USE_TWO_PASS NO or AUTO",
       !S.flag(TwoPass),
       {LatencyPrecision, OrderDepsAsData, GenerateMachineModel}},
      {"LATENCY_PRECISION PRECISE",
       IsPrecise,
       {OrderDepsAsData, GenerateMachineModel}},
      {"SCHEDULE_SPECIFIC_REGIONS YES",
       S.flag(ScheduleSpecificRegions),
       {RegionsToSchedule}},
      {"SHOULD_LIMIT_OCCUPANCY YES",
       S.flag(LimitOccupancy),
       {OccupancySource, OccupancyLimit}},
      {"OCCUPANCY_LIMIT_SOURCE VALUE",
       S.is(OccupancySource, "VALUE"),
       {OccupancyLimit}},
      {"ACO_MANY_ANTS_ENABLED YES", S.flag(ManyAnts), {ManyAntBlocks}},
      {"ACO_USE_FIXED_BIAS YES", S.flag(UseFixedBias), {FixedBias, FixedBias2}},
      {"ACO_USE_FIXED_BIAS NO", !S.flag(UseFixedBias), {BiasRatio}},
      {"DUMP_DDGS YES", S.flag(DumpDdgs), {DdgDumpPath}},
      {"STATS_FILE", !S.text(StatsFile).empty(), {Benchmark, MeasureForStats}}};
  for (const auto &[Need, IsMet, Keys] : Rules)
    if (!IsMet && std::ranges::count(Keys, K))
      return Need;
  return {};
}

} // namespace optsched

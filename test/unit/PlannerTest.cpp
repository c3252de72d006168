//===- PlannerTest.cpp - Keys really reach the search ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Helpers.h"
#include "optsched/Config/Config.h"
#include "optsched/Cost/Cost.h"
#include "optsched/Search/Solver.h"

using namespace optsched;

TEST(Planner, EachSearchKeyChangesTheJob) {
  const std::string TwoPass =
      "SPILL_COST_FUNCTION PERP USE_TWO_PASS YES PASS_ORDER OCC,ILP_RL\n";
  const std::string OnePass = "SPILL_COST_FUNCTION PERP USE_TWO_PASS NO\n";
  const std::string Dual = TwoPass + "ACO_DUAL_COST_FN_ENABLE GLOBAL_ONLY\n";
  const std::pair<std::string, std::vector<const char *>> Cases[] = {
      {TwoPass,
       {"USE_TWO_PASS NO",
        "PASS_ORDER OCC",
        "LATENCY_TARGETS 3",
        "LATENCY_DIVISOR 2",
        "LATENCY_MINIMUM 2",
        "COMPILE_TIME_DATA_PASS YES",
        "SECOND_PASS_SCF SLIL",
        "HEUR_ENABLED NO",
        "ACO_ENABLED NO",
        "LOCAL_SEARCH NO",
        "ENUM_ENABLED NO",
        "ACO_BEFORE_ENUM NO",
        "HEURISTIC CP",
        "LIST_HEURISTIC UC_SC",
        "HEUR_SCHED_TYPE SEQ",
        "HEUR_SCHED_TYPE STALLING_LIST",
        "ACO_ANT_PER_ITERATION 100",
        "ACO2P_ANT_PER_ITERATION 100",
        "ACO_DEVICE_ANT_PER_ITERATION_BLOCKS 3",
        "HOST_ANTS 100",
        "ACO_MANY_ANTS_ENABLED YES",
        "ACO_STOP_ITERATIONS 9",
        "ACO2P_STOP_ITERATIONS 9",
        "ACO_STOP_ITERATIONS_RANGE3 9",
        "ACO2P_STOP_ITERATIONS_RANGE3 9",
        "ACO_USE_FIXED_BIAS NO",
        "ACO_FIXED_BIAS 9",
        "ACO2P_FIXED_BIAS 9",
        "ACO_TOURNAMENT YES",
        "ACO_HEURISTIC_IMPORTANCE 0",
        "ACO2P_HEURISTIC_IMPORTANCE 0",
        "ACO_DECAY_FACTOR 0.8",
        "ACO2P_DECAY_FACTOR 0.8",
        "CYCLES_FROM_OPTIMAL 9999",
        "LOOP_DEPTH 0",
        "FIRST_PASS_REGION_TIMEOUT 9",
        "SECOND_PASS_REGION_TIMEOUT 9",
        "FIRST_PASS_LENGTH_TIMEOUT 9",
        "SECOND_PASS_LENGTH_TIMEOUT 9",
        "ENUM_HEURISTIC LS",
        "SECOND_PASS_ENUM_HEURISTIC LS",
        "APPLY_RELAXED_PRUNING NO",
        "APPLY_SPILL_COST_PRUNING NO",
        "APPLY_HISTORY_DOMINATION NO",
        "STATIC_NODE_SUPERIORITY YES",
        "USE_SIMPLE_REGISTER_TYPES YES",
        "RANDOM_SEED 1"}},
      {OnePass,
       {"SPILL_COST_WEIGHT 7", "LATENCY_PRECISION UNIT", "REGION_TIMEOUT 9",
        "LENGTH_TIMEOUT 9"}},
      {Dual, {"ACO_DUAL_COST_FN SLIL", "ACO2P_DUAL_COST_FN SUM"}},
      {"",
       {"SPILL_PRICE 7", "GAP_PRICE 77", "PRESSURE_PRICE 7", "LOOKAHEAD 7",
        "SPARE_REGISTERS 3"}},
      {"REGION_TIMEOUT 9\n", {"TIMEOUT_PER INSTR"}},
      {"ACO_USE_FIXED_BIAS NO\n", {"ACO_BIAS_RATIO 0.5"}},
      {"ACO_BEFORE_ENUM NO\n", {"ACO_AFTER_ENUM YES"}},
      {"ACO_MANY_ANTS_ENABLED YES\n",
       {"ACO_MANY_ANTS_PER_ITERATION_BLOCKS 2"}}};
  for (const auto &[Base, Changes] : Cases)
    for (const char *Change : Changes) {
      const Job Changed = sampleJob(150, 3, Base + Change);
      EXPECT_FALSE(Changed == sampleJob(150, 3, Base)) << Change;
      EXPECT_TRUE(succeeds(validate(Changed))) << Change;
    }
  // At FAST, small regions get the same search as any.
  EXPECT_FALSE(sampleJob(150, 3, "REGION_MIN_SIZE 999", EffortLevel::Wide) ==
               sampleJob(150, 3, "", EffortLevel::Wide));
}

TEST(Planner, NamedCostFunctionsHaveTheirDefinedValues) {
  const Region R = randomRegion(80, 4);
  const Objective Limits{.Limits = {8, 8, 8}};
  uint64_t PeakExcess = 0;
  uint64_t PeakTotal = 0;
  uint64_t Sum = 0;
  PerBank Peaks{8, 8, 8};
  for (const PerBank &Live : pressureProfile(R, R.incumbent(), Limits)) {
    uint64_t Excess = 0;
    for (uint32_t B = 0; B < MaxBanks; ++B) {
      Excess += std::max(Live[B], 8U) - 8;
      Peaks[B] = std::max(Peaks[B], Live[B]);
    }
    PeakExcess = std::max(PeakExcess, Excess);
    PeakTotal = std::max<uint64_t>(PeakTotal, Live[0] + Live[1] + Live[2]);
    Sum += Excess;
  }
  ASSERT_GT(PeakExcess, 0U);
  const std::pair<std::string, uint64_t> Cases[] = {
      {"PERP", 80 * PeakExcess},
      {"PEAK", 80 * PeakExcess},
      {"PRP", 80 * PeakTotal},
      {"TARGET", 80 * PeakTotal},
      {"SUM", 80 * Sum},
      {"PEAK_PLUS_AVG", 80 * PeakExcess + Sum},
      {"PEAK_PER_TYPE", 80 * (Peaks[0] + Peaks[1] + Peaks[2] - 24)}};
  for (const auto &[Name, Expected] : Cases) {
    const Job J =
        sampleJob(80, 4, "SPILL_COST_WEIGHT 80 SPILL_COST_FUNCTION " + Name);
    EXPECT_EQ(measure(R, R.incumbent(), J.goal()).spillCost(J.goal()), Expected)
        << Name;
  }
}

TEST(Planner, TheSecondPassGainsCyclesWithinTheFirstsPressure) {
  uint64_t Gained = 0;
  for (uint32_t Seed = 0; Seed < 10; ++Seed) {
    const Job J =
        sampleJob(120, Seed, "SPILL_COST_FUNCTION PERP USE_TWO_PASS YES");
    const Solution S = solveOnCpu(J);
    EXPECT_LE(
        measure(J.Graph, S.Sequence, J.goal()).spillCost(J.Passes[0].Goal),
        S.Passes[0].SpillCost);
    Gained += S.Passes[1].Cycles < S.Passes[0].Cycles;
  }
  EXPECT_GT(Gained, 5U);
}

TEST(Planner, BlocksToKeepFiltersResults) {
  const PassRecord Improved{.Costs = {9, 8}, .Cost = 7, .Bound = 5};
  for (const auto &[Rule, Kept] : {std::pair("ALL", true),
                                   {"IMPROVED", true},
                                   {"OPTIMAL", false},
                                   {"IMPROVED_OR_OPTIMAL", true},
                                   {"ZERO_COST", false}})
    EXPECT_EQ(
        keepsResult(
            optionsIn(concat("SPILL_COST_FUNCTION SLIL BLOCKS_TO_KEEP ", Rule))
                .Search.Keep,
            Improved),
        Kept)
        << Rule;
}

//===- Effort.cpp - What each level of EFFORT means -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Config/Effort.h"
#include "optsched/Support/Text.h"

namespace optsched {

// clang-format off
// Three values are for out-of-order cores, in-order cores and AMDGPU. There one
// small region can cap a whole kernel's occupancy, and a step in occupancy may
// hang on one register, so more trials pay. LLVM works hard at latency there,
// so FAST leaves that to it.
//
// A stage is: window, rounds, iterations, patience, groups, ants in a group,
// chains, steps, moves in a step, temperature, scales, cools once, scales of
// the ants' stretches.
constexpr EffortRow EffortRows[] = {
    {.Name = "FAST",
     .HotShare = 0.05, .HotSize = {{64, 24, UINT32_MAX}},
     .TightSize = {{16, 16, 0}}, .Coverage = {{0.2, 0.2, 0}},
     .PossibleGain = 0.06,
     .Recipes = {{1, 2, 3}}, .Ants = {256, 1, 2, 2, 1, 8},
     .Annealing = {256, 9, 8, 8, 1, 2, 1, 1, 6, 10, 3, true, 5},
     .Colonies = {0, 0},
     .ExactPerNode = 8, .TunerRoundFactor = 5, .TunerScreening = 2,
     .IsHurried = true, .TriesUnguided = false,
     .MixingRounds = 1, .TrialsPerRound = {{0, 1, 1}}, .NeedsProgress = true,
     .RewriteVariants = {{1, 1, 2}},
     .Forms = 4, .FormLevel = EffortLevel::Fast,
     .LoopCoverage = {{0.3, 0.1}}, .Rotations = 5, .LoopPlans = 1},

    {.Name = "WIDE",
     .HotShare = 0.02, .HotSize = {{48, 16, 16}},
     .TightSize = {{16, 16, 0}}, .Coverage = {{0.1, 0.1, 0}},
     .PossibleGain = 0.05,
     .Recipes = {{4, 3, 8}}, .Ants = {160, 2, 4, 1, 24, 32},
     .Annealing = {128, 0},
     .Colonies = {256, 9, 4, 4, 8, 32, 32, 2, 1, 10, 3, true, 5},
     .ExactPerNode = 8, .TunerRoundFactor = 1, .TunerScreening = 8,
     .IsHurried = true, .TriesUnguided = false,
     .MixingRounds = 1, .TrialsPerRound = {{1, 1, 8}}, .NeedsProgress = true,
     .RewriteVariants = {{1, 1, 2}},
     .Forms = 4, .FormLevel = EffortLevel::Fast,
     .LoopCoverage = {{0.3, 0.1}}, .Rotations = 5, .LoopPlans = 1},

    {.Name = "DEEP",
     .HotShare = 0.01, .HotSize = {{24, 8, 8}},
     .TightSize = {{4, 4, 0}}, .Coverage = {{0, 0, 0}},
     .PossibleGain = 0.02,
     .Recipes = {{4, 4, 8}}, .Ants = {160, 2, 3, 1, 2, 32},
     .Annealing = {256, 30, 12, 12, 1, 2, 1, 1, 10, 15, 3, true, 5},
     .Colonies = {0, 0},
     .ExactPerNode = 100, .TunerRoundFactor = 1, .TunerScreening = 1,
     .IsHurried = false, .TriesUnguided = true,
     .MixingRounds = 2, .TrialsPerRound = {{2, 2, 8}}, .NeedsProgress = true,
     .RewriteVariants = {{3, 3, 4}},
     .Forms = UINT32_MAX, .FormLevel = EffortLevel::Deep,
     .LoopCoverage = {{0, 0}}, .Rotations = 10, .LoopPlans = 6},

    {.Name = "MAX",
     .HotShare = 0.002, .HotSize = {{24, 8, 8}},
     .TightSize = {{4, 4, 0}}, .Coverage = {{0, 0, 0}},
     .PossibleGain = 0.01,
     .Recipes = {{8, 8, 16}}, .Ants = {256, 4, 12, 3, 16, 32},
     .Annealing = {256, 30, 12, 12, 1, 2, 1, 1, 10, 15, 3, true, 5},
     .Colonies = {256, 36, 6, 6, 16, 32, 32, 4, 1, 20, 3, true, 5},
     .ExactPerNode = 2000, .TunerRoundFactor = 1, .TunerScreening = 1,
     .IsHurried = false, .TriesUnguided = true,
     .MixingRounds = 6, .TrialsPerRound = {{8, 8, 8}}, .NeedsProgress = false,
     .RewriteVariants = {{RewriteAims, RewriteAims, RewriteAims}},
     .Forms = UINT32_MAX, .FormLevel = EffortLevel::Deep,
     .LoopCoverage = {{0, 0}}, .Rotations = 10, .LoopPlans = 6}};
// clang-format on

static_assert(std::ranges::all_of(EffortRows,
                                  [](const EffortRow &Row) {
                                    return Row.Ants.Iterations > 1;
                                  }),
              "pheromone acts from the second iteration, and unmetNeed() takes "
              "its keys to have an effect");

const EffortRow &rowOf(EffortLevel Level) {
  return EffortRows[static_cast<size_t>(Level)];
}

std::optional<EffortLevel> parseEffort(std::string_view Word) {
  const EffortRow *Row =
      std::ranges::find(EffortRows, toUpper(Word), &EffortRow::Name);
  if (Row == std::end(EffortRows))
    return std::nullopt;
  return static_cast<EffortLevel>(Row - EffortRows);
}

} // namespace optsched

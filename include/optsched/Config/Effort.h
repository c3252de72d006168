//===- Effort.h - What each level of EFFORT means -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_CONFIG_EFFORT_H
#define OPTSCHED_CONFIG_EFFORT_H

#include "optsched/Model/CoreKind.h"
#include "optsched/Search/Job.h"

#include <optional>

namespace optsched {

/// Wide does as much as a GPU can in the time that a CPU takes for Fast.
enum class EffortLevel : uint8_t { Fast, Wide, Deep, Max };

/// How many sets of rules a target has for rewriting.
inline constexpr unsigned RewriteAims = 5;

/// All that a level means. Effort.cpp has one row for each.
struct EffortRow {
  const char *Name;

  /// A region that runs this share of the function's instructions, and is this
  /// large, is searched for cycles even if it does not spill.
  double HotShare;
  PerCore<uint32_t> HotSize;
  /// Regions at their function's pressure peak are searched from this size.
  PerCore<uint32_t> TightSize;
  /// A trial costs as much as the whole function, so the regions searched must
  /// make up this share of its code.
  PerCore<double> Coverage;

  /// Where time alone counts, a function is left as it is unless it could gain
  /// this share, and gets a trial only if it should gain a third of that.
  double PossibleGain;
  /// The searches of each region.
  PerCore<uint32_t> Recipes;
  /// Ants alone on wide windows, to find a better overall shape. Temperatures
  /// are in hundredths of a reload, or of a cycle.
  Stage Ants;
  /// A few ants and one chain of local search for each window, on the host.
  Stage Annealing;
  /// Ants and local search on windows, with many lanes for each.
  Stage Colonies;
  /// Partial orders for exact search, for each node.
  uint32_t ExactPerNode;
  /// The tuner multiplies the annealing by a random factor, up to this one.
  uint32_t TunerRoundFactor;
  /// It breeds so many children for each that the model picks to be timed.
  uint32_t TunerScreening;

  /// A candidate gets a trial only if the likely gain pays for it.
  bool IsHurried;
  /// The first recipe's orders always get a trial without guidance too.
  bool TriesUnguided;
  /// Rounds of trials after the first, and the most trials in each.
  uint32_t MixingRounds;
  PerCore<uint32_t> TrialsPerRound;
  /// The rounds end with the first that gains nothing.
  bool NeedsProgress;
  /// How many of the RewriteAims are tried.
  PerCore<uint32_t> RewriteVariants;

  /// How many forms are tried beside LLVM's own, and the level at which the
  /// host plans their loops and, out of order, searches each.
  uint32_t Forms;
  EffortLevel FormLevel;
  /// The loops to be pipelined must make up this share of their function.
  PerCore<double> LoopCoverage;
  /// How often a loop's body is moved on and searched again, for each lag.
  uint32_t Rotations;
  /// How many of its best plans are then tried.
  uint32_t LoopPlans;
};

const EffortRow &rowOf(EffortLevel Level);
std::optional<EffortLevel> parseEffort(std::string_view Word);

} // namespace optsched

#endif // OPTSCHED_CONFIG_EFFORT_H

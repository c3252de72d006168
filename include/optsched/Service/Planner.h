//===- Planner.h - From settings to jobs ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// No one cost model predicts the allocator well, so a region is searched once
// for each of several recipes, and trials choose. EFFORT sets how many recipes
// there are and how much work each gets.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SERVICE_PLANNER_H
#define OPTSCHED_SERVICE_PLANNER_H

#include "optsched/Config/Settings.h"
#include "optsched/Model/Surroundings.h"
#include "optsched/Search/Job.h"

namespace optsched {

enum class EffortLevel : uint8_t { Fast, Deep, Max };

/// The level that EFFORT names, or what AUTO means with or without a GPU.
EffortLevel effortLevel(const Settings &Values, bool HasGpu);
const char *effortName(EffortLevel Level);

/// How much of LLVM's graph a search may disregard.
enum class GraphKind : uint8_t {
  Strict,
  /// The chains through fixed registers are broken.
  Freed,
  /// Memory clusters may come apart too. LLVM does the same on AMDGPU when
  /// occupancy is at stake.
  Unclustered
};

/// One model of what the allocator and the core reward.
struct Recipe {
  /// Registers to leave spare.
  uint8_t Margin;
  /// Quarters of the live-through values that are taken to be spilled already.
  uint8_t EvictedQuarters;
  /// Prices, where a cycle costs 100.
  uint16_t Excess;
  uint16_t Pressure;
  uint16_t Gap;
  /// The part of an out-of-order core's window that is trusted to hide latency.
  uint16_t Lookahead;
  /// Minimise pressure alone before cycles count.
  bool PressureFirst;
  GraphKind Graph;
  /// On AMDGPU: the waves to aim for above what LLVM's schedule reaches.
  uint8_t ExtraWaves;
};

/// Whether SPILL_COST_FUNCTION replaces the recipes' own prices.
bool usesNamedCost(const Settings &Values, CoreKind Core);

/// The recipes to try. The first is the most dependable.
std::vector<Recipe> recipesFor(const Settings &Values, EffortLevel Level,
                               CoreKind Core);

/// Whether the region's colony runs in the compiler rather than on the device.
inline bool staysOnHost(const Settings &Values, const Region &R) {
  return R.instructionCount() < Values.integer(Key::RegionMinSize);
}

Job planJob(const Settings &Values, EffortLevel Level, const Recipe &How,
            Region R, const Surroundings &Around);

/// Applies BLOCKS_TO_KEEP.
bool keepsResult(const Settings &Values, const Solution &S);

} // namespace optsched

#endif // OPTSCHED_SERVICE_PLANNER_H

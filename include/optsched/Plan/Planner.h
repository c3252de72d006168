//===- Planner.h - From settings to jobs ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A region is searched once for each of a few recipes, which weigh registers
// against cycles differently, and trials choose. EFFORT sets how
// many recipes there are and how much work each gets.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLAN_PLANNER_H
#define OPTSCHED_PLAN_PLANNER_H

#include "optsched/Config/Options.h"

namespace optsched {

/// How much of LLVM's graph a search may disregard.
enum class GraphKind : uint8_t {
  Strict,
  /// The chains through fixed registers are broken.
  Freed,
  /// Memory clusters may come apart too. LLVM does the same on AMDGPU when
  /// occupancy is at stake.
  Unclustered
};

/// What to pay for registers, where a cycle costs CyclePrice.
struct Recipe {
  /// Registers to leave spare.
  uint8_t Margin;
  /// For a store or a reload, beyond the time that it takes. With occupancy,
  /// for a step with a register too many.
  uint16_t Spill;
  /// For a step between two touches of a value.
  uint16_t Gap;
  /// For each step of a register beyond the free ones, or with occupancy of
  /// any.
  uint16_t Pressure;
  /// The entries of an out-of-order core's scheduler that are trusted to hide
  /// latency.
  uint16_t Lookahead;
  /// Minimise pressure alone before cycles count.
  bool PressureFirst = false;
  GraphKind Graph = GraphKind::Freed;
  /// With occupancy: the waves to aim for above what LLVM's schedule reaches.
  uint8_t ExtraWaves = 0;
  /// The prices above are in so many parts of a hundredth of a cycle.
  uint8_t Discount = 1;
  /// As in Objective.
  uint8_t RelaxedQuarters = 0;

  void fields(auto &Visit) {
    Visit(Margin, Spill, Gap, Pressure, Lookahead, PressureFirst, Graph,
          ExtraWaves, Discount, RelaxedQuarters);
  }
};

/// Without trials there is no way to choose among several candidates, and a
/// named cost function gives only one, as does ALWAYS_APPLY.
inline bool comparesCandidates(const Options &Opts, CoreKind Core) {
  return Opts.RunsTrials && !Opts.Search.isCustom(Core) && !Opts.AlwaysApplies;
}

/// The recipes to try. The first is the most dependable.
std::vector<Recipe> recipesFor(const Options &Opts, EffortLevel Level,
                               CoreKind Core, bool SeeksTime = false);

/// Simulates spills in the bank that lacks the most. Excess stands in for them
/// in the others.
Objective spillObjective(const Recipe &How, const Region &R,
                         const Surroundings &Around);

Job planJob(const SearchOptions &Search, EffortLevel Level, const Recipe &How,
            Region R, const Surroundings &Around);

/// Fills in the list schedulers, colony stages and exact search of a pass whose
/// objective is set.
void planPass(SearchPass &P, PassRole Role, const SearchOptions &Search,
              EffortLevel Level, const Region &R, const Surroundings &Around);

/// What temperatures are hundredths of: a reload with its time, or a cycle.
uint32_t priceUnit(const Objective &Goal);

inline bool keepsResult(const ResultFilter &Keep, const PassRecord &Last) {
  return Keep.Always || (Keep.IfAtBound && Last.Cost <= Last.Bound) ||
         (Keep.IfBetterThanList && Last.Cost < Last.Costs[1]) ||
         (Keep.IfOptimal && Last.Optimal);
}

} // namespace optsched

#endif // OPTSCHED_PLAN_PLANNER_H

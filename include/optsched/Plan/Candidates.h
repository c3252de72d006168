//===- Candidates.h - The sources of schedules ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A source may propose anything: every candidate is verified afterwards.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLAN_CANDIDATES_H
#define OPTSCHED_PLAN_CANDIDATES_H

#include "optsched/Plan/Planner.h"
#include "optsched/Plan/Shortlist.h"

#include <memory>

namespace optsched {

/// One recipe's search of one region.
struct RegionSearch {
  RegionId Where = 0;
  size_t RecipeNumber = 0;
  std::shared_ptr<const FusedRegion> Graph;
  Surroundings Around;
  Job Task;
  Answer Solved;
  /// It searches the region's Unchained form.
  bool Relinks = false;
  /// The order of instructions that it proposes. Empty if it found no gain.
  Order Proposed;
};

FusedRegion searchGraphOf(const RegionModel &R, GraphKind Kind,
                          const SearchOptions &Search);

/// Plans a job for each open region and recipe, by rising region. Ends the
/// regions that are too large for that, or leave nothing to find.
std::vector<RegionSearch> planSearches(Shortlist &Open, const FunctionModel &F,
                                       const TargetModel &Target,
                                       const Baseline &Stock,
                                       const Options &Opts, EffortLevel Level);

/// Records \p Answers, and returns each recipe's orders as one candidate.
std::vector<Schedule> proposeFromSearches(std::vector<RegionSearch> &Searches,
                                          std::vector<Answer> Answers,
                                          const Shortlist &Open,
                                          const FunctionModel &F,
                                          const Options &Opts,
                                          EffortLevel Level);

/// What TEST_ORDER or TEST_RANDOM_ORDERS asks for.
Schedule proposeForTesting(const Shortlist &Open, const FunctionModel &F,
                           const Options &Opts);

} // namespace optsched

#endif // OPTSCHED_PLAN_CANDIDATES_H

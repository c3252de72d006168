//===- Breeding.h - Varied candidates for the clock -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The model's prices are drawn at random here, so that the clock can find what
// the model gets wrong.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TUNE_BREEDING_H
#define OPTSCHED_TUNE_BREEDING_H

#include "optsched/Plan/Shortlist.h"
#include "optsched/Tune/Request.h"

namespace optsched {

struct BreedingContext {
  const FunctionModel &F;
  /// The regions that may change. They have their graphs.
  std::vector<RegionId> Regions;
  const TargetModel &Target;
  const Baseline &Stock;
  const Options &Opts;
  EffortLevel Level;
  /// As in an Outline, for each node of a region.
  std::function<std::vector<uint32_t>(RegionId)> MarksOf;
  std::function<Result<std::vector<Answer>>(const std::vector<const Job *> &)>
      Solve;
};

/// The offspring have orders only: their rewrites are for the caller to plan.
/// The parents' orders must be legal.
Result<std::vector<Individual>> breed(const BreedingContext &Where,
                                      const OffspringRequest &Wanted);

} // namespace optsched

#endif // OPTSCHED_TUNE_BREEDING_H

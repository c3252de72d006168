//===- Rewriter.cpp - Rewrites as candidates ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Propose/Rewriter.h"
#include "optsched/Plan/Planner.h"
#include "optsched/Support/Hash.h"

#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace optsched {

bool allowsRewrites(const ExtractedFunction &Code, const Options &Opts) {
  // Who names regions or a cost function is studying orders.
  return (Opts.MovesInstructions || Opts.RecomputesValues) &&
         Opts.Regions.TakesAll && Opts.TestOrder.empty() &&
         (Opts.TestsRandomOrders ||
          comparesCandidates(Opts, Code.Model.Core)) &&
         none_of(Code.Model.Regions,
                 [&](const RegionModel &R) {
                   return R.IsPinned || R.Code.size() > Opts.MaxRegionSize;
                 }) &&
         !hasHiddenFlow(Code.Context);
}

const RewritePlan &Rewriter::plan(const Schedule &Base, RewriteRules Rules) {
  const TimeTraceScope Scope("OptSched rewrites");
  if (Reorders != Base.Reorders) {
    Followed.reset();
    Reorders = Base.Reorders;
    Steps = extractFlow(Code, stepsOf(Code, Base.Reorders));
  }
  Rules.Moves = Opts.MovesInstructions;
  Rules.Recomputes = Opts.RecomputesValues;
  if (std::exchange(Followed, Rules) != Rules)
    Planned = Base.relinks() ? RewritePlan() : planRewrites(Steps, Rules);
  return Planned;
}

Schedule Rewriter::withRewrites(const Schedule &Base,
                                const RewritePlan &Plan) const {
  if (Plan.Rewrites.empty())
    return Base;
  return {Base.Reorders, Plan.Rewrites,
          fingerprintOfSteps(stepsOf(Code, Base.Reorders))};
}

bool Rewriter::promises(const Baseline &Stock, EffortLevel Level) {
  const TargetModel &Target = *Code.Target;
  // Rewrites alone seldom gain enough in a large function to pay for its
  // trials.
  constexpr unsigned LargeFunction = 600;
  if (!Target.mayDeserveRewriting(Code.Model, rowOf(Level)) ||
      (Code.Model.SeeksTime && rowOf(Level).IsHurried &&
       Code.Model.size() > LargeFunction))
    return false;
  const RewritePlan &Plan =
      plan({}, Target.rewriteRules(Code.Model, Stock, Stock, 0));
  return !Plan.Rewrites.empty() &&
         Target.deservesRewriting(Code.Model, Stock, Plan, rowOf(Level));
}

std::vector<Schedule> Rewriter::propose(const Schedule &Base,
                                        const Baseline &Stock,
                                        const Baseline &Now,
                                        EffortLevel Level) {
  const EffortRow &Row = rowOf(Level);
  const TargetModel &Target = *Code.Target;
  std::vector<Schedule> Candidates;
  if (!Target.mayDeserveRewriting(Code.Model, Row))
    return Candidates;
  for (unsigned I = 0; I < Row.RewriteVariants[Code.Model.Core]; ++I) {
    const RewritePlan &Plan =
        plan(Base, Target.rewriteRules(Code.Model, Stock, Now, I));
    if (!Plan.Rewrites.empty() &&
        Target.deservesRewriting(Code.Model, Now, Plan, Row))
      Candidates.push_back(withRewrites(Base, Plan));
  }
  return Candidates;
}

Schedule Rewriter::aimedAt(const Schedule &Base, const Baseline &Stock,
                           unsigned Variant) {
  return withRewrites(Base, plan(Base, Code.Target->rewriteRules(
                                           Code.Model, Stock, Stock, Variant)));
}

Schedule Rewriter::proposeAtRandom(const Schedule &Base) {
  const auto Seed = static_cast<uint32_t>(
      hash64(concat(Opts.Search.Seed, " ", Code.Model.Name)));
  // With so little room, nearly every variable is a burden somewhere.
  const uint32_t Room = Seed % 6;
  return withRewrites(Base, plan(Base, {.Room = {{Room, Room, Room}, {}},
                                        .SpillPrice = 100,
                                        .Seed = Seed}));
}

} // namespace optsched

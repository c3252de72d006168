//===- Rewriter.cpp - Rewrites as candidates ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Rewriter.h"
#include "Apply/Apply.h"
#include "Extract/Effects.h"
#include "optsched/Support/Hash.h"

#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace optsched {

bool allowsRewrites(const ExtractedFunction &Code, const Options &Opts) {
  // Who names regions or a cost function is studying orders.
  return (Opts.MovesInstructions || Opts.RecomputesValues) &&
         Opts.Regions.TakesAll && Opts.TestOrder.empty() &&
         (Opts.TestsRandomOrders ||
          (Opts.RunsTrials && !Opts.Search.isCustom(Code.Model.Core))) &&
         none_of(Code.Model.Regions,
                 [&](const RegionModel &R) {
                   return R.IsPinned || R.Code.size() > Opts.MaxRegionSize;
                 }) &&
         !hasHiddenFlow(Code.Context);
}

const RewritePlan &Rewriter::plan(const Schedule &Base, RewriteRules Rules) {
  const TimeTraceScope Scope("OptSched rewrites");
  if (!Ordered || Reorders != Base.Reorders) {
    Followed.reset();
    Reorders = Base.Reorders;
    Steps = extractFlow(Ordered.emplace(Code, Reorders));
  }
  Rules.Moves = Shared.options().MovesInstructions;
  Rules.Recomputes = Shared.options().RecomputesValues;
  if (std::exchange(Followed, Rules) != Rules)
    Planned = Base.relinks() ? RewritePlan() : planRewrites(Steps, Rules);
  return Planned;
}

bool Rewriter::add(Schedule &Base, const RewritePlan &Plan) {
  const TimeTraceScope Scope("OptSched rewrite check");
  if (Plan.Rewrites.empty())
    return false;
  Schedule Edits{Base.Reorders, Plan.Rewrites, Ordered->fingerprint()};
  if (const Status Legal = checkRewrites(Code, Edits); !Legal) {
    Shared.warn(Session::Checker,
                concat("no instruction of ", Code.Model.Name,
                       " leaves its region: ", Legal.message()));
    WasRefused = true;
    return false;
  }
  Base = std::move(Edits);
  return true;
}

bool Rewriter::promises(const Baseline &Stock) {
  const TargetModel &Target = *Code.Target;
  const RewritePlan &Plan =
      plan({}, Target.rewriteRules(Code.Model, Stock, Stock, 0));
  return !Plan.Rewrites.empty() &&
         Target.deservesRewriting(Code.Model, Stock, Plan, /*IsHurried=*/false);
}

std::vector<Schedule> Rewriter::propose(const Schedule &Base,
                                        const Baseline &Stock,
                                        const Baseline &Now,
                                        EffortLevel Level) {
  const std::array Variants = Code.Model.Core == CoreKind::Amdgpu
                                  ? std::array{2U, 2U, 4U, RewriteAims}
                                  : std::array{1U, 1U, 3U, RewriteAims};
  const TargetModel &Target = *Code.Target;
  std::vector<Schedule> Candidates;
  for (unsigned I = 0; I < Variants[static_cast<int>(Level)]; ++I) {
    const RewritePlan &Plan =
        plan(Base, Target.rewriteRules(Code.Model, Stock, Now, I));
    if (Schedule Edits = Base;
        Target.deservesRewriting(Code.Model, Now, Plan,
                                 Level <= EffortLevel::Wide) &&
        add(Edits, Plan))
      Candidates.push_back(std::move(Edits));
  }
  return Candidates;
}

Schedule Rewriter::aimedAt(Schedule Base, const Baseline &Stock,
                           unsigned Variant) {
  add(Base,
      plan(Base, Code.Target->rewriteRules(Code.Model, Stock, Stock, Variant)));
  return Base;
}

Schedule Rewriter::proposeAtRandom(Schedule Base) {
  const auto Seed = static_cast<uint32_t>(
      hash64(concat(Shared.options().Search.Seed, " ", Code.Model.Name)));
  // With so little room, nearly every variable is a burden somewhere.
  const uint32_t Room = Seed % 6;
  add(Base, plan(Base, {.Room = {{Room, Room, Room}, {}},
                        .SpillPrice = 100,
                        .Seed = Seed}));
  return Base;
}

} // namespace optsched

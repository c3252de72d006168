//===- Candidates.cpp - The sources of schedules --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Plan/Candidates.h"
#include "optsched/Cost/Forecast.h"
#include "optsched/Model/FunctionModel.h"
#include "optsched/Model/Schedule.h"
#include "optsched/Search/ListScheduler.h"
#include "optsched/Support/Hash.h"
#include "optsched/Support/Result.h"

namespace optsched {

FusedRegion searchGraphOf(const RegionModel &R, GraphKind Kind,
                          const SearchOptions &Search) {
  return buildSearchGraph(
      R, Kind != GraphKind::Strict && Search.FreesFixedRegisters,
      Kind != GraphKind::Unclustered && Search.KeepsClusters);
}

/// Whether LLVM's order leaves the job nothing to find. A few ticks are
/// nothing.
static bool isAtBound(const Job &J) {
  const Objective &Goal = J.goal();
  return costOf(J.Graph, J.Graph.incumbent(), Goal) <=
         lowerBounds(J.Graph, Goal).cost(Goal) + Goal.CycleWeight / 2;
}

static bool lacksRegisters(const FunctionModel &F, const RegionModel &R,
                           const TargetModel &Target, const Baseline &Stock) {
  return traitsOf(F.Core).HasOccupancy
             ? Target.gainsFromFewerRegisters(F, Stock)
             : crowdedBanks(R);
}

std::vector<RegionSearch> planSearches(Shortlist &Open, const FunctionModel &F,
                                       const TargetModel &Target,
                                       const Baseline &Stock,
                                       const Options &Opts, EffortLevel Level) {
  const std::vector<Recipe> Recipes =
      recipesFor(Opts, Level, F.Core, F.SeeksTime);
  std::vector<RegionSearch> Searches;
  for (const RegionId Id : Open.regions()) {
    const RegionModel &R = F.Regions[Id];
    std::map<GraphKind, std::shared_ptr<const FusedRegion>> Graphs;
    const size_t Before = Searches.size();
    const auto Plan = [&](size_t Number, const Recipe &How,
                          const std::shared_ptr<const FusedRegion> &Fused) {
      const Surroundings Around{F.Core, Target.budget(F, Stock, How.ExtraWaves),
                                F.Blocks[R.Block].LoopDepth, R.Share >= 0.01,
                                F.SeeksTime};
      return RegionSearch{
          Id, Number, Fused, Around,
          planJob(Opts.Search, Level, How, Fused->Graph, Around)};
    };
    for (size_t Number = 0; Number < Recipes.size(); ++Number) {
      const Recipe &How = Recipes[Number];
      std::shared_ptr<const FusedRegion> &Fused = Graphs[How.Graph];
      if (!Fused)
        Fused = std::make_shared<FusedRegion>(
            searchGraphOf(R, How.Graph, Opts.Search));
      if (Searches.size() == Before && !validate(Fused->Graph)) {
        Open.end(Id, Outcome::TooLarge);
        break;
      }
      if (RegionSearch Planned = Plan(Number, How, Fused);
          !isAtBound(Planned.Task))
        Searches.push_back(std::move(Planned));
    }
    if (R.Unchained && lacksRegisters(F, R, Target, Stock) &&
        comparesCandidates(Opts, F.Core) && !Open.outcomeOf(Id)) {
      const Recipe &How = Recipes.front();
      const auto Fused = std::make_shared<FusedRegion>(
          searchGraphOf(*R.Unchained, How.Graph, Opts.Search));
      if (validate(Fused->Graph)) {
        Searches.push_back(Plan(Recipes.size(), How, Fused));
        Searches.back().Relinks = true;
      }
    }
    const bool GuidanceMayGain =
        traitsOf(F.Core).TakesGuidance && crowdedBanks(R);
    if (Searches.size() == Before && !GuidanceMayGain && !R.IsPipelined)
      Open.end(Id, Outcome::AtBound);
  }
  return Searches;
}

/// Any change perturbs the allocator, so a negligible gain is not taken.
static bool isWorthTaking(const Job &J, const Solution &S,
                          const Options &Opts) {
  const PassRecord &Last = S.Passes.back();
  const uint64_t Before = costOf(J.Graph, J.Graph.incumbent(), J.goal());
  return Last.Cost + (Opts.AlwaysApplies ? 0 : Before / 200) < Before &&
         keepsResult(Opts.Search.Keep, Last);
}

static void propose(Schedule &Into, const FunctionModel &F, RegionId Id,
                    const Order &Sequence, uint8_t GuidedBanks = 0,
                    const std::vector<Chain> &Chains = {}) {
  const RegionModel &R = F.Regions[Id];
  Reorder Own{Id, R.Fingerprint, Sequence, GuidedBanks, Chains};
  Own.AlignsFrame = needsAlignedFrame(F, Own.modelIn(R), Sequence);
  Own.SharesCopies =
      R.HasLoopCopies && Chains.empty() && Sequence != R.Code.incumbent();
  Into.replace(R, std::move(Own));
}

/// \p Best, but with free chains wherever that should cost clearly less.
static Schedule proposeRelinking(const std::vector<RegionSearch> &Searches,
                                 const FunctionModel &F, Schedule Best) {
  for (const RegionSearch &S : Searches) {
    if (!S.Relinks || S.Proposed.empty())
      continue;
    const RegionModel &R = F.Regions[S.Where];
    const auto Cost = [&](const RegionModel &Form,
                          const Order &Sequence) -> double {
      if (F.SeeksTime)
        return expectedCycles(F, Form, Sequence);
      return traitsOf(F.Core).ModelsSpills
                 ? expectedSpills(F, Form, Sequence)
                 : measurePressure(Form.Code, Sequence, plainObjective(F))
                       .Peak[0];
    };
    const Reorder *Plain = Best.find(S.Where);
    if (Cost(*R.Unchained, S.Proposed) >=
        (F.SeeksTime ? 0.98 : 0.95) *
            Cost(R, Plain ? Plain->Sequence : R.Code.incumbent()))
      continue;
    propose(Best, F, S.Where, S.Proposed, 0, R.Chains);
  }
  return Best;
}

/// Adds guidance in every crowded region, whether or not its order changes.
static Schedule guided(const Schedule &Plain, const Shortlist &Open,
                       const FunctionModel &F) {
  Schedule Edits;
  for (const RegionId Id : Open.regions()) {
    const Reorder *Edit = Plain.find(Id);
    propose(Edits, F, Id,
            Edit ? Edit->Sequence : F.Regions[Id].Code.incumbent(),
            crowdedBanks(F.Regions[Id]),
            Edit ? Edit->Chains : std::vector<Chain>());
  }
  return Edits;
}

/// The allocator often does better with the order that the programmer wrote
/// than with another that should spill as little. \p Best fills the other
/// regions.
static Schedule proposeSourceOrder(const std::vector<RegionSearch> &Searches,
                                   const FunctionModel &F,
                                   const Schedule &Best) {
  Schedule Edits;
  RegionId Previous = UINT32_MAX;
  for (const RegionSearch &S : Searches) {
    if (std::exchange(Previous, S.Where) == S.Where || S.Relinks)
      continue;
    const RegionModel &R = F.Regions[S.Where];
    const Reorder *Found = Best.find(S.Where);
    Order Sequence = Found ? Found->Sequence : R.Code.incumbent();
    if (crowdedBanks(R)) {
      Order Source = S.Graph->expand(sourceOrder(S.Graph->Graph));
      if (expectedSpills(F, R, Source) <= expectedSpills(F, R, Sequence))
        Sequence = std::move(Source);
    }
    propose(Edits, F, S.Where, Sequence);
  }
  return Edits;
}

/// LLVM schedules again after allocation. On an in-order core that spoils a
/// good order, but spill code needs it.
static void makeFinal(Schedule &Edits, const FunctionModel &F) {
  double Gaining = 0;
  for (const Reorder &Own : Edits.Reorders)
    if (const RegionModel &R = F.Regions[Own.Where];
        expectedSpills(F, Own.modelIn(R), Own.Sequence) * 10 < R.Code.size())
      Gaining += R.Share;
  for (Reorder &Own : Edits.Reorders)
    Own.IsFinal = Gaining > 0.5;
}

/// \p Edits, but pipelined loops get their planned orders back, for good.
static Schedule asPlanned(Schedule Edits, const Shortlist &Open,
                          const FunctionModel &F, const Options &Opts) {
  for (const RegionId Id : Open.regions())
    if (const RegionModel &R = F.Regions[Id]; R.IsPipelined) {
      const FusedRegion Fused =
          searchGraphOf(R, GraphKind::Unclustered, Opts.Search);
      Edits.replace(R, {.Where = Id,
                        .Fingerprint = R.Fingerprint,
                        .Sequence = Fused.expand(sourceOrder(Fused.Graph)),
                        .IsFinal = true});
    }
  return Edits;
}

std::vector<Schedule> proposeFromSearches(std::vector<RegionSearch> &Searches,
                                          std::vector<Answer> Answers,
                                          const Shortlist &Open,
                                          const FunctionModel &F,
                                          const Options &Opts,
                                          EffortLevel Level) {
  invariant(Answers.size() == Searches.size(), "each job has an answer");
  std::vector<Schedule> Candidates(
      recipesFor(Opts, Level, F.Core, F.SeeksTime).size());
  for (size_t I = 0; I < Searches.size(); ++I) {
    RegionSearch &S = Searches[I];
    S.Solved = std::move(Answers[I]);
    const Solution &Found = S.Solved.Found;
    if (!isWorthTaking(S.Task, Found, Opts))
      continue;
    invariant(checkOrder(S.Graph->Graph, Found.Sequence) &&
                  Found.Passes.back().Cost ==
                      costOf(S.Task.Graph, Found.Sequence, S.Task.goal()),
              "a search returns a legal order with its true cost");
    S.Proposed = S.Graph->expand(Found.Sequence);
    if (!S.Relinks)
      propose(Candidates[S.RecipeNumber], F, S.Where, S.Proposed);
  }
  if (!comparesCandidates(Opts, F.Core))
    return Candidates;
  const Schedule Plain = Candidates.front();
  Candidates.push_back(proposeSourceOrder(Searches, F, Plain));
  Candidates.push_back(proposeRelinking(Searches, F, Plain));
  if (Opts.guides(F.Core))
    for (Schedule &Edits : Candidates)
      Edits = guided(Edits, Open, F);
  // The first two recipes each favour one reading of the core.
  if (F.SeeksTime && !traitsOf(F.Core).IsOutOfOrder)
    for (const size_t Number : {0, 1})
      makeFinal(Candidates.emplace_back(Schedule(Candidates[Number])), F);
  if (F.isPipelined())
    Candidates.push_back(asPlanned(Candidates.back(), Open, F, Opts));
  // Each region's plan sees only itself, so several may get in each other's
  // way.
  if (rowOf(Level).TriesUnguided ||
      std::ranges::count_if(Candidates.front().Reorders,
                            &Reorder::GuidedBanks) > 1)
    Candidates.push_back(Plain);
  return Candidates;
}

Schedule proposeForTesting(const Shortlist &Open, const FunctionModel &F,
                           const Options &Opts) {
  Schedule Edits;
  // The other functions are left for rewrites, which cannot follow a chain.
  const bool MayRelink = hash64(concat(F.Name, " ", Opts.Search.Seed)) % 2;
  for (const RegionId Id : Open.regions()) {
    const RegionModel &R = F.Regions[Id];
    if (!Opts.TestOrder.empty()) {
      propose(Edits, F, Id, Opts.TestOrder);
      continue;
    }
    const auto Seed = static_cast<uint32_t>(
        hash64(concat(F.regionName(Id), " ", Opts.Search.Seed)));
    const bool Relinks = MayRelink && R.Unchained;
    const FusedRegion Fused =
        searchGraphOf(Relinks ? *R.Unchained : R,
                      static_cast<GraphKind>(Seed % 3), Opts.Search);
    const bool IsGuided = Opts.guides(F.Core) && Seed / 3 % 2;
    propose(Edits, F, Id, Fused.expand(randomOrder(Fused.Graph, Seed)),
            IsGuided ? crowdedBanks(R) : 0,
            Relinks ? R.Chains : std::vector<Chain>());
  }
  if (F.SeeksTime && !traitsOf(F.Core).IsOutOfOrder && MayRelink)
    makeFinal(Edits, F);
  return Edits;
}

} // namespace optsched

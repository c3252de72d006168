//===- Candidates.cpp - Searching a function's regions --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Plugin/Candidates.h"
#include "optsched/Model/Bounds.h"
#include "optsched/Model/Checker.h"
#include "optsched/Plugin/DataflowCheck.h"
#include "optsched/Plugin/RegionBuilder.h"
#include "optsched/Plugin/Survey.h"
#include "optsched/Search/ListScheduler.h"
#include "optsched/Support/Hash.h"

#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace optsched {

static void extractGraph(const FunctionWork &Work, RegionWork &Part) {
  Part.Dependences = buildDependences(Work.Context, Part.Site);
  addTiming(Part.Code, Part.Site, Part.Dependences);
  const Config &C = Work.Shared.config();
  if (C.Model && C.usesMachineModel())
    applyMachineModel(*C.Model, C.Values, Part.Site, Part.Code,
                      Part.Dependences);
  addValueEdges(Part.Code, Part.Dependences);
}

static const FusedRegion &graphOf(const FunctionWork &Work, RegionWork &Part,
                                  GraphKind Kind) {
  const auto [It, IsNew] = Part.Graphs.try_emplace(Kind);
  const ClusterPairs None;
  const bool KeepsClusters =
      Kind != GraphKind::Unclustered && Work.Values.flag(Key::LlvmMutations);
  if (IsNew)
    It->second = buildSearchGraph(
        Part.Code, Part.Site, Part.Dependences,
        KeepsClusters ? Work.Clusters : None,
        Kind != GraphKind::Strict && Work.Values.flag(Key::FreeFixedRegisters));
  return It->second;
}

/// Returns the order's number among the region's, or zero if it is refused.
static uint8_t addOrder(const FunctionWork &Work, RegionWork &Part,
                        const FusedRegion &Graph, const Order &Found) {
  Status Legal = checkOrder(Graph.Graph, Found);
  const Order Sequence = Legal ? Graph.expand(Found) : Order();
  if (const auto Known = find(Part.Orders, Sequence);
      Known != Part.Orders.end())
    return Known - Part.Orders.begin();
  if (Legal)
    Legal = checkDataflow(Part.Site, Part.Dependences, Sequence);
  if (!Legal) {
    Work.Shared.warn(
        Session::Checker,
        concat("region ", Part.Name, " keeps LLVM's order: ", Legal.message()));
    Part.Ending = Outcome::CheckFailed;
    return 0;
  }
  Part.Orders.push_back(Sequence);
  return Part.Orders.size() - 1;
}

/// Whether LLVM's order leaves the job nothing to find. A few ticks are
/// nothing.
static bool isAtBound(const Job &J) {
  const Objective &Goal = J.goal();
  const uint64_t Bound = lowerBounds(J.Graph, Goal).cost(Goal);
  return costOf(J.Graph, J.Graph.incumbent(), Goal) <=
         Bound + Goal.CycleWeight / 2;
}

static void planAttempts(const FunctionWork &Work, EffortLevel Level,
                         ArrayRef<Recipe> Recipes, RegionWork &Part) {
  extractGraph(Work, Part);
  for (const auto [Number, How] : enumerate(Recipes)) {
    const Region &Graph = graphOf(Work, Part, How.Graph).Graph;
    if (Part.Attempts.empty() && !validate(Graph)) {
      Part.Ending = Outcome::TooLarge;
      return;
    }
    const Surroundings Around = surroundingsOf(Work, Part, How.ExtraWaves);
    Job Task = planJob(Work.Values, Level, How, Graph, Around);
    if (!isAtBound(Task))
      Part.Attempts.push_back({Number, How.Graph, Around, std::move(Task), {}});
  }
  if (Part.Attempts.empty())
    Part.Ending = Outcome::AtBound;
}

/// Any change perturbs the allocator, so a negligible gain is not taken.
static bool isImprovement(const Attempt &A) {
  const uint64_t Before =
      costOf(A.Task.Graph, A.Task.Graph.incumbent(), A.Task.goal());
  return A.Solved.Found.Passes.back().Cost + Before / 200 < Before;
}

static std::vector<Recipe> recipesOf(const FunctionWork &Work) {
  return recipesFor(Work.Values, Work.Level.value_or(EffortLevel::Fast),
                    Work.Core);
}

JobList planJobs(FunctionWork &Work) {
  const TimeTraceScope Scope("OptSched extraction");
  const std::vector<Recipe> Recipes = recipesOf(Work);
  std::vector<const Job *> Jobs;
  for (RegionWork &Part : Work.Regions) {
    if (!Part.Ending)
      planAttempts(Work, Work.Level.value_or(EffortLevel::Fast), Recipes, Part);
    for (const Attempt &A : Part.Attempts)
      Jobs.push_back(&A.Task);
  }
  return {Jobs, Work.Values, Work.Results};
}

Status findCandidates(FunctionWork &Work, JobList &Jobs) {
  const TimeTraceScope Scope("OptSched search");
  const Stopwatch Watch;
  Result<std::vector<Answer>> Answers = Work.Shared.search().solve(Jobs);
  Work.SearchSeconds += Watch.seconds();
  if (!Answers)
    return Answers.failure();

  Work.Candidates.assign(recipesOf(Work).size(), Choice(Work.Regions.size()));
  auto Next = Answers->begin();
  for (auto [I, Part] : enumerate(Work.Regions)) {
    for (Attempt &A : Part.Attempts) {
      A.Solved = std::move(*Next++);
      if (isImprovement(A) && keepsResult(Work.Values, A.Solved.Found))
        A.OrderNumber = addOrder(Work, Part, graphOf(Work, Part, A.Graph),
                                 A.Solved.Found.Sequence);
    }
    if (!Part.Ending && Part.Orders.size() == 1)
      Part.Ending = Outcome::NotImproved;
    for (const Attempt &A : Part.Attempts)
      Work.Candidates[A.RecipeNumber][I] = Part.Ending ? 0 : A.OrderNumber;
  }
  return {};
}

void makeRandomCandidate(FunctionWork &Work) {
  Choice &Orders = Work.Candidates.emplace_back(Work.Regions.size());
  for (auto [Number, Part] : zip(Orders, Work.Regions)) {
    if (Part.Ending)
      continue;
    extractGraph(Work, Part);
    const auto Seed = static_cast<uint32_t>(
        hash64(concat(Part.Name, " ", Work.Values.integer(Key::RandomSeed))));
    const FusedRegion &Graph =
        graphOf(Work, Part, static_cast<GraphKind>(Seed % 3));
    Number = addOrder(Work, Part, Graph, randomOrder(Graph.Graph, Seed));
    if (Number == 0 && !Part.Ending)
      Part.Ending = Outcome::NotImproved;
  }
}

} // namespace optsched

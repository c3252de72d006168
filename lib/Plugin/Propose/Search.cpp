//===- Search.cpp - Choosing a schedule by search -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lower/Apply.h"
#include "Propose/Propose.h"
#include "Propose/Rewriter.h"
#include "optsched/Cost/Forecast.h"

#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace optsched {

namespace {
/// The steps of one function's search, in their order.
class FunctionSearch {
public:
  FunctionSearch(Workspace &Work, const Importance &Own);

  /// Each returns whether anything is left to do.
  bool shortlist();
  bool solve();
  void judge();

  Decision D;

private:
  bool isPromising(EffortLevel Level);
  bool dropHopeless();
  std::vector<Schedule> rewritesOf(const Verdict &Best);
  std::vector<Schedule> joinsOf(const Schedule &Best);
  Verdict judgeByModel();
  Verdict judgeByTrials();
  Verdict applyAlways();

  Workspace &Work;
  const Importance &Own;
  const Options &Opts;
  const FunctionModel &F;
  const TargetModel &Target;
  Shortlist &Open;
  std::optional<Rewriter> Rewrites;
  Baseline Stock;
  std::vector<Schedule> Candidates;
  /// The orders that need fewest registers, which may gain only with rewrites.
  Schedule Leanest;
};
} // namespace

static Shortlist warmRegions(const Workspace &Work, const Importance &Own) {
  const FunctionModel &F = Work.Code.Model;
  Shortlist Open(F, Work.Opts);
  for (const RegionId Id : Open.regions())
    if (F.Regions[Id].Share < Own.LeastShare && Work.Opts.Regions.TakesAll)
      Open.end(Id, Outcome::Cold);
  return Open;
}

static void extractGraphs(Workspace &Work, const Shortlist &Open) {
  const TimeTraceScope Scope("OptSched extraction");
  for (const RegionId Id : Open.regions())
    extractGraph(Work.Code, Id, Work.Opts.Search);
}

static void endUnchanged(Shortlist &Open, ArrayRef<Schedule> Candidates) {
  for (const RegionId Id : Open.regions())
    if (none_of(Candidates, [&](const Schedule &Own) { return Own.find(Id); }))
      Open.end(Id, Outcome::NotImproved);
}

/// Takes out the orders that only a trial could vouch for. If the checker
/// refuses any, they all stay, to be refused with the winner.
static Schedule withoutCramped(const ExtractedFunction &Code, Schedule Orders) {
  if (const auto Cramped = findCramped(Code, Orders))
    std::erase_if(Orders.Reorders, [&](const Reorder &Own) {
      return any_of(*Cramped, [&](const MachineInstr *MI) {
        return is_contained(Code.Regions[Own.Where].Code, MI);
      });
    });
  return Orders;
}

FunctionSearch::FunctionSearch(Workspace &Work, const Importance &Own)
    : D{warmRegions(Work, Own)}, Work(Work), Own(Own), Opts(Work.Opts),
      F(Work.Code.Model), Target(*Work.Code.Target), Open(D.Regions) {
  if (allowsRewrites(Work.Code, Opts))
    Rewrites.emplace(Work.Code, Opts);
}

bool FunctionSearch::isPromising(EffortLevel Level) {
  return !Open.empty() || (Rewrites && Rewrites->promises(Stock, Level)) ||
         proposeJoins(Work.Code, Opts, {}, Level);
}

bool FunctionSearch::shortlist() {
  if (!Opts.Reports.DdgFolder.empty())
    extractGraphs(Work, Open);
  if (Opts.RunsTrials && Target.needsBaseline(F))
    D.Chosen.Before = Stock = Work.Trials.evaluateOne({});
  // Learning the level may start a server, so first see if the higher one would
  // do.
  const EffortLevel Highest =
      Own.Level ? *Own.Level : Opts.effort(/*HasGpu=*/true);
  Open = keepPromising(Open, F, Target, Stock, Opts, Highest);
  if (!isPromising(Highest))
    return false;
  D.Level = Own.Level ? *Own.Level : Work.Shared.search().effort();
  Open = keepPromising(Open, F, Target, Stock, Opts, *D.Level);
  extractGraphs(Work, Open);
  keepImprovable(Open, F, Opts, *D.Level);
  return isPromising(*D.Level);
}

bool FunctionSearch::solve() {
  std::vector<RegionSearch> Searches =
      planSearches(Open, F, Target, Stock, Opts, *D.Level);
  std::vector<const Job *> Tasks;
  Tasks.reserve(Searches.size());
  for (const RegionSearch &S : Searches)
    Tasks.push_back(&S.Task);
  JobList Jobs(Tasks, Opts.Search.MinDeviceSize, Work.Results);
  if (!Jobs.isAnswered()) {
    Work.Shared.search().prepareFor(Jobs);
    Work.Scouts.SendOut();
  }
  const TimeTraceScope Scope("OptSched search");
  const Stopwatch Watch;
  Result<std::vector<Answer>> Answers = Work.Shared.search().solve(Jobs);
  Work.Results.SearchSeconds += Watch.seconds();
  // That ends the compile, as FALLBACK ERROR asks.
  if (!Answers) {
    reportError(Work.Code.Context.MF->getFunction().getContext(),
                Answers.message());
    Open.endAll(Outcome::NotImproved);
    return false;
  }
  Candidates = proposeFromSearches(Searches, std::move(*Answers), Open, F, Opts,
                                   *D.Level);
  if (Opts.OrdersOnly)
    for (Schedule &Candidate : Candidates)
      Candidate = Candidate.ordersAlone();
  D.Searches = std::move(Searches);
  endUnchanged(Open, Candidates);
  Leanest = Candidates.front();
  return true;
}

/// Returns whether no candidate deserves a trial.
bool FunctionSearch::dropHopeless() {
  EffortRow Row = rowOf(*D.Level);
  Row.IsHurried &= !Opts.Search.isCustom(F.Core);
  const auto IsHopeless = [&](const Schedule &Candidate) {
    return !Target.deservesTrial(F, Stock, Candidate, Row);
  };
  // Where registers are crowded, only the allocator can say that all is well.
  if (!Stock && !F.SeeksTime && Opts.RunsTrials &&
      traitsOf(F.Core).ModelsSpills &&
      any_of(Open.regions(),
             [&](RegionId Id) { return crowdedBanks(F.Regions[Id]); }) &&
      all_of(Candidates, IsHopeless))
    Stock = Work.Trials.evaluateOne({});
  std::erase_if(Candidates, IsHopeless);
  return Candidates.empty();
}

Verdict FunctionSearch::judgeByModel() {
  const CodeTarget &Real = *Work.Code.Target;
  if (Real.affectsCallers() || Real.hasScarceStack())
    return {Judge::Model};
  return {Judge::Model,
          withoutCramped(Work.Code,
                         Target.clearGains(F, Stock, Candidates.front()))};
}

std::vector<Schedule> FunctionSearch::rewritesOf(const Verdict &Best) {
  if (!Rewrites)
    return {};
  std::vector<Schedule> Offers =
      Rewrites->propose(Best.Winner, Best.Before, Best.After, *D.Level);
  if (Best.Winner.relinks() ||
      (traitsOf(F.Core).HasOccupancy && Leanest != Best.Winner))
    append_range(Offers,
                 Rewrites->propose(Leanest, Best.Before, Best.After, *D.Level));
  return Offers;
}

/// An order that lost may be the one that lets more copies go.
std::vector<Schedule> FunctionSearch::joinsOf(const Schedule &Best) {
  std::vector<Schedule> Bases{Best};
  for (const Schedule &Other : {Schedule(), Leanest})
    if (!is_contained(Bases, Other))
      Bases.push_back(Other);
  std::vector<Schedule> Offers;
  for (const Schedule &Base : Bases)
    if (auto Joined = proposeJoins(Work.Code, Opts, Base, *D.Level);
        Joined && (Offers.empty() || Joined->count(Purpose::Join) >
                                         Offers.back().count(Purpose::Join)))
      Offers.push_back(std::move(*Joined));
  return Offers;
}

/// Orders first, then rewrites on top of the best ones, then joins.
Verdict FunctionSearch::judgeByTrials() {
  const EffortRow &Row = rowOf(*D.Level);
  Selector Choice(F, Candidates,
                  {Target.tolerance(F, Opts.Trade), Row.MixingRounds,
                   Row.TrialsPerRound[F.Core], Row.NeedsProgress},
                  Stock);
  const auto Measure = [&] {
    while (!Choice.pending().empty())
      Choice.record(Work.Trials.evaluate(Choice.pending()));
    return Choice.finish();
  };
  Verdict Best =
      Candidates.empty() ? Verdict{Judge::None, {}, Stock, Stock} : Measure();
  const auto Offer = [&](std::vector<Schedule> Offers) {
    if (Offers.empty())
      return;
    Choice.offer(std::move(Offers));
    Best = Measure();
  };
  Offer(rewritesOf(Best));
  Offer(joinsOf(Best.Winner));
  return Best;
}

Verdict FunctionSearch::applyAlways() {
  const std::array Both{Schedule(), Candidates.front()};
  const std::vector<Baseline> Measured = Work.Trials.evaluate(Both);
  if (!Measured[0] || !Measured[1])
    return {Judge::Trial, {}, Measured[0]};
  return {Judge::Search,
          Both[1],
          Measured[0],
          Measured[1],
          {*Measured[0], *Measured[1]}};
}

void FunctionSearch::judge() {
  if (Opts.AlwaysApplies && !Open.empty()) {
    D.Chosen = applyAlways();
    return;
  }
  const bool AllAreHopeless = dropHopeless();
  if (Open.empty())
    Candidates.clear();
  D.Chosen =
      Opts.RunsTrials || Candidates.empty() ? judgeByTrials() : judgeByModel();
  // Rewrites can still make a winner of the leanest orders.
  for (const RegionId Id : Open.regions())
    if (AllAreHopeless && !D.Chosen.Winner.find(Id))
      Open.end(Id, Outcome::GainTooSmall);
}

Decision decideBySearch(Workspace &Work, const Importance &Own) {
  FunctionSearch Search(Work, Own);
  if (Search.shortlist() && Search.solve())
    Search.judge();
  return std::move(Search.D);
}

Decision decideForTesting(Workspace &Work, const Importance &Own) {
  Decision D{warmRegions(Work, Own)};
  extractGraphs(Work, D.Regions);
  const Schedule Orders =
      proposeForTesting(D.Regions, Work.Code.Model, Work.Opts);
  endUnchanged(D.Regions, Orders);
  D.Chosen = {Judge::Random, withoutCramped(Work.Code, Orders)};
  if (allowsRewrites(Work.Code, Work.Opts))
    D.Chosen.Winner =
        Rewriter(Work.Code, Work.Opts).proposeAtRandom(D.Chosen.Winner);
  if (auto Joined =
          proposeJoins(Work.Code, Work.Opts, D.Chosen.Winner, EffortLevel::Max))
    D.Chosen.Winner = std::move(*Joined);
  return D;
}

} // namespace optsched

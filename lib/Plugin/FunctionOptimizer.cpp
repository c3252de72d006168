//===- FunctionOptimizer.cpp - The steps for one function -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Plugin/FunctionOptimizer.h"
#include "optsched/Plugin/Candidates.h"
#include "optsched/Plugin/Prediction.h"
#include "optsched/Plugin/Reports.h"
#include "optsched/Plugin/Survey.h"
#include "optsched/Plugin/TrialRunner.h"

#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace optsched {

namespace {
/// A step that forks returns early in the new trial or scout, and every step
/// after it must then be skipped.
class FunctionOptimizer {
public:
  explicit FunctionOptimizer(FunctionWork &Work) : Work(Work), Runner(Work) {}
  void run();
  void runAsScout(Scout &Self);

private:
  void meetScout();
  bool runTrials(std::span<Tournament::Entry> Entries);
  std::optional<CodeMetrics> measure(const Choice &Orders);
  void learnOccupancy();
  Choice search();
  Choice holdTournament();
  void settle(Choice &Orders);

  FunctionWork &Work;
  TrialRunner Runner;
  bool MustLeave = false;
  bool MayFork = true;
};
} // namespace

bool FunctionOptimizer::runTrials(std::span<Tournament::Entry> Entries) {
  if (!MayFork)
    return false;
  const TrialRunner::Ending Ending = Runner.run(Entries);
  MustLeave = Ending == TrialRunner::Ending::InTrial;
  MayFork = Ending == TrialRunner::Ending::Finished;
  return MayFork;
}

std::optional<CodeMetrics> FunctionOptimizer::measure(const Choice &Orders) {
  std::array Entries{Tournament::Entry{Orders, std::nullopt}};
  runTrials(Entries);
  return Entries[0].Metrics;
}

/// Allocation takes more registers than are live, so near a step in occupancy
/// only a trial can tell which side of it LLVM's schedule is on.
void FunctionOptimizer::learnOccupancy() {
  if (!Work.Occupancy || !Work.Values.flag(Key::Trials))
    return;
  PerBank Padded = Work.Peak;
  Padded[VgprBank] += 4 + Padded[VgprBank] / 4;
  Padded[SgprBank] += 8;
  if (Work.Occupancy->waves(Padded) >= occupancyCap(Work))
    return;
  Work.Before = measure(Choice(Work.Regions.size()));
  if (Work.Before)
    Work.Waves = Work.Before->Occupancy;
}

static Tournament::Rules rulesFor(const FunctionWork &Work) {
  const Tolerance Trade{Work.Values.number(Key::TradeSpills) / 100,
                        Work.Values.number(Key::TradeCycles) / 100};
  if (Work.Level == EffortLevel::Fast)
    return {Trade, 1, 1};
  if (Work.Level == EffortLevel::Max)
    return {Trade, 6, 8};
  // A step in occupancy may hang on one register, so more tries pay there.
  return {Trade, 2, Work.Occupancy ? 8U : 4U, /*NeedsProgress=*/true};
}

Choice FunctionOptimizer::holdTournament() {
  std::vector<uint32_t> Blocks;
  Blocks.reserve(Work.Regions.size());
  for (const RegionWork &Part : Work.Regions)
    Blocks.push_back(Part.Site.Block->getNumber());
  Tournament Contest(std::move(Blocks), Work.Candidates, rulesFor(Work));
  Contest.Entries[0].Metrics = Work.Before;
  size_t Tried = 0;
  do {
    if (!runTrials(std::span(Contest.Entries).subspan(Tried)))
      return {};
    Tried = Contest.Entries.size();
  } while (Contest.addRound());

  const Tournament::Entry &Winner = Contest.Entries[Contest.winner()];
  Work.DecidedBy = "trial";
  for (const Tournament::Entry &Contestant : Contest.Entries)
    if (Contestant.Metrics)
      Work.Tried.push_back(*Contestant.Metrics);
  Work.Before = Contest.Entries[0].Metrics;
  Work.After = Winner.Metrics;

  if (Work.FailedTrials && Contest.winner() == 0)
    Work.endAll(Outcome::TrialFailed);
  return Winner.Orders;
}

/// Returns the orders to apply, or none.
Choice FunctionOptimizer::search() {
  surveyRegions(Work);
  if (Work.Values.flag(Key::RandomOrders)) {
    Work.DecidedBy = "random";
    makeRandomCandidate(Work);
    return Work.Candidates.front();
  }
  learnOccupancy();
  if (MustLeave)
    return {};
  selectRegions(Work);
  if (!Work.anyRunning())
    return {};
  JobList Jobs = planJobs(Work);
  if (!Jobs.isAnswered()) {
    Work.Shared.search().prepareFor(Jobs);
    MustLeave = Work.Shared.scouts().sendOut(Work.MF, /*WillWait=*/false);
  }
  if (MustLeave)
    return {};
  if (const Status Found = findCandidates(Work, Jobs); !Found) {
    reportError(Work.MF.getFunction().getContext(), Found.message());
    Work.Regions.clear();
    return {};
  }
  dropWeakCandidates(Work);
  if (Work.Candidates.empty())
    Work.endAll(Outcome::GainTooSmall);
  if (!Work.anyRunning())
    return {};

  if (Work.Values.flag(Key::Trials)) {
    Choice Winner = holdTournament();
    if (MustLeave || MayFork)
      return Winner;
  }
  Work.DecidedBy = "model";
  return chooseByModel(Work);
}

/// Records each region's outcome, and applies BISECT_LIMIT to the choice.
void FunctionOptimizer::settle(Choice &Orders) {
  Orders.resize(Work.Regions.size());
  for (auto [Part, Number] : zip(Work.Regions, Orders)) {
    if (!Number)
      continue;
    Part.Ending = Outcome::Applied;
    if (!Work.Shared.admitChange(Part.Name)) {
      Part.Ending = Outcome::BisectedOut;
      Number = 0;
      Work.After.reset();
    }
    Part.Chosen = Number;
  }
  Work.endAll(Work.DecidedBy == "model" ? Outcome::ModelDeclined
                                        : Outcome::LostTrial);
  if (all_of(Orders, std::logical_not()))
    Work.After = Work.Before;
}

/// Takes over what a scout has found for this function, if one was here first.
void FunctionOptimizer::meetScout() {
  Scouts &Ahead = Work.Shared.scouts();
  const std::optional<ScoutId> Id = Ahead.arriveAt(Work.MF.getFunction());
  if (!Id)
    return;
  MustLeave =
      !Ahead.hasReported(*Id) && Ahead.sendOut(Work.MF, /*WillWait=*/true);
  if (MustLeave)
    return;
  if (const std::optional<ScoutReport> Report = Ahead.collect(*Id)) {
    Work.Results.unpack(Report->Results);
    Work.SearchSeconds = Report->SearchSeconds;
    Work.TrialSeconds = Report->TrialSeconds;
    Work.Scouted = true;
  }
}

void FunctionOptimizer::runAsScout(Scout &Self) {
  if (Self.arriveAt(Work.MF.getFunction())) {
    search();
    if (MustLeave)
      return;
    Self.send({Work.Results.pack(), Work.SearchSeconds, Work.TrialSeconds});
  }
  Self.moveOn();
}

void FunctionOptimizer::run() {
  const Stopwatch Watch;
  meetScout();
  if (MustLeave)
    return;

  const Config &C = Work.Shared.config();
  const bool IsSelected = C.selects(Key::UseOptSched, Work.MF.getName());
  Choice Orders = IsSelected ? search() : Choice();
  if (MustLeave)
    return;
  settle(Orders);
  if (!Work.After && C.selects(Key::PrintSpillCounts, Work.MF.getName()))
    Work.After = measure(Orders);
  if (MustLeave)
    return;
  Work.Shared.scouts().leave(Work.MF.getFunction());
  report(Work, IsSelected, Watch.seconds());
  applyChoice(Work, Orders);
}

void optimizeFunction(Session &Shared, const MachineSchedContext &Context,
                      const ClusterPairs &Clusters) {
  const TimeTraceScope Scope("OptSched", Context.MF->getName());
  // A trial goes on using this after the scheduler has returned.
  auto Work = std::make_unique<FunctionWork>(Shared, Context, Clusters);
  const pid_t Compiler = getpid();
  if (Scout *Self = Shared.scouts().self())
    FunctionOptimizer(*Work).runAsScout(*Self);
  else
    FunctionOptimizer(*Work).run();
  if (getpid() != Compiler)
    BuryPointer(std::move(Work));
}

} // namespace optsched

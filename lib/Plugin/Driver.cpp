//===- Driver.cpp - The pipeline for one function -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver.h"
#include "Report/Reports.h"
#include "Rewriter.h"
#include "optsched/Cost/Forecast.h"
#include "optsched/Support/Text.h"

#include "llvm/Support/TimeProfiler.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace optsched {

/// Takes out of \p Candidates the edits of every region where one is refused.
/// Ends those regions, and the ones that no candidate changes.
static std::vector<Schedule> verify(std::vector<Schedule> Candidates,
                                    Shortlist &Open,
                                    const ExtractedFunction &Code,
                                    Session &Shared) {
  for (const RegionId Id : Open.regions()) {
    SmallVector<const Reorder *> Checked;
    for (const Schedule &Edits : Candidates) {
      const Reorder *Edit = Edits.find(Id);
      if (!Edit || is_contained(make_pointee_range(Checked), *Edit))
        continue;
      Checked.push_back(Edit);
      if (const Status Legal = checkDataflow(Code, *Edit); !Legal) {
        Shared.warn(Session::Checker,
                    concat("region ", Code.Model.regionName(Id),
                           " keeps LLVM's order: ", Legal.message()));
        Open.end(Id, Outcome::CheckFailed);
      }
    }
    if (Checked.empty())
      Open.end(Id, Outcome::NotImproved);
  }
  for (Schedule &Edits : Candidates)
    std::erase_if(Edits.Reorders, [&](const Reorder &Edit) {
      return Open.outcomeOf(Edit.Where).has_value();
    });
  return Candidates;
}

/// A failure ends the compile, as FALLBACK ERROR asks.
static Result<std::vector<Answer>> solveAll(ArrayRef<RegionSearch> Searches,
                                            Session &Shared,
                                            ResultStore &Results,
                                            const ScoutControl &Scouts) {
  std::vector<const Job *> Tasks;
  for (const RegionSearch &S : Searches)
    Tasks.push_back(&S.Task);
  JobList Jobs(Tasks, Shared.options().Search.MinDeviceSize, Results);
  if (!Jobs.isAnswered()) {
    Shared.search().prepareFor(Jobs);
    Scouts.SendOut();
  }
  const TimeTraceScope Scope("OptSched search");
  const Stopwatch Watch;
  Result<std::vector<Answer>> Answers = Shared.search().solve(Jobs);
  Results.SearchSeconds += Watch.seconds();
  return Answers;
}

/// Orders first, then rewrites on top of the best ones. \p Leanest are the
/// orders that need fewest registers, which may gain only with rewrites.
static Verdict select(std::vector<Schedule> Candidates, const Schedule &Leanest,
                      const FunctionModel &F, const TargetModel &Target,
                      const Baseline &Stock, TrialEvaluator &Trials,
                      std::optional<Rewriter> &Rewrites, const Options &Opts,
                      EffortLevel Level) {
  constexpr std::array MixingRounds{1U, 1U, 2U, 6U};
  Selector Choice(F, Candidates,
                  {Target.tolerance(F, Opts.Trade),
                   MixingRounds[static_cast<int>(Level)],
                   Target.thresholds(F, Level).TrialsPerRound,
                   /*NeedsProgress=*/Level != EffortLevel::Max},
                  Stock);
  const auto Measure = [&] {
    while (Opts.RunsTrials && Trials.canFork() && !Choice.pending().empty())
      Choice.record(Trials.evaluate(Choice.pending()));
    return Opts.RunsTrials && Trials.canFork();
  };
  Verdict Best{Judge::None, {}, Stock, Stock};
  if (!Candidates.empty()) {
    if (!Measure())
      return {Judge::Model,
              Target.clearGains(F, Stock, std::move(Candidates.front())),
              Stock};
    Best = Choice.finish();
  }
  if (!Rewrites)
    return Best;
  std::vector<Schedule> Offers =
      Rewrites->propose(Best.Winner, Best.Before, Best.After, Level);
  if (Best.Winner.relinks() ||
      (F.Core == CoreKind::Amdgpu && Leanest != Best.Winner))
    append_range(Offers,
                 Rewrites->propose(Leanest, Best.Before, Best.After, Level));
  if (Offers.empty())
    return Best;
  Choice.offer(std::move(Offers));
  return Measure() ? Choice.finish() : Best;
}

/// Everything that a scout can do on the compiler's behalf.
static Decision decide(ExtractedFunction &Code, const StockNotes &Notes,
                       TrialEvaluator &Trials, Session &Shared,
                       ResultStore &Results, const ScoutControl &Scouts) {
  const TargetModel &Target = *Code.Target;
  const Options &Opts = Shared.options();
  const FunctionModel &F = Code.Model;
  Decision D{Shortlist(F, Opts)};
  Shortlist &Open = D.Regions;
  const auto ExtractGraphs = [&] {
    const TimeTraceScope Scope("OptSched extraction");
    for (const RegionId Id : Open.regions())
      extractGraph(Code, Id, Notes, Opts.Search);
  };
  if (Opts.TestsRandomOrders || !Opts.TestOrder.empty() ||
      !Opts.Reports.DdgFolder.empty())
    ExtractGraphs();
  std::optional<Rewriter> Rewrites;
  if (allowsRewrites(Code, Opts))
    Rewrites.emplace(Code, Shared);
  if (Opts.TestsRandomOrders || !Opts.TestOrder.empty()) {
    Schedule Edits =
        verify({proposeForTesting(Open, F, Opts)}, Open, Code, Shared)[0];
    std::erase_if(Edits.Reorders, [&](const Reorder &Edit) {
      return !staysAllocatable(Code, Edit);
    });
    D.Chosen = {Judge::Random,
                Rewrites ? Rewrites->proposeAtRandom(Edits) : Edits};
    D.RewritesWereRefused = Rewrites && Rewrites->wasRefused();
    return D;
  }

  Baseline Stock;
  if (Opts.RunsTrials && Target.needsBaseline(F))
    D.Chosen.Before = Stock = Trials.evaluate({{Schedule()}})[0];
  // Learning the level may start a server, so first see if any level would do.
  Open = keepPromising(Open, F, Target, Stock, Opts, EffortLevel::Max);
  if (Open.empty() && !(Rewrites && Rewrites->promises(Stock)))
    return D;
  const EffortLevel Level = D.Level.emplace(Shared.search().effort());
  Open = keepPromising(Open, F, Target, Stock, Opts, Level);
  ExtractGraphs();

  std::vector<RegionSearch> Searches =
      planSearches(Open, F, Target, Stock, Opts, Level);
  Result<std::vector<Answer>> Answers =
      solveAll(Searches, Shared, Results, Scouts);
  if (!Answers) {
    reportError(Code.Context.MF->getFunction().getContext(), Answers.message());
    Open.endAll(Outcome::NotImproved);
    return D;
  }
  std::vector<Schedule> Candidates = verify(
      proposeFromSearches(Searches, std::move(*Answers), Open, F, Opts, Level),
      Open, Code, Shared);
  D.Searches = std::move(Searches);

  const bool IsHurried =
      Level <= EffortLevel::Wide && !Opts.Search.isCustom(F.Core);
  const auto IsHopeless = [&](const Schedule &Edits) {
    return !Target.deservesTrial(F, Stock, Edits, IsHurried);
  };
  // Where registers are crowded, only the allocator can say that all is well.
  if (!Stock && Opts.RunsTrials && F.Core != CoreKind::Amdgpu &&
      any_of(Open.regions(),
             [&](RegionId Id) { return crowdedBanks(F.Regions[Id]); }) &&
      all_of(Candidates, IsHopeless))
    D.Chosen.Before = Stock = Trials.evaluate({{Schedule()}})[0];
  const Schedule Leanest = Candidates.front();
  std::erase_if(Candidates, IsHopeless);
  if (Candidates.empty())
    Open.endAll(Outcome::GainTooSmall);
  if (Open.empty())
    Candidates.clear();
  D.Chosen = select(std::move(Candidates), Leanest, F, Target, Stock, Trials,
                    Rewrites, Opts, Level);
  D.RewritesWereRefused = Rewrites && Rewrites->wasRefused();
  return D;
}

/// A tuned entry comes before any search.
static Decision replayOr(function_ref<Decision()> Search, bool IsSearched,
                         ExtractedFunction &Code, const StockNotes &Notes,
                         const Session &Shared) {
  Precedent Tuned = findPrecedent(Code, Notes, Shared);
  Decision D = IsSearched && !Tuned.Entry
                   ? Search()
                   : Decision{Shortlist(Code.Model, Shared.options())};
  if (Tuned.Entry)
    D.Chosen = {Judge::Clock, Tuned.Entry->Edits};
  else if (!IsSearched)
    D.Regions.endAll(Outcome::NotSelected);
  D.Tuned = std::move(Tuned);
  return D;
}

/// Drops what is unsafe without a trial or past BISECT_LIMIT, and gives every
/// region its outcome.
static Decision settle(Decision D, const ExtractedFunction &Code,
                       const CodeTarget &Target, const TrialCounts &Trials,
                       Session &Shared) {
  Verdict &Chosen = D.Chosen;
  const Outcome Lost =
      Chosen.DecidedBy == Judge::Clock         ? Outcome::TunedStock
      : Chosen.DecidedBy != Judge::Trial       ? Outcome::ModelDeclined
      : Trials.Failed && Chosen.Winner.empty() ? Outcome::TrialFailed
                                               : Outcome::LostTrial;
  if (Chosen.DecidedBy == Judge::Model)
    std::erase_if(Chosen.Winner.Reorders, [&](const Reorder &Edit) {
      return !staysAllocatable(Code, Edit) || Target.affectsCallers();
    });
  std::vector<Reorder> Admitted;
  for (Reorder &Edit : Chosen.Winner.Reorders) {
    invariant(static_cast<bool>(checkDataflow(Code, Edit)),
              "the winner is legal");
    const bool IsAdmitted =
        Shared.admitChange("region " + Code.Model.regionName(Edit.Where));
    D.Regions.end(Edit.Where,
                  IsAdmitted ? Outcome::Applied : Outcome::BisectedOut);
    if (IsAdmitted)
      Admitted.push_back(std::move(Edit));
    else
      Chosen.After.reset();
  }
  Chosen.Winner.Reorders = std::move(Admitted);
  // Each rewrite is right without those after it, and they follow all orders.
  if (std::erase_if(Chosen.Winner.Rewrites, [&](const Rewrite &Edit) {
        return !Shared.admitChange(
            concat(RewriteNames[static_cast<int>(Edit.Kind)], " a value in ",
                   Code.Model.Name));
      })) {
    Chosen.After.reset();
    D.Ending = Outcome::BisectedOut;
  }
  invariant(Chosen.Winner.Rewrites.empty() ||
                checkRewrites(Code, Chosen.Winner),
            "the winner's rewrites are legal");
  D.Regions.endAll(Lost);
  D.Ending =
      !Chosen.Winner.empty() ? Outcome::Applied
      : D.RewritesWereRefused
          ? Outcome::CheckFailed
          : std::max({D.Ending, D.Regions.furthest(),
                      Chosen.Tried.size() > 1 ? Lost : Outcome::Applied});
  if (Chosen.Winner.empty())
    Chosen.After = Chosen.Before;
  return D;
}

/// Everything but the edits themselves, so a fault leaves LLVM's code intact.
static Schedule decideAndReport(std::optional<ExtractedFunction> &Code,
                                Session &Shared,
                                const MachineSchedContext &Context,
                                const StockNotes &Notes) {
  const Stopwatch Watch;
  const Options &Opts = Shared.options();
  const StringRef Name = Context.MF->getName();
  const bool IsSearched = Opts.Functions.takes(Name);
  const bool IsSelected =
      IsSearched || !entriesNamed(Shared.tuned(), Name).empty();
  if (Context.MF->getTarget().Options.EnableIPRA)
    restoreStockClobbers(Context);
  const std::shared_ptr<CodeTarget> Target = CodeTarget::create(Context, Opts);
  ResultStore Results(Shared.search().cache());
  std::optional<TrialEvaluator> Trials;
  Decision D;
  Shared.scouts().around(*Context.MF, Results, [&](const ScoutControl &Scouts) {
    if (!Target)
      return;
    Code.emplace(extractFunction(Context, Target, /*WithRegions=*/IsSelected));
    Trials.emplace(Shared, *Code, Results, Scouts);
    if (IsSelected)
      D = replayOr(
          [&] {
            return decide(*Code, Notes, *Trials, Shared, Results, Scouts);
          },
          IsSearched, *Code, Notes, Shared);
  });
  if (!Target) {
    reportUntouched(*Context.MF,
                    IsSelected ? Outcome::Unsupported : Outcome::NotSelected,
                    Shared);
    return {};
  }

  if (Opts.Tuned.FailsIfStale && !D.Tuned.Staleness.empty())
    Context.MF->getFunction().getContext().emitError(
        concat("optsched: ", Opts.Tuned.Path, ": the entry of ",
               demangle(Name.str()), " is stale: ", D.Tuned.Staleness,
               "; run `optsched tune` again (TUNED_STALE is ERROR)"));
  D = settle(std::move(D), *Code, *Target, Trials->counts(), Shared);
  Verdict &Chosen = D.Chosen;
  const bool CallersAsk =
      Target->callersNeedMetrics() && Opts.RunsTrials &&
      (Opts.Functions.TakesAll || !Opts.Functions.Names.empty());
  if (!Chosen.After && (CallersAsk || Opts.Reports.SpillCounts.takes(Name)))
    Chosen.After = Trials->evaluate({&Chosen.Winner, 1})[0];
  if (Chosen.After && Target->affectsCallers()) {
    CalleeRecord Record = Target->recordForCallers(*Chosen.After);
    if (Chosen.Before && !Chosen.Winner.empty())
      Record.StockClobbers = Chosen.Before->Clobbers;
    leaveRecord(Context.MF->getFunction(), Record);
  }
  report({*Context.MF, Code->Model, Code->Regions, D,
          IsSelected ? D.Ending : Outcome::NotSelected, Trials->counts(),
          Results, Watch.seconds()},
         Shared);
  return std::move(D.Chosen.Winner);
}

/// Does a task of `optsched tune`. Returns its edits if they may be made.
static Schedule perform(const Task &Given, SiteReply &Answer,
                        ExtractedFunction &Code, const StockNotes &Notes,
                        Session &Shared) {
  if (Given.Wanted.Count) {
    ResultStore Results(Shared.search().cache());
    const ScoutControl Alone{[] {}, [] { return false; }};
    TrialEvaluator Trials(Shared, Code, Results, Alone);
    std::optional<Schedule> Ordinary;
    if (Given.Wanted.HasOrdinary)
      Ordinary =
          decide(Code, Notes, Trials, Shared, Results, Alone).Chosen.Winner;
    Result<std::vector<Specimen>> Offspring = proposeOffspring(
        Code, Notes, Given.Wanted, Ordinary, Trials, Shared, Results);
    if (Offspring)
      Answer.Offspring = std::move(*Offspring);
    else
      reportError(Code.Context.MF->getFunction().getContext(),
                  Offspring.message());
  }
  const Status Legal = checkReplay(Code, Notes, Given.Edits, Shared.options());
  Answer.Refusal = Legal.message();
  return Legal ? Given.Edits : Schedule();
}

static Schedule followRequest(std::optional<ExtractedFunction> &Code,
                              Session &Shared,
                              const MachineSchedContext &Context,
                              const StockNotes &Notes) {
  const Request &Asked = *Shared.request();
  Schedule Edits;
  if (Asked.FollowsSettings)
    Edits = decideAndReport(Code, Shared, Context, Notes);
  if (!CodeTarget::supports(*Context.MF))
    return Edits;
  SiteReply Answer{siteOf(*Context.MF)};
  const auto Own = std::ranges::find(Asked.Tasks, Answer.Where, &Task::Where);
  if (Own != Asked.Tasks.end()) {
    Code.emplace(extractFunction(Context,
                                 CodeTarget::create(Context, Shared.options()),
                                 /*WithRegions=*/true));
    Edits = perform(*Own, Answer, *Code, Notes, Shared);
  } else if (!Asked.Tasks.empty()) {
    return Edits;
  }
  if (Asked.FollowsSettings || !Asked.Tasks.empty())
    shiftFunction(*Context.MF, Asked.Layout);
  if (const Status Sent =
          appendReply(environmentVariable(RequestVariable), Answer);
      !Sent)
    reportError(Context.MF->getFunction().getContext(), Sent.message());
  return Edits;
}

void optimizeFunction(Session &Shared, const MachineSchedContext &Context,
                      const StockNotes &Notes) {
  const TimeTraceScope Scope("OptSched", Context.MF->getName());
  allowCopies([&] {
    std::optional<ExtractedFunction> Code;
    Schedule Winner;
    try {
      Winner = (Shared.request() ? followRequest : decideAndReport)(
          Code, Shared, Context, Notes);
    } catch (const std::exception &Fault) {
      Shared.warn(
          Session::Checker,
          concat("function ", Context.MF->getName().str(),
                 " keeps LLVM's code after an internal error: ", Fault.what()));
      reportUntouched(*Context.MF, Outcome::InternalError, Shared);
    }
    if (!Winner.empty())
      applySchedule(*Code, Winner);
  });
}

} // namespace optsched

//===- Pipeline.cpp - What happens to each function -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Pipeline.h"
#include "Forms/Forms.h"
#include "Host/LatePasses.h"
#include "Lower/Apply.h"
#include "Machine/Operands.h"
#include "Report/Reports.h"
#include "Versions/Generator.h"
#include "optsched/Support/Symbols.h"
#include "optsched/Support/Text.h"
#include "optsched/Tune/Versions.h"

#include "llvm/Support/TimeProfiler.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace optsched {

namespace {
class FunctionPipeline {
public:
  FunctionPipeline(Session &Shared, const MachineSchedContext &Context,
                   const StockNotes &Notes)
      : Shared(Shared), Opts(Shared.options()), Context(Context), Notes(Notes),
        MF(*Context.MF), Results(Shared.search().cache()),
        Form(takeChoice(MF.getFunction())) {}

  /// Everything but the edits themselves, so a fault leaves LLVM's code intact.
  void choose();
  /// Instead of that or after it, while `optsched tune` runs the compiler.
  void followRequest(const Request &Asked);
  void apply();

private:
  void extract(bool WithRegions, const ScoutControl &Scouts);
  void propose();
  void bisect();
  void check();
  void settleOutcomes();
  void informCallers();
  void report(bool IsSelected);
  void measureForStats(bool IsSelected);
  void debug(PipelineStage Stage, const auto &...Parts) {
    Shared.debug(Stage, MF.getName(), Parts...);
  }

  Session &Shared;
  const Options &Opts;
  const MachineSchedContext &Context;
  const StockNotes &Notes;
  MachineFunction &MF;
  const Stopwatch Watch;
  ResultStore Results;
  const FormChoice Form;
  Importance Own;
  Site Here;
  Precedent Stored;
  std::optional<ExtractedFunction> Code;
  std::optional<Workspace> Work;
  Decision D;
  Schedule Winner;
};
} // namespace

static bool giveForm(Session &Shared, Function &F, const TargetMachine &TM) {
  FormChoice Choice = chooseForm(Shared, F, TM);
  for (FormReport &Form : Choice.Tried) {
    if (Form.After || !Form.Refusal.empty())
      Shared.debug(PipelineStage::Forms, F.getName(), shownForm(Form.Name),
                   Form.Refusal.empty() ? concat(" has ", *Form.After)
                                        : " is refused: " + Form.Refusal);
    if (Form.Name != Choice.Name)
      Form.Results.clear();
  }
  if (!Choice.Name.empty() &&
      !Shared.admitChange("the form of " + F.getName().str()))
    Choice = {};
  Shared.debug(PipelineStage::Forms, F.getName(),
               Choice.Name.empty() ? "LLVM's own" : Choice.Name, ", of ",
               F.getInstructionCount(), " IR instructions");
  if (Choice.Tried.empty())
    return false;
  // A copy has made this very change, and proved it.
  if (!Choice.Name.empty())
    applyForm(F, Choice.Name);
  leaveChoice(F, Choice);
  return true;
}

bool addForms(Session &Shared, Function &F, const TargetMachine &TM) {
  if (isCopy())
    return false;
  // A new copy leaves the call early, with a form of its own.
  bool Changed = true;
  allowCopies([&] {
    try {
      Changed = giveForm(Shared, F, TM);
    } catch (const std::exception &Fault) {
      Shared.warn(
          Session::Checker,
          concat("function ", F.getName().str(),
                 " gets no form after an internal error: ", Fault.what()));
    }
  });
  return Changed;
}

bool completeForm(MachineFunction &MF) {
  if (completeIfFormCopy(MF))
    return true;
  const FormChoice Choice = readChoice(MF.getFunction());
  if (Choice.Name.empty())
    return false;
  protectLandingPads(MF);
  // The copy's proof holds only for the very code that it had.
  if (Choice.taken().Selected != fingerprintOf(MF))
    return false;
  finishForm(MF, Choice.Name);
  return true;
}

void FunctionPipeline::choose() {
  Own = importanceOf(MF.getFunction(), Opts);
  if (!Own.Fault.empty())
    MF.getFunction().getContext().emitError("optsched: " + Own.Fault);
  if (MF.getTarget().Options.EnableIPRA)
    restoreStockClobbers(Context);
  const std::optional<Outcome> Refusal = CodeTarget::refusal(MF);
  if (!Refusal && !Shared.tuned().empty()) {
    Here = Form.site(MF);
    Stored = lookUp(Shared.tuned(), Here);
  }
  const bool IsSelected =
      !Own.Skipped || Stored.Entry || !Stored.Unused.empty();

  // A scout may have taken these two steps already, and left their results.
  Shared.scouts().around(MF, Results, [&](const ScoutControl &Scouts) {
    if (!Refusal)
      extract(/*WithRegions=*/IsSelected, Scouts);
    if (!Refusal && IsSelected)
      propose();
  });
  if (Refusal) {
    reportUntouched(MF, IsSelected ? *Refusal : *Own.Skipped, Shared);
    return;
  }
  bisect();
  check();
  settleOutcomes();
  informCallers();
  report(IsSelected);
  Winner = std::move(D.Chosen.Winner);
}

void FunctionPipeline::extract(bool WithRegions, const ScoutControl &Scouts) {
  Code.emplace(extractFunction(Context, Notes,
                               CodeTarget::create(Context, Opts), WithRegions));
  Work.emplace(Shared, *Code, Results, Scouts);
  Work->Form = Form.Name;
  for (const FormReport &Tried : Form.Tried)
    Results.unpack(Tried.Results);
  debug(PipelineStage::Extract, Code->Model);
}

/// A tuned entry comes before any search.
void FunctionPipeline::propose() {
  D = decideByTunedFile(*Work, Here, Stored);
  if (D.Tuned.Entry)
    return;
  const Precedent Stale = D.Tuned;
  if (Own.Skipped)
    D.Regions.endAll(*Own.Skipped);
  else if (Opts.TestsRandomOrders || !Opts.TestOrder.empty())
    D = decideForTesting(*Work, Own);
  else
    D = decideBySearch(*Work, Own);
  D.Tuned = Stale;
  for (const RegionSearch &S : D.Searches)
    debug(PipelineStage::Propose, "region ", S.Where, ", recipe ",
          S.RecipeNumber, ": cost ", S.Solved.Found.Passes.back().Cost, " on ",
          S.Solved.Device, S.Proposed.empty() ? ", not taken" : "");
}

/// Drops what is past BISECT_LIMIT. Each rewrite is right without those after
/// it, and they follow all orders. Recorded edits stand or fall together.
void FunctionPipeline::bisect() {
  Schedule &Chosen = D.Chosen.Winner;
  const std::string &Name = Code->Model.Name;
  const auto IsPastLimit = [&](const std::string &Change) {
    if (Shared.admitChange(Change))
      return false;
    D.Chosen.After.reset();
    D.Ending = Outcome::BisectedOut;
    return true;
  };
  if (!Chosen.Recorded.empty()) {
    if (IsPastLimit("the tuned entry of " + Name))
      Chosen = {};
    return;
  }
  std::erase_if(Chosen.Reorders, [&](const Reorder &Order) {
    const bool Drops =
        IsPastLimit("region " + Code->Model.regionName(Order.Where));
    if (Drops)
      D.Regions.end(Order.Where, Outcome::BisectedOut);
    return Drops;
  });
  std::erase_if(Chosen.Rewrites, [&](const Rewrite &Move) {
    return IsPastLimit(
        concat(RewriteNames[static_cast<int>(Move.Why)], " a value in ", Name));
  });
}

void FunctionPipeline::check() {
  Schedule &Chosen = D.Chosen.Winner;
  const Status Legal = Chosen.empty() ? Status() : checkSchedule(*Code, Chosen);
  debug(PipelineStage::Check, Legal ? "accepts " : "refuses ", Chosen);
  for (const Reorder &Order : Chosen.Reorders)
    D.Regions.end(Order.Where, Legal ? Outcome::Applied : Outcome::CheckFailed);
  if (Legal)
    return;
  Shared.warn(Session::Checker,
              concat("function ", Code->Model.Name,
                     " keeps LLVM's code: ", Legal.message()));
  D.Ending = Outcome::CheckFailed;
  Chosen = {};
}

/// Gives the function, and every region that is still open, its outcome.
void FunctionPipeline::settleOutcomes() {
  Verdict &Chosen = D.Chosen;
  const bool KeepsStock = Chosen.Winner.empty();
  const Outcome Lost =
      Chosen.DecidedBy == Judge::Clock             ? Outcome::TunedStock
      : Chosen.DecidedBy != Judge::Trial           ? Outcome::ModelDeclined
      : Work->Trials.counts().Failed && KeepsStock ? Outcome::TrialFailed
                                                   : Outcome::LostTrial;
  D.Regions.endAll(Lost);
  D.Ending = KeepsStock
                 ? std::max({D.Ending, D.Regions.furthest(),
                             Chosen.Tried.size() > 1 ? Lost : Outcome::Applied})
                 : Outcome::Applied;
  if (KeepsStock)
    Chosen.After = Chosen.Before;
  if (Form.Name.empty())
    return;
  D.Ending = Outcome::Applied;
  if (!Chosen.After && KeepsStock)
    Chosen.After = Form.taken().Before;
  if (Chosen.DecidedBy == Judge::None)
    Chosen.DecidedBy = Judge::Trial;
}

void FunctionPipeline::informCallers() {
  Verdict &Chosen = D.Chosen;
  const CodeTarget &Target = *Code->Target;
  if (!Chosen.After && Target.callersNeedMetrics() && Opts.RunsTrials &&
      Opts.Functions != Scope::None)
    Chosen.After = Work->Trials.evaluateOne(Chosen.Winner);
  if (!Chosen.After || !Target.affectsCallers())
    return;
  CalleeRecord Record = Target.recordForCallers(*Chosen.After);
  if (Chosen.Before && !Chosen.Winner.empty())
    Record.StockClobbers = Chosen.Before->Clobbers;
  leaveRecord(MF.getFunction(), Record);
}

void FunctionPipeline::report(bool IsSelected) {
  if (Opts.Tuned.FailsIfStale && !D.Tuned.Staleness.empty())
    MF.getFunction().getContext().emitError(
        concat("optsched: ", Opts.Tuned.Path, ": the entry of ",
               demangle(Code->Model.Name), " is stale: ", D.Tuned.Staleness,
               "; run `optsched tune` again (TUNED_STALE is ERROR)"));
  // Only now, so that callers learn nothing from a report.
  D.PrintsSpills = Own.isIn(Opts.Reports.SpillCounts);
  if (!D.Chosen.After && D.PrintsSpills)
    D.Chosen.After = Work->Trials.evaluateOne(D.Chosen.Winner);
  const auto SoFar = [&]() -> FunctionReport {
    return {MF,
            Code->Model,
            Code->Regions,
            D,
            IsSelected ? D.Ending : *Own.Skipped,
            Work->Trials.counts(),
            Results,
            Watch.seconds(),
            Form};
  };
  optsched::report(SoFar(), Shared);
  if (Opts.Reports.StatsFile.empty())
    return;
  const Stopwatch Measuring;
  if (Opts.Reports.MeasuresRegions)
    measureForStats(IsSelected);
  D.MeasuringSeconds = Measuring.seconds();
  recordStats(SoFar(), Shared);
}

/// Comes last, so that asking for stats changes no decision and no other
/// report.
void FunctionPipeline::measureForStats(bool IsSelected) {
  if (!IsSelected) {
    ExtractedFunction Whole =
        extractFunction(Context, Notes, Code->Target, /*WithRegions=*/true);
    Code->Model = std::move(Whole.Model);
    Code->Regions = std::move(Whole.Regions);
    D.Regions = Shortlist(Code->Model, Opts);
    D.Regions.endAll(*Own.Skipped);
  }
  for (const auto [Id, R] : enumerate(Code->Model.Regions))
    if (!R.IsPinned && R.Code.size() <= Opts.MaxRegionSize)
      extractGraph(*Code, Id, Opts.Search);

  Verdict &Chosen = D.Chosen;
  if (Opts.Reports.MeasuresFunctions) {
    if (!Chosen.After)
      Chosen.After = Work->Trials.evaluateOne(Chosen.Winner);
    if (!Chosen.Before)
      Chosen.Before =
          Chosen.Winner.empty() ? Chosen.After : Work->Trials.evaluateOne({});
  }
  if (!Chosen.Before || !Chosen.After || Chosen.Winner.empty() ||
      !Chosen.Winner.Recorded.empty() || !Form.Name.empty())
    return;
  const Schedule Orders = Chosen.Winner.ordersAlone();
  Chosen.OrdersAlone = Orders == Chosen.Winner ? Chosen.After
                       : Orders.empty()        ? Chosen.Before
                                        : Work->Trials.evaluateOne(Orders);
}

void FunctionPipeline::followRequest(const Request &Asked) {
  if (CodeTarget::refusal(MF))
    return;
  SiteReply Answer{Form.site(MF)};
  Answer.HasEntries = !Shared.tuned().empty();
  Answer.Forms = Form.Offered;
  Answer.Generator = generatorOf(MF.getFunction());
  Answer.IsSupplied = !environmentVariable(SUPPLIED_VARIABLE).empty();
  if (const Task *Given = Asked.taskFor(Answer.Where)) {
    Answer.Where = Given->Where;
    extract(/*WithRegions=*/true, {[] {}, [] { return false; }});
    Winner = perform(*Work, *Given, Answer);
  } else if (!Asked.Tasks.empty()) {
    return;
  }
  // A generator's objects are placed as they are linked.
  if (!isGenerator() && (Asked.FollowsSettings || !Asked.Tasks.empty() ||
                         !Answer.Generator.empty()))
    shiftFunction(MF, Asked.Layout);
  if (const Status Sent =
          appendReply(environmentVariable(RequestVariable), Answer);
      !Sent)
    reportError(MF.getFunction().getContext(), Sent.message());
}

void FunctionPipeline::apply() {
  if (Winner.empty())
    return;
  const Result<Edits> Made = applySchedule(*Code, Winner);
  if (!Made) {
    Shared.warn(Session::Checker,
                concat("function ", Code->Model.Name,
                       " gets no register plan: ", Made.message()));
    return;
  }
  for (const Edit &Change : *Made)
    debug(PipelineStage::Apply, Change);
}

void optimizeFunction(Session &Shared, const MachineSchedContext &Context,
                      const StockNotes &Notes) {
  const TimeTraceScope Scope("OptSched", Context.MF->getName());
  allowCopies([&] {
    FunctionPipeline Stages(Shared, Context, Notes);
    const std::optional<Request> &Asked = Shared.request();
    try {
      finishIfFormCopy(Context, Notes);
      if (!Asked || Asked->FollowsSettings)
        Stages.choose();
      if (Asked)
        Stages.followRequest(*Asked);
    } catch (const std::exception &Fault) {
      Shared.warn(
          Session::Checker,
          concat("function ", Context.MF->getName().str(),
                 " keeps LLVM's code after an internal error: ", Fault.what()));
      reportUntouched(*Context.MF, Outcome::InternalError, Shared);
      return;
    }
    Stages.apply();
  });
}

} // namespace optsched

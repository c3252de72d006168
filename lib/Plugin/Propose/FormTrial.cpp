//===- FormTrial.cpp - Trying a form in a copy of the compiler ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Propose/FormTrial.h"
#include "Check/FlagCheck.h"
#include "Check/FormCheck.h"
#include "Check/LoopCheck.h"
#include "Check/Origins.h"
#include "Forms/Forms.h"
#include "Host/FormRun.h"
#include "Machine/IrLoops.h"
#include "Machine/Operands.h"
#include "Propose/Propose.h"
#include "optsched/Support/Archive.h"

#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace optsched {

/// A copy searches too, so it gets the time of this many trials.
constexpr int64_t TimeoutsForForm = 10;

namespace {
/// What a copy needs once it comes to the scheduler.
struct FormErrand {
  const Function &Subject;
  std::string Name;
  /// Unset if it searches nothing.
  std::optional<FormEffort> Effort;
  /// Its own, since another thread may have held the locks of its parent's.
  Session Private;
  uint64_t Selected = 0;
  std::vector<std::string> Planned;
};
} // namespace

static FormErrand *Errand = nullptr;

[[noreturn]] static void endWith(const FormReport &Report) {
  sendToParent(serialize(Report));
  _exit(0);
}

/// Returns only if \p Check succeeds.
static void prove(function_ref<Status()> Check) {
  try {
    if (const Status Proved = Check(); !Proved)
      endWith({Errand->Name, Proved.message()});
  } catch (const std::exception &Fault) {
    endWith({Errand->Name, Fault.what()});
  }
}

static Result<Fork> startFormCopy(const Options &Opts, Function &F,
                                  std::string_view Name,
                                  std::optional<FormEffort> Effort) {
  const int Descriptors = descriptorsInUse();
  return startCopy([&] {
    occupyDescriptors(Descriptors);
    Options Own = Opts;
    // In order, each loop has many plans, and a long search changes them
    // little.
    Own.Effort = Effort && Effort->Core != CoreKind::InOrder
                     ? rowOf(Effort->Level).FormLevel
                     : EffortLevel::Fast;
    Own.Server.Device.Kind = "CPU";
    Own.Reports = {};
    Errand = new FormErrand{
        F, std::string(Name), Effort, {std::move(Own), {}, std::nullopt}};
    headForScheduler(F);
    markOrigins(F);
    if (Name.empty())
      return markLoops(F);
    prove([&] {
      if (!isLoopForm(Name))
        return checkForm(F, wordBitsOf(F), [&] { applyForm(F, Name); });
      prepareLoops(F, Name, Effort);
      return checkTwins(F);
    });
  });
}

std::vector<FormReport> tryForms(Session &Shared, Function &F,
                                 ArrayRef<std::string_view> Names,
                                 std::optional<FormEffort> Effort) {
  const TimeTraceScope Scope("OptSched forms", F.getName());
  const Options &Opts = Shared.options();
  // Each copy would otherwise search LLVM's symbols for it.
  compilerKey();
  const auto Start = [&](size_t I) {
    return startFormCopy(Opts, F, Names[I], Effort);
  };
  std::vector<FormReport> Reports;
  std::vector<Result<Fork>> Copies;
  const size_t AtOnce = Shared.search().threads();
  for (size_t I = 0; I < Names.size(); ++I) {
    while (Copies.size() < std::min(Names.size(), I + AtOnce))
      Copies.push_back(Start(Copies.size()));
    const Result<std::string> Bytes =
        Copies[I] ? awaitReport(std::move(*Copies[I]),
                                TimeoutsForForm * Opts.TrialTimeoutMs,
                                [&] { return Start(I); })
                  : Copies[I].failure();
    const auto Read = Bytes ? deserialize<FormReport>(*Bytes) : std::nullopt;
    if (!Read)
      Shared.warn(Session::Search,
                  concat("a form of ", F.getName().str(),
                         " was left out: its copy of the compiler ",
                         Bytes ? "sent a damaged report" : Bytes.message()));
    Reports.push_back(
        Read.value_or(FormReport{std::string(Names[I]), "its trial failed"}));
  }
  return Reports;
}

static Status completeLoops(MachineFunction &MF) {
  std::string &Name = Errand->Name;
  if (isOpenForm(Name)) {
    Errand->Planned =
        planLoops(MF, Name, Errand->Private.options(),
                  Errand->Effort ? rowOf(Errand->Effort->Level).FormLevel
                                 : EffortLevel::Deep);
    if (Errand->Planned.empty())
      return fail(NoLoopGains);
    Name = Errand->Planned.front();
  }
  return proveLoops(MF, Name);
}

bool completeIfFormCopy(MachineFunction &MF) {
  if (!Errand || Errand->Name.empty() || &MF.getFunction() != &Errand->Subject)
    return Errand;
  Errand->Selected = fingerprintOf(MF);
  prove([&] {
    return isLoopForm(Errand->Name)
               ? completeLoops(MF)
               : checkMachineEdits(MF, [&] { finishForm(MF, Errand->Name); });
  });
  return true;
}

void finishIfFormCopy(const MachineSchedContext &Context,
                      const StockNotes &Notes) {
  if (!Errand)
    return;
  MachineFunction &MF = *Context.MF;
  FormReport Report{Errand->Name};
  if (&MF.getFunction() != &Errand->Subject)
    endWith({Report.Name, "LLVM compiles other functions first"});
  if (const std::optional<Outcome> Refusal = CodeTarget::refusal(MF))
    endWith({Report.Name, std::string(describe(*Refusal).Reason)});
  Report.Selected = Errand->Selected;
  Report.Planned = Errand->Planned;
  Report.Where = siteOf(MF);
  Report.Branches = countBranches(MF);
  Report.BranchingSelections = branchingSelections(MF);
  Report.Modes = modesOfArithmetic(MF);
  for (const MachineBasicBlock &Block : MF)
    if (const std::optional<LoopMark> Mark = markOf(Block)) {
      Report.Loops.push_back(Mark->Number);
      Report.LoopBlocks.push_back(Block.getNumber());
    }
  if (!Errand->Effort)
    endWith(Report);

  const Options &Opts = Errand->Private.options();
  ExtractedFunction Code = extractFunction(
      Context, Notes, CodeTarget::create(Context, Opts), /*WithRegions=*/true);
  ResultStore Results(Errand->Private.search().cache());
  Workspace Work(Errand->Private, Code, Results, {[] {}, [] { return false; }});
  Importance Own = importanceOf(MF.getFunction(), Opts);
  Own.Level = Opts.Effort;
  const Verdict Chosen = decideBySearch(Work, Own).Chosen;
  Report.Before = Chosen.Before ? Chosen.Before : Work.Trials.evaluateOne({});
  Report.After = Chosen.Winner.empty() ? Report.Before : Chosen.After;
  Report.Trade = Code.Target->tolerance(Code.Model, Opts.Trade);
  Report.Results = Results.pack();
  endWith(Report);
}

} // namespace optsched

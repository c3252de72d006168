//===- Reports.cpp - Telling users what happened --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Report/Reports.h"
#include "optsched/Legacy/Legacy.h"
#include "optsched/Model/RegionFile.h"
#include "optsched/Support/Hash.h"

#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace optsched {

const RegionSearch *FunctionReport::shownSearch(RegionId Id) const {
  const Reorder *Applied = Decided.Chosen.Winner.find(Id);
  for (const RegionSearch &S : searchesOf(Id))
    if (!Applied || S.Proposed == Applied->Sequence)
      return &S;
  // The source's order may have won.
  return searchesOf(Id).empty() ? nullptr : &searchesOf(Id).front();
}

static std::string whyTrialWasLost(const Verdict &Chosen) {
  if (!Chosen.Winner.empty())
    return "the function's best candidate keeps LLVM's order here";
  if (!Chosen.Before || Chosen.Tried.size() < 2)
    return std::string(describe(Outcome::LostTrial).Reason);
  const CodeMetrics &Code =
      Chosen.Refused ? Chosen.Refused->first : Chosen.Tried[1];
  const CodeMetrics &Stock = *Chosen.Before;
  return concat("after allocation the function goes from ", Stock.Spills,
                " to ", Code.Spills, " spills, from ", Stock.weightedSpills(),
                " to ", Code.weightedSpills(), " weighted spills and from ",
                std::llround(Stock.Cycles), " to ", std::llround(Code.Cycles),
                " cycles; ",
                Chosen.Refused ? Chosen.Refused->second.Reason
                               : "that is no clear gain",
                "; ALWAYS_APPLY=YES would apply it");
}

static OrderFate fateOf(const FunctionReport &Function, const RegionSearch &S) {
  const Verdict &Chosen = Function.Decided.Chosen;
  const Outcome Ending = *Function.Decided.Regions.outcomeOf(S.Where);
  const auto &[Name, Reason] = describe(Ending);
  const Reorder *Applied = Chosen.Winner.find(S.Where);
  if (Applied && Applied->Sequence == S.Proposed)
    return {true, Name, ""};
  return {false, Name,
          S.Proposed.empty()             ? "it gains too little on LLVM's order"
          : Applied                      ? "another order won the trials"
          : Ending == Outcome::LostTrial ? whyTrialWasLost(Chosen)
                                         : std::string(Reason)};
}

static void reportRegion(const FunctionReport &Function, RegionId Id,
                         size_t Searched, Session &Shared) {
  const ReportOptions &Wanted = Shared.options().Reports;
  const TargetMachine &TM = Function.MF.getTarget();
  const auto Check = [&](const auto &Done) {
    if (!Done)
      Shared.warn(Session::Reports, Done.message());
    return static_cast<bool>(Done);
  };
  const auto Write = [&](const std::string &Folder, const std::string &Suffix,
                         const std::string &Text) {
    if (Check(makeFolders(Folder)))
      Check(writeFileAtomically(concat(Folder, "/",
                                       safeFileName(Function.Model.Name), ".",
                                       Id, Suffix),
                                Text, FileKind::Dump));
  };
  const RegionModel &R = Function.Model.Regions[Id];
  if (R.Opcodes.empty())
    return;
  const std::string Name = Function.Model.regionName(Id);
  if (!Wanted.DdgFolder.empty())
    Write(Wanted.DdgFolder, ".ddg",
          formatDdg(R, Name, TM.getTarget().getName()));
  const RegionSearch *Shown = Function.shownSearch(Id);
  if (!Shown)
    return;
  if (!Wanted.RegionFolder.empty()) {
    const RegionSearch &First = Function.searchesOf(Id).front();
    const std::string Text =
        formatRegionFile({Name,
                          TM.getTargetTriple().str() + " " +
                              Function.MF.getSubtarget().getCPU().str(),
                          First.Around, First.Graph->Graph});
    // Static functions of different files may share a name.
    Write(Wanted.RegionFolder, "." + digest(Text).substr(0, 8) + ".json", Text);
  }
  const Result<std::string> Trace = traceColony(Wanted, Name, Shown->Task);
  // A function's regions are searched together, so each gets an equal share.
  const auto Milliseconds = static_cast<int64_t>(
      Function.Results.SearchSeconds * 1000 / static_cast<double>(Searched));
  Shared.print((Check(Trace) ? *Trace : "") +
               formatSearchLog(Shared.options(), Name, Shown->Task,
                               Shown->Solved.Found, fateOf(Function, *Shown),
                               Milliseconds));
}

void report(const FunctionReport &Function, Session &Shared) {
  const auto Regions = seq<RegionId>(0, Function.Code.size());
  const size_t Searched =
      count_if(Regions, [&](RegionId Id) { return Function.shownSearch(Id); });
  for (const RegionId Id : Regions)
    reportRegion(Function, Id, Searched, Shared);
  emitRemarks(Function, Shared.options());
  if (const std::optional<CodeMetrics> &After = Function.Decided.Chosen.After;
      After && Function.Decided.PrintsSpills)
    Shared.print(formatSpillReport(Function.Model.Name, *After));
}

void reportUntouched(MachineFunction &MF, Outcome Why, Session &Shared) {
  const FunctionModel Model;
  const Decision Decided;
  const ResultStore Results(Shared.search().cache());
  const FormChoice Form;
  const FunctionReport Function{MF, Model,   {}, Decided, Why,
                                {}, Results, 0,  Form};
  report(Function, Shared);
  recordStats(Function, Shared);
}

} // namespace optsched

//===- Reports.cpp - Telling users what happened --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Plugin/Reports.h"
#include "optsched/Model/RegionFile.h"
#include "optsched/Service/LegacyLog.h"
#include "optsched/Support/Hash.h"

#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace optsched {

const Attempt *shownAttempt(const RegionWork &Part) {
  for (const Attempt &A : Part.Attempts)
    if (Part.Chosen && A.OrderNumber == Part.Chosen)
      return &A;
  return Part.Attempts.empty() ? nullptr : &Part.Attempts.front();
}

/// The outcome of the region that got furthest.
static Outcome functionOutcome(const FunctionWork &Work, bool IsSelected) {
  Outcome Furthest = IsSelected && Work.Regions.empty() ? Outcome::NothingToGain
                                                        : Outcome::NotSelected;
  for (const RegionWork &Part : Work.Regions) {
    if (Part.Ending == Outcome::Applied)
      return Outcome::Applied;
    Furthest = std::max(Furthest, Part.Ending.value_or(Furthest));
  }
  return Furthest;
}

static Status writeInto(const std::string &Folder, const RegionWork &Part,
                        const std::string &Suffix, const std::string &Text) {
  const std::string Path = expandHome(Folder);
  if (Status Made = makeFolders(Path); !Made)
    return Made;
  const auto [Function, Number] = StringRef(Part.Name).rsplit(':');
  return writeFileAtomically(
      concat(Path, "/", safeFileName(Function), ".", Number.str(), Suffix),
      Text);
}

static Status dumpRegion(const FunctionWork &Work, const RegionWork &Part) {
  const Attempt &First = Part.Attempts.front();

  const std::string Text =
      formatRegionFile({Part.Name,
                        Work.MF.getTarget().getTargetTriple().str() + " " +
                            Work.MF.getSubtarget().getCPU().str(),
                        First.Around, Part.Graphs.at(First.Graph).Graph});
  // Static functions of different files may share a name.
  return writeInto(Work.Values.text(Key::DumpRegions), Part,
                   "." + digest(Text).substr(0, 8) + ".json", Text);
}

static void reportRegion(const FunctionWork &Work, const RegionWork &Part) {
  const Settings &Values = Work.Values;
  const auto Check = [&](const auto &Done) {
    if (!Done)
      Work.Shared.warn(Session::Reports, Done.message());
  };
  if (Values.flag(Key::DumpDdgs) && Part.Ending != Outcome::NotSelected &&
      Part.Ending != Outcome::TooLarge)
    Check(writeInto(Values.text(Key::DdgDumpPath), Part, ".ddg",
                    formatDdg(Work, Part)));
  const Attempt *Shown = shownAttempt(Part);
  if (!Shown)
    return;
  if (!Values.is(Key::DumpRegions, ""))
    Check(dumpRegion(Work, Part));
  const Result<std::string> Trace = traceColony(Values, Part.Name, Shown->Task);
  Check(Trace);
  // A function's regions are searched together, so each gets an equal share.
  const auto Searched =
      static_cast<double>(count_if(Work.Regions, shownAttempt));
  Work.Shared.print(
      (Trace ? *Trace : "") +
      formatSearchLog(
          Values, Part.Name, Shown->Task, Shown->Solved.Found,
          static_cast<int64_t>(Work.SearchSeconds * 1000 / Searched)));
}

void report(const FunctionWork &Work, bool IsSelected, double Seconds) {
  for (const RegionWork &Part : Work.Regions)
    reportRegion(Work, Part);
  const Outcome Ending = functionOutcome(Work, IsSelected);
  emitRemarks(Work, Ending);
  if (Work.After &&
      Work.Shared.config().selects(Key::PrintSpillCounts, Work.MF.getName()))
    Work.Shared.print(formatSpillReport(Work.MF.getName(), *Work.After));
  if (const std::string &Path = Work.Values.text(Key::StatsFile); !Path.empty())
    if (const Status Written =
            appendLines(expandHome(Path), formatStats(Work, Ending, Seconds));
        !Written)
      Work.Shared.warn(Session::Reports, Written.message());
}

} // namespace optsched

//===- Reports.h - Telling users what happened ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// All of these read the code before it is edited, and none changes it.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_REPORT_REPORTS_H
#define OPTSCHED_PLUGIN_REPORT_REPORTS_H

#include "Propose/Propose.h"

namespace optsched {

/// A note on a function, whose JSON goes into its stats.
constexpr llvm::StringLiteral ExplanationKind = "optsched.explanation";

struct FunctionReport {
  llvm::MachineFunction &MF;
  const FunctionModel &Model;
  llvm::ArrayRef<CodeRegion> Code;
  const Decision &Decided;
  Outcome Ending;
  TrialCounts Trials;
  const ResultStore &Results;
  double Seconds;
  const FormChoice &Form;

  /// What the function is without us: LLVM's own form, in LLVM's order.
  const std::optional<CodeMetrics> &stock() const {
    return Form.Name.empty() ? Decided.Chosen.Before
                             : Form.Tried.front().Before;
  }

  std::span<const RegionSearch> searchesOf(RegionId Id) const {
    return std::ranges::equal_range(Decided.Searches, Id, {},
                                    &RegionSearch::Where);
  }
  /// The search whose order was applied, else the first. Null if there is none.
  const RegionSearch *shownSearch(RegionId Id) const;
};

/// Emits the remarks, logs and dumps that are asked for. One that cannot be
/// written is a warning, never an error.
void report(const FunctionReport &Function, Session &Shared);

/// Likewise for STATS_FILE: a line for each region, then one for the function.
void recordStats(const FunctionReport &Function, Session &Shared);

/// For a function whose regions were never looked at, or are lost.
void reportUntouched(llvm::MachineFunction &MF, Outcome Why, Session &Shared);

/// \p Path must be the same in every call. After one failure, all calls fail.
Status appendStats(const std::string &Path, std::string_view Lines);

void emitRemarks(const FunctionReport &Function, const Options &Opts);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_REPORT_REPORTS_H

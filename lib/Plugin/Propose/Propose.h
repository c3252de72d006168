//===- Propose.h - Where schedules come from ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// From a search, from a tuned file, or at random. None of these changes the
// code.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_PROPOSE_PROPOSE_H
#define OPTSCHED_PLUGIN_PROPOSE_PROPOSE_H

#include "Extract/Importance.h"
#include "Propose/FormChoice.h"
#include "Trial/TrialEvaluator.h"
#include "optsched/Plan/Candidates.h"
#include "optsched/Select/Selector.h"
#include "optsched/Tune/Request.h"

namespace optsched {

/// What the stages have at hand for one function.
struct Workspace {
  Workspace(Session &Shared, ExtractedFunction &Code, ResultStore &Results,
            const ScoutControl &Scouts)
      : Shared(Shared), Opts(Shared.options()), Code(Code), Results(Results),
        Scouts(Scouts), Trials(Shared, Code, Results, Scouts) {}

  Session &Shared;
  const Options &Opts;
  ExtractedFunction &Code;
  ResultStore &Results;
  const ScoutControl Scouts;
  TrialEvaluator Trials;
  /// That of the code at hand.
  std::string Form;
};

/// A function's schedule, and how it came to be chosen.
struct Decision {
  Shortlist Regions;
  std::optional<EffortLevel> Level;
  std::vector<RegionSearch> Searches;
  Verdict Chosen;
  Precedent Tuned;
  bool PrintsSpills = false;
  /// The time that only stats needed.
  double MeasuringSeconds = 0;
  /// The function's own outcome.
  Outcome Ending = Outcome::Applied;
};

/// Searches for orders and rewrites, and lets trials judge them.
Decision decideBySearch(Workspace &Work, const Importance &Own);

/// What TEST_ORDER and TEST_RANDOM_ORDERS ask for.
Decision decideForTesting(Workspace &Work, const Importance &Own);

/// Has no winner unless the entry for \p Here passes checkReplay().
Decision decideByTunedFile(Workspace &Work, const Site &Here, Precedent Found);

/// Succeeds if the settings allow \p Stored, it is right for this code, the
/// allocator cannot fail on it, and no frame grows where the stack is scarce.
/// Only the last needs trials. Adds the summary of recorded edits.
Status checkReplay(Workspace &Work, Schedule &Stored);

/// Succeeds if \p Stored is for the form at hand. Either way, it names none
/// afterwards.
Status takeOffForm(const Workspace &Work, Schedule &Stored);

/// Does a task of `optsched tune`. Returns its schedule if that may be applied.
Schedule perform(Workspace &Work, const Task &Given, SiteReply &Answer);

/// The same on every machine, with and without -g, and whatever else its file
/// holds.
Site siteOf(llvm::MachineFunction &MF);

/// Makes the function start at the layout's place in a cache line.
void shiftFunction(llvm::MachineFunction &MF, uint32_t Layout);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_PROPOSE_PROPOSE_H

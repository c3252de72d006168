//===- Tuner.h - Letting the clock choose ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each round breeds candidates for one function from the leaders, and races
// them until a few are left. Such races favour the lucky, so a leader becomes
// the champion only in fresh runs, and the gain is measured once more at the
// end.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TUNE_TUNER_H
#define OPTSCHED_TUNE_TUNER_H

#include "optsched/Tune/Subject.h"

namespace optsched {

struct HotSite {
  Site Where;
  /// Of the run time.
  double Share = 0;
  /// What an earlier tuning kept.
  Schedule Known;
};

/// A schedule for each hot site.
using Variant = std::vector<Schedule>;

struct Progress {
  double Seconds = 0;
  size_t Candidates = 0;
  /// Times over stock's: the leader's in its last races, and the champion's.
  double Leading = 1;
  double Confirmed = 1;
};

struct TuningPlan {
  std::vector<HotSite> Sites;
  double Budget = 0;
  uint32_t Seed = 0;
  /// Every candidate is built as stock, to test the statistics.
  bool IsPlacebo = false;

  std::function<void(const Progress &)> OnRound;
  std::function<void(const Variant &, const Comparison &)> OnConfirmed;
  /// A candidate could not be built, or gave another result than stock.
  std::function<void(const Variant &, const std::string &Fault)> OnFault;
};

struct Tuned {
  Variant Winner;
  /// Unset if the winner is stock, or nothing was confirmed before an
  /// interruption.
  std::optional<Comparison> Gain;
  /// All of the budget was spent, or nothing was left to try.
  bool IsComplete = false;
};

Result<Tuned> tune(Subject &On, const TuningPlan &Plan);

} // namespace optsched

#endif // OPTSCHED_TUNE_TUNER_H

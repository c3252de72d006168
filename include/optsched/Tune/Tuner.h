//===- Tuner.h - The search that the clock leads --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each round breeds candidates from the leaders of some functions, and races
// them. What must be beaten is the untuned code, which is what the plugin gives
// without an entry.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TUNE_TUNER_H
#define OPTSCHED_TUNE_TUNER_H

#include "optsched/Tune/Confirmation.h"

namespace optsched {

struct Progress {
  double Seconds = 0;
  size_t Candidates = 0;
  /// Times over stock's: the leaders' in their last races, and what is
  /// confirmed.
  double Leading = 1;
  double Confirmed = 1;
};

struct TuningPlan {
  std::vector<HotSite> Sites;
  /// With zero, there is one round, and it takes as long as it needs.
  double Budget = 0;
  uint32_t Seed = 0;
  std::function<void(const Progress &)> OnRound;
  FaultHandler OnFault;
};

struct Tuned {
  /// For each hot site.
  std::vector<Ruling> Rulings;
  /// Unset if the untuned code won, or nothing was confirmed before the end.
  std::optional<Gain> Measured;
  /// A failure or an interruption leaves what was confirmed until then.
  Status Ending;
};

/// Candidates race on \p Trials, which may be \p Whole itself.
Tuned tune(Subject &On, Track &Trials, WholeRuns &Whole,
           const TuningPlan &Plan);

/// What one round and the last runs would take from now on.
double leastSeconds(Subject &On, Track &Trials, WholeRuns &Whole,
                    const TuningPlan &Plan);

} // namespace optsched

#endif // OPTSCHED_TUNE_TUNER_H

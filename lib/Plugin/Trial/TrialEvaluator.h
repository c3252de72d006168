//===- TrialEvaluator.h - Trials, side by side and cached -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_TRIAL_TRIALEVALUATOR_H
#define OPTSCHED_PLUGIN_TRIAL_TRIALEVALUATOR_H

#include "Session/Session.h"
#include "Trial/Trial.h"

#include <deque>

namespace optsched {

struct TrialCounts {
  uint32_t Run = 0;
  uint32_t Cached = 0;
  uint32_t Failed = 0;
};

class TrialEvaluator {
public:
  TrialEvaluator(Session &Shared, const ExtractedFunction &Code,
                 ResultStore &Results, ScoutControl Scouts)
      : Shared(Shared), Code(Code), Results(Results),
        Scouts(std::move(Scouts)) {}

  /// The metrics of each schedule, unset where its trial failed.
  std::vector<std::optional<CodeMetrics>>
  evaluate(std::span<const Schedule> Schedules);
  std::optional<CodeMetrics> evaluateOne(const Schedule &Edits) {
    return evaluate({&Edits, 1})[0];
  }

  const TrialCounts &counts() const { return Counts; }

private:
  struct Running {
    Fork Process;
    const Schedule *Edits;
    std::optional<CodeMetrics> *Metrics;
    std::string Key;
  };

  std::string keyOf(const Schedule &Edits);
  std::optional<CodeMetrics> recall(const std::string &Key);
  bool hasRoom() const;
  Result<Fork> start(const Schedule &Edits);
  void finishOldest();

  Session &Shared;
  const ExtractedFunction &Code;
  ResultStore &Results;
  const ScoutControl Scouts;
  std::optional<std::string> FunctionKey;
  std::deque<Running> Queue;
  TrialCounts Counts;
};

} // namespace optsched

#endif // OPTSCHED_PLUGIN_TRIAL_TRIALEVALUATOR_H

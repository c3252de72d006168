//===- BenchmarkRunner.h - Runs that may hang or fail ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TOOL_TIMING_BENCHMARKRUNNER_H
#define OPTSCHED_TOOL_TIMING_BENCHMARKRUNNER_H

#include "Timing/ProgressLine.h"
#include "optsched/Support/Command.h"

namespace optsched {

class BenchmarkRunner {
public:
  BenchmarkRunner(double Budget, ProgressLine &Line)
      : Line(Line),
        FirstRuns(std::llround(30000 + 10000 * (Budget > 0 ? Budget : 60))) {}

  /// Fails unless \p Command, which messages call \p Name, exits with 0. It
  /// counts as hung long after \p UsualSeconds, or after the budget while those
  /// are not known and so are zero.
  Result<CommandRun> run(const std::string &Name,
                         const std::vector<std::string> &Command,
                         double UsualSeconds,
                         bool FixesAddresses = false) const;

private:
  ProgressLine &Line;
  /// Shared by all attempts.
  Deadline FirstRuns;
};

/// For a step that may fail for reasons of its own.
auto withRetries(const auto &Step) {
  constexpr int Retries = 4;
  auto Outcome = Step();
  for (int Left = Retries; Left-- && !Outcome && !wasInterrupted();)
    Outcome = Step();
  return Outcome;
}

} // namespace optsched

#endif // OPTSCHED_TOOL_TIMING_BENCHMARKRUNNER_H

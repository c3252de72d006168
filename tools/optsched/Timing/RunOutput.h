//===- RunOutput.h - What a run's output says -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TOOL_TIMING_RUNOUTPUT_H
#define OPTSCHED_TOOL_TIMING_RUNOUTPUT_H

#include "Commands.h"
#include "optsched/Support/Command.h"

#include <regex>

namespace optsched {

class OutputReader {
public:
  static Result<OutputReader> create(const TimingOptions &Options);

  /// The metric's geometric mean, else that of Google Benchmark's times, else
  /// the run's own time. Less is better.
  Result<double> logTime(const CommandRun &Run) const;

  /// The checksum's matches. Without that pattern, the words that do not look
  /// like timings, each with the word before it.
  NameSet results(const std::string &Output) const;

private:
  std::optional<std::regex> Metric;
  std::optional<std::regex> Checksum;
  bool HigherIsBetter = false;
};

} // namespace optsched

#endif // OPTSCHED_TOOL_TIMING_RUNOUTPUT_H

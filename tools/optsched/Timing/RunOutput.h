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
#include <unordered_set>

namespace optsched {

struct Reading {
  /// Of the metric's geometric mean, else that of a harness's times,
  /// else the run's own measure. Less is better.
  double LogTime = 0;
  /// The checksum's matches, one on each line. Without that pattern, all of the
  /// output but the measure.
  std::string Results;
};

class OutputReader {
public:
  static Result<OutputReader> create(const TimingOptions &Options);

  Result<Reading> read(const CommandRun &Run, double OwnMeasure);

private:
  struct Search {
    std::regex Pattern;
    /// The hashes of the first output's lines without a match. std::regex is
    /// too slow to go through a long log each time.
    std::optional<std::unordered_set<uint64_t>> Barren;

    /// Of each match, up to \p MostGroups groups, or all of it if it has none.
    std::vector<std::string_view> findIn(std::string_view Output,
                                         size_t MostGroups);
  };

  std::optional<Search> Metric;
  std::optional<Search> Checksum;
  bool HigherIsBetter = false;
  Measure Kind = Measure::Time;
};

} // namespace optsched

#endif // OPTSCHED_TOOL_TIMING_RUNOUTPUT_H

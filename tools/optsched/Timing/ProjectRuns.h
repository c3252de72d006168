//===- ProjectRuns.h - Running a project's benchmark ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TOOL_TIMING_PROJECTRUNS_H
#define OPTSCHED_TOOL_TIMING_PROJECTRUNS_H

#include "Timing/ProgramStore.h"
#include "Timing/RunOutput.h"
#include "optsched/Tune/ExpectedOutput.h"

#include <random>

namespace optsched {

class ProjectRuns {
public:
  /// \p Prefix goes before each timed run.
  ProjectRuns(const TimingOptions &Options, OutputReader Reader,
              ProgramStore &Store, std::vector<std::string> Prefix,
              ProgressLine &Line)
      : Options(Options), Reader(std::move(Reader)), Store(Store),
        Prefix(std::move(Prefix)), Benchmark(Options.Budget, Line) {}

  /// Runs what the tree holds, after the words of \p Command.
  Status runUnder(std::vector<std::string> Command);

  /// Learns what varies in stock's output, and returns the seconds of a run.
  Result<double> warmUp(const ProgramRef &Stock, unsigned &StockMishaps);

  /// Runs \p Stock with one more variable. Fails if the result is wrong.
  Status runWith(const std::string &Assignment, const ProgramRef &Stock,
                 unsigned &StockMishaps);

  /// As Subject::raceOnce().
  Result<std::vector<Lap>> race(std::span<const ProgramRef> Field,
                                uint32_t StackPlace, unsigned &StockMishaps);

private:
  /// Without \p Padding, addresses are random. Otherwise, the stack lies so
  /// many bytes lower than with none.
  Result<Reading> run(const ProgramRef &Runner, std::optional<size_t> Padding,
                      const std::vector<std::string> &Assignments = {});
  Result<Reading> runStock(const ProgramRef &Stock,
                           std::optional<size_t> Padding,
                           unsigned &StockMishaps);
  std::string faultIn(const std::string &Results, const ProgramRef &Stock,
                      unsigned &StockMishaps);

  const TimingOptions &Options;
  OutputReader Reader;
  ProgramStore &Store;
  const std::vector<std::string> Prefix;
  BenchmarkRunner Benchmark;
  ExpectedOutput Expected;
  unsigned StockRuns = 0;
  double LastSeconds = 0;
  /// The longest of stock's runs. Zero until one has ended.
  double StockSeconds = 0;
  std::mt19937 Random{std::random_device{}()};
};

} // namespace optsched

#endif // OPTSCHED_TOOL_TIMING_PROJECTRUNS_H

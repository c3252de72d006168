//===- ProjectRuns.cpp - Running a project's benchmark --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Timing/ProjectRuns.h"
#include "Timing/Meter.h"
#include "optsched/Support/Text.h"

#include <iostream>
#include <numeric>

namespace optsched {

/// These warm the caches, and show what varies in stock's output.
constexpr unsigned FirstRuns = 2;

Status ProjectRuns::runUnder(std::vector<std::string> Command) {
  Command.insert(Command.end(), {"sh", "-c", Options.Run});
  const Result<CommandRun> Run = Benchmark.run("--run", Command, StockSeconds);
  if (!Run)
    return Run.failure();
  StockSeconds = std::max(StockSeconds, Run->Seconds);
  return {};
}

Result<Reading> ProjectRuns::run(const ProgramRef &Runner,
                                 std::optional<size_t> Padding,
                                 const std::vector<std::string> &Assignments) {
  if (const Status Ready = Store.install(Runner); !Ready)
    return Ready.failure();
  std::vector<std::string> Command = Prefix;
  Command.insert(Command.end(), Assignments.begin(), Assignments.end());
  Command.insert(Command.end(), {"OPTSCHED_STACK_PADDING=" +
                                     std::string(Padding.value_or(0), '.'),
                                 "sh", "-c", Options.Run});
  const Result<Meter> Gauge = Meter::open(Options.Kind);
  if (!Gauge)
    return Gauge.failure();
  const double Before = Gauge->read();
  const Result<CommandRun> Run =
      Benchmark.run("--run", Command, StockSeconds, Padding.has_value());
  const double Spent = Gauge->read() - Before;
  if (!Run)
    return Run.failure();
  if (const Status Same = Store.checkInstalled(); !Same)
    return Same.failure();
  LastSeconds = Run->Seconds;
  return Reader.read(*Run,
                     Options.Kind == Measure::Time ? Run->Seconds : Spent);
}

Result<Reading> ProjectRuns::runStock(const ProgramRef &Stock,
                                      std::optional<size_t> Padding,
                                      unsigned &StockMishaps) {
  Result<Reading> Read = run(Stock, Padding);
  if (!Read)
    return Read;
  StockSeconds = std::max(StockSeconds, LastSeconds);
  const bool IsEmpty = trim(Read->Results).empty();
  if (!Options.Checksum.empty()) {
    if (IsEmpty)
      return fail("--checksum matches nothing in the output");
    if (const std::string Change =
            StockRuns ? Expected.differenceIn(Read->Results) : "";
        !Change.empty())
      return fail("--checksum must match the same text in each run, but ",
                  Change);
  }
  if (!StockRuns && IsEmpty)
    std::cerr << "optsched: warning: the run prints no result, so only its "
                 "exit status is checked\n";
  StockMishaps += Expected.learn(Read->Results) && StockRuns >= FirstRuns;
  ++StockRuns;
  return Read;
}

std::string ProjectRuns::faultIn(const std::string &Results,
                                 const ProgramRef &Stock,
                                 unsigned &StockMishaps) {
  std::string Change = Expected.differenceIn(Results);
  // What looks like a result may only have been the same by chance.
  for (int Left = Options.Checksum.empty() ? 3 : 0; Left-- && !Change.empty();)
    if (runStock(Stock, std::nullopt, StockMishaps))
      Change = Expected.differenceIn(Results);
  if (Change.empty())
    return "";
  return concat("its checksum differs: ", Change,
                Options.Checksum.empty()
                    ? " (if that is no result, give --checksum)"
                    : "");
}

Result<double> ProjectRuns::warmUp(const ProgramRef &Stock,
                                   unsigned &StockMishaps) {
  while (StockRuns < FirstRuns)
    if (const auto Read = withRetries([&] {
          Result<Reading> Attempt = runStock(Stock, std::nullopt, StockMishaps);
          StockMishaps += !Attempt;
          return Attempt;
        });
        !Read)
      return fail("with stock's code, ", Read.message());
  return LastSeconds;
}

Status ProjectRuns::runWith(const std::string &Assignment,
                            const ProgramRef &Stock, unsigned &StockMishaps) {
  const Result<Reading> Read = run(Stock, std::nullopt, {Assignment});
  const std::string Fault =
      Read ? faultIn(Read->Results, Stock, StockMishaps) : Read.message();
  return Fault.empty() ? Status() : fail(Fault);
}

Result<std::vector<Lap>> ProjectRuns::race(std::span<const ProgramRef> Field,
                                           uint32_t StackPlace,
                                           unsigned &StockMishaps) {
  std::vector<Lap> Laps(Field.size());
  // The cache line differs from race to race, anywhere in a page.
  const size_t Padding =
      (Random() % 64 * StackPlaceCount + StackPlace) * StackPlaceStep;
  std::vector<size_t> Turns(Field.size());
  std::iota(Turns.begin(), Turns.end(), 0);
  std::ranges::shuffle(Turns, Random);
  for (const size_t I : Turns) {
    const bool IsStock = Field[I] == Field[0];
    const Result<Reading> Read = IsStock
                                     ? runStock(Field[0], Padding, StockMishaps)
                                     : run(Field[I], Padding);
    if (wasInterrupted())
      return fail("interrupted");
    if (!Read)
      Laps[I].Fault = Read.message();
    else
      Laps[I] = {Read->LogTime,
                 IsStock ? "" : faultIn(Read->Results, Field[0], StockMishaps)};
  }
  return Laps;
}

} // namespace optsched

//===- BuildStats.h - Reading STATS_FILE ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TOOL_BUILDSTATS_H
#define OPTSCHED_TOOL_BUILDSTATS_H

#include "Table.h"
#include "optsched/Config/Config.h"

#include <deque>

namespace optsched {

/// A figure that a record may lack.
using Figure = std::optional<double>;

struct StageGain {
  int Pass = 0;
  std::string Stage;
  double Gain = 0;
};

struct RegionStats {
  int64_t Number = 0;
  int64_t Size = 0;
  std::string Ending;
  /// Empty unless it was searched.
  std::string Device;
  /// Of the order in use. Pressure is the peaks of all banks together.
  Figure Pressure, Excess, Length;
  std::vector<StageGain> Gains;
};

/// Allocated code.
struct CodeStats {
  double Spills = 0;
  double WeightedSpills = 0;
  double Cycles = 0;
  double Occupancy = 0;
};

struct FunctionStats {
  std::string Symbol, Module, Directory, Target, Benchmark, Ending, Judge;
  std::optional<std::string> Stale;
  /// The identity of its tuned entry, and why each other one is unused.
  std::string Entry;
  std::map<std::string, std::string> UnusedEntries;
  std::optional<CodeStats> Before, OrdersAlone, After, Refused;
  /// Of the refused candidate.
  std::string Reason, Setting;
  double Trials = 0;
  /// In OptSched, the part of that which only the stats needed, and in the
  /// compiler.
  double Seconds = 0;
  double MeasuringSeconds = 0;
  Figure CompilerSeconds;
  std::vector<RegionStats> Regions;
  /// For each call of it: instructions, and calls of others, by LLVM's guess.
  double Executed = 0;
  std::map<std::string, double> Callees;
  /// Its calls in the profile that it was compiled with.
  Figure EntryCount;

  bool isChanged() const { return Ending == "applied"; }
};

struct BuildStats {
  /// Empty unless the run was given as NAME=FILE.
  std::string Name;
  std::deque<FunctionStats> Functions;
  /// The records of `tune` and `compare`, oldest first.
  nlohmann::json Timings = nlohmann::json::array();
  /// The records that a later one of the same function replaced.
  size_t Superseded = 0;
};

/// Sees each function's whole record, and the lines of its searched regions,
/// which are too large to keep. A place may come again, with a later record.
using RecordObserver =
    std::function<void(size_t Run, size_t Place, const nlohmann::json &Record,
                       const std::vector<std::string> &Searched)>;

/// Leaves out what is nested too deeply. Gives no object for a damaged line.
nlohmann::json parseRecord(const char *Line);

struct RunFiles {
  std::string Name;
  std::vector<std::string> Paths;
};

/// Files make one run, unless each is given as NAME=FILE.
Result<std::vector<RunFiles>>
groupIntoRuns(const std::vector<std::string> &Arguments);

/// A damaged line is a
/// warning, since a killed compiler may leave one. A function that was compiled
/// again within a run counts once, by its latest record.
Result<std::deque<BuildStats>> readRuns(const std::vector<RunFiles> &Runs,
                                        const RecordObserver &Observe = {});

/// What `optsched stats --json` prints.
nlohmann::json totalsOf(const BuildStats &Stats);

/// For each run: a row for each benchmark, or else each source file, one for
/// each range of sizes, and a total. If there are more than \p MaxBenchmarks,
/// none gets a row.
OrderedJson tabulate(const std::deque<BuildStats> &Runs, bool ByFile,
                     size_t MaxBenchmarks = SIZE_MAX);

/// Warns of each function or region that the config names and the build lacks.
/// Returns those names.
NameSet warnOfUnmatchedNames(const BuildStats &Stats,
                             const ConfigSources &Sources);

} // namespace optsched

#endif // OPTSCHED_TOOL_BUILDSTATS_H

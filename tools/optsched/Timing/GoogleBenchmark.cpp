//===- GoogleBenchmark.cpp - Google Benchmark's JSON ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Timing/GoogleBenchmark.h"

#include <nlohmann/json.hpp>

namespace optsched {

/// Cuts the object at the start of \p Text off it. A counter may be a bare NaN
/// or Infinity, which JSON lacks, so those get quotes.
static std::string takeObject(std::string_view &Text) {
  std::string Object;
  bool IsInString = false;
  for (int Depth = 0; !Text.empty() && (Depth || Object.empty());) {
    std::string_view Part =
        Text.substr(0, IsInString && Text[0] == '\\' ? 2 : 1);
    const char *Quote = "";
    for (const std::string_view Word : {"NaN", "-NaN", "Infinity", "-Infinity"})
      if (!IsInString && Text.starts_with(Word))
        std::tie(Part, Quote) = std::pair(Word, "\"");
    IsInString ^= Part == "\"";
    Depth += IsInString ? 0 : (Part == "{") - (Part == "}");
    Object.append(Quote).append(Part).append(Quote);
    Text.remove_prefix(Part.size());
  }
  return Object;
}

/// Of a repeated benchmark, the median counts.
static void takeTimes(nlohmann::json &Rows, const char *Clock,
                      std::vector<double> &Times) {
  std::map<std::string, std::vector<double>> ByBenchmark;
  for (nlohmann::json &Row : Rows) {
    const std::string Aggregate = Row.value("aggregate_name", "");
    const bool IsSkipped =
        Row.value("error_occurred", false) || Row.value("skipped", false);
    if (!IsSkipped && (Aggregate.empty() || Aggregate == "median") &&
        Row.value(Clock, 0.0) > 0) {
      std::vector<double> &Own = ByBenchmark[Row.value("run_name", "")];
      if (!Aggregate.empty())
        Own.clear();
      Own.push_back(Row[Clock]);
    }
    for (const char *Field :
         {"real_time", "cpu_time", "iterations", "real_coefficient",
          "cpu_coefficient", "big_o", "rms"})
      Row.erase(Field);
  }
  for (const auto &[Name, Own] : ByBenchmark)
    Times.insert(Times.end(), Own.begin(), Own.end());
}

Result<std::vector<double>> takeBenchmarkTimes(std::string &Output,
                                               bool InCpuTime) {
  constexpr std::string_view Key = "\"context\"";
  std::vector<double> Times;
  bool HasReport = false;
  for (size_t At = 0; (At = Output.find(Key, At)) != std::string::npos;) {
    const size_t Start = Output.find_last_not_of(" \r\n", At - 1);
    At += Key.size();
    if (Start >= At || Output[Start] != '{')
      continue;
    std::string_view Rest = std::string_view(Output).substr(Start);
    const std::string Object = takeObject(Rest);
    const size_t End = Output.size() - Rest.size();
    At = End;
    if (Object.find("\"benchmarks\"") == std::string::npos)
      continue;
    try {
      nlohmann::json Rows = nlohmann::json::parse(Object).at("benchmarks");
      takeTimes(Rows, InCpuTime ? "cpu_time" : "real_time", Times);
      const std::string Results = Rows.dump(0);
      Output.replace(Start, End - Start, Results);
      At = Start + Results.size();
      HasReport = true;
    } catch (const nlohmann::json::exception &Error) {
      return fail("Google Benchmark's JSON cannot be read; give --metric: ",
                  Error.what());
    }
  }
  if (HasReport && Times.empty())
    return fail("Google Benchmark timed nothing; were all benchmarks skipped?");
  return Times;
}

} // namespace optsched

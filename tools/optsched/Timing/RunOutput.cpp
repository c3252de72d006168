//===- RunOutput.cpp - What a run's output says ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Timing/RunOutput.h"
#include "optsched/Support/Text.h"

#include <nlohmann/json.hpp>

namespace optsched {

/// std::regex recurses for each character, so long lines are cut up.
static std::vector<std::string> linesOf(const std::string &Output) {
  constexpr size_t Longest = 4096;
  std::vector<std::string> Lines;
  for (const std::string &Line : split(Output, '\n'))
    for (size_t At = 0; At < Line.size(); At += Longest)
      Lines.emplace_back(trim(std::string_view(Line).substr(At, Longest)));
  return Lines;
}

/// The first group of each match, or all of it if there is no group.
static std::vector<std::string> matchesOf(const std::regex &Pattern,
                                          const std::string &Output) {
  std::vector<std::string> Found;
  for (const std::string &Line : linesOf(Output))
    Found.insert(Found.end(),
                 std::sregex_token_iterator(Line.begin(), Line.end(), Pattern,
                                            Pattern.mark_count() != 0),
                 {});
  return Found;
}

Result<OutputReader> OutputReader::create(const TimingOptions &Options) {
  OutputReader Reader;
  Reader.HigherIsBetter = Options.HigherIsBetter;
  for (const auto &[Text, Into] : {std::pair(&Options.Metric, &Reader.Metric),
                                   {&Options.Checksum, &Reader.Checksum}})
    try {
      if (!Text->empty())
        Into->emplace(*Text);
    } catch (const std::regex_error &Error) {
      return fail(quote(*Text), " is no regular expression: ", Error.what());
    }
  return Reader;
}

/// In each benchmark's own unit, which cancels in a ratio.
static Result<std::vector<std::string>>
benchmarkTimes(const std::string &Output) {
  const size_t Context = Output.find("\"context\"");
  const size_t Start = Output.rfind('{', Context);
  if (Context == std::string::npos || Start == std::string::npos ||
      Output.find("\"benchmarks\"") == std::string::npos)
    return std::vector<std::string>();
  std::map<std::string, std::vector<std::string>> ByKind;
  try {
    nlohmann::json Report;
    std::istringstream(Output.substr(Start)) >> Report;
    for (const nlohmann::json &Row : Report.at("benchmarks"))
      if (Row.contains("real_time"))
        ByKind[Row.value("aggregate_name", "")].push_back(
            Row["real_time"].dump());
  } catch (const nlohmann::json::exception &) {
    return fail("Google Benchmark's JSON cannot be read; give --metric");
  }
  return ByKind[ByKind.contains("median") ? "median" : ""];
}

Result<double> OutputReader::logTime(const CommandRun &Run) const {
  const Result<std::vector<std::string>> Found =
      Metric ? matchesOf(*Metric, Run.Output) : benchmarkTimes(Run.Output);
  if (!Found)
    return Found.failure();
  const std::vector<std::string> &Values = *Found;
  if (Values.empty() && Metric)
    return fail("--metric matches nothing in the output: ", quote(Run.Output));
  if (Values.empty())
    return std::log(Run.Seconds);
  double Sum = 0;
  for (std::string Text : Values) {
    std::erase(Text, ',');
    const double Log = std::log(std::strtod(Text.c_str(), nullptr));
    if (!std::isfinite(Log))
      return fail("the measure is ", quote(Text), ", not a positive number");
    Sum += HigherIsBetter ? -Log : Log;
  }
  return Sum / static_cast<double>(Values.size());
}

NameSet OutputReader::results(const std::string &Output) const {
  if (Checksum) {
    const std::vector<std::string> Found = matchesOf(*Checksum, Output);
    return {Found.begin(), Found.end()};
  }
  // A coarse timing may well repeat in stock's runs.
  static const std::regex Timing(
      R"(time|elapsed|took|iter|cycle|per_|/s|mhz|load_avg|date|%|)"
      R"((^|[ 0-9])([mun]?s|[mun]?sec\w*|\w*flops|x)\b|(^| )[0-9]{1,2}\.[0-9]{1,3}( |$))",
      std::regex::icase);
  NameSet Found;
  for (std::string Line : linesOf(Output)) {
    if (Metric)
      Line = std::regex_replace(Line, *Metric, " ");
    std::ranges::replace_if(
        Line, [](char C) { return C == '=' || C == ','; }, ' ');
    std::istringstream In(Line);
    std::vector<std::string> Words{""};
    Words.insert(Words.end(), std::istream_iterator<std::string>(In), {});
    Words.emplace_back();
    for (size_t I = 1; I + 1 < Words.size(); ++I) {
      const auto Label = [](std::string Word) {
        std::erase_if(Word, [](unsigned char C) { return std::isdigit(C); });
        return Word;
      };
      const std::string Result = Label(Words[I - 1]) + " " + Words[I];
      // What follows a number is its unit only if it is short.
      const bool HasUnit = Words[I + 1].size() <= 7 &&
                           Words[I + 1].find("time") == std::string::npos;
      if (!std::regex_search(
              Result + " " + (HasUnit ? Label(Words[I + 1]) : ""), Timing))
        Found.emplace(trim(Result));
    }
  }
  return Found;
}

} // namespace optsched

//===- RunOutput.cpp - What a run's output says ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Timing/RunOutput.h"
#include "Timing/CargoBench.h"
#include "Timing/GoogleBenchmark.h"
#include "optsched/Support/Hash.h"
#include "optsched/Support/Text.h"
#include "optsched/Tune/ExpectedOutput.h"

namespace optsched {

/// Cuts the next line off \p Output. std::regex recurses for each character, so
/// a long line comes in parts, which end at a space if they can.
static std::string_view takeLine(std::string_view &Output) {
  constexpr size_t Longest = 4096;
  const std::string_view Start = Output.substr(0, Longest);
  size_t End = Start.find('\n');
  if (End == std::string_view::npos && Output.size() > Longest)
    End = Start.rfind(' ');
  const std::string_view Line = Start.substr(0, std::min(End, Longest) + 1);
  Output.remove_prefix(Line.size());
  return trim(Line);
}

std::vector<std::string_view>
OutputReader::Search::findIn(std::string_view Output, size_t MostGroups) {
  const bool IsFirst = !Barren;
  if (IsFirst)
    Barren.emplace();
  const size_t Groups = std::min<size_t>(Pattern.mark_count(), MostGroups);
  std::vector<std::string_view> Found;
  while (!Output.empty()) {
    const std::string_view Line = takeLine(Output);
    if (Line.empty() || Barren->contains(hash64(Line)))
      continue;
    const size_t Before = Found.size();
    for (std::cregex_iterator
             Match(Line.data(), Line.data() + Line.size(), Pattern),
         End;
         Match != End; ++Match)
      for (size_t Group = Groups ? 1 : 0; Group <= Groups; ++Group)
        if ((*Match)[Group].matched)
          Found.emplace_back((*Match)[Group].first, (*Match)[Group].second);
    if (IsFirst && Found.size() == Before)
      Barren->insert(hash64(Line));
  }
  return Found;
}

Result<OutputReader> OutputReader::create(const TimingOptions &Options) {
  OutputReader Reader;
  Reader.HigherIsBetter = Options.HigherIsBetter;
  Reader.Kind = Options.Kind;
  for (const auto &[Text, Into] : {std::pair(&Options.Metric, &Reader.Metric),
                                   {&Options.Checksum, &Reader.Checksum}})
    try {
      if (!Text->empty())
        *Into = Search{std::regex(*Text)};
    } catch (const std::regex_error &Error) {
      return fail(quote(*Text), " is no regular expression: ", Error.what());
    }
  return Reader;
}

Result<Reading> OutputReader::read(const CommandRun &Run, double OwnMeasure) {
  Reading Read;
  std::vector<double> Measures;
  const char *Rest = Run.Output.data();
  for (const std::string_view Match : Metric
                                          ? Metric->findIn(Run.Output, 1)
                                          : std::vector<std::string_view>()) {
    Measures.push_back(readMeasure(std::string(Match)));
    if (!std::isfinite(std::log(Measures.back())))
      return fail("the measure is ", quote(Match), ", not a positive number");
    Read.Results.append(Rest, std::max(Rest, Match.data())) +=
        ExpectedOutput::MeasureMark;
    Rest = std::max(Rest, Match.data() + Match.size());
  }
  Read.Results.append(Rest, Run.Output.data() + Run.Output.size());
  if (Metric && Measures.empty())
    return fail("--metric matches nothing in the output: ", quote(Run.Output));

  const Result<std::vector<double>> Times =
      takeBenchmarkTimes(Read.Results, Kind == Measure::CpuTime);
  std::vector<double> Reported = takeCargoBenchTimes(Read.Results);
  if (!Metric && !Times)
    return Times.failure();
  if (!Metric) {
    // A harness fills its time, however fast the code is.
    if (Kind != Measure::Time &&
        (!Reported.empty() || (Kind == Measure::Cycles && !Times->empty())))
      return fail("this harness reports no such measure; leave out --measure");
    Reported.insert(Reported.end(), Times->begin(), Times->end());
    Measures = Reported.empty() ? std::vector{OwnMeasure} : Reported;
  }
  for (const double Each : Measures)
    Read.LogTime += (HigherIsBetter ? -1 : 1) * std::log(Each) /
                    static_cast<double>(Measures.size());

  if (Checksum) {
    Read.Results.clear();
    for (const std::string_view Match : Checksum->findIn(Run.Output, SIZE_MAX))
      Read.Results.append(Match) += '\n';
  }
  return Read;
}

} // namespace optsched

//===- CargoBench.cpp - The reports of Criterion and of libtest -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Timing/CargoBench.h"
#include "optsched/Support/Text.h"
#include <map>
#include <regex>

namespace optsched {

double readMeasure(std::string Text) {
  static const std::map<std::string_view, double> Units{
      {"ps", 1e-12},     {"ns", 1e-9}, {"us", 1e-6}, {"\u00b5s", 1e-6},
      {"\u03bcs", 1e-6}, {"ms", 1e-3}, {"m", 60}};
  std::erase(Text, ',');
  char *Rest = nullptr;
  const double Number = std::strtod(Text.c_str(), &Rest);
  const auto Unit = Units.find(trim(Rest));
  return Unit == Units.end() ? Number : Number * Unit->second;
}

std::vector<double> takeCargoBenchTimes(std::string &Output) {
  if (Output.find("time:   [") == std::string::npos &&
      Output.find(" ... bench: ") == std::string::npos)
    return {};
  constexpr size_t LongestLine = 1000;
  // Of Criterion's interval, the middle.
  static const std::regex Time(
      R"((?:time: +\[[0-9.]+ \S*s |\.\.\. bench: +)([0-9.,]+ [^ /]*s))");
  static const std::regex Remark(
      R"(^(Benchmarking |Warning: Unable to complete|Found \d+ outliers|)"
      R"(\d+ \([0-9.]+%\) (high|low) |(change|thrpt|time):|No change in|)"
      R"(Change within|Performance has|Finished |Blocking |test result: ok))");
  std::vector<double> Times;
  std::string Rest;
  for (const std::string &Line : split(Output, '\n')) {
    const std::string Start(trim(Line).substr(0, LongestLine));
    if (std::smatch Match; std::regex_search(Start, Match, Time)) {
      Times.push_back(readMeasure(Match[1]));
      Rest += Match.prefix().str() + "\n";
    } else if (!Start.empty() && !std::regex_search(Start, Remark)) {
      Rest += Line + "\n";
    }
  }
  std::erase(Times, 0);
  if (!Times.empty())
    Output = std::move(Rest);
  return Times;
}

} // namespace optsched

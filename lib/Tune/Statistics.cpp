//===- Statistics.cpp - What timings show ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Tune/Statistics.h"
#include "optsched/Support/Result.h"

#include <algorithm>
#include <iomanip>
#include <numeric>

namespace optsched {

bool Comparison::isClear() const {
  return std::abs(AgainstStock.Change) >
         std::max({AgainstStock.Margin, std::abs(Noise.Change), LeastChange});
}

bool Comparison::isFasterAnywhere() const {
  return isFaster() &&
         WorstChange <=
             std::max(LeastChange, Noise.Margin * std::sqrt(Layouts));
}

static double mean(auto First, auto Last) {
  return std::accumulate(First, Last, 0.0) / static_cast<double>(Last - First);
}

static double median(std::vector<double> Values) {
  std::ranges::sort(Values);
  return (Values[(Values.size() - 1) / 2] + Values[Values.size() / 2]) / 2;
}

double trimmedMean(std::vector<double> Values) {
  std::ranges::sort(Values);
  const ptrdiff_t Cut = std::ssize(Values) / 5;
  return mean(Values.begin() + Cut, Values.end() - Cut);
}

/// Student's 99.5% point, by Fisher's series. It is within 1% from five degrees
/// of freedom.
static double studentPoint(double Freedom) {
  return 2.5758 + (4.9165 + (8.8348 + 12.1443 / Freedom) / Freedom) / Freedom;
}

/// Yuen's interval for a trimmed mean.
Estimate estimate(std::vector<double> Changes) {
  invariant(Changes.size() >= LeastRuns, "an interval has enough runs");
  std::ranges::sort(Changes);
  const size_t Cut = Changes.size() / 5;
  const double Lowest = Changes[Cut];
  const double Highest = Changes.rbegin()[static_cast<ptrdiff_t>(Cut)];
  for (double &Change : Changes)
    Change = std::clamp(Change, Lowest, Highest);
  const double Centre = mean(Changes.begin(), Changes.end());
  double Squares = 0;
  for (const double Change : Changes)
    Squares += (Change - Centre) * (Change - Centre);
  const auto Kept = static_cast<double>(Changes.size() - 2 * Cut);
  return {trimmedMean(Changes),
          studentPoint(Kept - 1) * std::sqrt(Squares / (Kept * (Kept - 1)))};
}

std::vector<double> typicalTimes(std::vector<std::vector<double>> Rounds) {
  std::vector<std::vector<double>> ByProgram(Rounds.front().size());
  std::vector<double> Centres;
  for (const std::vector<double> &Round : Rounds) {
    Centres.push_back(median(Round));
    for (size_t I = 0; I < Round.size(); ++I)
      ByProgram[I].push_back(Round[I] - Centres.back());
  }
  const double Centre = median(Centres);
  std::vector<double> Times;
  Times.reserve(ByProgram.size());
  for (std::vector<double> &Own : ByProgram)
    Times.push_back(Centre + median(std::move(Own)));
  return Times;
}

std::string percentChange(double Ratio) {
  return concat(std::showpos, std::fixed, std::setprecision(1),
                (Ratio - 1) * 100, "%");
}

std::string describe(const Estimate &Found) {
  return concat(percentChange(Found.ratio()), " (",
                percentChange(Found.lowRatio()), " to ",
                percentChange(Found.highRatio()), ")");
}

} // namespace optsched

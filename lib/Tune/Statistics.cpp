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
  return (Time.High < 0 || Time.Low > 0) &&
         std::abs(Time.Change) > std::max(std::abs(Noise.Change), LeastChange);
}

bool Comparison::isFasterAnywhere() const {
  const double Margin = (Noise.High - Noise.Low) / 2;
  return isFaster() &&
         WorstChange <= std::max(LeastChange, Margin * std::sqrt(Layouts));
}

bool Comparison::isFasterOfMany() const {
  // From 2.6 standard errors to 3.9.
  return isFaster() && std::lerp(Time.Change, Time.High, 1.5) < 0;
}

static double mean(auto First, auto Last) {
  return std::accumulate(First, Last, 0.0) / static_cast<double>(Last - First);
}

double median(std::vector<double> Values) {
  std::ranges::sort(Values);
  return (Values[(Values.size() - 1) / 2] + Values[Values.size() / 2]) / 2;
}

double trimmedMean(std::vector<double> Values) {
  std::ranges::sort(Values);
  const ptrdiff_t Cut = std::ssize(Values) / 5;
  return mean(Values.begin() + Cut, Values.end() - Cut);
}

double meanTime(std::span<const double> Times) {
  double Sum = 0;
  for (const double Time : Times)
    Sum += std::exp(Time - Times.front());
  return Times.front() + std::log(Sum / static_cast<double>(Times.size()));
}

/// The highest sum of the ranks 1 to \p Count that a random half of them stays
/// at or below at most once in 200 times.
static size_t criticalRankSum(size_t Count) {
  std::vector<double> Chance(Count * (Count + 1) / 4 + 1);
  Chance[0] = 1;
  for (size_t Rank = 1; Rank <= Count; ++Rank)
    for (size_t Sum = Chance.size(); Sum--;)
      Chance[Sum] = (Chance[Sum] + (Sum >= Rank ? Chance[Sum - Rank] : 0)) / 2;
  std::partial_sum(Chance.begin(), Chance.end(), Chance.begin());
  return std::ranges::upper_bound(Chance, 0.005) - Chance.begin() - 1;
}

Estimate estimate(std::span<const double> Changes) {
  invariant(Changes.size() >= LeastRuns, "an interval has enough runs");
  std::vector<double> Midpoints;
  for (size_t I = 0; I < Changes.size(); ++I)
    for (size_t J = 0; J <= I; ++J)
      Midpoints.push_back((Changes[I] + Changes[J]) / 2);
  std::ranges::sort(Midpoints);
  const size_t Cut = criticalRankSum(Changes.size());
  return {median(Midpoints), Midpoints[Cut],
          Midpoints[Midpoints.size() - 1 - Cut]};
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

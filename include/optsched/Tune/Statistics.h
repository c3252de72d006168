//===- Statistics.h - What timings show -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Times are natural logarithms, so a difference is a ratio.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TUNE_STATISTICS_H
#define OPTSCHED_TUNE_STATISTICS_H

#include <cmath>
#include <span>
#include <string>
#include <vector>

namespace optsched {

/// A change in time, and the interval that holds it 99 times in 100.
struct Estimate {
  double Change = 0;
  double Low = 0;
  double High = 0;

  double ratio() const { return std::exp(Change); }
  double lowRatio() const { return std::exp(Low); }
  double highRatio() const { return std::exp(High); }
};

/// What fresh runs say of one program against another.
struct Comparison {
  Estimate Time;
  /// Stock against itself, in the same runs.
  Estimate Noise;
  size_t Runs = 0;
  size_t Layouts = 0;
  /// The change in the layout where it is highest.
  double WorstChange = 0;

  bool isFaster() const { return Time.Change < 0 && isClear(); }
  /// And clearly slower in no layout, since the linker may choose that one.
  bool isFasterAnywhere() const;
  /// So clearly that none of a tuning's few dozen comparisons is likely to be
  /// by luck.
  bool isFasterOfMany() const;
  bool isSlower() const { return Time.Change > 0 && isClear(); }

private:
  bool isClear() const;
};

/// Smaller changes are never claimed.
constexpr double LeastChange = 0.005;
constexpr size_t LeastRuns = 8;

double median(std::vector<double> Values);

/// Leaves out the highest and the lowest fifth, since a busy machine gives wild
/// values. Needs at least one.
double trimmedMean(std::vector<double> Values);

/// The logarithm of the mean time.
double meanTime(std::span<const double> Times);

/// Hodges and Lehmann's estimate, with the interval of Wilcoxon's signed-rank
/// test. Each change must be one run's time less one other's, in random order.
/// For equal programs it is then as likely to have either sign, so the interval
/// is exact however skewed the noise is. Needs at least LeastRuns.
Estimate estimate(std::span<const double> Changes);

/// Sums up rounds in which each program ran once. What slows a whole round down
/// cancels out.
std::vector<double> typicalTimes(std::vector<std::vector<double>> Rounds);

/// As "-4.2%".
std::string percentChange(double Ratio);
/// As "-4.2% (-4.9% to -3.6%)".
std::string describe(const Estimate &Found);

} // namespace optsched

#endif // OPTSCHED_TUNE_STATISTICS_H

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
#include <string>
#include <vector>

namespace optsched {

/// A change in time, and the interval that holds it 99 times in 100.
struct Estimate {
  double Change = 0;
  double Margin = 0;

  double ratio() const { return std::exp(Change); }
  double lowRatio() const { return std::exp(Change - Margin); }
  double highRatio() const { return std::exp(Change + Margin); }
};

/// What fresh runs say of a program.
struct Comparison {
  Estimate AgainstStock;
  /// Stock against itself, in the same runs.
  Estimate Noise;
  size_t Runs = 0;
  size_t Layouts = 0;
  /// The change in the layout where it is highest.
  double WorstChange = 0;

  bool isFaster() const { return AgainstStock.Change < 0 && isClear(); }
  /// And clearly slower in no layout, since the linker may choose that one.
  bool isFasterAnywhere() const;
  bool isSlower() const { return AgainstStock.Change > 0 && isClear(); }

private:
  bool isClear() const;
};

/// Smaller changes are never claimed.
constexpr double LeastChange = 0.005;
constexpr size_t LeastRuns = 8;

/// Leaves out the highest and the lowest fifth, since a busy machine gives wild
/// values. Needs at least one.
double trimmedMean(std::vector<double> Values);

/// Needs at least LeastRuns independent changes.
Estimate estimate(std::vector<double> Changes);

/// Sums up rounds in which each program ran once. What slows a whole round down
/// cancels out.
std::vector<double> typicalTimes(std::vector<std::vector<double>> Rounds);

/// As "-4.2%".
std::string percentChange(double Ratio);
/// As "-4.2% (-4.9% to -3.6%)".
std::string describe(const Estimate &Found);

} // namespace optsched

#endif // OPTSCHED_TUNE_STATISTICS_H

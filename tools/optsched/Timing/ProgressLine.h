//===- ProgressLine.h - What a long command is doing ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TOOLS_OPTSCHED_TIMING_PROGRESSLINE_H
#define OPTSCHED_TOOLS_OPTSCHED_TIMING_PROGRESSLINE_H

#include "optsched/Support/Clock.h"
#include <mutex>
#include <string>
#include <thread>

namespace optsched {

/// Prints a line every so often, even while a build or a run goes on.
class ProgressLine {
public:
  ProgressLine();

  /// Since it was made or restarted.
  double seconds() const;
  void restartAt(double Seconds);

  void expectEndAt(double Seconds);
  void setActivity(std::string Text);
  /// With \p IsNews, it is printed at once.
  void setStanding(std::string Text, bool IsNews);

private:
  void print();

  const Stopwatch Watch;
  std::atomic<double> Skipped = 0;
  std::mutex Mutex;
  double End = 0;
  double LastPrinted = 0;
  std::string Activity;
  std::string Standing;
  std::jthread Ticker;
};

} // namespace optsched

#endif // OPTSCHED_TOOLS_OPTSCHED_TIMING_PROGRESSLINE_H

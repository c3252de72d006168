//===- Clock.h - Elapsed time and deadlines -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SUPPORT_CLOCK_H
#define OPTSCHED_SUPPORT_CLOCK_H

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <utility>

namespace optsched {

class Stopwatch {
public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() -
                                         Start)
        .count();
  }

private:
  std::chrono::steady_clock::time_point Start =
      std::chrono::steady_clock::now();
};

/// Counts only the time that this process was awake for, so that suspending a
/// build expires nothing. For that it must be looked at often.
class Deadline {
public:
  explicit Deadline(int64_t Milliseconds)
      : Allowed(static_cast<double>(Milliseconds)) {}
  static Deadline never() { return Deadline(INT64_MAX); }

  /// How long to poll() before the next look.
  int millisecondsLeft() const {
    const double Gap = std::exchange(Watch, {}).seconds() * 1000;
    Suspensions += Gap > 4 * LookMs;
    Spent += std::min(Gap, 2 * LookMs);
    return static_cast<int>(
        std::ceil(std::clamp(Allowed - Spent, 0.0, LookMs)));
  }
  bool expired() const { return millisecondsLeft() == 0; }
  double millisecondsSpent() const {
    millisecondsLeft();
    return Spent;
  }

  /// Rises when a deadline finds that the process may have been suspended.
  static inline std::atomic<unsigned> Suspensions = 0;

private:
  static constexpr double LookMs = 250;
  double Allowed;
  mutable Stopwatch Watch;
  mutable double Spent = 0;
};

} // namespace optsched

#endif // OPTSCHED_SUPPORT_CLOCK_H

//===- Clock.h - Elapsed time and deadlines -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SUPPORT_CLOCK_H
#define OPTSCHED_SUPPORT_CLOCK_H

#include <algorithm>
#include <chrono>
#include <climits>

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

class Deadline {
public:
  explicit Deadline(int64_t Milliseconds) : Allowed(Milliseconds) {}
  static Deadline never() { return Deadline(INT64_MAX); }

  /// In the form that poll() takes.
  int millisecondsLeft() const {
    const auto Spent = static_cast<int64_t>(Watch.seconds() * 1000);
    return static_cast<int>(std::clamp<int64_t>(Allowed - Spent, 0, INT_MAX));
  }
  bool expired() const { return millisecondsLeft() == 0; }

private:
  Stopwatch Watch;
  int64_t Allowed;
};

} // namespace optsched

#endif // OPTSCHED_SUPPORT_CLOCK_H

//===- ProgressLine.cpp - What a long command is doing --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Timing/ProgressLine.h"
#include "optsched/Support/Result.h"
#include <condition_variable>
#include <iomanip>
#include <iostream>

namespace optsched {

ProgressLine::ProgressLine()
    : Ticker([this](const std::stop_token &Ended) {
        std::unique_lock Lock(Mutex);
        std::condition_variable_any Waiting;
        while (!Waiting.wait_for(Lock, Ended, std::chrono::seconds(1),
                                 [&] { return Ended.stop_requested(); }))
          if (Watch.seconds() - LastPrinted >= std::clamp(End / 20, 5.0, 60.0))
            print();
      }) {}

double ProgressLine::seconds() const { return Watch.seconds() - Skipped; }

void ProgressLine::restartAt(double Seconds) {
  Skipped = Watch.seconds() - Seconds;
}

void ProgressLine::expectEndAt(double Seconds) {
  const std::lock_guard Lock(Mutex);
  End = Seconds;
}

void ProgressLine::setActivity(std::string Text) {
  const std::lock_guard Lock(Mutex);
  Activity = std::move(Text);
}

void ProgressLine::setStanding(std::string Text, bool IsNews) {
  const std::lock_guard Lock(Mutex);
  Standing = std::move(Text);
  if (IsNews)
    print();
}

void ProgressLine::print() {
  LastPrinted = Watch.seconds();
  const long Left = std::lround(End - seconds());
  std::cerr << concat(std::setw(5), std::lround(seconds()), " s",
                      Left > 0 ? concat(", ", Left, " s left") : "", ": ",
                      Standing, Standing.empty() ? "" : "; ", Activity, "\n");
}

} // namespace optsched

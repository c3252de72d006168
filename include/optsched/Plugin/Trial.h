//===- Trial.h - Really allocating a candidate ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A trial is a forked copy of the compiler. It applies a candidate, returns
// from the scheduler, and runs the real pipeline through register allocation
// and post-RA scheduling. There it measures the function, reports and exits.
// Whatever happens to it, crashes included, the parent's state and outputs
// are untouched.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_TRIAL_H
#define OPTSCHED_PLUGIN_TRIAL_H

#include "optsched/Plugin/CodeMeter.h"
#include "optsched/Support/Process.h"

namespace optsched {

class Trial {
public:
  /// Returns twice. Where isChild(), the caller applies its candidate and
  /// leaves the scheduling pass without any other effect.
  static Result<Trial> start(llvm::MachineFunction &MF, const CodeMeter &Meter,
                             int64_t TimeoutMs);

  bool isChild() const { return Process.IsChild; }

  /// Waits for the measurements, at most until the timeout has passed. A
  /// failure says what the trial did instead.
  Result<CodeMetrics> finish();

private:
  Trial(Fork Process, int64_t TimeoutMs)
      : Process(std::move(Process)), TimeoutMs(TimeoutMs) {}

  Fork Process;
  int64_t TimeoutMs;
};

} // namespace optsched

#endif // OPTSCHED_PLUGIN_TRIAL_H

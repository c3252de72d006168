//===- BenchmarkRunner.cpp - Runs that may hang or fail -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Timing/BenchmarkRunner.h"

namespace optsched {

Result<CommandRun> BenchmarkRunner::run(const std::string &Name,
                                        const std::vector<std::string> &Command,
                                        double UsualSeconds,
                                        bool FixesAddresses) const {
  const bool IsKnown = UsualSeconds > 0;
  Line.setActivity(IsKnown ? "timing"
                           : Name + " is in the first of dozens of runs; if it "
                                    "hangs, press Ctrl-C");
  const Deadline Usual(std::llround(10000 + 20000 * UsualSeconds));
  Result<CommandRun> Run =
      runCommand(Command, IsKnown ? Usual : FirstRuns, FixesAddresses);
  if (!IsKnown && FirstRuns.expired())
    return fail(Name, " did not end within ",
                std::lround(FirstRuns.millisecondsSpent() / 1000),
                " s; it hangs, or needs a larger --budget");
  if (Run && Run->Ending.ExitStatus != 0)
    return describeFailure(Name, *Run);
  return Run;
}

} // namespace optsched

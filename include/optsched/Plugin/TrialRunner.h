//===- TrialRunner.h - Trials, side by side and cached --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_TRIALRUNNER_H
#define OPTSCHED_PLUGIN_TRIALRUNNER_H

#include "optsched/Plugin/FunctionWork.h"
#include "optsched/Plugin/Trial.h"

#include <deque>

namespace optsched {

/// Applies the chosen order of each region to the code.
void applyChoice(const FunctionWork &Work, const Choice &Orders);

class TrialRunner {
public:
  enum class Ending : uint8_t {
    Finished,
    /// This process is a trial. Its choice is applied, and it must leave the
    /// scheduler at once.
    InTrial,
    CannotFork
  };

  explicit TrialRunner(FunctionWork &Work) : Work(Work) {}

  /// Measures the entries that have no metrics. A failed trial leaves none.
  Ending run(std::span<Tournament::Entry> Entries);

private:
  struct Running {
    Trial Process;
    Tournament::Entry *Subject;
    std::string Key;
  };

  std::string keyOf(const Choice &Orders);
  bool recall(Tournament::Entry &Subject, const std::string &Key);
  bool hasRoom() const;
  Result<Trial> start(const CodeMeter &Meter);
  void finishOldest();

  FunctionWork &Work;
  std::optional<std::string> FunctionKey;
  std::deque<Running> Queue;
};

} // namespace optsched

#endif // OPTSCHED_PLUGIN_TRIALRUNNER_H

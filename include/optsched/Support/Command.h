//===- Command.h - Running other programs ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SUPPORT_COMMAND_H
#define OPTSCHED_SUPPORT_COMMAND_H

#include "optsched/Support/Process.h"

namespace optsched {

/// Becomes the command. It returns only if that fails, and errno says why.
void execute(const std::vector<std::string> &Command);

struct CommandRun {
  ChildEnding Ending;
  /// Both streams. A program that prints over 1 GiB is ended.
  std::string Output;
  double Seconds = 0;
};

/// Runs a program from PATH. At \p Limit, or after an interruption, it is ended
/// with all that it started. \p FixesAddresses asks the kernel not to choose
/// them at random, so that the environment's size decides where the stack lies.
Result<CommandRun> runCommand(const std::vector<std::string> &Command,
                              const Deadline &Limit = Deadline::never(),
                              bool FixesAddresses = false);

/// Returns all that the program printed. If it fails, so does this, and the
/// message holds the end of that text.
Result<std::string> runProgram(const std::vector<std::string> &Command,
                               const Deadline &Limit = Deadline::never());

/// As \p Name, how it ended, and the end of its output.
Failure describeFailure(const std::string &Name, const CommandRun &Run);

/// From now on, Ctrl-C and the like end only commands, until this is called
/// again.
void catchInterruptions();
bool wasInterrupted();

} // namespace optsched

#endif // OPTSCHED_SUPPORT_COMMAND_H

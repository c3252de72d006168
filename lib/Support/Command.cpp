//===- Command.cpp - Running other programs -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Support/Command.h"
#include "optsched/Support/Text.h"

#include <array>
#include <csignal>
#include <sys/personality.h>

namespace optsched {

constexpr size_t MaxOutputBytes = 1 << 30;

static std::atomic<bool> Interrupted = false;

void catchInterruptions() {
  Interrupted = false;
  for (const int Signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE})
    std::signal(Signal, [](int) { Interrupted = true; });
}

bool wasInterrupted() { return Interrupted; }

/// A daemon that the program started may keep the channel open.
static void collectOutput(const Fork &Process, const Deadline &Limit,
                          std::string &Output) {
  std::array<char, 65536> Chunk;
  bool IsOpen = true;
  while (!Interrupted && !Limit.expired() && Output.size() < MaxOutputBytes) {
    // Asked first, since it may write and end just after a wait.
    const bool HasEnded = Process.Child.hasEnded();
    if (IsOpen && waitForInput(Process.Channel.get(), Deadline(20))) {
      const ssize_t Got =
          read(Process.Channel.get(), Chunk.data(), Chunk.size());
      IsOpen = Got != 0;
      if (Got > 0)
        Output.append(Chunk.data(), Got);
    } else if (HasEnded) {
      return;
    } else if (!IsOpen) {
      usleep(100);
    }
  }
}

void execute(const std::vector<std::string> &Command) {
  std::vector<char *> Arguments(Command.size() + 1);
  std::ranges::transform(
      Command, Arguments.begin(),
      [](const std::string &Word) { return const_cast<char *>(Word.c_str()); });
  execvp(Arguments[0], Arguments.data());
}

Result<CommandRun> runCommand(const std::vector<std::string> &Command,
                              const Deadline &Limit, bool FixesAddresses) {
  Result<Fork> Process =
      forkIsolated(/*DieWithParent=*/true, /*IsOneWay=*/true);
  if (!Process)
    return Process.failure();
  if (Process->IsChild) {
    setpgid(0, 0);
    if (FixesAddresses)
      personality(personality(~0U) | ADDR_NO_RANDOMIZE);
    dup2(ChildChannel, STDOUT_FILENO);
    dup2(ChildChannel, STDERR_FILENO);
    close(ChildChannel);
    execute(Command);
    std::ignore = writeAll(STDERR_FILENO, systemError());
    _exit(127);
  }
  const Stopwatch Watch;
  CommandRun Run;
  collectOutput(*Process, Limit, Run.Output);
  Run.Seconds = Watch.seconds();
  const bool Overflows = Run.Output.size() >= MaxOutputBytes;
  if (Process->Child.hasEnded() && !Overflows) {
    Run.Ending = Process->Child.stop();
    return Run;
  }
  // A build tool then gets to remove the files that it has half written.
  Process->Child.signalGroup(SIGTERM);
  for (const Deadline Grace(2000);
       !Process->Child.hasEnded() && !Grace.expired();)
    usleep(1000);
  Process->Child.signalGroup(SIGKILL);
  Run.Ending.Text = Interrupted ? "was interrupted"
                    : Overflows ? "printed over 1 GiB"
                                : "did not end in time";
  return Run;
}

Failure describeFailure(const std::string &Name, const CommandRun &Run) {
  constexpr size_t Shown = 4000;
  const std::string_view Text = trim(Run.Output);
  return fail(Name, " ", Run.Ending.Text, Text.empty() ? "" : ": ",
              Text.substr(Text.size() - std::min(Text.size(), Shown)));
}

Result<std::string> runProgram(const std::vector<std::string> &Command,
                               const Deadline &Limit) {
  Result<CommandRun> Run = runCommand(Command, Limit);
  if (!Run)
    return Run.failure();
  if (Run->Ending.ExitStatus != 0)
    return describeFailure(Command[0], *Run);
  return std::move(Run->Output);
}

} // namespace optsched

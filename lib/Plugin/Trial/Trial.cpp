//===- Trial.cpp - Really allocating a candidate --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Trial/Trial.h"
#include "Host/CompilerCopy.h"
#include "Host/TrialRun.h"
#include "Lower/Apply.h"
#include "Trial/CodeMeter.h"
#include "optsched/Support/Archive.h"

#include <unistd.h>

using namespace llvm;

namespace optsched {

constexpr size_t MaxReportBytes = 64 << 20;
/// Starts the report of a trial whose register plan failed its check.
constexpr std::string_view Refused = "was refused by the checker: ";

/// These outlive the scheduler, and with it all that the pipeline holds.
static Milestones measuring(MachineFunction &MF,
                            const std::shared_ptr<const CodeTarget> &Target) {
  static uint32_t AllocatorSpills = 0;
  std::vector<const MachineBasicBlock *> Blocks;
  Blocks.reserve(MF.getNumBlockIDs());
  for (unsigned Number = 0; Number < MF.getNumBlockIDs(); ++Number)
    Blocks.push_back(MF.getBlockNumbered(Number));
  return {[&MF] { AllocatorSpills = countSpills(MF); },
          [&MF, Blocks, Target](const LlvmFindings &Found) {
            CodeMetrics Metrics = measureCode(MF, Blocks);
            Target->addMetrics(Metrics);
            Metrics.Allocator = Found.Allocator;
            Metrics.FrameOverLimit = Found.FrameOverLimit;
            Metrics.Allocator.WasMissing =
                AllocatorSpills && Metrics.weightedSpills() == 0;
            if (Metrics.Allocator.WasMissing)
              for (const BlockMetrics &Block : Metrics.Blocks)
                Metrics.Allocator.ReloadCost += Block.Spills * Block.Frequency;
            sendToParent(serialize(Metrics));
          }};
}

Result<Fork> startTrial(const ExtractedFunction &Code, const Schedule &Edits) {
  return startCopy([&] {
    followToFinish(*Code.Context.MF, measuring(*Code.Context.MF, Code.Target));
    if (const auto Made = applySchedule(Code, Edits); !Made) {
      sendToParent(concat(Refused, Made.message()));
      _exit(0);
    }
  });
}

Result<Edits> recordEdits(const ExtractedFunction &Code, const Schedule &Chosen,
                          int64_t TimeoutMs) {
  const Result<Fork> Process = startCopy([&] {
    if (const Result<Edits> Made = applySchedule(Code, Chosen))
      sendToParent(serialize(*Made));
    _exit(0);
  });
  if (!Process)
    return Process.failure();
  const Result<std::string> Report =
      receiveFrame(Process->Channel.get(), MaxReportBytes, Deadline(TimeoutMs));
  std::optional<Edits> Made =
      Report ? deserialize<Edits>(*Report) : std::nullopt;
  if (!Made)
    return fail("a copy of the compiler could not make the edits");
  return std::move(*Made);
}

/// Returns nothing if the copy is stuck.
static std::optional<Result<std::string>> awaitOnce(Fork Process,
                                                    int64_t TimeoutMs) {
  // A trial waits for nothing, so one that sleeps has inherited a held lock.
  // Only CPU time and our own looks count: both stand still during Ctrl-Z.
  constexpr int MaxIdleLooks = 5;
  int IdleLooks = 0;
  for (int64_t Before = -1;
       !waitForInput(Process.Channel.get(), Deadline(100));) {
    const int64_t Used = Process.Child.cpuNanoseconds();
    if (Used > TimeoutMs * 1000000)
      return fail("passed TRIAL_TIMEOUT");
    const bool IsIdle =
        std::exchange(Before, Used) == Used && !Process.Child.isBusy();
    IdleLooks = IsIdle ? IdleLooks + 1 : 0;
    if (IdleLooks == MaxIdleLooks)
      return std::nullopt;
  }
  const Deadline Limit(TimeoutMs);
  Result<std::string> Report =
      receiveFrame(Process.Channel.get(), MaxReportBytes, Limit);
  if (!Report) {
    const ChildEnding Ending = Process.Child.stop(Limit);
    if (Ending.ExitStatus == EndedByDiagnostic)
      return fail(MetLlvmError);
    return fail(Ending.ExitStatus == MissedTheFinish
                    ? "never came to block placement, where it is measured"
                    : Ending.Text);
  }
  return Report;
}

Result<std::string> awaitReport(Fork Process, int64_t TimeoutMs,
                                function_ref<Result<Fork>()> Restart) {
  constexpr int MaxTries = 6;
  for (int Tries = 1;; ++Tries) {
    if (auto Ended = awaitOnce(std::move(Process), TimeoutMs))
      return std::move(*Ended);
    Result<Fork> Again = Tries < MaxTries ? Restart() : fail();
    if (!Again)
      return fail("got stuck ", Tries, " times");
    Process = std::move(*Again);
  }
}

Result<CodeMetrics> readTrial(const Result<std::string> &Report) {
  if (!Report)
    return Report.failure();
  if (Report->starts_with(Refused))
    return fail(*Report);
  if (std::optional<CodeMetrics> Metrics = deserialize<CodeMetrics>(*Report))
    return std::move(*Metrics);
  return fail("sent a damaged report");
}

} // namespace optsched

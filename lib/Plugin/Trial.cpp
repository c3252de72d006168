//===- Trial.cpp - Really allocating a candidate --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Plugin/Trial.h"
#include "optsched/Plugin/Compat.h"
#include "optsched/Support/Archive.h"

#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Function.h"

#include <unistd.h>

using namespace llvm;

namespace optsched {

constexpr size_t MaxReportBytes = 64 << 20;
/// The exit status of a trial whose pipeline was cut short, as by -stop-after.
constexpr int MissedTheFinish = 2;

namespace {

/// Collects the allocator's cost from its remark. An error ends the trial.
class RemarkReader : public DiagnosticHandler {
public:
  explicit RemarkReader(const MachineFunction &MF) : MF(MF) {}

  AllocatorReport Report;
  uint64_t FrameOverLimit = 0;

  bool isAnyRemarkEnabled() const override { return true; }
  bool isAnalysisRemarkEnabled(StringRef) const override { return false; }
  bool isPassedOptRemarkEnabled(StringRef) const override { return false; }
  bool isMissedOptRemarkEnabled(StringRef Pass) const override {
    return Pass == "regalloc";
  }

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    if (Info.getSeverity() == DS_Error)
      _exit(1);
    if (const auto *Frame = dyn_cast<DiagnosticInfoStackSize>(&Info))
      FrameOverLimit = Frame->getStackSize() - Frame->getStackLimit();
    if (Info.getKind() != DK_MachineOptimizationRemarkMissed)
      return true;
    const auto &Remark =
        static_cast<const DiagnosticInfoOptimizationBase &>(Info);
    if (Remark.getRemarkName() != "SpillReloadCopies")
      return true;
    for (const auto &Argument : Remark.getArgs()) {
      const StringRef Key = Argument.Key;
      double Number = 0;
      if (Key.contains("ZeroCost") ||
          StringRef(Argument.Val).getAsDouble(Number))
        continue;
      Report.Stores +=
          Key.ends_with("Spills") ? static_cast<uint32_t>(Number) : 0;
      Report.Reloads +=
          Key.ends_with("Reloads") ? static_cast<uint32_t>(Number) : 0;
      Report.StoreCost += Key.ends_with("SpillsCost") ? Number : 0;
      Report.ReloadCost += Key.ends_with("ReloadsCost") ? Number : 0;
    }
    // Until slots are shared, each spilled register has its own.
    const MachineFrameInfo &Frame = MF.getFrameInfo();
    Report.SpilledRanges =
        count_if(seq(0, Frame.getObjectIndexEnd()),
                 [&](int Slot) { return Frame.isSpillSlotObjectIndex(Slot); });
    return true;
  }

private:
  const MachineFunction &MF;
};

/// LLVM asks the pass gate before every optional pass, which is the one hook
/// that sees a pipeline advance. Block placement is the first such pass after
/// post-RA scheduling, and precedes all passes over the whole module.
class FinishLine : public OptPassGate {
public:
  FinishLine(int Channel, CodeMeter Meter, const RemarkReader &Remarks,
             const MachineFunction &MF)
      : Channel(Channel), Meter(std::move(Meter)), Remarks(Remarks),
        Description(("function (" + MF.getName() + ")").str()),
        PairsLate(MF.getTarget().getTargetTriple().isAArch64() &&
                  MF.getTarget().getOptLevel() == CodeGenOptLevel::Aggressive) {
  }

  bool isEnabled() const override { return true; }

  bool shouldRunPass(StringRef Pass,
                     StringRef Subject) OPTSCHED_PASS_GATE_CONST override {
    if (Subject != Description)
      _exit(MissedTheFinish);
    if (Metrics && Pass != Aarch64PairingPass) {
      Metrics->Spills = Meter.countSpills();
      report();
    }
    if (Metrics || Pass != BlockPlacementPass)
      return true;
    Metrics = Meter.measure();
    Metrics->Allocator = Remarks.Report;
    Metrics->FrameOverLimit = Remarks.FrameOverLimit;
    if (!PairsLate)
      report();
    return true;
  }

private:
  [[noreturn]] void report() const {
    _exit(Metrics && sendFrame(Channel, serialize(*Metrics), Deadline::never())
              ? 0
              : 1);
  }

  int Channel;
  CodeMeter Meter;
  const RemarkReader &Remarks;
  std::string Description;
  /// At -O3, AArch64 pairs spills once more after block placement.
  bool PairsLate;
  mutable std::optional<CodeMetrics> Metrics;
};

} // namespace

/// Takes over every way in which the copy could report, clean up or exit.
static void becomeTrial(MachineFunction &MF, const CodeMeter &Meter) {
  remove_fatal_error_handler();
  install_fatal_error_handler([](void *, const char *, bool) { _exit(1); });
  std::atexit([] { _exit(MissedTheFinish); });

  LLVMContext &Context = MF.getFunction().getContext();
  auto Remarks = std::make_unique<RemarkReader>(MF);
  static std::optional<FinishLine> Gate;
  // Copies of the parent's objects will yet close their old descriptors, so the
  // channel moves to standard input, which none of them owns.
  dup2(ChildChannel, STDIN_FILENO);
  Context.setOptPassGate(Gate.emplace(STDIN_FILENO, Meter, *Remarks, MF));
  Context.setDiagnosticsHotnessRequested(false);
  Context.setDiagnosticsHotnessThreshold(0);
  Context.setDiagnosticHandler(std::move(Remarks));
}

Result<Trial> Trial::start(MachineFunction &MF, const CodeMeter &Meter,
                           int64_t TimeoutMs) {
  Result<Fork> Process = forkIsolated(/*DieWithParent=*/true);
  if (!Process)
    return Process.failure();
  if (Process->IsChild)
    becomeTrial(MF, Meter);
  return Trial(std::move(*Process), TimeoutMs);
}

Result<CodeMetrics> Trial::finish() {
  const Deadline Limit(TimeoutMs);
  const Result<std::string> Report =
      receiveFrame(Process.Channel.get(), MaxReportBytes, Limit);
  if (!Report && Limit.expired())
    return fail("passed TRIAL_TIMEOUT");
  if (!Report) {
    const std::string Ending = Process.Child.stop(Limit);
    return fail(Ending == concat("exited with status ", MissedTheFinish)
                    ? "never came to block placement, where it is measured"
                    : Ending);
  }
  if (std::optional<CodeMetrics> Metrics = deserialize<CodeMetrics>(*Report))
    return std::move(*Metrics);
  return fail("sent a damaged report");
}

} // namespace optsched

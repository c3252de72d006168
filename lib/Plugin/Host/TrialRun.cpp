//===- TrialRun.cpp - Stopping a copy after allocation --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host/TrialRun.h"
#include "Host/Compat.h"
#include "Host/CompilerCopy.h"

#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/IR/DiagnosticInfo.h"

using namespace llvm;

namespace optsched {

namespace {

/// Collects the allocator's cost from its remark.
class RemarkReader : public SilentDiagnostics {
public:
  explicit RemarkReader(const MachineFunction &MF) : MF(MF) {}

  LlvmFindings Found;

  bool isAnyRemarkEnabled() const override { return true; }
  bool isAnalysisRemarkEnabled(StringRef) const override { return false; }
  bool isPassedOptRemarkEnabled(StringRef) const override { return false; }
  bool isMissedOptRemarkEnabled(StringRef Pass) const override {
    return Pass == "regalloc";
  }

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    SilentDiagnostics::handleDiagnostics(Info);
    if (const auto *Frame = dyn_cast<DiagnosticInfoStackSize>(&Info))
      Found.FrameOverLimit = Frame->getStackSize() - Frame->getStackLimit();
    if (Info.getKind() != DK_MachineOptimizationRemarkMissed)
      return true;
    const auto &Remark =
        static_cast<const DiagnosticInfoOptimizationBase &>(Info);
    if (Remark.getRemarkName() != "SpillReloadCopies")
      return true;
    AllocatorReport &Report = Found.Allocator;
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

/// Block placement is the first optional pass after post-RA scheduling, and
/// precedes all passes over the whole module.
class FinishLine : public OptPassGate {
public:
  FinishLine(MachineFunction &MF, const LlvmFindings &Found, Milestones Steps)
      : MF(MF), Found(Found), Steps(std::move(Steps)),
        Description(gateSubject(MF.getFunction())),
        PairsLate(MF.getTarget().getTargetTriple().isAArch64() &&
                  MF.getTarget().getOptLevel() == CodeGenOptLevel::Aggressive) {
  }

  bool isEnabled() const override { return true; }

  bool shouldRunPass(StringRef Pass,
                     StringRef Subject) OPTSCHED_PASS_GATE_CONST override {
    if (Subject != Description)
      _exit(MissedTheFinish);
    if (MF.getRegInfo().getNumVirtRegs() == 0 &&
        !std::exchange(IsAllocated, true))
      Steps.Allocated();
    if (IsScheduled && Pass != Aarch64PairingPass)
      finish();
    if (Pass == BlockPlacementPass) {
      IsScheduled = true;
      if (!PairsLate)
        finish();
    }
    return true;
  }

private:
  [[noreturn]] void finish() const {
    Steps.Finished(Found);
    _exit(0);
  }

  MachineFunction &MF;
  const LlvmFindings &Found;
  const Milestones Steps;
  const std::string Description;
  /// At -O3, AArch64 pairs loads and stores once more after block placement.
  const bool PairsLate;
  mutable bool IsAllocated = false;
  mutable bool IsScheduled = false;
};

} // namespace

void followToFinish(MachineFunction &MF, Milestones Steps) {
  auto Remarks = std::make_unique<RemarkReader>(MF);
  static FinishLine Gate(MF, Remarks->Found, std::move(Steps));
  silenceCopy(*MF.getFunction().getParent(), Gate, std::move(Remarks));
}

} // namespace optsched

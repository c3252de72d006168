//===- CodeTarget.h - All that differs between targets --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_TARGET_CODETARGET_H
#define OPTSCHED_PLUGIN_TARGET_CODETARGET_H

#include "Machine/Operands.h"
#include "Target/CalleeRecord.h"
#include "Target/RegisterBanks.h"
#include "optsched/Model/Outcome.h"
#include "optsched/Plan/TargetModel.h"

namespace optsched {

/// One function's target. The defaults suit a CPU.
class CodeTarget : public TargetModel {
public:
  /// Why the function must stay as it is, if it must.
  static std::optional<Outcome> refusal(const llvm::MachineFunction &MF);
  /// Whether each function is compiled after those that it calls.
  static bool compilesCalleesFirst(const llvm::TargetMachine &TM);
  /// No clock has checked the model of other out-of-order cores.
  static bool trustsTime(const llvm::Triple &Target, CoreKind Core) {
    return Target.isX86() || Core == CoreKind::InOrder;
  }
  /// Null if there is a refusal.
  static std::shared_ptr<CodeTarget>
  create(const llvm::MachineSchedContext &Context, const Options &Opts);

  CodeTarget(const llvm::MachineSchedContext &Context,
             llvm::ArrayRef<BankClass> Classes)
      : Banks(Context, Classes), MF(*Context.MF),
        BranchesBefore(countBranches(MF)) {}

  virtual CoreKind core() const;
  /// Whether this instruction asks for a schedule that only LLVM can give.
  virtual bool pinsRegion(const llvm::MachineInstr &) const { return false; }
  /// Adds the target's own metrics, once registers are allocated.
  virtual void addMetrics(CodeMetrics &Metrics) const;
  /// What those depend on besides the function's code.
  virtual std::string metricsKey() const {
    return sharesClobbers() ? "shares" : "";
  }

  /// Whether the frame may not grow: in code that is optimised for size, in
  /// firmware and in kernels.
  bool hasScarceStack() const;

  /// Whether this function's registers can change other functions.
  virtual bool affectsCallers() const { return sharesClobbers(); }
  /// Whether they need the metrics of its code even if that is LLVM's.
  virtual bool callersNeedMetrics() const { return false; }
  virtual CalleeRecord recordForCallers(const CodeMetrics &) const {
    return {};
  }

  RegisterBanks Banks;
  /// See FunctionModel.
  bool SeeksTime = false;

protected:
  bool sharesClobbers() const;

  const llvm::MachineFunction &MF;
  const uint32_t BranchesBefore;
};

std::shared_ptr<CodeTarget>
createAmdgpuTarget(const llvm::MachineSchedContext &Context,
                   const Options &Opts);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_TARGET_CODETARGET_H

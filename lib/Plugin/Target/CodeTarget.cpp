//===- CodeTarget.cpp - The supported targets -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Target/CodeTarget.h"
#include "Target/AmdgpuOccupancy.h"
#include "Trial/CodeMeter.h"

#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace optsched {

static SmallVector<BankClass, MaxBanks> cpuBanks(const MachineFunction &MF) {
  switch (MF.getTarget().getTargetTriple().getArch()) {
  case Triple::x86_64:
    return {{"GPR", "GR64"}, {"XMM", "VR128X"}, {"MASK", "VK64"}};
  case Triple::aarch64:
    return {{"GPR", "GPR64"}, {"FPR", "FPR128"}, {"PRED", "PPR"}};
  case Triple::riscv32:
  case Triple::riscv64:
    return {{"GPR", "GPR"}, {"FPR", "FPR32"}, {"VR", "VR"}};
  default:
    return {};
  }
}

bool CodeTarget::supports(const MachineFunction &MF) {
  return !cpuBanks(MF).empty() || AmdgpuOccupancy::describes(MF);
}

bool CodeTarget::compilesCalleesFirst(const TargetMachine &TM) {
  return TM.Options.EnableIPRA || TM.getTargetTriple().isAMDGCN();
}

std::shared_ptr<CodeTarget>
CodeTarget::create(const MachineSchedContext &Context, const Options &Opts) {
  if (const auto Classes = cpuBanks(*Context.MF); !Classes.empty())
    return std::make_shared<CodeTarget>(Context, Classes);
  return supports(*Context.MF) ? createAmdgpuTarget(Context, Opts) : nullptr;
}

bool CodeTarget::sharesClobbers() const {
  return MF.getTarget().Options.EnableIPRA && !MF.getFunction().use_empty();
}

void CodeTarget::addMetrics(CodeMetrics &Metrics) const {
  if (sharesClobbers() && affectsCallers())
    Metrics.Clobbers = findClobbers(MF);
}

CoreKind CodeTarget::core() const {
  TargetSchedModel Model;
  Model.init(&MF.getSubtarget());
  return isInOrder(Model) ? CoreKind::InOrder : CoreKind::OutOfOrder;
}

} // namespace optsched

//===- CodeTarget.cpp - The supported targets -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Target/CodeTarget.h"
#include "Machine/CoreModel.h"
#include "Machine/Effects.h"
#include "Target/AmdgpuOccupancy.h"

#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/TargetFrameLowering.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace optsched {

static size_t countVariables(const MachineFunction &MF, StringRef ClassPrefix) {
  const MachineRegisterInfo &MRI = MF.getRegInfo();
  return count_if(seq(0U, MRI.getNumVirtRegs()), [&](unsigned Number) {
    const Register Reg = Register::index2VirtReg(Number);
    return !MRI.reg_nodbg_empty(Reg) &&
           StringRef(MRI.getTargetRegisterInfo()->getRegClassName(
                         MRI.getRegClass(Reg)))
               .starts_with(ClassPrefix);
  });
}

/// Single floats fill only the lower 16 of Arm's double registers, two to each.
static StringRef armFloatClass(const MachineFunction &MF) {
  return MF.getSubtarget().checkFeatures("+d32") &&
                 countVariables(MF, "SPR") <=
                     countVariables(MF, "D") + countVariables(MF, "Q")
             ? "DPR"
             : "SPR";
}

static SmallVector<BankClass, MaxBanks> cpuBanks(const MachineFunction &MF) {
  switch (MF.getTarget().getTargetTriple().getArch()) {
  case Triple::x86:
    return {{"GPR", "GR32"}, {"XMM", "VR128X"}, {"MASK", "VK64"}};
  case Triple::x86_64:
    return {{"GPR", "GR64"}, {"XMM", "VR128X"}, {"MASK", "VK64"}};
  case Triple::arm:
  case Triple::thumb:
    if (!MF.getSubtarget().checkFeatures("+thumb2"))
      return {};
    return {{"GPR", "GPR"}, {"FPR", armFloatClass(MF)}, {"PRED", "VCCR"}};
  case Triple::aarch64:
    return {{"GPR", "GPR64"}, {"FPR", "FPR128"}, {"PRED", "PPR"}};
  case Triple::riscv32:
  case Triple::riscv64:
    return {{"GPR", "GPR"}, {"FPR", "FPR32"}, {"VR", "VR"}};
  default:
    return {};
  }
}

/// A register holds 80 bits, so a spill rounds a float or a double.
static bool computesOnX87(const MachineFunction &MF) {
  return MF.getTarget().getTargetTriple().isX86() &&
         !MF.getSubtarget().checkFeatures("+sse2") &&
         countVariables(MF, "RFP32") + countVariables(MF, "RFP64");
}

/// Whether such a loop keeps its free predication is decided after the point
/// where a trial measures.
static bool predicatesLoopTails(const MachineFunction &MF) {
  return MF.getTarget().getTargetTriple().isThumb() &&
         MF.getSubtarget().checkFeatures("+mve") &&
         any_of(MF, [&](const MachineBasicBlock &Block) {
           return any_of(Block, [&](const MachineInstr &MI) {
             return opcodeName(MI).starts_with("MVE_VCTP");
           });
         });
}

std::optional<Outcome> CodeTarget::refusal(const MachineFunction &MF) {
  // Arm's short encodings depend on the registers, and no trial counts bytes.
  const bool NeedsShortest = MF.getFunction().hasMinSize() &&
                             !MF.getSubtarget().enableMachineScheduler();
  if (NeedsShortest ||
      (cpuBanks(MF).empty() && !AmdgpuOccupancy::describes(MF)) ||
      predicatesLoopTails(MF))
    return Outcome::Unsupported;
  if (computesOnX87(MF))
    return Outcome::X87Precision;
  if (any_of(MF, [](const MachineBasicBlock &Block) {
        return any_of(Block, hidesEnvironment);
      }))
    return Outcome::HiddenModes;
  return std::nullopt;
}

bool CodeTarget::compilesCalleesFirst(const TargetMachine &TM) {
  return TM.Options.EnableIPRA || TM.getTargetTriple().isAMDGCN();
}

std::shared_ptr<CodeTarget>
CodeTarget::create(const MachineSchedContext &Context, const Options &Opts) {
  if (refusal(*Context.MF))
    return nullptr;
  const MachineFunction &MF = *Context.MF;
  const auto Classes = cpuBanks(MF);
  if (Classes.empty())
    return createAmdgpuTarget(Context, Opts);
  auto Target = std::make_shared<CodeTarget>(Context, Classes);
  Target->SeeksTime =
      Opts.Trade.JudgesByTime && !MF.getFunction().hasOptSize() &&
      trustsTime(MF.getTarget().getTargetTriple(), Target->core());
  return Target;
}

bool CodeTarget::sharesClobbers() const {
  return MF.getTarget().Options.EnableIPRA && !MF.getFunction().use_empty();
}

bool CodeTarget::hasScarceStack() const {
  const Function &F = MF.getFunction();
  const Triple &Name = MF.getTarget().getTargetTriple();
  // The attribute is -ffreestanding's. Rust's firmware has only its triple.
  const bool IsFirmware = Name.getOS() == Triple::UnknownOS &&
                          (F.hasFnAttribute("no-builtins") ||
                           StringRef(Name.str()).contains("-none"));
  return F.hasOptSize() || IsFirmware ||
         MF.getTarget().getCodeModel() == CodeModel::Kernel;
}

static std::vector<uint64_t> measureFrame(const MachineFunction &MF) {
  const MachineFrameInfo &Frame = MF.getFrameInfo();
  uint64_t Scalable = 0;
  for (const int Slot : seq(0, Frame.getObjectIndexEnd()))
    if (!Frame.isDeadObjectIndex(Slot) &&
        !is_contained({TargetStackID::Default, TargetStackID::SGPRSpill,
                       TargetStackID::NoAlloc},
                      Frame.getStackID(Slot)))
      Scalable += Frame.getObjectSize(Slot);
  return {Frame.getStackSize(), Scalable,
          std::max(Frame.getMaxAlign(),
                   MF.getSubtarget().getFrameLowering()->getStackAlign())
              .value()};
}

void CodeTarget::addMetrics(CodeMetrics &Metrics) const {
  if (hasScarceStack())
    Metrics.Frame = measureFrame(MF);
  if (sharesClobbers() && affectsCallers())
    Metrics.Clobbers = findClobbers(MF);
  if (const Triple &Target = MF.getTarget().getTargetTriple();
      Target.isARM() || Target.isThumb())
    Metrics.Predicated =
        BranchesBefore - std::min(countBranches(MF), BranchesBefore);
}

CoreKind CodeTarget::core() const {
  TargetSchedModel Model;
  Model.init(&MF.getSubtarget());
  return isInOrder(Model) ? CoreKind::InOrder : CoreKind::OutOfOrder;
}

} // namespace optsched

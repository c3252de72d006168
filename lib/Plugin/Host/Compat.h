//===- Compat.h - Differences between LLVM versions -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_HOST_COMPAT_H
#define OPTSCHED_PLUGIN_HOST_COMPAT_H

#include "Host/Host.h"

#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/Analysis/MemoryLocation.h"
#include "llvm/CodeGen/MachineScheduler.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

#include <cstring>

namespace optsched {

#if LLVM_VERSION_MAJOR >= 21
#define OPTSCHED_PASS_GATE_CONST const
#else
#define OPTSCHED_PASS_GATE_CONST
#endif

/// What the pass gate is told that these passes are called.
constexpr bool GateSeesArguments = LLVM_VERSION_MAJOR >= 22;
constexpr llvm::StringRef BlockPlacementPass =
    GateSeesArguments ? "block-placement"
                      : "Branch Probability Basic Block Placement";
constexpr llvm::StringRef Aarch64PairingPass =
    GateSeesArguments ? "aarch64-ldst-opt"
                      : "AArch64 load / store optimization pass";
constexpr llvm::StringRef Aarch64PromotionPass =
    GateSeesArguments ? "aarch64-promote-const" : "AArch64 Promote Constant";
constexpr llvm::StringRef RiscvPromotionPass = "riscv-promote-const";
constexpr llvm::StringRef LateSinkingPass =
    GateSeesArguments ? "postra-machine-sink" : "PostRA Machine Sink";
constexpr llvm::StringRef LateSchedulerPasses[] = {
    GateSeesArguments ? "postmisched" : "PostRA Machine Instruction Scheduler",
    GateSeesArguments ? "post-RA-sched"
                      : "Post RA top-down list latency scheduler"};

/// Whether AMDGPU's printed occupancy is for the best work-group size that the
/// launch bounds allow, rather than for the largest.
constexpr bool RatesEveryWorkGroupSize = LLVM_VERSION_MAJOR >= 20;

constexpr llvm::StringRef LargeVgprFileFeature =
    LLVM_VERSION_MAJOR >= 19 ? "allocate1_5xvgprs" : "gfx11-full-vgprs";

/// Sizes in memory are plain numbers before LLVM 19.
inline llvm::LocationSize asSize(llvm::LocationSize Size) { return Size; }
inline llvm::LocationSize asSize(uint64_t Bytes) {
  return Bytes == UINT64_MAX ? llvm::LocationSize::beforeOrAfterPointer()
                             : llvm::LocationSize::precise(Bytes);
}

/// Whether the address is stored, returned or passed to code that may keep it.
inline bool mayEscape(const llvm::Value *Pointer) {
#if LLVM_VERSION_MAJOR >= 21
  return llvm::PointerMayBeCaptured(Pointer, /*ReturnCaptures=*/true);
#else
  return llvm::PointerMayBeCaptured(Pointer, /*ReturnCaptures=*/true,
                                    /*StoreCaptures=*/true);
#endif
}

/// What an instruction promises of its operands' bits.
constexpr uint32_t OperandPromises =
#if LLVM_VERSION_MAJOR >= 19
    llvm::MachineInstr::NoUSWrap | llvm::MachineInstr::Disjoint |
#endif
    llvm::MachineInstr::NoSWrap | llvm::MachineInstr::NoUWrap;

/// Whether the instruction only keeps a variable alive for a debugger.
inline bool isFakeUse([[maybe_unused]] const llvm::MachineInstr &MI) {
#if LLVM_VERSION_MAJOR >= 20
  return MI.isFakeUse();
#else
  return false;
#endif
}

/// The target's own scheduler.
inline llvm::ScheduleDAGInstrs *
createTargetScheduler(llvm::MachineSchedContext *Context) {
#if LLVM_VERSION_MAJOR >= 21
  auto *Scheduler = Context->TM->createMachineScheduler(Context);
  return Scheduler ? Scheduler : llvm::createSchedLive(Context);
#else
  auto *Scheduler = Context->PassConfig->createMachineScheduler(Context);
  return Scheduler ? Scheduler : llvm::createGenericSchedLive(Context);
#endif
}

/// Calls \p Visit for pairs of nodes that a mutation wants adjacent.
void forEachClusterPair(llvm::ScheduleDAGInstrs &DAG, auto Visit) {
#if LLVM_VERSION_MAJOR >= 21
  // getClusters() also lists those of earlier regions, whose nodes are gone.
  llvm::DenseMap<unsigned, llvm::SmallVector<const llvm::SUnit *, 4>> Clusters;
  const auto Add = [&](const llvm::SUnit &Unit) {
    if (Unit.ParentClusterIdx == llvm::InvalidClusterId)
      return;
    auto &Members = Clusters[Unit.ParentClusterIdx];
    for (const llvm::SUnit *Earlier : Members)
      Visit(*Earlier, Unit);
    Members.push_back(&Unit);
  };
  llvm::for_each(DAG.SUnits, Add);
  Add(DAG.ExitSU);
#else
  for (const llvm::SUnit &Unit : DAG.SUnits)
    for (const llvm::SDep &Dep : Unit.Succs)
      if (Dep.isCluster())
        Visit(Unit, *Dep.getSUnit());
#endif
}

/// A copy of the instruction's class, if the model describes it. The host's
/// record starts with a name only if that LLVM was built with dump(). Debian's
/// is and Rust's is not, so the headers do not say where the rest lies.
inline std::optional<llvm::MCSchedClassDesc>
schedClassOf(const llvm::MachineInstr &MI,
             const llvm::TargetSchedModel &Model) {
  if (!Model.hasInstrSchedModel())
    return std::nullopt;
  constexpr size_t NameSize =
      LLVM_VERSION_MAJOR >= 21 ? sizeof(uint32_t) : sizeof(char *);
  constexpr size_t RestSize = 7 * sizeof(uint16_t);
  constexpr size_t OwnNameSize =
      offsetof(llvm::MCSchedClassDesc, WriteProcResIdx) - sizeof(uint16_t);
  static_assert(OwnNameSize == 0 || OwnNameSize == NameSize);
  static_assert(offsetof(llvm::MCSchedClassDesc, NumReadAdvanceEntries) +
                    sizeof(uint16_t) ==
                OwnNameSize + RestSize);
  static const size_t HostNameSize = hostCanDump() ? NameSize : 0;
  llvm::MCSchedClassDesc Class{};
  std::memcpy(reinterpret_cast<char *>(&Class) + OwnNameSize,
              reinterpret_cast<const char *>(Model.resolveSchedClass(&MI)) +
                  HostNameSize,
              RestSize);
  return Class.isValid() ? std::optional(Class) : std::nullopt;
}

/// Makes \p Model that of another CPU of the same target, whose tables are
/// shared. A second subtarget would take milliseconds to build.
inline void adoptModelOf(llvm::StringRef Cpu, llvm::TargetSchedModel &Model) {
  *const_cast<llvm::MCSchedModel *>(Model.getMCSchedModel()) =
      Model.getSubtargetInfo()->getSchedModelForCPU(Cpu);
}

inline llvm::SCEVExpander expanderFor(llvm::ScalarEvolution &Evolution) {
#if LLVM_VERSION_MAJOR >= 22
  return llvm::SCEVExpander(Evolution, "guard");
#else
  return llvm::SCEVExpander(Evolution, Evolution.getDataLayout(), "guard");
#endif
}

/// Register units are plain numbers before LLVM 22, and an enumeration since.
inline unsigned unitNumber(llvm::MCRegUnit Unit) {
  return static_cast<unsigned>(Unit);
}
inline llvm::MCRegUnit unitOf(unsigned Number) {
  return static_cast<llvm::MCRegUnit>(Number);
}

} // namespace optsched

#endif // OPTSCHED_PLUGIN_HOST_COMPAT_H

//===- Compat.h - Differences between LLVM versions -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_COMPAT_H
#define OPTSCHED_PLUGIN_COMPAT_H

#include "llvm/CodeGen/MachineScheduler.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/Target/TargetMachine.h"

namespace optsched {

#if LLVM_VERSION_MAJOR >= 22

/// Before LLVM 22 the pass gate's callback was not const.
#define OPTSCHED_PASS_GATE_CONST const

/// What the pass gate is told that these passes are called.
constexpr llvm::StringLiteral BlockPlacementPass = "block-placement";
constexpr llvm::StringLiteral Aarch64PairingPass = "aarch64-ldst-opt";

/// Whether AMDGPU's printed occupancy is for the best work-group size that the
/// launch bounds allow, rather than for the largest.
constexpr bool RatesEveryWorkGroupSize = true;

/// Whether the instruction only keeps a variable alive for a debugger.
inline bool isFakeUse(const llvm::MachineInstr &MI) { return MI.isFakeUse(); }

/// The scheduler that would run without the plugin.
inline llvm::ScheduleDAGInstrs *
createStockScheduler(llvm::MachineSchedContext *Context) {
  if (auto *Scheduler = Context->TM->createMachineScheduler(Context))
    return Scheduler;
  return llvm::createSchedLive(Context);
}

/// Calls \p Visit for pairs of nodes that a mutation wants adjacent.
void forEachClusterPair(llvm::ScheduleDAGInstrs &DAG, auto Visit) {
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
}

#else

#define OPTSCHED_PASS_GATE_CONST

constexpr llvm::StringLiteral BlockPlacementPass =
    "Branch Probability Basic Block Placement";
constexpr llvm::StringLiteral Aarch64PairingPass =
    "AArch64 load / store optimization pass";

constexpr bool RatesEveryWorkGroupSize = false;

inline bool isFakeUse(const llvm::MachineInstr &) { return false; }

inline llvm::ScheduleDAGInstrs *
createStockScheduler(llvm::MachineSchedContext *Context) {
  if (auto *Scheduler = Context->PassConfig->createMachineScheduler(Context))
    return Scheduler;
  return llvm::createGenericSchedLive(Context);
}

void forEachClusterPair(llvm::ScheduleDAGInstrs &DAG, auto Visit) {
  for (const llvm::SUnit &Unit : DAG.SUnits)
    for (const llvm::SDep &Dep : Unit.Succs)
      if (Dep.isCluster())
        Visit(Unit, *Dep.getSUnit());
}

#endif

/// Register units are plain numbers before LLVM 22, and an enumeration since.
inline unsigned unitNumber(llvm::MCRegUnit Unit) {
  return static_cast<unsigned>(Unit);
}
inline llvm::MCRegUnit unitOf(unsigned Number) {
  return static_cast<llvm::MCRegUnit>(Number);
}

} // namespace optsched

#endif // OPTSCHED_PLUGIN_COMPAT_H

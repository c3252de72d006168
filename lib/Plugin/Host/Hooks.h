//===- Hooks.h - Where LLVM calls the plugin ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Those in the code generator work however the plugin was loaded: by -fplugin,
// -fpass-plugin or -load.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_HOST_HOOKS_H
#define OPTSCHED_PLUGIN_HOST_HOOKS_H

#include "llvm/ADT/DenseSet.h"
#include "llvm/CodeGen/MachineScheduler.h"

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace optsched {

/// Pairs of instructions that the target wants adjacent: macro-fusion pairs
/// and memory clusters. The second may be the boundary below a region.
using ClusterPairs = llvm::DenseSet<
    std::pair<const llvm::MachineInstr *, const llvm::MachineInstr *>>;

/// What is known only before and while LLVM schedules a function.
struct StockNotes {
  ClusterPairs Clusters;
  llvm::DenseMap<const llvm::MachineInstr *, uint32_t> SourcePlaces;
};

struct Hooks {
  /// Runs on the optimised module, before any pass of the code generator.
  /// Returns whether it has changed that.
  bool (*BeforeCodeGeneration)(llvm::Module &, llvm::TargetMachine &);
  /// Runs on the IR of each function, shortly before instruction selection.
  /// Returns whether it has changed that.
  bool (*BeforeSelection)(llvm::Function &, const llvm::TargetMachine &);
  /// Runs on each function shortly after that, while it is in SSA form.
  /// Returns whether it has changed that.
  bool (*AfterSelection)(llvm::MachineFunction &);
  /// Whether the target's scheduler may be watched for clusters.
  bool (*IsSupported)(const llvm::MachineFunction &);
  /// Runs once LLVM's own scheduler has ordered the whole function.
  void (*AfterScheduling)(const llvm::MachineSchedContext &,
                          const StockNotes &);
  /// These run only under -fpass-plugin, and may be null.
  void (*BeforeOptimisation)(llvm::Module &) = nullptr;
  void (*AfterOptimisation)(llvm::Module &) = nullptr;
};

/// Whether the host is the LLVM that the plugin was built for. Otherwise warns,
/// and nothing may touch LLVM's C++ interface.
bool hostMatches();

/// Makes OptSched the default machine scheduler. The hooks run for as long as
/// it is the choice, and only in code that is optimised.
void installHooks(const Hooks &Given);

/// The parts of that which are around instruction selection and the optimiser.
void hookSelection(const Hooks &Given);
void hookOptimiser(const Hooks &Given);

/// Does nothing unless the hooks are installed.
void extendOptimiser(llvm::PassBuilder &Builder);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_HOST_HOOKS_H

//===- TrialRun.h - Stopping a copy after allocation ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_HOST_TRIALRUN_H
#define OPTSCHED_PLUGIN_HOST_TRIALRUN_H

#include "optsched/Model/Metrics.h"

#include "llvm/CodeGen/MachineFunction.h"

#include <functional>

namespace optsched {

/// What LLVM says of a function in its diagnostics.
struct LlvmFindings {
  AllocatorReport Allocator;
  uint64_t FrameOverLimit = 0;
};

/// The points that a trial passes, in their order.
struct Milestones {
  /// Before the prologue, and so before any callee saves.
  std::function<void()> Allocated;
  /// No later pass changes the order or the spills. The process then ends.
  std::function<void(const LlvmFindings &)> Finished;
};

/// In a copy of the compiler that is about to leave the scheduler, silences
/// LLVM and follows \p MF through its next passes.
void followToFinish(llvm::MachineFunction &MF, Milestones Steps);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_HOST_TRIALRUN_H

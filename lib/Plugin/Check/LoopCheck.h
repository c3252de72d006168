//===- LoopCheck.h - Proving a pipelined loop -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Neither half knows of hazards, lags or plans. The first reads the twin and
// its guard from the IR. The second runs the old and the new machine code on
// symbols, for every count of turns until both have settled.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_CHECK_LOOPCHECK_H
#define OPTSCHED_PLUGIN_CHECK_LOOPCHECK_H

#include "optsched/Support/Result.h"

#include "llvm/CodeGen/MachineFunction.h"

namespace optsched {

/// Succeeds if each marked loop computes what the loop beside it does, and its
/// guard proves what its mark says.
Status checkTwins(llvm::Function &F);

/// Runs \p Change. Succeeds if the marked loop \p Block then runs the same
/// instructions on the same values as before, whatever its count, less any
/// unread ones that have no other effect, and with loads ahead of only those
/// stores that its mark lets them pass.
Status checkTurns(llvm::MachineBasicBlock &Block,
                  llvm::function_ref<void()> Change);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_CHECK_LOOPCHECK_H

//===- Explanation.h - Stock's code beside ours ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_EXPLAIN_EXPLANATION_H
#define OPTSCHED_PLUGIN_EXPLAIN_EXPLANATION_H

#include "Session/Session.h"

#include "llvm/Target/TargetMachine.h"

namespace optsched {

/// Leaves a note for the stats on each function that EXPLAIN names. Forks of
/// the compiler generate both versions, and hand \p Adopt their own sessions.
void explainFunctions(llvm::Module &M, llvm::TargetMachine &TM, Session &Shared,
                      void (*Adopt)(Session *));

} // namespace optsched

#endif // OPTSCHED_PLUGIN_EXPLAIN_EXPLANATION_H

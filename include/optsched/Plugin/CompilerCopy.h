//===- CompilerCopy.h - What trials and scouts share ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_COMPILERCOPY_H
#define OPTSCHED_PLUGIN_COMPILERCOPY_H

#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/OptBisect.h"

#include <unistd.h>

namespace optsched {

/// A forked copy's socket to its parent. Copies of the parent's objects will
/// yet close their old descriptors, and none of them owns this one.
constexpr int CopyChannel = STDIN_FILENO;

/// The exit status of a copy whose pipeline was cut short, as by -stop-after.
constexpr int MissedTheFinish = 2;

/// Prints nothing. An error ends the process.
class SilentDiagnostics : public llvm::DiagnosticHandler {
public:
  bool handleDiagnostics(const llvm::DiagnosticInfo &Info) override;
};

/// Takes over every way in which a child of forkIsolated() could report, clean
/// up or exit. LLVM asks \p Gate before every optional pass, which is the one
/// hook that sees a pipeline advance.
void silenceCopy(llvm::Module &M, llvm::OptPassGate &Gate,
                 std::unique_ptr<SilentDiagnostics> Diagnostics);

/// What a pass gate is told that it is asked about.
std::string gateSubject(const llvm::Function &F);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_COMPILERCOPY_H

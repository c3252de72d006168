//===- CompilerCopy.h - The one place that forks the compiler -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A copy has to leave the scheduler and go on through LLVM's passes, without
// any of the effects that are its parent's to have. So startCopy() does not
// return in the copy: the stack unwinds to allowCopies(), and no caller in
// between has anything to check.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_HOST_COMPILERCOPY_H
#define OPTSCHED_PLUGIN_HOST_COMPILERCOPY_H

#include "optsched/Support/Process.h"

#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/OptBisect.h"

namespace optsched {

/// The exit status of a copy whose pipeline was cut short, as by -stop-after.
constexpr int MissedTheFinish = 2;
/// That of one in which LLVM reports an error.
constexpr int EndedByDiagnostic = 3;

/// Runs \p Body, which may call the two functions below.
void allowCopies(llvm::function_ref<void()> Body);

/// Forks. The copy runs \p SetUp, and then leaves the scheduler.
Result<Fork> startCopy(llvm::function_ref<void()> SetUp);

[[noreturn]] void leaveScheduler();

bool isCopy();

/// Ends the copy if its parent is gone.
void sendToParent(std::string_view Bytes);

/// Prints nothing. An error ends the process.
class SilentDiagnostics : public llvm::DiagnosticHandler {
public:
  bool handleDiagnostics(const llvm::DiagnosticInfo &Info) override;
};

/// Takes over every way in which a copy could report, clean up or exit. LLVM
/// asks \p Gate before every optional pass, which is the one hook that sees a
/// pipeline advance.
void silenceCopy(llvm::Module &M, llvm::OptPassGate &Gate,
                 std::unique_ptr<SilentDiagnostics> Diagnostics);

/// What a pass gate is told that it is asked about.
std::string gateSubject(const llvm::Function &F);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_HOST_COMPILERCOPY_H

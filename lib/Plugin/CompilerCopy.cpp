//===- CompilerCopy.cpp - What trials and scouts share --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Plugin/CompilerCopy.h"
#include "optsched/Support/Process.h"

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/Support/ErrorHandling.h"

#include <cstdlib>

using namespace llvm;

namespace optsched {

bool SilentDiagnostics::handleDiagnostics(const DiagnosticInfo &Info) {
  if (Info.getSeverity() == DS_Error)
    _exit(1);
  return true;
}

void silenceCopy(LLVMContext &Context, OptPassGate &Gate,
                 std::unique_ptr<SilentDiagnostics> Diagnostics) {
  remove_fatal_error_handler();
  install_fatal_error_handler([](void *, const char *, bool) { _exit(1); });
  std::atexit([] { _exit(MissedTheFinish); });

  dup2(ChildChannel, CopyChannel);
  Context.setOptPassGate(Gate);
  Context.setDiagnosticsHotnessRequested(false);
  Context.setDiagnosticsHotnessThreshold(0);
  Context.setDiagnosticHandler(std::move(Diagnostics));
}

std::string gateSubject(const Function &F) {
  return ("function (" + F.getName() + ")").str();
}

} // namespace optsched

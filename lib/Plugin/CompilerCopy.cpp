//===- CompilerCopy.cpp - What trials and scouts share --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Plugin/CompilerCopy.h"
#include "optsched/Support/Process.h"

#include "llvm/IR/Constants.h"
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

/// LLVM refuses to emit such a variable. So should a copy ever miss its end, an
/// error stops it before it returns to a driver that would rename outputs.
static void layTripwire(Module &M) {
  ArrayType *Empty = ArrayType::get(Type::getInt8Ty(M.getContext()), 0);
  M.insertGlobalVariable(M.global_begin(),
                         new GlobalVariable(Empty, /*isConstant=*/false,
                                            GlobalValue::AppendingLinkage,
                                            Constant::getNullValue(Empty),
                                            "optsched.tripwire"));
}

void silenceCopy(Module &M, OptPassGate &Gate,
                 std::unique_ptr<SilentDiagnostics> Diagnostics) {
  remove_fatal_error_handler();
  install_fatal_error_handler([](void *, const char *, bool) { _exit(1); });
  std::atexit([] { _exit(MissedTheFinish); });

  dup2(ChildChannel, CopyChannel);
  layTripwire(M);
  LLVMContext &Context = M.getContext();
  Context.setOptPassGate(Gate);
  Context.setDiagnosticsHotnessRequested(false);
  Context.setDiagnosticsHotnessThreshold(0);
  Context.setDiagnosticHandler(std::move(Diagnostics));
}

std::string gateSubject(const Function &F) {
  return ("function (" + F.getName() + ")").str();
}

} // namespace optsched

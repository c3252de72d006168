//===- CompilerCopy.cpp - What trials and scouts share --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host/CompilerCopy.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/Support/ErrorHandling.h"

#include <cstdlib>

using namespace llvm;

namespace optsched {

/// A copy's socket to its parent. Copies of the parent's objects will yet close
/// their old descriptors, and none of them owns this one.
constexpr int CopyChannel = STDIN_FILENO;

static bool IsCopy = false;

namespace {
/// Not a std::exception, so that no handler of faults catches it.
struct LeavingScheduler {};
} // namespace

void allowCopies(function_ref<void()> Body) {
  try {
    Body();
  } catch (const LeavingScheduler &) {
    return;
  }
}

void leaveScheduler() { throw LeavingScheduler(); }

bool isCopy() { return IsCopy; }

Result<Fork> startCopy(function_ref<void()> SetUp) {
  Result<Fork> Process = forkIsolated(/*DieWithParent=*/true);
  if (!Process || !Process->IsChild)
    return Process;
  IsCopy = true;
  dup2(ChildChannel, CopyChannel);
  *Process = {};
  SetUp();
  leaveScheduler();
}

void sendToParent(std::string_view Bytes) {
  if (!sendFrame(CopyChannel, Bytes, Deadline::never()))
    _exit(1);
}

bool SilentDiagnostics::handleDiagnostics(const DiagnosticInfo &Info) {
  if (Info.getSeverity() == DS_Error)
    _exit(EndedByDiagnostic);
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

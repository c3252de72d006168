//===- FinalOrder.cpp - Keeping an order from the post-RA scheduler -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host/FinalOrder.h"
#include "Host/Compat.h"
#include "Host/CompilerCopy.h"

#include "llvm/IR/Function.h"
#include "llvm/IR/OptBisect.h"

#include <list>
#include <mutex>

using namespace llvm;

namespace optsched {

namespace {

/// Both schedulers are optional passes, so they ask the context's gate.
class LateSchedulerGate : public OptPassGate {
public:
  explicit LateSchedulerGate(OptPassGate &Next) : Next(Next) {}

  bool isEnabled() const override { return true; }

  bool shouldRunPass(StringRef Pass,
                     StringRef Subject) OPTSCHED_PASS_GATE_CONST override {
    return (!Next.isEnabled() || Next.shouldRunPass(Pass, Subject)) &&
           !(Subject == Skipped && is_contained(LateSchedulerPasses, Pass));
  }

  /// LLVM takes one function at a time through these passes.
  std::string Skipped;

private:
  OptPassGate &Next;
};

} // namespace

void skipLateScheduling(MachineFunction &MF) {
  // A context does not own its gate, and may outlive the thread.
  static std::list<LateSchedulerGate> Gates;
  static std::mutex Lock;
  LLVMContext &Context = MF.getFunction().getContext();
  OptPassGate &Present = Context.getOptPassGate();
  const std::lock_guard Hold(Lock);
  auto Own = find_if(
      Gates, [&](const OptPassGate &Gate) { return &Gate == &Present; });
  if (Own == Gates.end())
    Own = Gates.emplace(Own, Present);
  Own->Skipped = gateSubject(MF.getFunction());
  Context.setOptPassGate(*Own);
}

} // namespace optsched

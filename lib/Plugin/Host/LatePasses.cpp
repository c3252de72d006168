//===- LatePasses.cpp - Keeping a function from LLVM's passes -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host/LatePasses.h"
#include "Host/Compat.h"
#include "Host/CompilerCopy.h"

#include "llvm/IR/Function.h"
#include "llvm/IR/OptBisect.h"

#include <list>
#include <mutex>

using namespace llvm;

namespace optsched {

namespace {

/// They are optional passes, so they ask the context's gate.
class SkippingGate : public OptPassGate {
public:
  explicit SkippingGate(OptPassGate &Next) : Next(Next) {}

  bool isEnabled() const override { return true; }

  bool shouldRunPass(StringRef Pass,
                     StringRef Subject) OPTSCHED_PASS_GATE_CONST override {
    return (Subject.empty() || Skipped.lookup(Pass) != Subject) &&
           (!Next.isEnabled() || Next.shouldRunPass(Pass, Subject));
  }

  /// For each pass its subject. LLVM takes one function at a time through them.
  StringMap<std::string> Skipped;

private:
  OptPassGate &Next;
};

} // namespace

static void skip(MachineFunction &MF, ArrayRef<StringRef> Passes) {
  // A context does not own its gate, and may outlive the thread.
  static std::list<SkippingGate> Gates;
  static std::mutex Lock;
  LLVMContext &Context = MF.getFunction().getContext();
  OptPassGate &Present = Context.getOptPassGate();
  const std::lock_guard Hold(Lock);
  auto Own = find_if(
      Gates, [&](const OptPassGate &Gate) { return &Gate == &Present; });
  if (Own == Gates.end())
    Own = Gates.emplace(Own, Present);
  for (const StringRef Pass : Passes)
    Own->Skipped[Pass] = gateSubject(MF.getFunction());
  Context.setOptPassGate(*Own);
}

void skipLateScheduling(MachineFunction &MF) { skip(MF, LateSchedulerPasses); }

void protectLandingPads(MachineFunction &MF) {
  if (any_of(MF, std::mem_fn(&MachineBasicBlock::isEHPad)))
    skip(MF, LateSinkingPass);
}

} // namespace optsched

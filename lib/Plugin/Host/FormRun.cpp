//===- FormRun.cpp - Steering a copy to the scheduler ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host/FormRun.h"
#include "Host/Compat.h"
#include "Host/CompilerCopy.h"

using namespace llvm;

namespace optsched {

namespace {
/// On Arm, a pass over the whole module comes before instruction selection. The
/// passes before it end with the last function, and those after it start with
/// the first, so ours is made both.
class QueueJumper : public OptPassGate {
public:
  explicit QueueJumper(Function &F) : F(F) { moveBefore(F.getParent()->end()); }

  bool isEnabled() const override { return true; }
  bool shouldRunPass(StringRef,
                     StringRef Subject) OPTSCHED_PASS_GATE_CONST override {
    if (Subject.starts_with("module ("))
      moveBefore(F.getParent()->begin());
    return true;
  }

private:
  void moveBefore(Module::iterator Place) const {
    Module::FunctionListType &List = F.getParent()->getFunctionList();
    if (Place != F.getIterator())
      List.splice(Place, List, F.getIterator());
  }

  Function &F;
};
} // namespace

void headForScheduler(Function &F) {
  static QueueJumper Gate(F);
  silenceCopy(*F.getParent(), Gate, std::make_unique<SilentDiagnostics>());
}

} // namespace optsched

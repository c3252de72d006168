//===- SelectionHook.cpp - Running around instruction selection -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A bare -fplugin adds no IR pass, and llc has no place for one. But the code
// generator makes a few of its own through the pass registry. Such an entry is
// made to give our pass, which brings the other along.
//
//===----------------------------------------------------------------------===//

#include "Host/Hooks.h"

#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/LegacyPassManagers.h"
#include "llvm/InitializePasses.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace optsched {

static Hooks AroundSelection;

namespace {
/// It has the identity of the pass that it replaces, so that -stop-after and
/// its like still find that.
template <typename Base> class Companion : public Base {
public:
  explicit Companion(Pass *Replaced)
      : Base(*static_cast<char *>(const_cast<void *>(Replaced->getPassID()))),
        Replaced(Replaced) {}

  StringRef getPassName() const override { return "OptSched forms"; }
  void preparePassManager(PMStack &Managers) override {
    Managers.top()->getTopLevelManager()->schedulePass(Replaced.release());
  }

private:
  std::unique_ptr<Pass> Replaced;
};

class BeforeSelection : public Companion<FunctionPass> {
public:
  using Companion::Companion;

  /// The pass manager initialises every pass before it runs any.
  bool doInitialization(Module &M) override {
    const TargetPassConfig *Config = optimisingConfig();
    return Config && AroundSelection.BeforeCodeGeneration(
                         M, Config->getTM<TargetMachine>());
  }
  bool runOnFunction(Function &F) override {
    const TargetPassConfig *Config = optimisingConfig();
    return Config && !F.hasOptNone() &&
           AroundSelection.BeforeSelection(F, Config->getTM<TargetMachine>());
  }

private:
  const TargetPassConfig *optimisingConfig() const {
    const auto *Config = getAnalysisIfAvailable<TargetPassConfig>();
    return Config && Config->getOptLevel() != CodeGenOptLevel::None ? Config
                                                                    : nullptr;
  }
};

class AfterSelection : public Companion<MachineFunctionPass> {
public:
  using Companion::Companion;

protected:
  bool runOnMachineFunction(MachineFunction &MF) override {
    return AroundSelection.AfterSelection(MF);
  }
};
} // namespace

/// AMDGPU leaves the first out, and only it has the second.
constexpr std::array ReplacedPasses{
    "gc-lowering", "amdgpu-unify-divergent-exit-nodes", "detect-dead-lanes"};

/// A constructor in the registry is a bare function, so each needs its own.
template <size_t Number, typename Ours>
static void replacePass(PassRegistry &Passes) {
  auto *Entry = const_cast<PassInfo *>(
      Passes.getPassInfo(StringRef(ReplacedPasses[Number])));
  if (!Entry)
    return;
  static const PassInfo::NormalCtor_t Create = Entry->getNormalCtor();
  Entry->setNormalCtor([]() -> Pass * { return new Ours(Create()); });
}

void hookSelection(const Hooks &Given) {
  AroundSelection = Given;
  PassRegistry &Passes = *PassRegistry::getPassRegistry();
  initializeCodeGen(Passes);
  replacePass<0, BeforeSelection>(Passes);
  replacePass<1, BeforeSelection>(Passes);
  replacePass<2, AfterSelection>(Passes);
}

} // namespace optsched

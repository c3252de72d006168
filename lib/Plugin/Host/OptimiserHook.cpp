//===- OptimiserHook.cpp - Running around the optimiser -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host/Hooks.h"

#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace optsched {

static Hooks AroundOptimiser;

namespace {
struct OptimiserHook : PassInfoMixin<OptimiserHook> {
  explicit OptimiserHook(void (*Hook)(Module &)) : Hook(Hook) {}

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) const {
    Hook(M);
    return PreservedAnalyses::none();
  }

  void (*Hook)(Module &);
};
} // namespace

static auto adding(void (*Hook)(Module &)) {
  return [Hook](ModulePassManager &Passes, OptimizationLevel Level, auto...) {
    if (Level != OptimizationLevel::O0)
      Passes.addPass(OptimiserHook(Hook));
  };
}

void hookOptimiser(const Hooks &Given) { AroundOptimiser = Given; }

void extendOptimiser(PassBuilder &Builder) {
  if (AroundOptimiser.BeforeOptimisation)
    Builder.registerPipelineStartEPCallback(
        adding(AroundOptimiser.BeforeOptimisation));
  if (AroundOptimiser.AfterOptimisation)
    Builder.registerOptimizerLastEPCallback(
        adding(AroundOptimiser.AfterOptimisation));
}

} // namespace optsched

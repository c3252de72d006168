//===- MachineCode.cpp - Machine code for tests ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MachineCode.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/BasicAliasAnalysis.h"
#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/MIRParser/MIRParser.h"
#include "llvm/CodeGen/MachineDominators.h"
#include "llvm/CodeGen/MachineLoopInfo.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/RegisterClassInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/InitializePasses.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace optsched;

namespace {
struct VisitingPass : MachineFunctionPass {
  explicit VisitingPass(Visitor Visit)
      : MachineFunctionPass(Id), Visit(Visit) {}

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.addRequired<AAResultsWrapperPass>();
    Usage.addRequired<LiveIntervalsWrapperPass>();
    Usage.addRequired<MachineDominatorTreeWrapperPass>();
    Usage.addRequired<MachineLoopInfoWrapperPass>();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }
  bool runOnMachineFunction(MachineFunction &MF) override {
    if (MF.getName() != "f")
      return false;
    MachineSchedContext Context;
    Context.MF = &MF;
    Context.AA = &getAnalysis<AAResultsWrapperPass>().getAAResults();
    Context.LIS = &getAnalysis<LiveIntervalsWrapperPass>().getLIS();
    Context.MLI = &getAnalysis<MachineLoopInfoWrapperPass>().getLI();
    Context.MDT = &getAnalysis<MachineDominatorTreeWrapperPass>().getDomTree();
    Context.RegClassInfo->runOnMachineFunction(MF);
    Visit(Context);
    ++Visits;
    return false;
  }

  static inline char Id = 0;
  Visitor Visit;
  int Visits = 0;
};
} // namespace

constexpr StringRef Declarations = R"(
@pointer = global ptr null
@table = constant i64 7
declare void @free(ptr)
declare void @tick()
declare i32 @fetestexcept(i32)
define void @pure() nofree nosync nounwind willreturn memory(none) { ret void }
define void @f(ptr %shared, ptr noalias readonly dereferenceable(8) %restrict) {
  %local = alloca i64
  %escaped = alloca i64
  store ptr %escaped, ptr @pointer
  %either = select i1 undef, ptr %shared, ptr %restrict
  br label %loop
loop:
  br label %loop
})";

static std::string indented(StringRef Lines) {
  std::string Text;
  for (const StringRef Line : split(Lines.trim(), '\n'))
    Text += ("  " + Line + "\n").str();
  return Text;
}

void optsched::withCode(StringRef Cpu, StringRef Body, Visitor Visit) {
  InitializeAllTargets();
  InitializeAllTargetMCs();
  const char *Arch = Cpu.starts_with("cortex-m") ? "thumbv7em-none-eabihf"
                     : Cpu.starts_with("cortex") ? "aarch64"
                     : Cpu.starts_with("sifive") ? "riscv64"
                     : Cpu.starts_with("gfx")    ? "amdgcn"
                                                 : "x86_64";
  initializeAnalysis(*PassRegistry::getPassRegistry());
  initializeCodeGen(*PassRegistry::getPassRegistry());
  std::string Error;
#if LLVM_VERSION_MAJOR >= 22
  using Machine = TargetMachine;
  const Triple Name(Arch);
#else
  using Machine = LLVMTargetMachine;
  const std::string Name = Arch;
#endif
  const std::unique_ptr<Machine> TM(
      static_cast<Machine *>(TargetRegistry::lookupTarget(Name, Error)
                                 ->createTargetMachine(Name, Cpu, "", {}, {})));

  const std::string Text =
      "--- |\n" + indented(Declarations) +
      "...\n---\nname: f\ntracksRegLiveness: true\nbody: |\n" + indented(Body);
  LLVMContext Context;
  const std::unique_ptr<MIRParser> Parser =
      createMIRParser(MemoryBuffer::getMemBuffer(Text), Context);
  const std::unique_ptr<Module> M = Parser->parseIRModule();
  M->setDataLayout(TM->createDataLayout());
  legacy::PassManager Passes;
  auto *Functions = new MachineModuleInfoWrapperPass(TM.get());
  auto *Visiting = new VisitingPass(Visit);
  Passes.add(Functions);
  Passes.add(createBasicAAWrapperPass());
  Passes.add(Visiting);
  ASSERT_FALSE(Parser->parseMachineFunctions(*M, Functions->getMMI()));
  Passes.run(*M);
  EXPECT_EQ(Visiting->Visits, 1);
}

void optsched::withModel(StringRef Body,
                         function_ref<void(ExtractedFunction &)> Visit,
                         StringRef Cpu) {
  withCode(Cpu, Body, [&](const MachineSchedContext &Context) {
    const StockNotes Notes;
    ExtractedFunction Code = extractFunction(
        Context, Notes, CodeTarget::create(Context, {}), /*WithRegions=*/true);
    for (RegionId Id = 0; Id < Code.Regions.size(); ++Id)
      extractGraph(Code, Id, {});
    Visit(Code);
  });
}

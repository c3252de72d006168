//===- FormRunTest.cpp - A copy compiles its one function -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host/FormRun.h"
#include "Host/Compat.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Pass.h"
#include "llvm/Support/SourceMgr.h"

#include <gtest/gtest.h>
#include <unistd.h>

using namespace llvm;
using namespace optsched;

namespace {
/// An optional pass that prints the module's own functions as it meets them.
struct NamePrinter : FunctionPass {
  static inline char Id = 0;
  explicit NamePrinter(StringRef Subject = "")
      : FunctionPass(Id), Subject(Subject) {}

  bool runOnFunction(Function &F) override {
    if (F.getName() == Subject)
      headForScheduler(F);
    if (!skipFunction(F) && F.hasExternalLinkage())
      errs() << F.getName();
    return false;
  }

  StringRef Subject;
};

/// It ends a run of function passes.
struct Separator : ModulePass {
  static inline char Id = 0;
  Separator() : ModulePass(Id) {}

  bool runOnModule(Module &) override {
    errs() << "/";
    return false;
  }
};
} // namespace

[[noreturn]] static void printThreeRuns(StringRef Subject) {
  LLVMContext Context;
  SMDiagnostic Error;
  const std::unique_ptr<Module> M =
      parseAssemblyString("define void @a() { ret void }\n"
                          "define void @b() { ret void }\n"
                          "define void @c() { ret void }",
                          Error, Context);
  legacy::PassManager Passes;
  for (const StringRef Own : {Subject, StringRef(), StringRef()}) {
    Passes.add(new NamePrinter(Own));
    Passes.add(new Separator());
  }
  Passes.run(*M);
  _exit(0);
}

TEST(FormRun, LaterPassesMeetNoOtherFunction) {
  const testing::ExitedWithCode Ends(0);
  EXPECT_EXIT(printThreeRuns("a"), Ends, "^a/a/a/$");
  EXPECT_EXIT(printThreeRuns("b"), Ends, "^ab/b/b/$");
  EXPECT_EXIT(printThreeRuns("c"), Ends, "^abc/c/c/$");
}

[[noreturn]] static void printPromotions(const std::string &Constant) {
  LLVMContext Context;
  SMDiagnostic Error;
  const std::unique_ptr<Module> M = parseAssemblyString(
      "define void @f(ptr %p) { store " + Constant + ", ptr %p\nret void }",
      Error, Context);
  headForScheduler(*M->getFunction("f"));
  for (const StringRef Pass : {Aarch64PromotionPass, RiscvPromotionPass})
    errs() << Context.getOptPassGate().shouldRunPass(Pass, "module ()");
  _exit(0);
}

TEST(FormRun, ConstantsArePromotedOnlyWhereThereAreAny) {
  const testing::ExitedWithCode Ends(0);
  EXPECT_EXIT(printPromotions("<2 x i32> <i32 1, i32 2>"), Ends, "^00$");
  EXPECT_EXIT(printPromotions("[1 x <2 x i32>] [<2 x i32> <i32 1, i32 2>]"),
              Ends, "^10$");
  EXPECT_EXIT(printPromotions("double 0.25"), Ends, "^01$");
}

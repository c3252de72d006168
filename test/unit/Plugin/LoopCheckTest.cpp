//===- LoopCheckTest.cpp - Wrong pipelines are refused --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Check/LoopCheck.h"
#include "Loops/LoopForm.h"
#include "Loops/MachineLoop.h"
#include "MachineCode.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/SourceMgr.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace optsched;

constexpr StringRef SquaresInIr = R"(
target triple = "aarch64"
define i32 @f(ptr %out, ptr %in, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i32, ptr %in, i64 %i
  %x = load i32, ptr %from
  %square = mul i32 %x, %x
  %to = getelementptr i32, ptr %out, i64 %i
  store i32 %square, ptr %to
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %square
})";

/// The checker's verdict, once \p Spoil has had the guard and the twin.
static std::string
verdictOnTwin(std::string_view Form,
              function_ref<void(BranchInst &, BasicBlock &)> Spoil) {
  LLVMContext Context;
  SMDiagnostic Error;
  const std::unique_ptr<Module> M =
      parseAssemblyString(SquaresInIr, Error, Context);
  Function &F = *M->getFunction("f");
  prepareLoops(F, Form);
  auto &Choice = cast<BranchInst>(*F.getEntryBlock().getTerminator());
  Spoil(Choice, *Choice.getSuccessor(0));
  return checkTwins(F).message();
}

TEST(TwinCheck, ProvesBothForms) {
  for (const std::string_view Form : {PipelinedForm, SplitForm})
    EXPECT_EQ(verdictOnTwin(Form,
                            [](BranchInst &, BasicBlock &Twin) {
                              EXPECT_TRUE(markOf(Twin)->LoadsPassStores);
                            }),
              "");
}

TEST(TwinCheck, RefusesAGuardThatIsOneByteShort) {
  EXPECT_EQ(verdictOnTwin(
                PipelinedForm,
                [](BranchInst &Choice, BasicBlock &) {
                  Use &Width =
                      cast<ICmpInst>(Choice.getCondition())->getOperandUse(1);
                  Width = ConstantInt::get(
                      Width->getType(),
                      cast<ConstantInt>(Width)->getValue() - 1);
                }),
            "a guard does not keep loads from stores");
}

TEST(TwinCheck, RefusesAStoresPointerThatStartsElsewhere) {
  EXPECT_EQ(verdictOnTwin(SplitForm,
                          [](BranchInst &, BasicBlock &Twin) {
                            PHINode &Own = *std::next(Twin.phis().begin());
                            Own.setIncomingValue(
                                0, ConstantInt::get(Own.getType(), 1));
                          }),
            "a loop is not shown to be the same as its twin");
}

constexpr StringRef SquaresInMir = R"(
bb.0:
  liveins: $x0, $x1
  %0:gpr64common = COPY $x0
  %1:gpr64common = COPY $x1
bb.1 (%ir-block.loop):
  %2:gpr64common = PHI %0, %bb.0, %5, %bb.1
  %3:gpr32 = LDRWroX %1, %2, 0, 1 :: (load (s32) from %ir.shared)
  %4:gpr32 = MADDWrrr %3, %3, $wzr
  STRWroX %4, %0, %2, 0, 1 :: (store (s32) into %ir.escaped)
  %5:gpr64common = SUBSXri %2, 1, 0, implicit-def $nzcv
  Bcc 1, %bb.1, implicit $nzcv
bb.2:
  $w0 = COPY %4
  RET_ReallyLR implicit $w0
)";

static std::string
verdictOnTurns(const Overlap &Turns, bool LoadsPassStores,
               function_ref<void(MachineFunction &)> Spoil = {}) {
  std::string Verdict;
  withCode("cortex-a55", SquaresInMir, [&](const MachineSchedContext &Context) {
    MachineFunction &MF = *Context.MF;
    markLoop(MF.getFunction().back(), {1, /*IsTwin=*/true, LoadsPassStores});
    const MachineLoopBody Loop = findLoop(MF, 1).value();
    ASSERT_TRUE(fits(Loop, Turns));
    Verdict = checkTurns(*Loop.Block, [&] {
                expandLoop(Loop, Turns);
                if (Spoil)
                  Spoil(MF);
              }).message();
  });
  return Verdict;
}

/// The store is two turns behind the load.
static Overlap threeStages() { return {{2, 1, 0, 3, 4}, {0, 1, 2, 0, 0}}; }

TEST(TurnCheck, ProvesThreeStages) {
  EXPECT_EQ(
      verdictOnTurns(threeStages(), true,
                     [](MachineFunction &MF) { EXPECT_EQ(MF.size(), 7U); }),
      "");
}

TEST(TurnCheck, RefusesALoadAheadOfAStoreWithoutAGuard) {
  EXPECT_EQ(verdictOnTurns(threeStages(), false),
            "a load has passed a store that it may need");
  EXPECT_EQ(verdictOnTurns({{2, 0, 1, 3, 4}, {0, 0, 1, 0, 0}}, false), "");
}

TEST(TurnCheck, RefusesAReaderAheadOfItsValue) {
  EXPECT_NE(verdictOnTurns({{1, 0, 2, 3, 4}, {0, 0, 0, 0, 0}}, true), "");
}

TEST(TurnCheck, RefusesALostStoreInAnyBlock) {
  for (int Number = 0; Number < 3; ++Number) {
    const std::string Verdict =
        verdictOnTurns(threeStages(), true, [&](MachineFunction &MF) {
          std::vector<MachineInstr *> Stores;
          for (MachineBasicBlock &Block : MF)
            append_range(Stores, make_filter_range(make_pointer_range(Block),
                                                   [](const MachineInstr *MI) {
                                                     return MI->mayStore();
                                                   }));
          Stores.at(Number)->eraseFromParent();
        });
    EXPECT_TRUE(Verdict.starts_with("other instructions run")) << Verdict;
  }
}

TEST(TurnCheck, RefusesAnAddedLoadThatNothingReads) {
  const std::string Verdict =
      verdictOnTurns(threeStages(), true, [](MachineFunction &MF) {
        MachineBasicBlock &Prologue = *MF.front().getSingleSuccessor();
        MachineInstr &Load = *find_if(
            Prologue, [](const MachineInstr &MI) { return MI.mayLoad(); });
        MachineOperand &Result =
            MF.cloneMachineInstrBundle(Prologue, Load, Load).getOperand(0);
        Result.setReg(MF.getRegInfo().cloneVirtualRegister(Result.getReg()));
      });
  EXPECT_TRUE(Verdict.starts_with("other instructions run")) << Verdict;
}

TEST(TurnCheck, RefusesTheResultOfAnotherTurn) {
  EXPECT_EQ(verdictOnTurns(threeStages(), true,
                           [](MachineFunction &MF) {
                             MF.back().front().getOperand(1).setReg(
                                 Register::index2VirtReg(0));
                           }),
            "a loop has another result after 1 turns");
}

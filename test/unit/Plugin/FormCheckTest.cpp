//===- FormCheckTest.cpp - Wrong forms are refused ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Check/FormCheck.h"
#include "Check/FlagCheck.h"
#include "Forms/Forms.h"
#include "Forms/MachineEdits.h"
#include "Machine/X86Instructions.h"
#include "MachineCode.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SourceMgr.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace optsched;

/// A sum of four limbs, stored over its first operand.
static std::string sumInPlace() {
  std::string Text = "target triple = \"x86_64\"\n"
                     "define i128 @f(ptr %a, ptr %b, i1 %in) {\n"
                     "%c0 = zext i1 %in to i128\n";
  for (int I = 0; I < 4; ++I)
    Text += formatv(R"(%p{0} = getelementptr i64, ptr %a, i64 {0}
%q{0} = getelementptr i64, ptr %b, i64 {0}
%x{0} = load i64, ptr %p{0}
%y{0} = load i64, ptr %q{0}
%u{0} = zext i64 %x{0} to i128
%v{0} = zext i64 %y{0} to i128
%s{0} = add i128 %u{0}, %v{0}
%t{0} = add i128 %s{0}, %c{0}
%r{0} = trunc i128 %t{0} to i64
store i64 %r{0}, ptr %p{0}
%c{1} = lshr i128 %t{0}, 64
)",
                    I, I + 1)
                .str();
  return Text + "ret i128 %c4\n}";
}

/// The checker's verdict on the form "rows", once \p Spoil has had it.
static std::string verdictOnRows(function_ref<void(Function &)> Spoil) {
  LLVMContext Context;
  SMDiagnostic Error;
  const std::unique_ptr<Module> M =
      parseAssemblyString(sumInPlace(), Error, Context);
  Function &F = *M->getFunction("f");
  return checkForm(F, 64,
                   [&] {
                     applyForm(F, "rows");
                     Spoil(F);
                   })
      .message();
}

template <typename Kind> static Kind &nth(Function &F, int Number) {
  return cast<Kind>(*find_if(instructions(F), [&](const Instruction &I) {
    return isa<Kind>(I) && Number-- == 0;
  }));
}

TEST(FormCheck, ProvesAChain) {
  EXPECT_EQ(verdictOnRows([](Function &F) {
              EXPECT_EQ(count_if(instructions(F),
                                 [](const Instruction &I) {
                                   return isa<IntrinsicInst>(I);
                                 }),
                        4);
            }),
            "");
}

TEST(FormCheck, RefusesALostCarry) {
  for (int Link = 0; Link < 4; ++Link)
    EXPECT_EQ(verdictOnRows([&](Function &F) {
                Use &Carry = nth<IntrinsicInst>(F, Link).getArgOperandUse(0);
                Carry = Constant::getNullValue(Carry->getType());
              }),
              "an operand of a store is not shown to be the same");
}

TEST(FormCheck, RefusesALoadThatPassesAStoreWhichMayChangeIt) {
  EXPECT_EQ(verdictOnRows([](Function &F) {
              auto &Store = nth<StoreInst>(F, 0);
              Store.moveAfter(&nth<IntrinsicInst>(F, 1));
            }),
            "a load has passed a store");
}

TEST(FormCheck, RefusesANewSelection) {
  EXPECT_EQ(verdictOnRows([](Function &F) {
              SelectInst::Create(F.getArg(2), F.getArg(0), F.getArg(1))
                  ->insertAfter(&nth<StoreInst>(F, 0));
            }),
            "it adds a select");
}

TEST(FormCheck, RefusesANewPromise) {
  EXPECT_EQ(verdictOnRows([](Function &F) {
              nth<GetElementPtrInst>(F, 2).setIsInBounds();
            }),
            "a getelementptr has become another operation");
}

constexpr StringRef TwoChains = R"(
bb.0:
  liveins: $rdi, $rsi
  %0:gr64 = COPY $rdi
  %1:gr64 = COPY $rsi
  %2:gr64 = ADD64rr %0, %1, implicit-def $eflags
  %3:gr64 = ADC64rr %0, %0, implicit-def $eflags, implicit $eflags
  %4:gr64 = ADC64rr %1, %1, implicit-def $eflags, implicit $eflags
  %5:gr64 = ADC64ri32 %1, 0, implicit-def dead $eflags, implicit $eflags
  %6:gr64 = ADD64rr %2, %1, implicit-def $eflags
  %7:gr64 = ADC64rr %3, %6, implicit-def $eflags, implicit $eflags
  %8:gr64 = ADC64rr %4, %7, implicit-def $eflags, implicit $eflags
  %9:gr64 = ADC64rr %5, %8, implicit-def dead $eflags, implicit $eflags
  $rax = COPY %9
  RET 0, $rax
)";

/// The verdict on the paired chains, once the first \p Old has become \p New.
static std::string verdictOnPair(StringRef Old, StringRef New) {
  std::string Verdict;
  withCode("skylake", TwoChains, [&](const MachineSchedContext &Context) {
    MachineFunction &MF = *Context.MF;
    Verdict = checkMachineEdits(MF, [&] {
                pairChains(MF.front());
                EXPECT_EQ(count_if(MF.front(), isAdox), 4);
                find_if(MF.front(), [&](const MachineInstr &MI) {
                  return opcodeName(MI) == Old;
                })->setDesc(opcodeNamed(MF, New));
              }).message();
  });
  return Verdict;
}

TEST(FlagCheck, TellsTheCarryFlagFromTheOverflowFlag) {
  EXPECT_EQ(verdictOnPair("ADOX64rr", "ADOX64rr"), "");
  EXPECT_NE(verdictOnPair("ADOX64rr", "ADCX64rr"), "");
  EXPECT_NE(verdictOnPair("ADCX64rr", "ADOX64rr"), "");
  // It would take the right carry, but spoil the other chain's.
  EXPECT_NE(verdictOnPair("ADCX64rr", "ADC64rr"), "");
  // It clears neither flag.
  EXPECT_NE(verdictOnPair("TEST64rr", "CMP64rr"), "");
}

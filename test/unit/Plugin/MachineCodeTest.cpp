//===- MachineCodeTest.cpp - The parts that read machine code -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MachineCode.h"
#include "Lower/Apply.h"
#include "Trial/CodeMeter.h"
#include "optsched/Config/Config.h"
#include "optsched/Support/Archive.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/TargetInstrInfo.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace optsched;

/// Only a block that carries a dependence is timed as a loop.
constexpr const char *LoopEnd =
    "$r10 = DEC64r $r10, implicit-def dead $eflags\nJMP_1 %bb.0";

/// The cycles of a block that runs \p Instructions, over and over if it \p
/// Loops.
static double cyclesOf(StringRef Cpu, const std::string &Instructions,
                       bool Loops) {
  double Cycles = -1;
  withCode(Cpu,
           "bb.0:\nliveins: " +
               std::string(Cpu.starts_with("cortex")
                               ? "$d0, $d1"
                               : "$rax, $rcx, $rsi, $r10") +
               "\n" + Instructions + (Loops ? LoopEnd : ""),
           [&](const MachineSchedContext &Context) {
             CoreModel Core = CoreModel::allFor(*Context.MF).front();
             Cycles = estimateCycles(Context.MF->front(), Core).Modelled;
           });
  return Cycles;
}

static std::string multiply(const char *To, const char *From) {
  return concat("$", To, " = IMUL64rri32 $", From,
                ", 3, implicit-def dead $eflags\n");
}

// Intel gives Skylake's multiply a latency of 3, and one port.
TEST(CycleEstimate, ALoopTakesItsCarriedChainOrItsBusiestPort) {
  const std::string Step = multiply("rax", "rax");
  EXPECT_EQ(cyclesOf("skylake", Step + Step, /*Loops=*/true), 6);
  const std::string Free = multiply("rax", "rsi");
  EXPECT_EQ(cyclesOf("skylake", Free + Free, /*Loops=*/true), 2);
  EXPECT_EQ(cyclesOf("skylake", Step + multiply("rcx", "rcx"), /*Loops=*/true),
            3);
}

static std::string repeat(const std::string &Instructions, size_t Times) {
  return join(std::vector(Times, Instructions), "");
}

TEST(CycleEstimate, SerialisedChainsCostMoreThanInterleavedOnes) {
  // A chain is longer than the core's scheduler.
  constexpr size_t Length = 200;
  std::string Serialised, Interleaved, Step;
  for (const char *Chain : {"rax", "rcx", "rdx", "rdi", "r8", "r9"}) {
    Serialised +=
        multiply(Chain, "rsi") + repeat(multiply(Chain, Chain), Length);
    Interleaved += multiply(Chain, "rsi");
    Step += multiply(Chain, Chain);
  }
  Interleaved += repeat(Step, Length);
  EXPECT_GT(cyclesOf("x86-64-v3", Serialised, /*Loops=*/true),
            1.1 * cyclesOf("x86-64-v3", Interleaved, /*Loops=*/true));
}

TEST(CycleEstimate, AFoldedLoadDoesNotLengthenAChain) {
  const std::string Add =
      "$rax = ADD64rr $rax, $rcx, implicit-def dead $eflags\n";
  const std::string Folded = "$rax = ADD64rm $rax, $rsi, 1, $noreg, 0, $noreg, "
                             "implicit-def dead $eflags\n";
  EXPECT_EQ(cyclesOf("skylake", Add + Folded, /*Loops=*/true), 2);
}

// By the clock, a Zen 5 issues such an instruction as quickly as a no-op.
TEST(CycleEstimate, AnIndexedCarryTakesAnExtraSlotOnlyOnIntel) {
  const auto SlotsOf = [](const char *Index) {
    std::vector<double> Slots;
    withCode(
        "x86-64",
        concat("bb.0:\nliveins: $rax, $rcx, $rsi, $eflags\nADC64mr $rsi, 1, ",
               Index,
               ", 0, $noreg, $rax, implicit-def $eflags, implicit $eflags\n"),
        [&](const MachineSchedContext &Context) {
          for (CoreModel &Core : CoreModel::allFor(*Context.MF))
            Slots.push_back(estimateCycles(Context.MF->front(), Core).Slots);
        });
    return Slots;
  };
  const std::vector<double> Plain = SlotsOf("$noreg");
  ASSERT_EQ(Plain.size(), 2U);
  EXPECT_EQ(SlotsOf("$rcx"), (std::vector{Plain[0] + 1, 1.0}));
}

// LLVM's model has one start in every third cycle.
TEST(CycleEstimate, AZenStartsAWideProductInEachCycle) {
  const std::string Product =
      "$rax = MOV64rr $rsi\nMUL64r $rcx, implicit-def $rax, implicit-def $rdx, "
      "implicit-def dead $eflags, implicit $rax\n";
  EXPECT_EQ(cyclesOf("znver4", repeat(Product, 8), /*Loops=*/true), 8);
}

TEST(CycleEstimate, ARenamedMoveDoesNotLengthenAChain) {
  EXPECT_EQ(cyclesOf("skylake",
                     multiply("rcx", "rax") + "$rax = MOV64rr $rcx\n",
                     /*Loops=*/true),
            3);
}

TEST(CycleEstimate, AnInOrderCoreWaitsOutEachStall) {
  const std::string First = "$d0 = FADDDrr $d0, $d0, implicit $fpcr\n";
  const std::string Second = "$d1 = FADDDrr $d1, $d1, implicit $fpcr\n";
  // An addition takes 4 cycles, and two issue together. The last starts in
  // cycle 4 or 8, and counts for three more.
  EXPECT_EQ(
      cyclesOf("cortex-a55", First + Second + First + Second, /*Loops=*/false),
      7);
  EXPECT_EQ(
      cyclesOf("cortex-a55", First + First + Second + Second, /*Loops=*/false),
      11);
}

TEST(CycleEstimate, EveryCorrectionIsTheFirstForSomeOpcode) {
  withCode("x86-64", "bb.0:\nRET 0", [](const MachineSchedContext &Context) {
    const TargetInstrInfo &TII = *Context.MF->getSubtarget().getInstrInfo();
    for (const X86Core &Core : x86CoresFor("generic")) {
      SmallPtrSet<const Correction *, 16> Found;
      for (const unsigned Opcode : seq(0U, TII.getNumOpcodes()))
        Found.insert(findCorrection(Core, TII.getName(Opcode)));
      for (const Correction &Own : Core.Corrections)
        EXPECT_TRUE(Found.contains(&Own)) << Own.Opcodes;
    }
  });
}

TEST(CodeTarget, JudgesByTimeOnX86AndInOrderUnlessToldOtherwise) {
  const auto JudgesByTime = [](StringRef Cpu, const std::string &SchedIni = "",
                               bool IsForSize = false) {
    Config Keys;
    EXPECT_TRUE(parseSchedIni(SchedIni, "test", Keys));
    const Options Opts = *optionsOf(Keys);
    bool Judges = false;
    withCode(Cpu, "bb.0:", [&](const MachineSchedContext &Context) {
      if (IsForSize)
        Context.MF->getFunction().addFnAttr(Attribute::OptimizeForSize);
      const StockNotes Notes;
      const ExtractedFunction Code =
          extractFunction(Context, Notes, CodeTarget::create(Context, Opts),
                          /*WithRegions=*/false);
      Judges = Code.Target->tolerance(Code.Model, Opts.Trade).JudgesByTime;
    });
    return Judges;
  };
  for (const char *Cpu : {"x86-64", "atom", "cortex-a55", "sifive-u74"}) {
    EXPECT_TRUE(JudgesByTime(Cpu)) << Cpu;
    EXPECT_FALSE(JudgesByTime(Cpu, "TRADE_SPILLS_PERCENT 0")) << Cpu;
    EXPECT_FALSE(JudgesByTime(Cpu, "", /*IsForSize=*/true)) << Cpu;
  }
  for (const char *Cpu : {"cortex-a72", "sifive-p670", "gfx906"})
    EXPECT_FALSE(JudgesByTime(Cpu)) << Cpu;
}

constexpr const char *Sum = R"(
bb.0:
liveins: $rdi, $rsi
%0:gr64 = COPY $rdi
%1:gr64 = COPY $rsi
bb.1:
%2:gr64 = LEA64r %0, 1, $noreg, 7, $noreg
%3:gr64 = LEA64r %2, 1, $noreg, 1, $noreg
bb.2:
$rax = COPY %1
$rdx = COPY %3
RET 0, $rax, $rdx
)";

TEST(FunctionModel, AValueKeepsItsIdentityFromRegionToRegion) {
  withModel(Sum, [](ExtractedFunction &Code) {
    const std::vector<RegionModel> &Regions = Code.Model.Regions;
    ASSERT_EQ(Regions.size(), 3U);
    const CrossingId Second = Regions[0].Crossings[Regions[0].Code.Defs[1][0]];
    EXPECT_EQ(Regions[1].Code.Banks[0].LiveThrough, 1);
    EXPECT_EQ(Regions[1].Crossings[Regions[1].Code.Defs[0][0]], NotCrossing);
    EXPECT_EQ(Regions[2].Crossings[Regions[2].Code.Uses[0][0]], Second);
  });
}

TEST(FunctionModel, ArithmeticDependsOnATestOfTheStatus) {
  withModel(R"(
bb.0:
%0:gr64 = IMPLICIT_DEF
%1:fr64 = IMPLICIT_DEF
VSTMXCSR %0, 1, $noreg, 0, $noreg, implicit $mxcsr
%2:fr64 = nofpexcept VMULSDrr %1, %1, implicit $mxcsr
RET 0, implicit %2
)",
            [](ExtractedFunction &Code) {
              EXPECT_TRUE(any_of(Code.Model.Regions[0].Limits.Dependences,
                                 [](const Dependence &D) {
                                   return D.From == 2 && D.To == 3;
                                 }));
            });
}

TEST(Schedule, FitsTheSameCodeInAnotherCompileAndNoOther) {
  std::string Stored;
  withModel(Sum, [&](ExtractedFunction &Code) {
    Stored =
        serialize(Schedule{{{0, Code.Model.Regions[0].Fingerprint, {1, 0}}}});
  });
  const auto FitsWith = [&](StringRef Old, StringRef New) {
    SmallVector<StringRef> Around;
    StringRef(Sum).split(Around, Old);
    bool Fits = false;
    withModel(join(Around, New), [&](ExtractedFunction &Code) {
      Fits = static_cast<bool>(
          checkSchedule(Code, *deserialize<Schedule>(Stored)));
    });
    return Fits;
  };
  EXPECT_TRUE(FitsWith("%1", "%9"));
  EXPECT_TRUE(FitsWith(", 7,", ", 8,"));
  EXPECT_FALSE(FitsWith("$rsi", "$rcx"));
}

//===- EditCheckTest.cpp - Wrong edits are refused ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each test has a right edit beside the wrong ones, so that refusing everything
// does not pass.
//
//===----------------------------------------------------------------------===//

#include "Check/Check.h"
#include "Lower/Apply.h"
#include "MachineCode.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace optsched;

static std::string verdictOf(const Status &Checked) {
  return Checked ? "legal" : Checked.message();
}

static std::string judge(StringRef Body, const Rewrite &Edit,
                         StringRef Cpu = "skylake") {
  std::string Verdict;
  withModel(
      Body,
      [&](ExtractedFunction &Code) {
        Verdict = verdictOf(checkSchedule(
            Code, {{}, {Edit}, fingerprintOfSteps(stepsOf(Code, {}))}));
      },
      Cpu);
  return Verdict;
}

/// Needs neither a graph nor a plan.
static std::string judgeEdits(StringRef Body, const Edits &List,
                              StringRef Cpu = "skylake") {
  std::string Verdict;
  withCode(Cpu, Body, [&](const MachineSchedContext &Context) {
    const Result<CodeCopy> Edited = Editor(Context).tryOnCopy(List);
    Verdict =
        verdictOf(Edited ? checkCode(Context, *Edited) : Edited.failure());
  });
  return Verdict;
}

static Edit edit(EditKind Kind, std::vector<uint32_t> Arguments,
                 std::string Name = "") {
  return {Purpose::Reorder, Kind, std::move(Arguments), std::move(Name)};
}

static Rewrite moveBefore(StepId Mover, StepId Before) {
  return {Purpose::Sink, {Mover}, Before};
}

static Rewrite repeatFor(StepId Original, StepId Reader) {
  return {Purpose::Recompute, {Original}, Reader, {Reader}};
}

constexpr const char *OtherMemory =
    "a load would find its memory changed or unmapped";
constexpr const char *SecondFetch =
    "memory that another thread may write would be loaded again";
constexpr const char *Unguarded =
    "an instruction that may trap would run before its guard";
constexpr const char *OtherModes =
    "an instruction would pass a change or a test of the modes";

static std::string misreads(const std::string &Opcode) {
  return Opcode + " would read another value";
}

static std::string stays(const std::string &Opcode) {
  return Opcode + " may be neither moved nor repeated here";
}

// The comments number the steps. Each block's end is one more.
constexpr const char *Branching = R"(
bb.0:
liveins: $rdi, $rsi
%0:gr64 = COPY $rdi                                     ; 0
%1:gr64 = COPY $rsi                                     ; 1
%2:gr64_nosp = LEA64r %1, 1, $noreg, 7, $noreg               ; 2
%3:gr64_nosp = MOV64rm %0, 1, $noreg, 0, $noreg :: (load (s64) from %ir.local) ; 3
TEST64rr %0, %0, implicit-def $eflags                   ; 4
JCC_1 %bb.2, 4, implicit $eflags                        ; 5
bb.1:
%4:gr64 = LEA64r %2, 1, %3, 0, $noreg                   ; 7
%5:gr64_nosp = MOV64rm %0, 1, $noreg, 8, $noreg :: (load (s64)) ; 8
%6:gr32 = MOV32r0 implicit-def dead $eflags             ; 9
%1:gr64 = LEA64r %4, 1, %5, 0, $noreg                   ; 10
MOV32mr %1, 1, $noreg, 0, $noreg, %6 :: (store (s32))   ; 11
bb.2:
$rax = LEA64r %1, 1, %2, 0, $noreg                      ; 13
$rdx = COPY %3                                          ; 14
RET 0, $rax, $rdx
)";

TEST(RewriteCheck, AHoistStaysBelowItsOperandsAndOffLiveFlags) {
  EXPECT_EQ(judge(Branching, moveBefore(7, 4)), "legal");
  EXPECT_EQ(judge(Branching, moveBefore(7, 3)), misreads("LEA64r"));
  EXPECT_EQ(judge(Branching, moveBefore(9, 4)), "legal");
  EXPECT_EQ(judge(Branching, moveBefore(9, 5)), misreads("JCC_1"));
  EXPECT_EQ(judge(Branching, moveBefore(7, 6)),
            "an instruction would be outside the body of its block");
}

TEST(RewriteCheck, ALoadNeverRunsWhereItDidNot) {
  EXPECT_EQ(judge(Branching, moveBefore(8, 4)),
            "a load would run where it did not");
}

TEST(RewriteCheck, ASinkReachesAllItsReaders) {
  EXPECT_EQ(judge(Branching, moveBefore(2, 4)), "legal");
  EXPECT_EQ(judge(Branching, moveBefore(2, 7)), misreads("LEA64r"));
}

TEST(RewriteCheck, ARepeatSeesTheSameOperandsAndMemory) {
  EXPECT_EQ(judge(Branching, repeatFor(2, 7)), "legal");
  EXPECT_EQ(judge(Branching, repeatFor(2, 13)), misreads("LEA64r"));
  EXPECT_EQ(judge(Branching, repeatFor(3, 7)), "legal");
  EXPECT_EQ(judge(Branching, repeatFor(3, 14)), OtherMemory);
}

TEST(RewriteCheck, StepsMustExist) {
  for (const Rewrite &Edit :
       {moveBefore(99, 4), moveBefore(2, 99), moveBefore(6, 4), Rewrite()})
    EXPECT_EQ(judge(Branching, Edit),
              "a rewrite names a step that does not exist");
}

TEST(RewriteCheck, ARepeatStartsWithTheFirstWriteOfItsValue) {
  constexpr const char *Pair = R"(
bb.0:
undef %0.sub0:vreg_64 = V_MOV_B32_e32 1, implicit $exec
%0.sub1:vreg_64 = V_MOV_B32_e32 2, implicit $exec
S_NOP 0, implicit %0.sub0
S_ENDPGM 0, implicit %0.sub1
)";
  EXPECT_EQ(judge(Pair, repeatFor(0, 2), "gfx906"), "legal");
  EXPECT_EQ(judge(Pair, repeatFor(1, 3), "gfx906"),
            "a value would start with a write to a part of it");
}

/// Sinks \p Mover, which writes %1, past \p Passed. The default ends a region.
static std::string
judgePassing(const std::string &Mover,
             const std::string &Passed = "CFI_INSTRUCTION def_cfa_offset 8") {
  return judge("bb.0:\nliveins: $rdi, $xmm0\n%0:gr64 = COPY $rdi\n"
               "%2:fr64 = COPY $xmm0\n" +
                   Mover + "\n" + Passed + "\nKILL %1\nRET 0",
               moveBefore(2, 4));
}

static std::string loadThatIs(const std::string &How) {
  return "%1:gr64 = MOV64rm %0, 1, $noreg, 0, $noreg :: (" + How + " (s64))";
}

TEST(RewriteCheck, NothingVolatileAtomicOrStrictMoves) {
  EXPECT_EQ(judgePassing(loadThatIs("load")), "legal");
  for (const char *How : {"volatile load", "load unordered", "load acquire"})
    EXPECT_EQ(judgePassing(loadThatIs(How)), stays("MOV64rm")) << How;
  const std::string Square = "VMULSDrr %2, %2, implicit $mxcsr";
  EXPECT_EQ(judgePassing("%1:fr64 = nofpexcept " + Square), "legal");
  EXPECT_EQ(judgePassing("%1:fr64 = " + Square), stays("VMULSDrr"));
}

static std::string loadFrom(const std::string &Object) {
  return "%1:gr64 = MOV64rm %0, 1, $noreg, 0, $noreg :: (load (s64) from " +
         Object + ")";
}

static std::string callOf(const std::string &Callee) {
  return Callee + ", csr_64, implicit $rsp, implicit $ssp";
}

constexpr const char *Assembly = "INLINEASM &nop, 1";

TEST(RewriteCheck, OnlyMemoryThatNoOtherThreadWritesIsLoadedAgain) {
  const auto Repeating = [](const std::string &Object) {
    return judge("bb.0:\nliveins: $rdi\n%0:gr64 = COPY $rdi\n" +
                     loadFrom(Object) + "\nKILL %1\nKILL %1\nRET 0",
                 repeatFor(1, 3));
  };
  for (const char *Own : {"%ir.restrict", "%ir.local", "@table", "got"})
    EXPECT_EQ(Repeating(Own), "legal") << Own;
  for (const char *Shared :
       {"%ir.shared", "%ir.either", "%ir.escaped", "@pointer"})
    EXPECT_EQ(Repeating(Shared), SecondFetch) << Shared;
}

TEST(RewriteCheck, ALoadThatSinksIntoALoopIsRepeated) {
  const auto Sinking = [](const std::string &Object, StepId Before) {
    return judge("bb.0:\nliveins: $rdi\n%0:gr64 = COPY $rdi\n" +
                     loadFrom(Object) + R"(
bb.1:
TEST64rr %0, %0, implicit-def $eflags ; 3
JCC_1 %bb.1, 4, implicit $eflags
bb.2:
RET 0, implicit %1                    ; 6
)",
                 moveBefore(1, Before));
  };
  EXPECT_EQ(Sinking("%ir.shared", 6), "legal");
  EXPECT_EQ(Sinking("%ir.restrict", 3), "legal");
  EXPECT_EQ(Sinking("%ir.shared", 3), SecondFetch);
}

TEST(RewriteCheck, ALoadPassesNothingThatMayUnmapItsMemory) {
  const std::string Free = callOf("CALL64pcrel32 @free");
  EXPECT_EQ(judgePassing(loadFrom("constant-pool"), Free), "legal");
  for (const std::string &Load :
       {loadFrom("%ir.restrict"), loadFrom("@table"),
        loadThatIs("dereferenceable invariant load")}) {
    EXPECT_EQ(judgePassing(Load, callOf("CALL64pcrel32 @pure")), "legal");
    for (const std::string &Passed : {Free, callOf("CALL64r %0")})
      EXPECT_EQ(judgePassing(Load, Passed), OtherMemory) << Load << Passed;
    EXPECT_EQ(judgePassing(Load, Assembly), OtherModes) << Load;
  }
  EXPECT_EQ(judgePassing(loadThatIs("load"), "MFENCE"),
            "an instruction would pass one that is volatile, atomic or has "
            "unknown effects");
}

TEST(RewriteCheck, ArithmeticStaysBetweenChangesAndTestsOfTheModes) {
  const std::string Square =
      "%1:fr64 = nofpexcept VMULSDrr %2, %2, implicit $mxcsr";
  for (const char *Callee : {"&memcpy", "@tick"})
    EXPECT_EQ(judgePassing(Square, callOf(concat("CALL64pcrel32 ", Callee))),
              "legal");
  for (const char *Call :
       {"CALL64pcrel32 &fesetround", "CALL64pcrel32 @fetestexcept",
        "CALL64pcrel32 @pure", "CALL64r %0",
        "CALL64m $rip, 1, $noreg, @pointer, $noreg"})
    EXPECT_EQ(judgePassing(Square, callOf(Call)), OtherModes) << Call;
  EXPECT_EQ(judgePassing(Square, Assembly), OtherModes);
  EXPECT_EQ(judgePassing("%1:gr64 = LEA64r %0, 1, $noreg, 7, $noreg", Assembly),
            "legal");
}

/// Hoists \p Mover, which reads %0 and writes %1, from the block after
/// \p Between to the first. Each of \p Between is a block's successors,
/// behind a terminator that every target has and none can see through.
static std::string judgeHoisting(StringRef Cpu, const std::string &Class,
                                 const std::string &Mover,
                                 const std::vector<std::string> &Between) {
  std::string Body =
      "bb.0:\nsuccessors: %bb.1\n%0:" + Class + " = IMPLICIT_DEF\n";
  for (const auto [I, Successors] : enumerate(Between))
    Body += concat("bb.", I + 1, ":\nsuccessors: ", Successors,
                   "\nPATCHABLE_RET\n");
  Body += concat("bb.", Between.size() + 1, ":\n%1:", Class, " = ", Mover,
                 "\nKILL %1");
  const InstructionId Id = 2 * Between.size() + 2;
  return judgeEdits(
      Body, {edit(EditKind::Copy, {Id, 1}), edit(EditKind::Remove, {Id})}, Cpu);
}

TEST(RewriteCheck, WhatMayTrapRunsOnlyWhereItWasSureToRun) {
  const std::vector<std::string> Exit{"%bb.2, %bb.3", ""};
  const std::vector<std::string> Panic{"%bb.2, %bb.3", "%bb.2"};
  const std::vector<std::string> Spin{"%bb.1, %bb.2"};
  for (const auto &Way : {Exit, Panic, Spin})
    EXPECT_EQ(judgeHoisting("cortex-a55", "gpr64", "ADDXrr %0, %0", Way),
              "legal");
  for (const auto &[Cpu, Class, Mover] :
       {std::array{"skylake", "fr64",
                   "nofpexcept VMULSDrr %0, %0, implicit $mxcsr"},
        {"skylake", "gr64", "PDEP64rr %0, %0"},
        {"cortex-a55", "fpr64", "nofpexcept FMULDrr %0, %0, implicit $fpcr"},
        {"cortex-a55", "fpr128", "SQADDv4i32 %0, %0"},
        {"cortex-m7", "spr", "VMULS %0, %0, 14, $noreg"},
        {"cortex-m7", "rgpr", "t2SSAT 7, %0, 0, 14, $noreg"},
        {"sifive-u74", "fpr64", "nofpexcept FMIN_D %0, %0"},
        {"gfx906", "vgpr_32",
         "nofpexcept V_MUL_F32_e32 %0, %0, implicit $mode, implicit $exec"}}) {
    EXPECT_EQ(judgeHoisting(Cpu, Class, Mover, {}), "legal") << Mover;
    for (const auto &Way : {Exit, Panic, Spin})
      EXPECT_EQ(judgeHoisting(Cpu, Class, Mover, Way), Unguarded) << Mover;
  }
}

TEST(RewriteCheck, ABranchThatRejoinsGuardsNothing) {
  EXPECT_EQ(judge(R"(
bb.0:
%0:fr64 = IMPLICIT_DEF
JCC_1 %bb.2, 4, implicit undef $eflags             ; 1
bb.1:
bb.2:
%1:fr64 = nofpexcept VMULSDrr %0, %0, implicit $mxcsr ; 4
RET 0, implicit %1
)",
                  moveBefore(4, 1)),
            "legal");
}

TEST(RewriteCheck, DivisionsLabelsAndReadsOfModesNeverMove) {
  for (const auto &[Cpu, Class, Opcode, Operands] :
       {std::array{"cortex-m7", "rgpr", "t2SDIV", " %0, %0, 14, $noreg"},
        {"cortex-m7", "rgpr", "t2LDRpci_pic",
         " 0, 0 :: (load (s32) from constant-pool)"},
        {"cortex-m7", "gpr", "tPICADD", " undef %1, 0"},
        {"cortex-a55", "gpr64", "UDIVXr", " %0, %0"},
        {"cortex-a55", "gpr64", "MOVbaseTLS", ""},
        {"sifive-u74", "gpr", "REMU", " %0, %0"},
        {"sifive-u74", "gpr", "ReadFRM", " implicit $frm"},
        {"gfx906", "sreg_32", "S_GETREG_B32", " 1, implicit $mode"},
        {"gfx906", "sreg_64", "S_GETPC_B64_pseudo", ""},
        {"skylake", "vr64", "MMX_PABSBrr", " %0"}})
    EXPECT_EQ(judgeHoisting(Cpu, Class, concat(Opcode, Operands), {}),
              stays(Opcode));
}

TEST(OrderCheck, OnlyPlainArithmeticPassesAModeOrAStatus) {
  const auto Swapping = [](const std::string &First,
                           const std::string &Second) {
    return judgeEdits(
        "bb.0:\n%0:gr64 = IMPLICIT_DEF\n%2:fr64 = IMPLICIT_DEF\n" + First +
            "\n" + Second + "\nRET 0, implicit %1",
        {edit(EditKind::Order, {3, 2})});
  };
  const std::string Square =
      "%1:fr64 = nofpexcept VMULSDrr %2, %2, implicit $mxcsr";
  EXPECT_EQ(Swapping(Square, "INLINEASM &\"\", 1"), "legal");
  for (const char *Control :
       {Assembly, "VSTMXCSR %0, 1, $noreg, 0, $noreg, implicit $mxcsr"}) {
    EXPECT_EQ(Swapping("%1:gr64 = LEA64r %0, 1, $noreg, 7, $noreg", Control),
              "legal");
    EXPECT_EQ(Swapping(Square, Control), OtherModes);
    EXPECT_EQ(Swapping(Control, Square), OtherModes);
  }
}

TEST(RewriteCheck, LanesThatDidNotRunAreNotRead) {
  const auto SinkTo = [](const std::string &Reader) {
    return judge(R"(
bb.0:
liveins: $vgpr0, $sgpr0_sgpr1
%0:vgpr_32 = COPY $vgpr0
%1:sreg_64 = COPY $sgpr0_sgpr1
%2:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec
%3:sreg_64 = S_AND_SAVEEXEC_B64 %1, implicit-def $exec, implicit-def dead $scc, implicit $exec
S_NOP 0
%4:vgpr_32 = )" + Reader +
                     R"(, implicit $exec
S_ENDPGM 0, implicit %4
)",
                 moveBefore(2, 4), "gfx906");
  };
  EXPECT_EQ(SinkTo("V_NOT_B32_e32 %2"), "legal");
  EXPECT_EQ(SinkTo("V_MOV_B32_dpp undef %4, %2, 1, 15, 15, 0"),
            "an instruction would read lanes that were not computed");
}

TEST(RewriteCheck, AHoistPassesOnlyTheReturnOfLanesThatItRanFor) {
  const auto Hoisting = [](StepId Before, const std::string &Returning) {
    return judge(R"(
bb.0:
liveins: $vgpr0, $sgpr0_sgpr1
%0:vgpr_32 = COPY $vgpr0
%1:sreg_64 = COPY $sgpr0_sgpr1
%2:sreg_64 = COPY $exec, implicit-def $exec
%3:sreg_64 = S_AND_B64 %2, %1, implicit-def dead $scc
$exec = S_MOV_B64 %3
S_NOP 0
$exec = S_OR_B64 $exec, )" +
                     Returning +
                     R"(, implicit-def dead $scc
%4:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec
S_ENDPGM 0, implicit %4
)",
                 moveBefore(7, Before), "gfx906");
  };
  constexpr const char *OtherLanes = "an instruction would run for other lanes";
  EXPECT_EQ(Hoisting(2, "%2"), "legal");
  EXPECT_EQ(Hoisting(5, "%2"), OtherLanes);
  EXPECT_EQ(Hoisting(2, "%1"), OtherLanes);
}

TEST(OrderCheck, AccessesPassOnlyWhereLlvmSaysThatTheyAreApart) {
  const auto Swapping = [](const std::string &Stored,
                           const std::string &Loaded) {
    return judgeEdits(
        "bb.0:\n%0:gr64 = IMPLICIT_DEF\n"
        "MOV64mr %0, 1, $noreg, 0, $noreg, %0 :: (store (s64) into " +
            Stored + ")\n" + loadFrom(Loaded) + "\nRET 0",
        {edit(EditKind::Order, {2, 1})});
  };
  EXPECT_EQ(Swapping("%ir.shared", "%ir.restrict"), "legal");
  EXPECT_EQ(Swapping("%ir.shared", "%ir.shared + 8"), "legal");
  for (const char *Loaded : {"%ir.shared + 7", "%ir.either", "@pointer"})
    EXPECT_EQ(Swapping("%ir.shared", Loaded),
              "two accesses to the same memory would change places");
}

TEST(OrderCheck, AnUpdateInPlacePassesTheOtherHalfOfAStore) {
  const auto Swapping = [](const std::string &Updated) {
    return judgeEdits(
        "bb.0:\n%0:gr64 = IMPLICIT_DEF\n"
        "MOV64mr %0, 1, $noreg, 8, $noreg, %0 :: (store (s64) into %ir.shared "
        "+ 8)\nINC64m %0, 1, $noreg, 0, $noreg, implicit-def dead $eflags :: "
        "(store (s64) into " +
            Updated + "), (load (s64) from " + Updated + ")\nRET 0",
        {edit(EditKind::Order, {2, 1})});
  };
  EXPECT_EQ(Swapping("%ir.shared"), "legal");
  EXPECT_EQ(Swapping("%ir.shared + 1"),
            "two accesses to the same memory would change places");
}

TEST(EditCheck, ACopyCarriesTheValueThatItHadThen) {
  // Instruction 10 overwrites variable 1, and 13 reads it.
  const auto CopyingBefore = [](InstructionId Place,
                                const char *Class = "GR64") {
    return judgeEdits(Branching, {edit(EditKind::Declare, {}, Class),
                                  edit(EditKind::Transfer, {7, 1, Place, 0}),
                                  edit(EditKind::Link, {13, 1, 7})});
  };
  EXPECT_EQ(CopyingBefore(13), "legal");
  EXPECT_EQ(CopyingBefore(4), misreads("LEA64r"));
  EXPECT_EQ(CopyingBefore(13, "VR128"),
            "a new instruction is no copy of a variable to one like it");
  EXPECT_EQ(CopyingBefore(13, "NONE"),
            "the edit 'declare NONE to reorder' does not fit the code");
}

TEST(EditCheck, NoEditBreaksWhatTheAllocatorReliesOn) {
  constexpr const char *Body = R"(
bb.0:
%0:vr128 = IMPLICIT_DEF
%1:gr64 = IMPLICIT_DEF
early-clobber %2:gr64 = LEA64r %1, 1, $noreg, 1, $noreg
CALL64pcrel32 @tick, csr_64, implicit $rsp, implicit $ssp
RET 0, implicit %0, implicit %2
)";
  const auto PassingThrough = [&](const char *Class) {
    return judgeEdits(Body, {edit(EditKind::Declare, {}, Class),
                             edit(EditKind::Transfer, {3, 0, 2, 0}),
                             edit(EditKind::Transfer, {0, 3, 4, 0})});
  };
  EXPECT_EQ(PassingThrough("VR128"), "legal");
  EXPECT_EQ(PassingThrough("FR32"), misreads("RET"));
  EXPECT_EQ(judgeEdits(Body, {edit(EditKind::Link, {2, 0, 1}),
                              edit(EditKind::Link, {4, 2, 1})}),
            "LEA64r would overwrite an operand of its own");
  EXPECT_EQ(judgeEdits(Body, {edit(EditKind::Copy, {3, 3}),
                              edit(EditKind::Remove, {3})}),
            stays("CALL64pcrel32"));
  EXPECT_EQ(judgeEdits(Body, {edit(EditKind::Undef, {2, 1, 1})}),
            "the edit 'undef 2 1 1 to reorder' does not fit the code");
}

TEST(EditCheck, NoInstructionIsLost) {
  EXPECT_EQ(judgeEdits(Branching, {edit(EditKind::Remove, {11})}),
            "MOV32mr would be lost");
}

TEST(EditCheck, AFoldedLoadIsJudgedWhereItsReaderStands) {
  const auto FoldingPast = [](const std::string &Passed,
                              const std::string &Below = "") {
    return judgeEdits("bb.0:\n%0:gr64 = IMPLICIT_DEF\n" + loadThatIs("load") +
                          "\n" + Passed +
                          "\n%0:gr64 = ADD64rr %0, %1, implicit-def dead "
                          "$eflags\nRET 0, implicit %0" +
                          Below,
                      {edit(EditKind::Fold, {3, 1})});
  };
  EXPECT_EQ(FoldingPast("KILL %0"), "legal");
  EXPECT_EQ(FoldingPast("%0:gr64 = MOV64ri 1"), misreads("MOV64rm"));
  EXPECT_EQ(
      FoldingPast("MOV64mr %0, 1, $noreg, 0, $noreg, %0 :: (store (s64))"),
      "two accesses to the same memory would change places");
  EXPECT_EQ(FoldingPast("KILL %0", ", implicit %1"),
            "ADD64rm is not all that remains of a load and its reader");
}

/// Takes the three terms of a sum in reverse. Each link updates variable 2.
static std::string judgeReversed(const std::array<std::string, 3> &Links,
                                 const std::string &Second = "%0",
                                 uint32_t Running = 1) {
  const std::string End = ", implicit $mxcsr\n%2:fr64 = nofpexcept ";
  return judgeEdits("bb.0:\n%0:fr64 = IMPLICIT_DEF\n%1:fr64 = IMPLICIT_DEF\n"
                    "%2:fr64 = IMPLICIT_DEF\n%2:fr64 = nofpexcept " +
                        Links[0] + " %2, %1" + End + Links[1] + " %2, " +
                        Second + End + Links[2] +
                        " %2, %1, implicit $mxcsr\nRET 0, implicit %2",
                    {edit(EditKind::Order, {5, 4, 3}),
                     edit(EditKind::Regroup, {5, 1, 4, Running, 3, 1})});
}

TEST(ChainCheck, OnlyUnseenPartialSumsWithReassocChangeOrder) {
  const std::string Add = "reassoc VADDSDrr";
  const std::string Subtract = "reassoc VSUBSDrr";
  EXPECT_EQ(judgeReversed({Add, Subtract, Add}), "legal");
  EXPECT_EQ(judgeReversed({Add, "VADDSDrr", Add}),
            "VADDSDrr may not be reassociated");
  EXPECT_EQ(judgeReversed({Add, "reassoc VMULSDrr", Add}),
            "VMULSDrr may not be reassociated");
  EXPECT_EQ(judgeReversed({Add, Subtract, Add}, "%2", 2),
            "VSUBSDrr may not be reassociated");
  EXPECT_EQ(judgeReversed({Add, Add, Add}, "%2"), misreads("VADDSDrr"));
}

TEST(ChainCheck, AnotherOpcodeKeepsTheAddend) {
  const auto Commuting = [](uint32_t First, uint32_t Second) {
    return judgeEdits("bb.0:\n%0:fr64 = IMPLICIT_DEF\n%1:fr64 = IMPLICIT_DEF\n"
                      "%0:fr64 = nofpexcept reassoc VFMADD213SDr %0, %1, %0, "
                      "implicit $mxcsr\nRET 0",
                      {edit(EditKind::Commute, {2, First, Second})});
  };
  EXPECT_EQ(Commuting(1, 3), "legal");
  EXPECT_EQ(Commuting(1, 2), "VFMADD213SDr would become another operation");
}

TEST(EditCheck, AFrameIsAlignedOnlyForVectorsAndWithAFreeFramePointer) {
  const auto With = [](const std::string &Lines, StringRef Cpu = "skylake") {
    return judgeEdits("bb.0:\n" + Lines, {edit(EditKind::Align, {})}, Cpu);
  };
  const std::string Wide = "%0:vr256 = AVX_SET0\n";
  constexpr const char *Refused = "its frame cannot be aligned";
  EXPECT_EQ(With(Wide), "legal");
  EXPECT_EQ(With("%0:vr128 = V_SET0"), Refused);
  EXPECT_EQ(With(Wide + "$ebp = MOV32ri 1"), Refused);
  EXPECT_EQ(With(Wide + "%1:gr8 = COPY undef $bpl"), Refused);
  EXPECT_EQ(With(Wide + "INLINEASM &nop, 1"), Refused);
  const std::string Call = "CALL64pcrel32 @tick, ";
  EXPECT_EQ(With(Wide + Call + "csr_64, implicit $rsp"), "legal");
  EXPECT_EQ(With(Wide + Call + "csr_noregs, implicit $rsp"), Refused);
  EXPECT_EQ(With("%0:qq = IMPLICIT_DEF", "cortex-a55"), Refused);
}

TEST(EditCheck, AReaderMayTakeACopyOfItsOperandOnlyOnceThatIsMade) {
  const auto Reading = [](InstructionId Reader, VariableId Variable) {
    return judgeEdits(R"(bb.0:
      %0:gr64 = MOV64ri 1
      %1:gr64 = MOV64ri 2
      TEST64rr %0, %0, implicit-def dead $eflags
      %2:gr64 = COPY %0
      %3:gr64 = COPY %1
      TEST64rr %0, %0, implicit-def dead $eflags
    )",
                      {edit(EditKind::Link, {Reader, 0, Variable})});
  };
  EXPECT_EQ(Reading(5, 2), "legal");
  EXPECT_EQ(Reading(2, 2), misreads("TEST64rr"));
  EXPECT_EQ(Reading(5, 3), misreads("TEST64rr"));
}

/// Makes variable 0 a new pair, and variable 1 a part of it.
static std::string judgeJoin(const std::string &Body, const char *Part,
                             const Edits &Rest) {
  Edits List{edit(EditKind::Declare, {}, "QQ"), edit(EditKind::Join, {0, 2, 0}),
             edit(EditKind::Join, {1, 2, 0}, Part)};
  append_range(List, Rest);
  return judgeEdits("bb.0:\nliveins: $x0\n" + Body, List, "cortex-a55");
}

TEST(JoinCheck, NoLiveMemberIsOverwritten) {
  const auto Looping = [](const std::string &Term, const char *Part,
                          const Edits &Rest) {
    return judgeJoin(R"(
%0:qq = LD2Twov4s $x0                     ; 0
%1:fpr128 = COPY %0.qsub1                 ; 1
bb.1:
liveins: $x0
%1:fpr128 = ADDv4i32 %1, )" +
                         Term + R"(  ; 3
CBNZX $x0, %bb.1
bb.2:
liveins: $x0
%0.qsub1:qq = COPY %1                     ; 6
ST2Twov4s %0, $x0
)",
                     Part, Rest);
  };
  const Edits Copies{edit(EditKind::Remove, {1}), edit(EditKind::Remove, {6})};
  EXPECT_EQ(Looping("%0.qsub0", "qsub1", Copies), "legal");
  // Only the second turn reads the wrong value.
  EXPECT_EQ(Looping("%0.qsub1", "qsub1", Copies), misreads("ADDv4i32"));
  EXPECT_EQ(Looping("%1", "qsub0", {}), misreads("ST2Twov4s"));
  EXPECT_EQ(Looping("%1", "qsub0", Copies), "COPY would be lost");
  EXPECT_EQ(Looping("%1", "qsub1", {edit(EditKind::Remove, {3})}),
            "ADDv4i32 would be lost");
  EXPECT_EQ(Looping("%1", "qsub1", {edit(EditKind::Undef, {3, 0, 1})}),
            misreads("ST2Twov4s"));
  for (const char *Part : {"", "dsub"})
    EXPECT_EQ(Looping("%1", Part, {}),
              "a variable would get registers of another kind");
  EXPECT_EQ(Looping("%1", "qsub1", {edit(EditKind::Order, {1, 0})}),
            "the edit 'order 1 0 to reorder' does not fit the code");
}

TEST(JoinCheck, OnlyTheFirstWriteLeavesTheRestUndefined) {
  const auto Joining = [](const Edits &Rest) {
    return judgeJoin(R"(
ST2Twov4s undef %0:qq, $x0
%1:fpr128 = MOVIv2d_ns 0
undef %0.qsub0:qq = MOVIv2d_ns 255
%0.qsub1:qq = COPY %1
ST2Twov4s %0, $x0
)",
                     "qsub1", Rest);
  };
  const Edit Starts = edit(EditKind::Undef, {1, 0, 1});
  const Edit Keeps = edit(EditKind::Undef, {2, 0, 0});
  EXPECT_EQ(Joining({Starts, Keeps}), "legal");
  EXPECT_EQ(Joining({Starts}), misreads("COPY"));
  EXPECT_EQ(Joining({Keeps}),
            "MOVIv2d_ns would need a variable that has no value yet");
}

TEST(JoinCheck, ACopyThatClearsUpperBitsStays) {
  const auto Removing = [](const std::string &Copy) {
    return judgeEdits(
        "bb.0:\n%0:gr64 = MOV64ri -1\n" + Copy + "\n$rax = COPY %1",
        {edit(EditKind::Declare, {}, "GR64"), edit(EditKind::Join, {0, 2, 0}),
         edit(EditKind::Join, {1, 2, 0}), edit(EditKind::Remove, {1})});
  };
  EXPECT_EQ(Removing("%1:gr64 = COPY %0"), "legal");
  EXPECT_EQ(Removing("undef %1.sub_32bit:gr64 = COPY %0.sub_32bit"),
            "COPY would be lost");
}

TEST(JoinCheck, AnEarlyResultStaysApartFromTheOperands) {
  const auto Joining = [](const std::string &Flag) {
    return judgeJoin("%0:qq = LD2Twov4s $x0\n" + Flag +
                         "%1:fpr128 = NEGv4i32 %0.qsub1\n$q0 = COPY %1",
                     "qsub1", {});
  };
  EXPECT_EQ(Joining(""), "legal");
  EXPECT_EQ(Joining("early-clobber "),
            "NEGv4i32 would overwrite an operand of its own");
}

TEST(JoinCheck, ATupleIsNarrowedOnlyIfItsOtherMembersAreUnused) {
  const auto Narrowing = [](const std::string &Read) {
    return judgeEdits(R"(bb.0:
      liveins: $x0
      %0:qq = LD2Twov4s $x0
      undef %1.qsub0:qq = MOVIv2d_ns 0
      $q0 = COPY )" + Read +
                          "\n$q1 = COPY %0.qsub0",
                      {edit(EditKind::Declare, {}, "QQ"),
                       edit(EditKind::Join, {0, 2, 0}),
                       edit(EditKind::Join, {1, 2, 1}, "qsub1"),
                       edit(EditKind::Undef, {1, 0, 0})},
                      "cortex-a55");
  };
  EXPECT_EQ(Narrowing("%1.qsub0"), "legal");
  EXPECT_EQ(Narrowing("%1.qsub1"), "COPY would lose a member of its tuple");
}

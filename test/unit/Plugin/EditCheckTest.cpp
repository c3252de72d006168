//===- EditCheckTest.cpp - Wrong edits are refused ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each test has a right edit beside the wrong ones, so that refusing everything
// does not pass.
//
//===----------------------------------------------------------------------===//

#include "Apply/Apply.h"
#include "Apply/Draft.h"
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
        Verdict = verdictOf(
            checkRewrites(Code, {{}, {Edit}, Draft(Code, {}).fingerprint()}));
      },
      Cpu);
  return Verdict;
}

static Rewrite moveBefore(StepId Mover, StepId Before) {
  return {RewriteKind::Sink, {Mover}, Before};
}

static Rewrite repeatFor(StepId Original, StepId Reader) {
  return {RewriteKind::Recompute, {Original}, Reader, {Reader}};
}

constexpr const char *OtherValue = "an instruction would read another value";
constexpr const char *OtherMemory = "a load would see other memory";
constexpr const char *OtherEffects =
    "an instruction with other effects would move";

// The comments number the steps. Each block's end is one more.
constexpr const char *Branching = R"(
bb.0:
liveins: $rdi, $rsi
%0:gr64 = COPY $rdi                                     ; 0
%1:gr64 = COPY $rsi                                     ; 1
%2:gr64_nosp = LEA64r %1, 1, $noreg, 7, $noreg               ; 2
%3:gr64_nosp = MOV64rm %0, 1, $noreg, 0, $noreg :: (load (s64)) ; 3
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
  EXPECT_EQ(judge(Branching, moveBefore(7, 3)), OtherValue);
  EXPECT_EQ(judge(Branching, moveBefore(9, 4)), "legal");
  EXPECT_EQ(judge(Branching, moveBefore(9, 5)), OtherValue);
  EXPECT_EQ(judge(Branching, moveBefore(7, 6)),
            "an instruction would be outside the body of its block");
}

TEST(RewriteCheck, ALoadNeverRunsWhereItDidNot) {
  EXPECT_EQ(judge(Branching, moveBefore(8, 4)),
            "a load would run where it did not");
}

TEST(RewriteCheck, ASinkReachesAllItsReaders) {
  EXPECT_EQ(judge(Branching, moveBefore(2, 4)), "legal");
  EXPECT_EQ(judge(Branching, moveBefore(2, 7)), OtherValue);
}

TEST(RewriteCheck, ARepeatSeesTheSameOperandsAndMemory) {
  EXPECT_EQ(judge(Branching, repeatFor(2, 7)), "legal");
  EXPECT_EQ(judge(Branching, repeatFor(2, 13)), OtherValue);
  EXPECT_EQ(judge(Branching, repeatFor(3, 7)), "legal");
  EXPECT_EQ(judge(Branching, repeatFor(3, 14)), OtherMemory);
}

TEST(RewriteCheck, StepsMustExist) {
  for (const Rewrite &Edit :
       {moveBefore(99, 4), moveBefore(2, 99), moveBefore(6, 4), Rewrite()})
    EXPECT_EQ(judge(Branching, Edit),
              "a rewrite names a step that does not exist");
}

TEST(RewriteCheck, ARepeatServesItsReaders) {
  EXPECT_EQ(judge(Branching, repeatFor(2, 14)),
            "a rewrite names a reader that does not read its value");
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
            "a rewrite starts a value with a write to a part of it");
}

/// Sinks \p Mover, which writes %1, past \p Passed.
static std::string judgePassing(const std::string &Mover,
                                const std::string &Passed = "NOOP") {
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
    EXPECT_EQ(judgePassing(loadThatIs(How)), OtherEffects) << How;
  const std::string Square = "VMULSDrr %2, %2, implicit $mxcsr";
  EXPECT_EQ(judgePassing("%1:fr64 = nofpexcept " + Square), "legal");
  EXPECT_EQ(judgePassing("%1:fr64 = " + Square), OtherEffects);
}

TEST(RewriteCheck, FencesAndModesHold) {
  EXPECT_EQ(judgePassing(loadThatIs("load"), "MFENCE"), OtherMemory);
  const auto PastACallOf = [](const std::string &Callee) {
    return judgePassing("%1:fr64 = nofpexcept VMULSDrr %2, %2, implicit $mxcsr",
                        Callee + ", csr_64, implicit $rsp, implicit $ssp");
  };
  EXPECT_EQ(PastACallOf("CALL64pcrel32 &memcpy"), "legal");
  for (const char *Callee : {"CALL64pcrel32 &fesetround", "CALL64r %0",
                             "CALL64m $rip, 1, $noreg, @pointer, $noreg"})
    EXPECT_EQ(PastACallOf(Callee),
              "an instruction would see another floating-point mode");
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

/// Takes the three terms of a sum in reverse.
static std::string judgeReversed(const std::array<std::string, 3> &Links,
                                 const std::string &Leaving = "") {
  std::string Verdict;
  withModel("bb.0:\nliveins: $xmm0, $xmm1\n%0:fr64 = COPY $xmm0\n"
            "%1:fr64 = COPY $xmm1\nbb.1:\n%2:fr64 = nofpexcept " +
                Links[0] + " %0, %1, implicit $mxcsr\n%3:fr64 = nofpexcept " +
                Links[1] + " %2, %0, implicit $mxcsr\n%4:fr64 = nofpexcept " +
                Links[2] +
                " %3, %1, implicit $mxcsr\nbb.2:\nRET 0, implicit %4" + Leaving,
            [&](ExtractedFunction &Code) {
              Verdict = verdictOf(
                  checkDataflow(Code, {1,
                                       Code.Model.Regions[1].Fingerprint,
                                       {2, 1, 0},
                                       0,
                                       {{{0, 1}, {1, 1}, {2, 1}}}}));
            });
  return Verdict;
}

TEST(ChainCheck, OnlyUnseenPartialSumsWithReassocChangeOrder) {
  const std::string Add = "reassoc VADDSDrr";
  EXPECT_EQ(judgeReversed({Add, "reassoc VSUBSDrr", Add}), "legal");
  for (const char *Other : {"VADDSDrr", "reassoc VMULSDrr"})
    EXPECT_EQ(judgeReversed({Add, Other, Add}),
              "instruction 1 may not be reassociated");
  EXPECT_EQ(judgeReversed({Add, Add, Add}, ", implicit %3"),
            "the result of instruction 1 is no partial one");
}

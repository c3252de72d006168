//===- Forms.cpp - Other instructions that compute the same ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Forms/Forms.h"
#include "Forms/ChainBuilder.h"
#include "Forms/MachineEdits.h"
#include "Forms/NarrowFactors.h"
#include "Loops/LoopForm.h"
#include "Machine/IrShares.h"
#include "Machine/X86Instructions.h"

#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace optsched {

namespace {
enum class Extension : uint8_t { None, Adx, Umaal };

struct Form {
  std::string_view Name;
  ChainPlan Plan;
  /// With no row this long, it would be the same as one before it.
  unsigned LeastRow;
  Extension Needs = Extension::None;
};
} // namespace

/// Tuned files hold these names.
constexpr Form Forms[] = {
    {"paired-rows", {.RowLength = 16, .AddsFirst = true}, 3, Extension::Adx},
    {"paired-streams", {.Streams = true}, 3, Extension::Adx},
    {"multiply-adds",
     {.RowLength = 64, .Accumulates = true},
     2,
     Extension::Umaal},
    {"rows", {.RowLength = 8, .AddsFirst = true}, 0},
    {"short-rows", {.RowLength = 4}, 5},
    {"diagonals", {}, 2},
    {"columns", {.GathersProducts = false}, 2},
    {"packed-rows", {.RowLength = 8}, 2}};

/// It has no chains. Fewer factors are not worth a trial.
constexpr std::string_view NarrowForm = "narrow-factors";
constexpr size_t LeastNarrowFactors = 4;

static const Form &formNamed(std::string_view Name) {
  return *std::ranges::find(Forms, Name, &Form::Name);
}

static bool has(const Function &F, Extension Needed) {
  const Triple Target(F.getParent()->getTargetTriple());
  switch (Needed) {
  case Extension::Adx:
    return Target.getArch() == Triple::x86_64 && hasX86Feature(F, "adx") &&
           hasX86Feature(F, "bmi2");
  case Extension::Umaal:
    return Target.isARM() || Target.isThumb();
  case Extension::None:
    break;
  }
  return true;
}

unsigned wordBitsOf(const Function &F) {
  const Triple Target(F.getParent()->getTargetTriple());
  if (!Target.isX86() && !Target.isAArch64() && !Target.isARM() &&
      !Target.isThumb())
    return 0;
  return Target.getArch() == Triple::x86_64 || Target.isAArch64() ? 64 : 32;
}

/// \p Visit may rebuild the stretch.
static void forEachStretch(Function &F, function_ref<void(Stretch &)> Visit) {
  const unsigned Bits = wordBitsOf(F);
  std::vector<Span> Spans =
      Bits ? spansWithCarries(F, Bits) : std::vector<Span>();
  if (Spans.empty())
    return;
  const PhiSet BitPhis = findCarryPhis(F, Spans, Bits);
  for (Span &Where : Spans)
    if (Stretch Code(std::move(Where), Bits, BitPhis); Code.isWorthRebuilding())
      Visit(Code);
}

ArithmeticForms formsOf(Function &F) {
  ArithmeticForms Found;
  BlockShares Shares;
  std::optional<unsigned> LongestRow;
  // A stream has two carries, which is enough for one row and no more.
  bool HasLoneRow = false;
  forEachStretch(F, [&](const Stretch &Code) {
    HasLoneRow |= Code.longestRow() && Code.longestRow() == Code.productCount();
    LongestRow = std::max(LongestRow.value_or(0), Code.longestRow());
    if (Shares.empty())
      Shares = instructionShares(F);
    Found.Share +=
        static_cast<double>(Code.size()) * Shares.at(Code.End->getParent());
  });
  for (const Form &Own : Forms)
    if (LongestRow >= Own.LeastRow && has(F, Own.Needs) &&
        (HasLoneRow || !Own.Plan.Streams))
      Found.Names.push_back(Own.Name);
  if (Triple(F.getParent()->getTargetTriple()).isAArch64() &&
      findNarrowFactors(F).size() >= LeastNarrowFactors) {
    Found.Names.push_back(NarrowForm);
    Found.Share = 1;
  }
  return Found;
}

void applyForm(Function &F, std::string_view Name) {
  if (isLoopForm(Name))
    return prepareLoops(F, Name);
  if (Name == NarrowForm)
    return keepFactorsNarrow(F);
  IrMemory Memory(F);
  forEachStretch(F, [&](Stretch &Code) {
    Code.orderAccesses(Memory);
    ChainBuilder(Code, formNamed(Name).Plan).run();
  });
}

void finishForm(MachineFunction &MF, std::string_view Name) {
  if (isLoopForm(Name))
    return pipelineLoops(MF, Name);
  if (MF.getTarget().getTargetTriple().getArch() != Triple::x86_64)
    return;
  IrMemory Memory(MF.getFunction());
  const Form &Own = formNamed(Name);
  for (MachineBasicBlock &Block : MF) {
    if (none_of(Block, [](const MachineInstr &MI) {
          return opcodeName(MI).starts_with("ADC") ||
                 opcodeName(MI).starts_with("SBB");
        }))
      continue;
    shareAddresses(Block);
    if (Own.Needs == Extension::Adx)
      Own.Plan.Streams ? pairStreams(Block) : pairChains(Block);
    carryRoundLoop(Block);
    shortenLives(Block, Memory);
    keepMultipliers(Block);
  }
  for (MachineBasicBlock &Block : MF)
    for (MachineInstr &MI : Block)
      MI.clearKillInfo();
}

} // namespace optsched

//===- Forms.cpp - Other instructions that compute the same ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Forms/Forms.h"
#include "Forms/ChainBuilder.h"
#include "Forms/MachineEdits.h"
#include "Machine/X86Instructions.h"

#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace optsched {

namespace {
struct Form {
  std::string_view Name;
  ChainPlan Plan;
  /// With no row this long, it would be the same as one before it.
  unsigned LeastRow;
  bool NeedsAdx = false;
};
} // namespace

/// Tuned files hold these names.
constexpr Form Forms[] = {{"paired-rows", {16, true, true}, 3, true},
                          {"rows", {8, true, true}, 0},
                          {"packed-rows", {8}, 2},
                          {"short-rows", {4}, 5},
                          {"columns", {1, false}, 2},
                          {"diagonals", {1}, 2}};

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

std::vector<std::string_view> formsOf(Function &F) {
  std::optional<unsigned> LongestRow;
  forEachStretch(F, [&](const Stretch &Code) {
    LongestRow = std::max(LongestRow.value_or(0), Code.longestRow());
  });
  std::vector<std::string_view> Names;
  for (const Form &Own : Forms)
    if (LongestRow >= Own.LeastRow &&
        (!Own.NeedsAdx || (wordBitsOf(F) == 64 && hasX86Feature(F, "adx") &&
                           hasX86Feature(F, "bmi2"))))
      Names.push_back(Own.Name);
  return Names;
}

void applyForm(Function &F, std::string_view Name) {
  IrMemory Memory(F);
  forEachStretch(F, [&](Stretch &Code) {
    Code.orderAccesses(Memory);
    ChainBuilder(Code, std::ranges::find(Forms, Name, &Form::Name)->Plan).run();
  });
}

void finishForm(MachineFunction &MF, std::string_view Name) {
  if (MF.getTarget().getTargetTriple().getArch() != Triple::x86_64)
    return;
  IrMemory Memory(MF.getFunction());
  std::vector<MachineBasicBlock *> Edited;
  for (MachineBasicBlock &Block : MF) {
    if (none_of(Block, [](const MachineInstr &MI) {
          return opcodeName(MI).starts_with("ADC") ||
                 opcodeName(MI).starts_with("SBB");
        }))
      continue;
    shareAddresses(Block);
    if (std::ranges::find(Forms, Name, &Form::Name)->NeedsAdx)
      pairChains(Block);
    shortenLives(Block, Memory);
    for (MachineInstr &MI : Block)
      MI.clearKillInfo();
    Edited.push_back(&Block);
  }
  // It erases, and the checker would take a later instruction for the erased
  // one.
  for (MachineBasicBlock *Block : Edited)
    keepMultipliers(*Block);
}

} // namespace optsched

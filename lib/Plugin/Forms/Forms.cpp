//===- Forms.cpp - Other instructions that compute the same ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Forms/Forms.h"
#include "Forms/ChainBuilder.h"
#include "Forms/MachineEdits.h"
#include "Machine/OpcodeKinds.h"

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

std::vector<std::string_view> formsOf(Function &F) {
  const unsigned Bits = wordBitsOf(F);
  std::optional<unsigned> LongestRow;
  if (Bits)
    for (Span &Where : spansWithCarries(F, Bits))
      if (const Stretch Code(std::move(Where), Bits); Code.isWorthRebuilding())
        LongestRow = std::max(LongestRow.value_or(0), Code.longestRow());
  std::vector<std::string_view> Names;
  for (const Form &Own : Forms)
    if (LongestRow >= Own.LeastRow &&
 (!Own.NeedsAdx || (Bits == 64 && hasX86Feature(F, "adx") && hasX86Feature(F, "bmi2"))))
      Names.push_back(Own.Name);
  return Names;
}

void applyForm(Function &F, std::string_view Name) {
  const unsigned Bits = wordBitsOf(F);
  IrMemory Memory(F);
  for (Span &Where : spansWithCarries(F, Bits))
    if (Stretch Code(std::move(Where), Bits); Code.isWorthRebuilding()) {
      Code.orderAccesses(Memory);
      ChainBuilder(Code, std::ranges::find(Forms, Name, &Form::Name)->Plan)
          .run();
    }
}

void finishForm(MachineFunction &MF, std::string_view Name) {
  if (MF.getTarget().getTargetTriple().getArch() != Triple::x86_64)
    return;
  for (MachineBasicBlock &Block : MF) {
    if (none_of(Block, [](const MachineInstr &MI) {
          return opcodeName(MI).starts_with("ADC") || opcodeName(MI).starts_with("SBB");
        }))
      continue;
    shareAddresses(Block);
    if (std::ranges::find(Forms, Name, &Form::Name)->NeedsAdx)
      pairChains(Block);
    for (MachineInstr &MI : Block)
      MI.clearKillInfo();
  }
}

} // namespace optsched

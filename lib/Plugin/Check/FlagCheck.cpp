//===- FlagCheck.cpp - Proving the machine edits of a form ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Check/FlagCheck.h"
#include "Check/Meanings.h"
#include "Machine/X86Instructions.h"

using namespace llvm;

namespace optsched {

Status checkMachineEdits(MachineFunction &MF, function_ref<void()> Change) {
  IrMemory Memory(MF.getFunction());
  const Register FirstNew =
      Register::index2VirtReg(MF.getRegInfo().getNumVirtRegs());
  const Meanings Before = readMeanings(MF, Memory);
  Change();
  const Meanings After = readMeanings(MF, Memory);
  if (After.ReadsTooSoon)
    return fail("a variable is read before it is written");
  // Whatever else comes or goes shows in the meaning of its readers.
  if (After.Effects != Before.Effects)
    return fail("an instruction with an effect has come or gone");
  for (const MachineBasicBlock &Block : MF)
    for (const MachineInstr &MI : Block) {
      const auto Now = After.Of.find(&MI);
      if (Now == After.Of.end())
        continue;
      const auto Then = Before.Of.find(&MI);
      const auto IsOld = [&](const MachineOperand &Def) {
        return Def.getReg().isVirtual() && Def.getReg().id() < FirstNew.id();
      };
      if (Then != Before.Of.end()
              ? Then->second != Now->second
              : MI.mayLoad() || any_of(MI.all_defs(), IsOld))
        return fail("a ", opcodeName(MI).str(), " is not shown to be the same");
    }
  return {};
}

} // namespace optsched

//===- Origins.cpp - Telling which IR a branch came from ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host/Origins.h"

#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/InstIterator.h"

#include <set>

using namespace llvm;

namespace optsched {

/// The column of an instruction that is no terminator.
constexpr unsigned NoBranch = 1;

void markOrigins(Function &F) {
  DISubprogram *Scope = F.getSubprogram();
  if (!Scope) {
    DIBuilder Builder(*F.getParent());
    DIFile *File = Builder.createFile("origins", "");
    Builder.createCompileUnit(dwarf::DW_LANG_C, File, "", /*isOptimized=*/true,
                              "", 0, "", DICompileUnit::NoDebug);
    Scope = Builder.createFunction(
        File, "origins", "", File, 0,
        Builder.createSubroutineType(Builder.getOrCreateTypeArray({})), 0,
        DINode::FlagZero, DISubprogram::SPFlagDefinition);
    Builder.finalize();
  }
  unsigned Place = 0;
  for (Instruction &I : instructions(F))
    if (!I.isDebugOrPseudoInst())
      I.setDebugLoc(DILocation::get(F.getContext(), ++Place,
                                    I.isTerminator() ? 0 : NoBranch, Scope));
}

std::vector<uint32_t> branchingSelections(const MachineFunction &MF) {
  std::set<uint32_t> Places;
  for (const MachineBasicBlock &Block : MF)
    for (const MachineInstr &MI : Block.terminators())
      if (const DebugLoc &Origin = MI.getDebugLoc();
          Block.succ_size() > 1 && Origin && Origin.getCol() == NoBranch)
        Places.insert(Origin.getLine());
  return {Places.begin(), Places.end()};
}

} // namespace optsched

//===- IrMemory.h - What LLVM knows of memory in its IR -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_MACHINE_IRMEMORY_H
#define OPTSCHED_PLUGIN_MACHINE_IRMEMORY_H

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/BasicAliasAnalysis.h"
#include "llvm/Analysis/ScopedNoAliasAA.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/CodeGen/MachineInstr.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace optsched {

/// Assembly that only gives a value, as that does which hides a mask from the
/// optimiser. The code generator moves it freely.
inline bool isPureAssembly(const llvm::Instruction &I) {
  const auto *Call = llvm::dyn_cast<llvm::CallInst>(&I);
  const auto *Text =
      Call ? llvm::dyn_cast<llvm::InlineAsm>(Call->getCalledOperand())
           : nullptr;
  return Text && !Text->hasSideEffects() && Call->doesNotAccessMemory() &&
         Call->doesNotThrow();
}

/// LLVM's alias analysis, set up only for the few functions that need it.
class IrMemory {
public:
  explicit IrMemory(llvm::Function &F)
      : Library(llvm::Triple(F.getParent()->getTargetTriple())), Known(Library),
        Assumptions(F), Dominators(F), Basic(F.getParent()->getDataLayout(), F,
                                             Known, Assumptions, &Dominators),
        Aliases(Known) {
    Aliases.addAAResult(Basic);
    Aliases.addAAResult(Scoped);
  }

  bool mayChange(const llvm::Instruction &Writer, const llvm::LoadInst &Load) {
    return isModSet(
        Aliases.getModRefInfo(&Writer, llvm::MemoryLocation::get(&Load)));
  }

  /// Whether \p Later gives what \p Earlier did, in the same block.
  bool repeats(const llvm::LoadInst &Earlier, const llvm::LoadInst &Later) {
    return Earlier.isSimple() && Later.isSimple() &&
           Earlier.getType() == Later.getType() &&
           Earlier.getParent() == Later.getParent() &&
           Earlier.comesBefore(&Later) &&
           Aliases.isMustAlias(llvm::MemoryLocation::get(&Earlier),
                               llvm::MemoryLocation::get(&Later)) &&
           std::none_of(Earlier.getIterator(), Later.getIterator(),
                        [&](const llvm::Instruction &Between) {
                          return Between.mayWriteToMemory() &&
                                 mayChange(Between, Later);
                        });
  }

  bool mayChange(const llvm::MachineInstr &Writer,
                 const llvm::MachineInstr &Load) {
    return Writer.isCall() || Writer.hasUnmodeledSideEffects() ||
           (Writer.mayLoadOrStore() && Writer.hasOrderedMemoryRef()) ||
           (Writer.mayStore() &&
            Writer.mayAlias(&Aliases, Load, /*UseTBAA=*/false));
  }

protected:
  llvm::TargetLibraryInfoImpl Library;
  llvm::TargetLibraryInfo Known;
  llvm::AssumptionCache Assumptions;
  llvm::DominatorTree Dominators;
  llvm::BasicAAResult Basic;
  llvm::ScopedNoAliasAAResult Scoped;
  llvm::AAResults Aliases;
};

} // namespace optsched

#endif // OPTSCHED_PLUGIN_MACHINE_IRMEMORY_H

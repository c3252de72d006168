//===- LoneFunction.h - One function of a module, compiled again ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_HOST_LONEFUNCTION_H
#define OPTSCHED_PLUGIN_HOST_LONEFUNCTION_H

#include "optsched/Support/Result.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/Target/TargetMachine.h"

namespace optsched {

/// \p Roots, then the globals that they name. It looks into those that
/// \p IsEntered accepts, too.
std::vector<llvm::GlobalValue *>
globalsUsedBy(llvm::ArrayRef<llvm::GlobalValue *> Roots,
              llvm::function_ref<bool(const llvm::GlobalValue &)> IsEntered);

/// Leaves \p Kept the only definitions of \p M. LLVM still makes the same code
/// of them, since it knows as much of what they refer to.
void keepOnly(llvm::Module &M, llvm::ArrayRef<llvm::GlobalValue *> Kept);

/// The same for one function, in a fork that never returns to its host.
void keepAlone(llvm::Function &F);

/// These run a second code generator, with all of the plugin's hooks.
Result<std::string> emitObject(llvm::Module &M, llvm::TargetMachine &TM);
/// \p Inspect sees each function's final code, before it is printed.
Result<std::string>
emitAssembly(llvm::Module &M, llvm::TargetMachine &TM,
             llvm::function_ref<void(llvm::MachineFunction &)> Inspect);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_HOST_LONEFUNCTION_H

//===- LoneFunction.h - One function of a module, compiled again ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_HOST_LONEFUNCTION_H
#define OPTSCHED_PLUGIN_HOST_LONEFUNCTION_H

#include "optsched/Support/Result.h"
#include "llvm/IR/Function.h"
#include "llvm/Target/TargetMachine.h"

namespace optsched {

/// Leaves \p F the only definition of its module. LLVM still makes the same
/// code of it, since it knows as much of what that refers to. This is for a
/// fork that never returns to its host.
void keepAlone(llvm::Function &F);

/// Runs a second code generator, with all of the plugin's hooks.
Result<std::string> emitObject(llvm::Module &M, llvm::TargetMachine &TM);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_HOST_LONEFUNCTION_H

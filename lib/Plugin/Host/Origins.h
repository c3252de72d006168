//===- Origins.h - Telling which IR a branch came from --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Several of LLVM's passes make a branch of a selection. All that they keep of
// it is its debug location.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_HOST_ORIGINS_H
#define OPTSCHED_PLUGIN_HOST_ORIGINS_H

#include "llvm/CodeGen/MachineFunction.h"

namespace optsched {

/// Gives each instruction its place as its line. This spoils the debug
/// information, so it is for a copy of the compiler.
void markOrigins(llvm::Function &F);

/// The places of marked instructions that were no branch and have become one,
/// in rising order.
std::vector<uint32_t> branchingSelections(const llvm::MachineFunction &MF);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_HOST_ORIGINS_H

//===- Origins.h - Telling which IR machine code came from ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// LLVM's passes make branches of selections, and move floating-point arithmetic
// across calls. All that they keep of an instruction is its debug location.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_CHECK_ORIGINS_H
#define OPTSCHED_PLUGIN_CHECK_ORIGINS_H

#include "llvm/CodeGen/MachineFunction.h"

namespace optsched {

/// Gives each instruction its place as its line. This spoils the debug
/// information, so it is for a copy of the compiler.
void markOrigins(llvm::Function &F);

/// The places of marked instructions that were no branch and have become one,
/// in rising order.
std::vector<uint32_t> branchingSelections(const llvm::MachineFunction &MF);

/// A digest of which floating-point arithmetic runs after which possible change
/// of a mode or test of the status. It is 0 if there is no such thing.
uint64_t modesOfArithmetic(const llvm::MachineFunction &MF);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_CHECK_ORIGINS_H

//===- LatePasses.h - Keeping a function from LLVM's passes ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_HOST_LATEPASSES_H
#define OPTSCHED_PLUGIN_HOST_LATEPASSES_H

#include "llvm/CodeGen/MachineFunction.h"

namespace optsched {

/// Makes LLVM's schedulers after allocation skip the function. They reorder it
/// by their own greedy rules, which undoes a better order on an in-order core.
void skipLateScheduling(llvm::MachineFunction &MF);

/// For a function that is changed. LLVM may sink a dead copy into a landing
/// pad, where it overwrites the exception. That hangs on the allocation, so a
/// function may meet it only with our edits.
void protectLandingPads(llvm::MachineFunction &MF);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_HOST_LATEPASSES_H

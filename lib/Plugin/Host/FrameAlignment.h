//===- FrameAlignment.h - Aligning a frame late ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// LLVM decides whether it may realign the stack when it selects instructions,
// before it knows of any spill. On x86-64 that leaves it aligned to 16 bytes.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_HOST_FRAMEALIGNMENT_H
#define OPTSCHED_PLUGIN_HOST_FRAMEALIGNMENT_H

#include "llvm/CodeGen/MachineFunction.h"

namespace optsched {

/// Whether the function has vectors of 32 bytes or more, whose spill slots LLVM
/// would not align, and can spare the frame pointer that aligning them takes.
bool canAlignFrame(const llvm::MachineFunction &MF);

/// Takes the frame pointer from the allocator, which then gives each spill slot
/// its full alignment.
void alignFrame(llvm::MachineFunction &MF);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_HOST_FRAMEALIGNMENT_H

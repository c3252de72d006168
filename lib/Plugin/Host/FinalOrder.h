//===- FinalOrder.h - Keeping an order from the post-RA scheduler ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_HOST_FINALORDER_H
#define OPTSCHED_PLUGIN_HOST_FINALORDER_H

#include "llvm/CodeGen/MachineFunction.h"

namespace optsched {

/// Makes LLVM's schedulers after allocation skip the function. They reorder it
/// by their own greedy rules, which undoes a better order on an in-order core.
void skipLateScheduling(llvm::MachineFunction &MF);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_HOST_FINALORDER_H

//===- Twin.h - A second version of a loop, to be pipelined ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_LOOPS_TWIN_H
#define OPTSCHED_PLUGIN_LOOPS_TWIN_H

#include "Machine/IrLoops.h"

namespace optsched {

/// Whether a store's address comes from an induction variable that others need
/// too. To delay the store then costs a copy of it, or delays them all.
bool storesSharePointers(IrLoops &Known, const llvm::Loop &L);

/// Copies the loop, and marks the copy. That runs unless its addresses
/// show that a load would read what was just stored. \p Known is then stale.
void addTwin(IrLoops &Known, llvm::Loop &L, uint32_t Number,
             bool SplitsPointers);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_LOOPS_TWIN_H

//===- Reordering.h - Applying new orders to the code ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_REORDERING_H
#define OPTSCHED_PLUGIN_REORDERING_H

#include "optsched/Model/Region.h"
#include "optsched/Plugin/CodeRegion.h"

namespace optsched {

struct Reordering {
  const CodeRegion *Site;
  /// Indices into Site->Code, which checkDataflow() has accepted.
  const Order *Sequence;
};

/// Moves the instructions, each with the debug instructions that follow it, and
/// brings slot indexes, live intervals and operand flags up to date. The
/// regions describe the old code afterwards.
void applyReorderings(const llvm::MachineSchedContext &Context,
                      llvm::ArrayRef<Reordering> Changes);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_REORDERING_H

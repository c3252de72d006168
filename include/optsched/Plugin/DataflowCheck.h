//===- DataflowCheck.h - Does new code compute the same? ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The last check before code changes. It looks at the machine instructions
// rather than at the graph the search saw, so it also catches a fault in
// extraction or fusion.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_DATAFLOWCHECK_H
#define OPTSCHED_PLUGIN_DATAFLOWCHECK_H

#include "optsched/Model/Region.h"
#include "optsched/Plugin/Dependences.h"

namespace optsched {

/// Succeeds if, under \p Sequence, every register lane that is read or leaves
/// the region was last written by the same instruction as now, and every
/// dependence that is not about reusing a fixed register still holds.
Status checkDataflow(const CodeRegion &Site, const DependenceGraph &Graph,
                     const Order &Sequence);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_DATAFLOWCHECK_H

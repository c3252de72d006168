//===- RegionBuilder.h - From machine code to search graphs ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_REGIONBUILDER_H
#define OPTSCHED_PLUGIN_REGIONBUILDER_H

#include "optsched/Config/Config.h"
#include "optsched/Model/Fusion.h"
#include "optsched/Plugin/Dependences.h"
#include "optsched/Plugin/SchedulerWrapper.h"

namespace optsched {

/// Adds issue width, reorder window, micro-ops, latencies and resources from
/// the subtarget's scheduling model to a region from extractValues().
void addTiming(Region &R, const CodeRegion &Site, const DependenceGraph &Graph);

/// Replaces that timing, and the graph's latencies, by machine_model.cfg's.
void applyMachineModel(const MachineModel &Model, const Settings &Values,
                       const CodeRegion &Site, Region &R,
                       DependenceGraph &Graph);

/// Adds the edges that hold in every order, so that any candidate can be timed.
void addValueEdges(Region &R, const DependenceGraph &Graph);

/// Adds all edges and fuses what must stay adjacent. With \p FreeFixedRegisters
/// the chains through physical registers are replaced, where that is possible;
/// see FixedRegisters.h.
FusedRegion buildSearchGraph(Region R, const CodeRegion &Site,
                             const DependenceGraph &Graph,
                             const ClusterPairs &Clusters,
                             bool FreeFixedRegisters);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_REGIONBUILDER_H

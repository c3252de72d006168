//===- FixedRegisters.h - Freeing code from flag chains -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// LLVM orders everything that touches one physical register. So all add/adc
// pairs of a big-number kernel form one chain through the flags, all mulx
// instructions another through RDX, and no schedule can bring a product to the
// addition that needs it.
//
// If each definition stays adjacent to its readers, nothing can come between
// them and the chain is needless. Only the values that enter or leave the
// region still need edges.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_FIXEDREGISTERS_H
#define OPTSCHED_PLUGIN_FIXEDREGISTERS_H

#include "optsched/Model/Fusion.h"
#include "optsched/Plugin/CodeRegion.h"

namespace optsched {

/// What replaces the dependences marked ReusesFixedRegister.
struct FixedRegisterConstraints {
  std::vector<NodePair> Adjacent;
  /// The first node of each pair stays before the second.
  std::vector<NodePair> Ordered;
};

/// Returns nothing if LLVM's edges must stay: around inline assembly and
/// register masks, whose effects the operands do not fully tell.
std::optional<FixedRegisterConstraints>
constrainFixedRegisters(const CodeRegion &Site);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_FIXEDREGISTERS_H

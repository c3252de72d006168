//===- Dependences.h - LLVM's dependence graph as plain data --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_DEPENDENCES_H
#define OPTSCHED_PLUGIN_DEPENDENCES_H

#include "optsched/Plugin/CodeRegion.h"

namespace optsched {

enum class DependenceKind : uint8_t { Data, Anti, Output, Other };

/// From and To index CodeRegion::Code.
struct Dependence {
  uint32_t From;
  uint32_t To;
  uint32_t Latency;
  DependenceKind Kind;
  /// It exists only because both ends use the same unreserved physical
  /// register, for unrelated values.
  bool ReusesFixedRegister;
};

struct DependenceGraph {
  /// Sorted by To.
  std::vector<Dependence> Edges;
  /// For each instruction, the cycles until its results are ready.
  std::vector<uint32_t> Latencies;
};

/// Builds the graph with LLVM's own builder and leaves the code as it was.
DependenceGraph buildDependences(const llvm::MachineSchedContext &Context,
                                 const CodeRegion &Site);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_DEPENDENCES_H

//===- Bottleneck.h - What limits allocated code --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_COST_BOTTLENECK_H
#define OPTSCHED_COST_BOTTLENECK_H

#include "optsched/Model/Region.h"

#include <limits>

namespace optsched {

/// Why an instruction is there.
enum class Role : uint8_t {
  Work,
  /// It moves one register to another.
  Move,
  /// It only spills or reloads.
  Spill,
  /// It works on an operand in a spill slot.
  FoldedSpill
};

enum class Limiter : uint8_t { FrontEnd, Ports, Chain, Spills };
inline constexpr std::array LimiterNames{"front-end", "ports", "chain",
                                         "spills"};

/// The cycles that each resource needs by itself.
struct Demands {
  double FrontEnd = 0;
  double Ports = 0;
  double Chain = 0;
  /// The most of those, where the ports also wait for their first operands, and
  /// their last results have yet to arrive.
  double Together = 0;

  double most() const { return std::max({FrontEnd, Ports, Chain}); }
};

/// Cycles are those of a turn for a loop. For straight code they last from its
/// first instruction to its last result.
struct Bottleneck {
  double Cycles = 0;
  /// No order of these instructions takes fewer, even with no spill or move.
  double Bound = 0;
  Demands Needed;
  Limiter Cause = Limiter::FrontEnd;
  PortSet BusiestPorts = 0;
  /// The longest chain of dependences, in order. A loop's goes round.
  std::vector<NodeId> Chain;
  /// The cycles for which each port is busy, if work is spread evenly.
  std::array<double, std::numeric_limits<PortSet>::digits> PortUse{};
};

/// \p R holds its spill code already, and has a role for each node.
Bottleneck findBottleneck(const Region &R, std::span<const Role> Roles);

} // namespace optsched

#endif // OPTSCHED_COST_BOTTLENECK_H

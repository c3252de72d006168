//===- Spills.h - What an order would spill -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A value either stays in a register between two touches, or is reloaded.
// Evicting by furthest next use keeps the most such gaps, and that is the same
// as packing them, shortest end first, into the registers. Packing needs no
// look ahead, so it can follow an order as it is built:
//
// Touches are numbered from the last instruction up. Each register is a token
// that lies at the touch that used it last. A gap is kept if some token lies at
// its lower end or below, and takes the nearest. Any other touch needs a
// register for just a moment, and takes the nearest token of all. Either way
// the token moves to the touch. Those that never move can hold what passes
// through.
//
// A value of several registers counts as that many units.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_COST_SPILLS_H
#define OPTSCHED_COST_SPILLS_H

#include "optsched/Cost/Cost.h"

namespace optsched {

/// Tokens start at the numbers below this, and touches at this one.
constexpr uint32_t MaxSimulatedRegisters = 32;

/// What the next reload of a unit costs. See Objective::MissPrices.
enum MissKind : uint8_t { FirstMiss, LaterMiss, InvariantMiss };

/// The instruction at position P reads at time 2P + 1 and writes at 2P + 2. The
/// entry is at time zero, and the exit follows the last write.
struct Gap {
  uint32_t Unit;
  uint32_t Above;
  uint32_t Below;
  uint8_t Bank;
  bool IsKept;
};

struct SpillPlan {
  /// Value V has the units from FirstUnit[V] up to FirstUnit[V + 1].
  std::vector<uint32_t> FirstUnit;
  /// For each unit, its kind before any miss, and its misses.
  std::vector<MissKind> Kinds;
  std::vector<uint32_t> Misses;
  /// By falling Above.
  std::vector<Gap> Gaps;
  /// The registers that the region never needs.
  PerBank Spare{};

  /// Stores and reloads within the region.
  uint32_t Instructions = 0;
  uint64_t Price = 0;
  /// The touches within each gap, capped and summed.
  uint64_t Reuse = 0;
};

SpillPlan planSpills(const Region &R, const Order &Sequence,
                     const Objective &Goal);

} // namespace optsched

#endif // OPTSCHED_COST_SPILLS_H

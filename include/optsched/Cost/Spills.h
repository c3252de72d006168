//===- Spills.h - What an order would spill -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A value either stays in a register between two touches, or is reloaded.
// Evicting by furthest next use keeps the most such gaps, and that is the same
// as packing them, shortest end first, into the registers. Packing needs no
// look ahead, so it can follow an order as it is built:
//
// Time runs from the last instruction up, with a tick for each one's results
// and another for its operands. A register's age is the time since it was last
// taken. A gap is kept if a register is at least as old as the gap is long, and
// takes the youngest such. Any other touch needs a register for just a moment,
// and takes the youngest of all. Those that are never taken can hold what
// passes through.
//
// The allocator spills a tuple or a vector group whole, so its gap is kept only
// if all of it fits.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_COST_SPILLS_H
#define OPTSCHED_COST_SPILLS_H

#include "optsched/Cost/Cost.h"

namespace optsched {

/// What the next reload of a value costs. See Objective::MissPrices.
enum MissKind : uint8_t { FirstMiss, LaterMiss, InvariantMiss };

inline MissKind missKindOf(const LiveValue &V, bool Arrives) {
  return V.Rematerializable || (Arrives && V.LiveOut) ? InvariantMiss
                                                      : FirstMiss;
}

/// The price of a miss of a value that has \p Others besides.
inline uint32_t missPrice(const Objective &Goal, const LiveValue &V,
                          MissKind Kind, uint32_t Others) {
  return Goal.MissPrices[Kind == FirstMiss && Others ? LaterMiss : Kind] *
         V.Weight;
}

/// Whether a narrow RegisterFile will not do.
bool needsWideFile(const Region &R, const Objective &Goal);

/// The instruction at position P reads at time 2P + 1 and writes at 2P + 2. The
/// entry is at time zero, and the exit follows the last write.
struct Gap {
  ValueId Value;
  uint32_t Above;
  uint32_t Below;
  bool IsKept;
};

struct SpillPlan {
  /// For each value, its kind before any miss, and its misses.
  std::vector<MissKind> Kinds;
  std::vector<uint32_t> Misses;
  /// By falling Above.
  std::vector<Gap> Gaps;
  /// The idle registers that the region leaves alone.
  uint32_t Spare = 0;

  /// Stores and reloads within the region.
  uint32_t Instructions = 0;
  uint64_t Price = 0;
};

SpillPlan planSpills(const Region &R, const Order &Sequence,
                     const Objective &Goal);

} // namespace optsched

#endif // OPTSCHED_COST_SPILLS_H

//===- Cost.h - What a search minimises -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The cost of an order is a weighted sum of a few measures. Different weights
// give different models of the allocator, and a trial decides between them.
//
// This is the definition, computed from scratch. The kernels and the exact
// search compute the same numbers step by step, and tests hold them to it.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_COST_COST_H
#define OPTSCHED_COST_COST_H

#include "optsched/Model/Region.h"
#include "optsched/Search/Kernel/Pipeline.h"

namespace optsched {

using kernel::TicksPerCycle;
constexpr uint32_t MaxGapCap = 63;
constexpr uint32_t MaxCostWeight = 1000000;
constexpr uint32_t CyclePrice = 100;
constexpr uint32_t MaxSimulatedRegisters = 32;

struct Objective {
  /// Live registers above these count as excess.
  PerBank Limits{};
  /// A bit for each bank that counts towards Pressure and Gaps.
  uint8_t ScarceBanks = 0;
  /// Leave out values that the allocator can recompute.
  bool SkipRematerializable = false;
  uint8_t GapCap = 16;

  /// Narrows the machine's scheduler, in micro-ops.
  uint16_t Lookahead = MaxReorderWindow;
  /// A latency above the threshold becomes max(minimum, latency / divisor).
  uint8_t LatencyThreshold = UINT8_MAX;
  uint8_t LatencyDivisor = 1;
  uint8_t LatencyMinimum = 1;

  /// The price of one unit of each of the Measures.
  uint32_t PeakExcessWeight = 0;
  uint32_t BankPeaksWeight = 0;
  uint32_t ExcessWeight = 0;
  uint32_t PressureWeight = 0;
  uint32_t GapWeight = 0;
  uint32_t CycleWeight = 0;

  /// Spills are simulated in this many registers of one bank; see Spills.h.
  /// Peaks cannot be priced then.
  uint8_t SpillBank = 0;
  uint8_t Registers = 0;
  /// By MissKind: a store and a reload, a reload, and a reload of a value that
  /// the region does not change.
  std::array<uint16_t, 3> MissPrices{};
  /// Registers that others have a use for while the region runs, for values
  /// that pass through or for their callers, and the price of taking one.
  uint8_t Idle = 0;
  uint16_t IdlePrice = 0;
  /// Time the steady state of a region that loops.
  bool TimesLoops = false;
  /// On an in-order core, so much of that time is taken without the rule that
  /// nodes finish in order; see RelaxedCoreShare.
  uint8_t RelaxedQuarters = 0;

  bool simulatesSpills() const { return Registers != 0; }
  bool pricesPeaks() const { return PeakExcessWeight || BankPeaksWeight; }
  uint32_t simulatedWeightOf(const LiveValue &V) const {
    return Registers && V.Bank == SpillBank ? V.Weight : 0;
  }
  uint32_t weightOf(const LiveValue &V) const {
    return SkipRematerializable && V.Rematerializable ? 0 : V.Weight;
  }
  uint32_t gapCapOf(const LiveValue &V) const {
    return weightOf(V) && isScarce(V.Bank) ? GapCap : 0;
  }
  bool isScarce(uint32_t BankId) const { return ScarceBanks >> BankId & 1; }
  uint32_t latency(uint32_t Cycles) const {
    return Cycles <= LatencyThreshold
               ? Cycles
               : std::max<uint32_t>(LatencyMinimum, Cycles / LatencyDivisor);
  }

  void fields(auto &Visit) {
    Visit(Limits, ScarceBanks, SkipRematerializable, GapCap, Lookahead,
          LatencyThreshold, LatencyDivisor, LatencyMinimum, PeakExcessWeight,
          BankPeaksWeight, ExcessWeight, PressureWeight, GapWeight, CycleWeight,
          SpillBank, Registers, MissPrices, Idle, IdlePrice, TimesLoops,
          RelaxedQuarters);
  }
  bool operator==(const Objective &) const = default;
};

Status validate(const Objective &Goal);

/// Pressure at a step is what is live once that node has run.
struct Measures {
  PerBank Peak{};
  /// The largest excess of any step, all banks together.
  uint64_t PeakExcess = 0;
  /// Each bank's own largest excess, summed.
  uint64_t BankPeaks = 0;
  /// Excess summed over steps.
  uint64_t Excess = 0;
  /// Pressure summed over steps.
  uint64_t Pressure = 0;
  /// Steps between successive touches of a value, each capped at GapCap. Of two
  /// orders that spill alike, this favours the one nearer to spilling less.
  uint64_t Gaps = 0;
  /// What simulated spills cost, priced already. A needless copy counts as a
  /// reload.
  uint64_t Spills = 0;
  uint64_t Ticks = 0;

  uint64_t cycles() const {
    return (Ticks + TicksPerCycle - 1) / TicksPerCycle;
  }
  uint64_t spillCost(const Objective &Goal) const;
  uint64_t cost(const Objective &Goal) const {
    return spillCost(Goal) + Goal.CycleWeight * Ticks / TicksPerCycle;
  }
};

/// The registers live at each step. Needs no edges.
std::vector<PerBank> pressureProfile(const Region &R, const Order &Sequence,
                                     const Objective &Goal);

/// Everything but Spills and Ticks. Needs no edges.
Measures measurePressure(const Region &R, const Order &Sequence,
                         const Objective &Goal);

Measures measure(const Region &R, const Order &Sequence, const Objective &Goal);

/// Measures that every legal order of the region reaches or exceeds.
Measures lowerBounds(const Region &R, const Objective &Goal);

inline uint64_t costOf(const Region &R, const Order &Sequence,
                       const Objective &Goal) {
  return measure(R, Sequence, Goal).cost(Goal);
}

} // namespace optsched

#endif // OPTSCHED_COST_COST_H

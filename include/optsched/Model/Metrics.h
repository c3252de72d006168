//===- Metrics.h - What allocated code is judged by -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_MODEL_METRICS_H
#define OPTSCHED_MODEL_METRICS_H

#include "optsched/Model/Region.h"

namespace optsched {

/// The parts of an estimate of time. A real out-of-order core is not ideal: it
/// picks ports early, and may share itself with a second thread. So the clock
/// follows best an estimate in which the scheduler is sometimes small, and no
/// issue slot is quite free. `bench refit` fits the weights.
struct CycleTerms {
  static constexpr double CrowdedWeight = 0.3;
  static constexpr double SlotWeight = 0.3;
  static constexpr double SplitWeight = 0.1;

  /// The model's cycles, and those that a small scheduler would add.
  double Modelled = 0;
  double Crowded = 0;
  double Slots = 0;
  /// Accesses to the frame that split a cache line.
  double Splits = 0;

  double cycles() const {
    return Modelled + CrowdedWeight * Crowded + SlotWeight * Slots +
           SplitWeight * Splits;
  }

  void add(const CycleTerms &Other, double Times) {
    Modelled += Times * Other.Modelled;
    Crowded += Times * Other.Crowded;
    Slots += Times * Other.Slots;
    Splits += Times * Other.Splits;
  }

  void fields(auto &Visit) { Visit(Modelled, Crowded, Slots, Splits); }
};

struct BlockMetrics {
  uint32_t Spills = 0;
  double Cycles = 0;
  /// Runs of the block for each run of the function.
  double Frequency = 0;
  /// It still loops on itself, so its cycles are those of a turn.
  bool IsLoop = false;

  void fields(auto &Visit) { Visit(Spills, Cycles, Frequency, IsLoop); }
};

/// The allocator's own account, before prologue and epilogue exist.
struct AllocatorReport {
  uint32_t Stores = 0;
  uint32_t Reloads = 0;
  /// Each weighted by the frequency of its block.
  double StoreCost = 0;
  double ReloadCost = 0;
  uint32_t SpilledRanges = 0;
  /// The allocator spilled without a report, so the costs are our own count.
  bool WasMissing = false;

  void fields(auto &Visit) {
    Visit(Stores, Reloads, StoreCost, ReloadCost, SpilledRanges, WasMissing);
  }
};

struct CodeMetrics {
  /// Instructions that the assembly marks as a spill or a reload.
  uint32_t Spills = 0;
  AllocatorReport Allocator;
  /// Estimated cycles of all blocks, weighted by frequency.
  double Cycles = 0;
  double UnweightedCycles = 0;
  /// Instructions, weighted by frequency.
  double Executed = 0;
  /// Cycles is the mean of these, one for each core that the code is meant for.
  std::vector<CycleTerms> Cores;
  /// Waves on each SIMD as LLVM rates them, and at the best work-group size
  /// that may be launched. Zero except on AMDGPU.
  uint32_t Occupancy = 0;
  uint32_t BestOccupancy = 0;
  /// Otherwise those are upper bounds: callers or unknown callees decide.
  bool IsOccupancyKnown = false;
  /// On AMDGPU, the registers of each bank up to the highest one in use, and
  /// those that the hardware sets aside.
  PerBank Registers{};
  uint32_t HiddenRegisters = 0;
  /// What other functions must make room for: counts, and a bit for each
  /// register that is clobbered. Empty where nothing depends on them.
  std::vector<uint32_t> Demands;
  std::vector<uint32_t> Clobbers;
  /// The bytes by which the frame exceeds -Wframe-larger-than.
  uint64_t FrameOverLimit = 0;
  /// Where the stack is scarce: the frame's fixed bytes, those that scale with
  /// the vector length, and its alignment. Empty where it may grow.
  std::vector<uint64_t> Frame;
  /// Zero unless the function is optimised for size.
  uint32_t Instructions = 0;
  /// On 32-bit Arm, the branches that LLVM removes after allocation.
  uint32_t Predicated = 0;
  /// By the numbers that blocks had when they were scheduled.
  std::vector<BlockMetrics> Blocks;

  double weightedSpills() const {
    return Allocator.StoreCost + Allocator.ReloadCost;
  }
  bool outgrowsFrameOf(const CodeMetrics &Stock) const {
    return !std::ranges::equal(Frame, Stock.Frame, std::less_equal());
  }
  void fields(auto &Visit) {
    Visit(Spills, Allocator, Cycles, UnweightedCycles, Executed, Cores,
          Occupancy, BestOccupancy, IsOccupancyKnown, HiddenRegisters, Demands,
          Clobbers, Registers, FrameOverLimit, Frame, Instructions, Predicated,
          Blocks);
  }
};

/// The shares by which spills, or cycles, may rise in exchange for the other.
struct Tolerance {
  double Spills = 0;
  double Cycles = 0;
  /// A smaller gain in estimated cycles is no reason for a change by itself.
  double LeastGain = 0.02;
  /// Waves beyond these, and beyond stock's, do not raise a candidate's rank.
  uint32_t MostWaves = UINT32_MAX;
  /// Estimated time decides, whatever it does to spills.
  bool JudgesByTime = false;
  /// Among candidates that may win, what spills count for beside time.
  double SpillsShare = 0.5;
  /// Any of the longest loops may be the hot one, so none may lose.
  bool GuardsLoops = false;
  /// To spill a little less is a gain by itself.
  bool CountsSpills = true;
  /// To run fewer instructions is a gain by itself.
  bool CountsInstructions = false;

  void fields(auto &Visit) {
    Visit(Spills, Cycles, LeastGain, MostWaves, JudgesByTime, SpillsShare,
          GuardsLoops, CountsSpills, CountsInstructions);
  }
};

} // namespace optsched

#endif // OPTSCHED_MODEL_METRICS_H

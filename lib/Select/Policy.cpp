//===- Policy.cpp - Which code is better ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Select/Policy.h"

namespace optsched {

/// Cycle estimates closer than this are equal: block frequencies move that much
/// when branches are folded differently.
constexpr double CycleResolution = 0.002;
/// A smaller gain in cycles alone is not worth a change.
constexpr double WorthwhileCycles = 0.02;
/// Frequencies are mostly guesses, so each block's cycles also count as if it
/// ran once.
constexpr double UnweightedCyclesShare = 0.5;

/// More waves hide more latency, so on AMDGPU time is cycles for each wave.
static double timeOf(const CodeMetrics &M) {
  return M.Cycles / std::max(M.Occupancy, 1U);
}

bool beats(const CodeMetrics &Candidate, const CodeMetrics &Stock,
           const Tolerance &Trade) {
  const double Weighted = Candidate.weightedSpills();
  const bool Faster =
      timeOf(Candidate) < timeOf(Stock) * (1 - WorthwhileCycles);
  const bool Leaner =
      Candidate.Spills < Stock.Spills ||
      Weighted < Stock.weightedSpills() * (1 - WorthwhileCycles) ||
      Candidate.Occupancy > Stock.Occupancy;
  const double MostSpills = 1 + (Faster ? Trade.Spills : 0);
  const double MostTime = 1 + CycleResolution + (Leaner ? Trade.Cycles : 0);
  return (Faster || Leaner) && Candidate.Occupancy >= Stock.Occupancy &&
         Candidate.FrameOverLimit <= Stock.FrameOverLimit &&
         Candidate.Instructions <= Stock.Instructions &&
         Candidate.Spills <= Stock.Spills * MostSpills &&
         Weighted <= Stock.weightedSpills() * MostSpills &&
         timeOf(Candidate) <= timeOf(Stock) * MostTime;
}

/// Occupancy comes first. The offsets keep a function with a handful of spills
/// from paying much for each.
double score(const CodeMetrics &M, const CodeMetrics &Stock,
             const Tolerance &Trade) {
  const auto Change = [](double Now, double Before, double Offset) {
    return (Now - Before) / (Before + Offset);
  };
  const double Time = Change(timeOf(M), timeOf(Stock), 1) +
                      UnweightedCyclesShare *
                          Change(M.UnweightedCycles, Stock.UnweightedCycles, 1);
  const double Spills = Change(M.Spills, Stock.Spills, 10) +
                        Change(M.weightedSpills(), Stock.weightedSpills(),
                               10 + Stock.Cycles / 50) /
                            4;
  // A trade says which of the two counts the user cares less about.
  return Time / (1 + 20 * Trade.Cycles) + Spills / (1 + 100 * Trade.Spills) -
         100 * Change(M.Occupancy, Stock.Occupancy, 1);
}

double blockScore(const CodeMetrics &M, const CodeMetrics &Stock,
                  uint32_t Block, double SpillWeight) {
  const double Frequency = Stock.Blocks[Block].Frequency;
  return M.Blocks[Block].Cycles *
             (Frequency / (Stock.Cycles + 1) +
              UnweightedCyclesShare / (Stock.UnweightedCycles + 1)) +
         SpillWeight * M.Blocks[Block].Spills *
             (1 / (Stock.Spills + 10.0) +
              Frequency / (Stock.weightedSpills() + 10));
}

} // namespace optsched

//===- Policy.cpp - Which code is better ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Select/Policy.h"

#include <cmath>

namespace optsched {

/// Cycle estimates closer than this are equal: block frequencies move that much
/// when branches are folded differently.
constexpr double CycleResolution = 0.002;
/// A smaller fall in weighted spills alone is not worth a change.
constexpr double WorthwhileSpills = 0.02;
/// To shed this share of the weighted spills is a gain on any core.
constexpr double MostSpills = 0.75;
/// Below the estimate's median distance from the clock; see `bench calibrate`.
constexpr double EstimateError = 0.02;
/// Frequencies are mostly guesses, so each block's cycles also count as if it
/// ran once.
constexpr double UnweightedCyclesShare = 0.5;

/// More waves hide more latency, so with occupancy time is cycles for each
/// wave.
static double timeOf(const CodeMetrics &M) {
  return M.Cycles / (M.IsOccupancyKnown ? M.Occupancy : 1);
}

static bool isFaster(const CodeMetrics &M, const CodeMetrics &Stock,
                     const Tolerance &Trade) {
  return timeOf(M) < timeOf(Stock) * (1 - Trade.LeastGain);
}

static bool spillsLess(const CodeMetrics &M, const CodeMetrics &Stock) {
  return M.Spills < Stock.Spills ||
         M.weightedSpills() < Stock.weightedSpills() * (1 - WorthwhileSpills);
}

static double shareOfSpillsShed(const CodeMetrics &M,
                                const CodeMetrics &Stock) {
  return 1 - (M.weightedSpills() + 1) / (Stock.weightedSpills() + 1);
}

static bool gains(const CodeMetrics &M, const CodeMetrics &Stock,
                  const Tolerance &Trade) {
  return isFaster(M, Stock, Trade) || M.Occupancy > Stock.Occupancy ||
         (Trade.CountsSpills && spillsLess(M, Stock)) ||
         shareOfSpillsShed(M, Stock) >= MostSpills ||
         (Trade.CountsInstructions && M.Executed < Stock.Executed);
}

/// Code that sheds over a quarter of its spills gets the benefit of the doubt,
/// and all of it from three quarters, or with more waves.
static double doubtedCycles(const CodeMetrics &M, const CodeMetrics &Stock) {
  if (M.Occupancy > Stock.Occupancy)
    return EstimateError;
  const double Shed = shareOfSpillsShed(M, Stock);
  return std::max(CycleResolution,
                  EstimateError * std::min(2 * Shed - 0.5, 1.0));
}

/// The highest ratio of cycles among the loops that are at least half as long
/// as the longest.
static double worstLoop(const CodeMetrics &M, const CodeMetrics &Stock) {
  const auto TurnOf = [](const BlockMetrics &Own) {
    return Own.IsLoop && Own.Frequency >= 1 ? Own.Cycles : 0;
  };
  double Longest = 1;
  for (const BlockMetrics &Own : Stock.Blocks)
    Longest = std::max(Longest, TurnOf(Own));
  double Worst = 0;
  for (size_t I = 0; I < M.Blocks.size(); ++I)
    if (const double Was = TurnOf(Stock.Blocks[I]); 2 * Was >= Longest)
      Worst = std::max(Worst, M.Blocks[I].Cycles / Was);
  return Worst;
}

/// The least value of a TRADE key that allows \p Ratio.
static std::string tradeFor(const char *Key, double Ratio) {
  const double Percent = std::ceil((Ratio - 1) * 100 - 1e-9);
  return Percent <= 1000 ? concat(Key, "=", Percent) : "";
}

std::optional<Refusal> refusalOf(const CodeMetrics &M, const CodeMetrics &Stock,
                                 const Tolerance &Trade) {
  const bool Gains = gains(M, Stock, Trade);
  if (!Gains && !spillsLess(M, Stock))
    return std::nullopt;

  const auto IsSubset = [](uint32_t A, uint32_t B) { return (A & ~B) == 0; };
  if (!std::ranges::equal(M.Demands, Stock.Demands, std::less_equal()) ||
      !std::ranges::equal(M.Clobbers, Stock.Clobbers, IsSubset))
    return Refusal{"calls",
                   "it takes registers that callers or callees may need"};
  if (M.Occupancy < Stock.Occupancy || M.BestOccupancy < Stock.BestOccupancy)
    return Refusal{"occupancy",
                   "it loses waves at a launch size that is allowed"};
  if (M.FrameOverLimit > Stock.FrameOverLimit)
    return Refusal{"frame", "its frame is further over -Wframe-larger-than"};
  if (M.outgrowsFrameOf(Stock))
    return Refusal{"frame", "its frame is larger, where the stack is scarce"};
  if (M.Predicated < Stock.Predicated)
    return Refusal{"branches",
                   "it keeps a branch that LLVM would have removed"};
  if (M.Instructions > Stock.Instructions)
    return Refusal{"size", "it is longer, in code that is optimised for size"};

  const auto Ratio = [](double Now, double Before) {
    return Now <= Before ? 1 : Now / Before;
  };
  const double Spills =
      std::max(Ratio(M.Spills, Stock.Spills),
               Ratio(M.weightedSpills(), Stock.weightedSpills()));
  const bool Faster = isFaster(M, Stock, Trade);
  const bool MaySpillMore = Faster && Trade.JudgesByTime;
  if (!MaySpillMore && Spills > 1 + (Faster ? Trade.Spills + 1e-9 : 0))
    return Refusal{"spills",
                   M.Spills > Stock.Spills ? "it spills more"
                                           : "its spills run more often",
                   Faster ? tradeFor("TRADE_SPILLS_PERCENT", Spills) : ""};
  const double Doubt = doubtedCycles(M, Stock);
  double Time = Ratio(timeOf(M), timeOf(Stock)) -
                (Trade.JudgesByTime ? CycleResolution : Doubt);
  // No core may lose, however much another gains.
  for (size_t I = 0;
       I < std::min(M.Cores.size(), Stock.Cores.size()) && M.Cores.size() > 1;
       ++I)
    Time = std::max(Time, Ratio(M.Cores[I].cycles(), Stock.Cores[I].cycles()) -
                              Doubt);
  if (Trade.GuardsLoops)
    Time = std::max(Time, worstLoop(M, Stock) - CycleResolution);
  if (Time > 1 + Trade.Cycles)
    return Refusal{"cycles", "it takes more estimated cycles",
                   tradeFor("TRADE_CYCLES_PERCENT", Time)};
  if (!Gains)
    return Refusal{"cycles", "it saves too few estimated cycles",
                   "TRADE_CYCLES_PERCENT=1"};
  return std::nullopt;
}

bool beats(const CodeMetrics &M, const CodeMetrics &Stock,
           const Tolerance &Trade) {
  return gains(M, Stock, Trade) && !refusalOf(M, Stock, Trade);
}

bool keepsPace(const CodeMetrics &M, const CodeMetrics &Other,
               const Tolerance &Trade) {
  return M.Occupancy > Other.Occupancy ||
         timeOf(M) <=
             timeOf(Other) * (1 + doubtedCycles(M, Other) + Trade.Cycles);
}

/// Occupancy comes first. The offsets keep a function with a handful of spills
/// from paying much for each.
double score(const CodeMetrics &M, const CodeMetrics &Stock,
             const Tolerance &Trade) {
  const auto Change = [](double Now, double Before, double Offset) {
    return (Now - Before) / (Before + Offset);
  };
  const uint32_t Waves =
      std::min(M.Occupancy, std::max(Trade.MostWaves, Stock.Occupancy));
  const double Time =
      Change(M.Cycles / (M.IsOccupancyKnown ? Waves : 1), timeOf(Stock), 1) +
      UnweightedCyclesShare *
          Change(M.UnweightedCycles, Stock.UnweightedCycles, 1);
  const double Spills = Change(M.Spills, Stock.Spills, 10) +
                        Change(M.weightedSpills(), Stock.weightedSpills(),
                               10 + Stock.Cycles / 50) /
                            4;
  // A trade says which of the two counts the user cares less about.
  return Time / (1 + 20 * Trade.Cycles) +
         Trade.SpillsShare * Spills / (1 + 100 * Trade.Spills) -
         100 * Change(Waves, Stock.Occupancy, 1);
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

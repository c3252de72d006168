//===- TargetModel.cpp - What is worth doing on a CPU ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Plan/TargetModel.h"
#include "optsched/Cost/Forecast.h"

namespace optsched {

Tolerance TargetModel::tolerance(const FunctionModel &F,
                                 Tolerance Trade) const {
  Trade.JudgesByTime = F.SeeksTime;
  const bool IsOutOfOrder = traitsOf(F.Core).IsOutOfOrder;
  // The estimate sees less of such a core, unless a clock has corrected it.
  if (IsOutOfOrder)
    Trade.LeastGain = F.SeeksTime ? 0.01 : 0.05;
  // Where the clock has checked the time of spill code, its count only breaks
  // ties: a change that gains no time is as likely to lose some.
  if (F.SeeksTime && IsOutOfOrder) {
    Trade.SpillsShare = 0.02;
    Trade.CountsSpills = Trade.Cycles > 0;
  }
  Trade.GuardsLoops = F.SeeksTime && !IsOutOfOrder;
  return Trade;
}

PerBank TargetModel::budget(const FunctionModel &F, const Baseline &,
                            unsigned) const {
  PerBank Budget{};
  for (size_t B = 0; B < F.Banks.size(); ++B)
    Budget[B] =
        std::clamp<uint32_t>(F.Peak[B], F.Banks[B].FreeLimit, F.Banks[B].Limit);
  return Budget;
}

bool TargetModel::deservesTrial(const FunctionModel &F, const Baseline &Stock,
                                const Schedule &Edits,
                                const EffortRow &Level) const {
  if (!Level.IsHurried || (F.isPipelined() && !Edits.empty()))
    return true;
  const Forecast Expected = forecast(F, Edits);
  const double LeastGain = F.SeeksTime ? Level.PossibleGain / 3 : 0.03;
  // In order, LLVM's later passes change too much for the forecast to decide
  // alone.
  if (F.SeeksTime && traitsOf(F.Core).IsOutOfOrder)
    return Expected.CyclesSaved >= LeastGain;
  const double Enough =
      std::max(1.0, F.size() / (traitsOf(F.Core).IsOutOfOrder ? 50.0 : 100.0));
  if (Expected.CyclesSaved >= LeastGain || Expected.SpillsSaved >= Enough)
    return true;
  if (!Stock)
    return false;
  // Stock may spill more than the model can explain.
  std::map<uint32_t, double> Unexplained;
  for (const Reorder &Edit : Edits.Reorders) {
    const RegionModel &R = F.Regions[Edit.Where];
    Unexplained.try_emplace(R.Block, Stock->Blocks[R.Block].Spills)
        .first->second -= expectedSpills(F, Edit.modelIn(R), Edit.Sequence);
  }
  double Sum = 0;
  for (const auto &[Block, Spills] : Unexplained)
    Sum += Spills;
  return Sum >= Enough;
}

RewriteRules TargetModel::rewriteRules(const FunctionModel &F, const Baseline &,
                                       const Baseline &,
                                       unsigned Variant) const {
  // The allocator leaves gaps, and is denied some registers by some operands.
  constexpr std::array<int, RewriteAims> Margins{2, 0, 4, 1, 6};
  constexpr std::array<uint16_t, RewriteAims> SpillPrices{200, 130, 160, 260,
                                                          110};
  RewriteRules Rules{.SpillPrice = SpillPrices[Variant]};
  for (size_t B = 0; B < F.Banks.size(); ++B) {
    const Bank &Registers = F.Banks[B];
    const int Margin = Margins[Variant];
    Rules.Room.Anywhere[B] = std::max(Registers.Limit - Margin, 0);
    Rules.Room.AcrossCalls[B] =
        std::max(Registers.Limit - Registers.FreeLimit - Margin / 2, 0);
  }
  return Rules;
}

/// The spill instructions, weighted by frequency, that rewrites must save.
static double leastSaving(const FunctionModel &F, const EffortRow &Level) {
  return F.executed() *
         std::max(F.SeeksTime ? 1.5 * Level.PossibleGain : 0,
                  Level.IsHurried ? std::min(F.size() / 10000.0, 0.1) : 0);
}

bool TargetModel::mayDeserveRewriting(const FunctionModel &F,
                                      const EffortRow &Level) const {
  if (!F.SeeksTime)
    return true;
  // A value that lacks a register is taken to be reloaded once in the block.
  std::vector<double> Lack(F.Blocks.size());
  for (const RegionModel &R : F.Regions) {
    double Own = 0;
    for (size_t B = 0; B < F.Banks.size(); ++B)
      Own += std::max<double>(
          R.Peak[B] + 1.0 - F.Banks[B].Limit +
              (F.Blocks[R.Block].HasCall ? F.Banks[B].FreeLimit - 1 : 0),
          0);
    Lack[R.Block] = std::max(Lack[R.Block], Own);
  }
  double Spills = 0;
  for (size_t Block = 0; Block < Lack.size(); ++Block)
    Spills += std::max<double>(Lack[Block], F.Blocks[Block].LostInCalls) *
              F.Blocks[Block].Frequency;
  return Spills > leastSaving(F, Level);
}

bool TargetModel::deservesRewriting(const FunctionModel &F, const Baseline &Now,
                                    const RewritePlan &Plan,
                                    const EffortRow &Level) const {
  const double Saved = std::min(Plan.SpillsSaved,
                                Now ? Now->weightedSpills() : Plan.SpillsSaved);
  return Saved > leastSaving(F, Level) &&
         (!Level.IsHurried || 4 * Plan.SpillsSaved >= Plan.SpillsLeft);
}

Schedule TargetModel::clearGains(const FunctionModel &F, const Baseline &,
                                 Schedule Edits) const {
  std::erase_if(Edits.Reorders, [&](const Reorder &Edit) {
    const Region &R = F.Regions[Edit.Where].Code;
    const Measures Old = measure(R, R.incumbent(), plainObjective(F));
    const Measures New = measure(R, Edit.Sequence, plainObjective(F));
    return 2 * New.Excess >= Old.Excess ||
           New.PeakExcess + 2 > Old.PeakExcess ||
           New.cycles() > Old.cycles() + (Old.PeakExcess - New.PeakExcess);
  });
  return Edits;
}

} // namespace optsched

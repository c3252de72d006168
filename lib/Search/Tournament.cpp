//===- Tournament.cpp - Choosing among really allocated code --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Search/Tournament.h"
#include "optsched/Search/Kernel/Dialect.h"

#include <algorithm>
#include <map>

namespace optsched {

/// Cycle estimates closer than this are equal: block frequencies move that much
/// when branches are folded differently.
constexpr double CycleResolution = 0.002;
/// A smaller gain in cycles alone is not worth a change.
constexpr double WorthwhileCycles = 0.02;
/// A score that is no further below stock's promises nothing.
constexpr double SmallestProgress = 0.001;

/// Frequencies are mostly guesses, so each block's cycles also count as if it
/// ran once.
constexpr double UnweightedCyclesShare = 0.5;

static double unweightedCycles(const CodeMetrics &M) {
  double Sum = 0;
  for (const BlockMetrics &Block : M.Blocks)
    Sum += Block.Cycles;
  return Sum;
}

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

Tournament::Tournament(std::vector<uint32_t> BlockOfRegion,
                       const std::vector<Choice> &Candidates,
                       const Rules &Setup)
    : BlockOfRegion(std::move(BlockOfRegion)), Setup(Setup) {
  enter(Choice(this->BlockOfRegion.size(), 0));
  for (const Choice &Orders : Candidates)
    enter(Orders);
}

void Tournament::enter(Choice Orders) {
  if (std::ranges::find(Entries, Orders, &Entry::Orders) == Entries.end())
    Entries.push_back({std::move(Orders), std::nullopt});
}

/// Smaller is better, and stock scores zero. Occupancy comes first. The offsets
/// keep a function with a handful of spills from paying much for each.
double Tournament::score(const CodeMetrics &M) const {
  const CodeMetrics &Stock = *Entries[0].Metrics;
  const auto Change = [](double Now, double Before, double Offset) {
    return (Now - Before) / (Before + Offset);
  };
  // A trade says which of the two counts the user cares less about.
  return (Change(timeOf(M), timeOf(Stock), 1) +
          UnweightedCyclesShare *
              Change(unweightedCycles(M), unweightedCycles(Stock), 1)) /
             (1 + 20 * Setup.Trade.Cycles) +
         (Change(M.Spills, Stock.Spills, 10) + Change(M.weightedSpills(),
                                                      Stock.weightedSpills(),
                                                      10 + Stock.Cycles / 50) /
                                                   4) /
             (1 + 100 * Setup.Trade.Spills) -
         100 * Change(M.Occupancy, Stock.Occupancy, 1);
}

size_t Tournament::winner() const {
  size_t Best = 0;
  for (size_t I = 1; Entries[0].Metrics && I < Entries.size(); ++I) {
    const std::optional<CodeMetrics> &M = Entries[I].Metrics;
    if (M && beats(*M, *Entries[0].Metrics, Setup.Trade) &&
        (Best == 0 || score(*M) < score(*Entries[Best].Metrics)))
      Best = I;
  }
  return Best;
}

/// The most promising entry, even if it loses on some count.
size_t Tournament::bestScored() const {
  size_t Best = 0;
  for (size_t I = 1; I < Entries.size(); ++I)
    if (Entries[I].Metrics &&
        score(*Entries[I].Metrics) < score(*Entries[Best].Metrics))
      Best = I;
  return Best;
}

/// Starts from \p Base and takes each block from the entry where it did best,
/// if that gains more than \p Inertia. A block's orders also cause spills in
/// other blocks, which this cannot see; inertia keeps what made Base good.
Choice Tournament::mix(size_t Base, double SpillWeight, double Inertia) const {
  const CodeMetrics &Stock = *Entries[0].Metrics;
  const double UnweightedPrice =
      UnweightedCyclesShare / (unweightedCycles(Stock) + 1);
  const auto Price = [&](size_t I, uint32_t Block) {
    const BlockMetrics &Part = Entries[I].Metrics->Blocks[Block];
    const double Frequency = Stock.Blocks[Block].Frequency;
    // A block that was merged away says nothing.
    if (Part.Frequency == 0)
      return I == Base ? -1e9 : 1e9;
    return Part.Cycles * (Frequency / (Stock.Cycles + 1) + UnweightedPrice) +
           SpillWeight * Part.Spills *
               (1 / (Stock.Spills + 10.0) +
                Frequency / (Stock.weightedSpills() + 10));
  };
  Choice Orders(BlockOfRegion.size());
  for (size_t R = 0; R < Orders.size(); ++R) {
    size_t Best = Base;
    double Lowest = Price(Base, BlockOfRegion[R]) - Inertia;
    for (size_t I = 0; I < Entries.size(); ++I)
      if (Entries[I].Metrics && Price(I, BlockOfRegion[R]) < Lowest) {
        Lowest = Price(I, BlockOfRegion[R]);
        Best = I;
      }
    Orders[R] = Entries[Best].Orders[R];
  }
  return Orders;
}

/// Crosses \p Base with another entry. This finds the gains that arise between
/// blocks, and those among the regions of one block.
Choice Tournament::mutate(size_t Base, uint32_t Stream) const {
  Choice Orders = Entries[Base].Orders;
  const Choice &Other =
      Entries[kernel::nextRandom(&Stream) % Entries.size()].Orders;
  for (size_t R = 0; R < Orders.size(); ++R)
    if (kernel::nextRandom(&Stream) % 3 == 0)
      Orders[R] = Other[R];
  return Orders;
}

bool Tournament::addRound() {
  if (!Entries[0].Metrics || Round++ >= Setup.Rematches)
    return false;
  const size_t Before = Entries.size();
  const size_t Winner = winner();
  const size_t Promising = bestScored();
  if (Setup.NeedsProgress &&
      (Promising < LastRoundBegin ||
       score(*Entries[Promising].Metrics) > -SmallestProgress))
    return false;
  LastRoundBegin = Before;

  std::vector<Choice> Proposals{mix(Promising, 0.1, 0.002), mix(Winner, 0.5, 0),
                                mix(Promising, 0.01, 0.0005),
                                mix(0, 0.1, 0.002)};
  for (uint32_t I = 0;
       Setup.TrialsPerRematch > 1 && I < 4 * Setup.TrialsPerRematch; ++I)
    Proposals.push_back(
        mutate(I % 2 ? Promising : Winner, kernel::substream(Round, I)));
  for (Choice &Orders : Proposals)
    if (Entries.size() < Before + Setup.TrialsPerRematch)
      enter(std::move(Orders));
  return Entries.size() > Before;
}

} // namespace optsched

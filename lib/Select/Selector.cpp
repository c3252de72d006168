//===- Selector.cpp - Choosing among measured schedules -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Select/Selector.h"
#include "optsched/Search/Kernel/Dialect.h"

#include "optsched/Support/Result.h"

#include <limits>

namespace optsched {

/// A score that is no further below stock's promises nothing.
constexpr double SmallestProgress = 0.001;

Selector::Selector(const FunctionModel &F,
                   const std::vector<Schedule> &Candidates, const Rules &Setup,
                   const std::optional<CodeMetrics> &Stock)
    : F(F), Setup(Setup), Entries(1) {
  for (const Schedule &Edits : Candidates)
    enter(Edits);
  if (Stock)
    Metrics.push_back(Stock);
}

void Selector::enter(Schedule Edits) {
  if (std::ranges::find(Entries, Edits) == Entries.end())
    Entries.push_back(std::move(Edits));
}

void Selector::record(std::vector<std::optional<CodeMetrics>> Measured) {
  invariant(Measured.size() == pending().size(), "a round is recorded whole");
  for (std::optional<CodeMetrics> &M : Measured) {
    invariant(!M || M->Blocks.size() == F.Blocks.size(),
              "metrics cover every block");
    Metrics.push_back(std::move(M));
  }
  if (Metrics[0] && Round++ < Setup.MixingRounds)
    addRound();
}

void Selector::offer(std::vector<Schedule> More) {
  Round = Setup.MixingRounds;
  if (FirstOffered == SIZE_MAX) {
    FirstOffered = Entries.size();
    Incumbent = bestEntry(/*MustBeatStock=*/true);
  }
  for (Schedule &Edits : More)
    enter(std::move(Edits));
}

size_t Selector::bestEntry(bool MustBeatStock) const {
  size_t Best = 0;
  double Lowest = MustBeatStock ? std::numeric_limits<double>::max() : 0;
  for (size_t I = 1; I < Metrics.size() && Metrics[0]; ++I) {
    // A join only takes work away, so it need not clear the estimate's error.
    Tolerance Trade = Setup.Trade;
    Trade.CountsInstructions = Entries[I].count(Purpose::Join);
    if (!Metrics[I] ||
        (MustBeatStock && !beats(*Metrics[I], *Metrics[0], Trade)) ||
        (I >= FirstOffered &&
         !keepsPace(*Metrics[I], *Metrics[Incumbent], Setup.Trade)))
      continue;
    if (const double Own = score(*Metrics[I], *Metrics[0], Setup.Trade);
        Own < Lowest) {
      Lowest = Own;
      Best = I;
    }
  }
  return Best;
}

Schedule
Selector::combine(const std::function<size_t(RegionId)> &SourceOf) const {
  Schedule Edits;
  for (RegionId Id = 0; Id < F.Regions.size(); ++Id)
    if (const Reorder *Edit = Entries[SourceOf(Id)].find(Id))
      Edits.Reorders.push_back(*Edit);
  return Edits;
}

/// Starts from \p Base and takes each block from the entry where it did best,
/// if that gains more than \p Inertia. A block's orders also cause spills in
/// other blocks, which this cannot see; inertia keeps what made Base good.
Schedule Selector::mix(size_t Base, double SpillWeight, double Inertia) const {
  return combine([&](RegionId Id) {
    const uint32_t Block = F.Regions[Id].Block;
    const auto Price = [&](size_t I) {
      // A block that was merged away says nothing.
      if (Metrics[I]->Blocks[Block].Frequency == 0)
        return I == Base ? -1e9 : 1e9;
      return blockScore(*Metrics[I], *Metrics[0], Block, SpillWeight);
    };
    size_t Best = Base;
    double Lowest = Price(Base) - Inertia;
    for (size_t I = 0; I < Metrics.size(); ++I)
      if (Metrics[I] && Price(I) < Lowest) {
        Lowest = Price(I);
        Best = I;
      }
    return Best;
  });
}

/// Crosses \p Base with another entry. This finds the gains that arise between
/// blocks, and those among the regions of one block.
Schedule Selector::cross(size_t Base, uint32_t Stream) const {
  const size_t Other = kernel::nextRandom(&Stream) % Metrics.size();
  return combine(
      [&](RegionId) { return kernel::nextRandom(&Stream) % 3 ? Base : Other; });
}

void Selector::addRound() {
  const size_t Winner = bestEntry(/*MustBeatStock=*/true);
  const size_t Promising = bestEntry(/*MustBeatStock=*/false);
  if (Setup.NeedsProgress &&
      (Promising < LastRoundBegin || score(*Metrics[Promising], *Metrics[0],
                                           Setup.Trade) > -SmallestProgress))
    return;
  LastRoundBegin = Entries.size();

  const auto HasRoom = [&] { return pending().size() < Setup.EntriesPerRound; };
  for (const auto &[Base, SpillWeight, Inertia] :
       {std::tuple(Promising, 0.1, 0.002),
        {Winner, 0.5, 0.0},
        {Promising, 0.01, 0.0005},
        {0, 0.1, 0.002}})
    if (HasRoom())
      enter(mix(Base, SpillWeight, Inertia));
  for (uint32_t I = 0;
       Setup.EntriesPerRound > 1 && I < 4 * Setup.EntriesPerRound && HasRoom();
       ++I)
    enter(cross(I % 2 ? Promising : Winner, kernel::substream(Round, I)));
}

Verdict Selector::finish() const {
  invariant(pending().empty(), "a verdict follows the last round");
  const size_t Winner = bestEntry(/*MustBeatStock=*/true);
  Verdict Final{Judge::Trial, Entries[Winner], Metrics[0], Metrics[Winner]};
  double Lowest = Winner ? score(*Final.After, *Final.Before, Setup.Trade)
                         : std::numeric_limits<double>::max();
  for (const std::optional<CodeMetrics> &M : Metrics) {
    if (M)
      Final.Tried.push_back(*M);
    if (!M || !Final.Before || score(*M, *Final.Before, Setup.Trade) >= Lowest)
      continue;
    if (std::optional<Refusal> Why =
            refusalOf(*M, *Final.Before, Setup.Trade)) {
      Lowest = score(*M, *Final.Before, Setup.Trade);
      Final.Refused = {*M, std::move(*Why)};
    }
  }
  return Final;
}

} // namespace optsched

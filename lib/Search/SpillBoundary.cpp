//===- SpillBoundary.cpp - The spills around a window ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Search/SpillBoundary.h"

namespace optsched {

using namespace kernel;

/// Room in one window is only a step towards keeping a value that has none
/// elsewhere, so its price is divided by this.
constexpr uint32_t PartialCredit = 8;

SpillBoundary::SpillBoundary(const Region &R, const Order &Sequence,
                             const Objective &Goal)
    : R(R), Goal(Goal), Plan(planSpills(R, Sequence, Goal)),
      TimesFull(2 * R.size() + 2), Unseen(Plan.Gaps.size()) {
  std::vector<int32_t> Change(TimesFull.size() + 1);
  for (const Gap &G : Plan.Gaps)
    if (G.IsKept) {
      Change[G.Above + 1] += R.Values[G.Value].Weight;
      Change[G.Below] -= R.Values[G.Value].Weight;
    }
  int32_t Held = 0;
  for (uint32_t Time = 1; Time <= 2 * R.size(); ++Time) {
    Held += Change[Time];
    uint32_t InUse = Held;
    for (const ValueId V :
         (Time % 2 ? R.Uses : R.Defs)[Sequence[(Time - 1) / 2]])
      InUse += Goal.simulatedWeightOf(R.Values[V]);
    TimesFull[Time + 1] = TimesFull[Time] + (InUse >= Goal.Registers);
  }
}

bool SpillBoundary::canKeep(const Gap &G) const {
  return G.IsKept ||
         ((G.Above >= Top || TimesFull[Top] == TimesFull[G.Above + 1]) &&
          (G.Below <= Bottom || TimesFull[G.Below] == TimesFull[Bottom + 1]));
}

/// For each number of registers that the window leaves alone, the price of what
/// would then find no room to pass it.
void SpillBoundary::addSparePrices(std::vector<uint32_t> &Image) const {
  const bool IsWhole = Top == 1 && Bottom == 2 * R.size();
  std::vector<uint32_t> Prices;
  Prices.reserve(Goal.Idle);
  for (uint32_t I = 0; I < Goal.Idle; ++I)
    Prices.push_back(IsWhole || I < Plan.Spare
                         ? Goal.IdlePrice
                         : Goal.IdlePrice / PartialCredit);
  for (const Gap *G : Open) {
    if (G->Above >= Top || G->Below <= Bottom)
      continue;
    const uint32_t Price = missPrice(Goal, {}, Plan.Kinds[G->Value],
                                     Plan.Misses[G->Value] - !G->IsKept);
    Prices.insert(Prices.end(), R.Values[G->Value].Weight,
                  canKeep(*G) ? Price : Price / PartialCredit);
  }
  std::ranges::sort(Prices, std::greater());
  Prices.resize(std::min<size_t>(Prices.size(), Goal.Registers));
  Prices.push_back(0);
  for (size_t Spare = Prices.size() - 1; Spare-- > 0;)
    Prices[Spare] += Prices[Spare + 1];
  Image.insert(Image.end(), Prices.begin(), Prices.end());
}

void SpillBoundary::describe(uint32_t First, uint32_t Last,
                             const std::vector<uint32_t> &LocalValue,
                             std::vector<uint32_t> &States,
                             WindowHeader &Header,
                             std::vector<uint32_t> &Image) {
  Top = 2 * First + 1;
  Bottom = 2 * Last;
  while (Unseen > 0 && Plan.Gaps[Unseen - 1].Above <= Bottom)
    Open.push_back(&Plan.Gaps[--Unseen]);
  std::erase_if(Open, [&](const Gap *G) { return G->Below < Top; });

  std::vector<uint32_t> MissesInside(States.size());
  std::vector<std::pair<ValueId, uint32_t>> Arriving;
  for (const Gap *G : Open) {
    const uint32_t Local = LocalValue[G->Value];
    if (!Local)
      continue;
    if (!canKeep(*G))
      States[Local] |= G->Below > Bottom ? StartsAfresh : 0;
    if (G->Above < Top)
      Arriving.emplace_back(G->Value,
                            canKeep(*G) ? R.Values[G->Value].Weight : 0);
    MissesInside[Local] += !G->IsKept && canKeep(*G);
  }
  // A value is stored already if it misses where the window has no say.
  for (const Gap *G : Open)
    if (const uint32_t Local = LocalValue[G->Value]) {
      const MissKind Kind = Plan.Kinds[G->Value];
      const bool IsStored =
          Kind == FirstMiss && Plan.Misses[G->Value] > MissesInside[Local];
      States[Local] |= (IsStored ? LaterMiss : Kind) << StampBits;
    }

  std::ranges::sort(Arriving);
  const size_t ArrivingAt = Image.size();
  for (const auto &[V, Weight] : Arriving)
    Image.push_back(LocalValue[V] | Weight << 10);
  const size_t PricesAt = Image.size();
  addSparePrices(Image);
  Header.Arriving = ArrivingAt | PricesAt << 16;
  Header.SparePrices = PricesAt | Image.size() << 16;
  Header.Registers = Goal.Registers;
  Header.IsFileWide = IsFileWide;
}

} // namespace optsched

//===- SpillBoundary.cpp - The spills around a window ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Search/SpillBoundary.h"

namespace optsched {

using namespace kernel;

static_assert(FirstTouch == MaxSimulatedRegisters);
constexpr uint32_t NotAdmitted = UINT32_MAX;
/// Room in one window is only a step towards keeping a value that has none
/// elsewhere, so its price is divided by this.
constexpr uint32_t PartialCredit = 8;

SpillBoundary::SpillBoundary(const Region &R, const Order &Sequence,
                             const Objective &Goal)
    : R(R), Sequence(Sequence), Goal(Goal), Plan(planSpills(R, Sequence, Goal)),
      Unseen(Plan.Gaps.size()), LocalUnit(Plan.Kinds.size(), NotAdmitted) {
  const uint32_t Exit = 2 * R.size() + 1;
  uint32_t Simulated = 0;
  for (uint32_t B = 0; B < MaxBanks; ++B) {
    if (!Goal.Registers[B])
      continue;
    Slots[B] = Simulated++;
    std::vector<int32_t> Change(Exit + 2);
    for (const Gap &G : Plan.Gaps)
      if (G.Bank == B && G.IsKept) {
        ++Change[G.Above + 1];
        --Change[G.Below];
      }
    int32_t Held = 0;
    TimesFull[B].assign(Exit + 1, 0);
    for (uint32_t Time = 1; Time < Exit; ++Time) {
      Held += Change[Time];
      uint32_t InUse = Held;
      for (const ValueId V :
           (Time % 2 ? R.Uses : R.Defs)[Sequence[(Time - 1) / 2]])
        InUse += R.Values[V].Bank == B ? unitsOf(V) : 0;
      TimesFull[B][Time + 1] =
          TimesFull[B][Time] + (InUse >= Goal.Registers[B]);
    }
  }
}

void SpillBoundary::begin(uint32_t First, uint32_t Last) {
  Top = 2 * First + 1;
  Bottom = 2 * Last;
  while (Unseen > 0 && Plan.Gaps[Unseen - 1].Above <= Bottom)
    Open.push_back(&Plan.Gaps[--Unseen]);
  std::erase_if(Open, [&](const Gap *G) { return G->Below < Top; });
  uint32_t Touches = FirstTouch;
  for (uint32_t At = First; At < Last; ++At)
    for (const auto &List : {R.Defs[Sequence[At]], R.Uses[Sequence[At]]})
      for (const ValueId V : List)
        Touches += unitsOf(V);
  TokenWords = (Touches + 63) / 64;
}

bool SpillBoundary::canKeep(const Gap &G) const {
  const std::vector<uint32_t> &Full = TimesFull[G.Bank];
  return G.IsKept || ((G.Above >= Top || Full[Top] == Full[G.Above + 1]) &&
                      (G.Below <= Bottom || Full[G.Below] == Full[Bottom + 1]));
}

void SpillBoundary::addTouches(std::span<const ValueId> Values,
                               std::vector<uint32_t> &Image) {
  for (const ValueId V : Values)
    for (uint32_t Unit = Plan.FirstUnit[V]; Unit < Plan.FirstUnit[V + 1];
         ++Unit) {
      if (LocalUnit[Unit] == NotAdmitted) {
        LocalUnit[Unit] = Admitted.size();
        Admitted.push_back(Unit);
      }
      Image.push_back(touchOf(Unit, R.Values[V].Bank));
    }
}

/// For each number of registers that the window leaves alone, the price of what
/// would then find no room to pass it.
void SpillBoundary::addSparePrices(uint8_t BankId,
                                   std::vector<uint32_t> &Image) const {
  const bool IsWhole = Top == 1 && Bottom == 2 * R.size();
  std::vector<uint32_t> Prices;
  for (uint32_t I = 0; I < Goal.Idle[BankId] && I < FirstTouch; ++I)
    Prices.push_back(IsWhole || I < Plan.Spare[BankId]
                         ? Goal.IdlePrice
                         : Goal.IdlePrice / PartialCredit);
  for (const Gap *G : Open) {
    if (G->Bank != BankId || G->Above >= Top || G->Below <= Bottom)
      continue;
    const bool IsStored =
        Plan.Misses[G->Unit] > !G->IsKept && Plan.Kinds[G->Unit] == FirstMiss;
    const uint32_t Price =
        Goal.MissPrices[IsStored ? LaterMiss : Plan.Kinds[G->Unit]];

    Prices.push_back(canKeep(*G) ? Price : Price / PartialCredit);
  }
  std::ranges::sort(Prices, std::greater());
  Prices.resize(FirstTouch + 1);
  for (uint32_t Spare = FirstTouch; Spare-- > 0;)
    Prices[Spare] += Prices[Spare + 1];
  Image.insert(Image.end(), Prices.begin(), Prices.end());
}

void SpillBoundary::finish(WindowHeader &Header, std::vector<uint32_t> &Image) {
  // A unit is stored already if it misses where the window has no say.
  std::vector<uint32_t> MissesOutside(Admitted.size());
  std::vector<uint32_t> States(Admitted.size());
  std::vector<const Gap *> Entering;
  for (const uint32_t Unit : Admitted)
    MissesOutside[LocalUnit[Unit]] = Plan.Misses[Unit];
  for (const Gap *G : Open) {
    if ((G->Above < Top && G->Below > Bottom) || !canKeep(*G))
      continue;
    MissesOutside[LocalUnit[G->Unit]] -= !G->IsKept;
    if (G->Below > Bottom)
      States[LocalUnit[G->Unit]] = FirstTouch;
    if (G->Above < Top)
      Entering.push_back(G);
  }

  std::ranges::sort(Entering, {}, &Gap::Unit);
  Header.EnteringUnits = Image.size() | (Image.size() + Entering.size()) << 16;
  for (const Gap *G : Entering)
    Image.push_back(touchOf(G->Unit, G->Bank));
  Header.UnitsAt = Image.size();
  Header.Units = Admitted.size();
  for (size_t I = 0; I < Admitted.size(); ++I) {
    const MissKind Kind = Plan.Kinds[Admitted[I]];
    Image.push_back(States[I] |
                    (Kind == FirstMiss && MissesOutside[I] ? LaterMiss : Kind)
                        << LimitBits);
    LocalUnit[Admitted[I]] = NotAdmitted;
  }
  Admitted.clear();

  Header.TokenWords = TokenWords;
  Header.SparePricesAt = Image.size();
  for (uint32_t B = 0; B < MaxBanks; ++B)
    if (Goal.Registers[B]) {
      Header.FirstTokens[Header.TokenBanks++] =
          (uint64_t{1} << Goal.Registers[B]) - 1;
      addSparePrices(B, Image);
    }
  std::ranges::copy(Goal.MissPrices, Header.MissPrices);
  Header.ReuseWeight = Goal.ReuseWeight;
  Header.ReuseCap = Goal.ReuseCap;
}

} // namespace optsched

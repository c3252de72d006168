//===- ValueLedger.cpp - What moves do to pressure and spills -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Search/Annealing/ValueLedger.h"

#include <bit>

namespace optsched {

using namespace kernel;

/// The step of a touch that does not exist. Position P is step P + 1.
constexpr int32_t Never = 1 << 28;
constexpr uint32_t PackedBankBits = 21;

static uint64_t packed(uint32_t Registers, size_t BankId) {
  return uint64_t{Registers} << BankId * PackedBankBits;
}

ValueLedger::ValueLedger(const Region &R, const Objective &Goal,
                         const Order &Nodes)
    : R(R), Goal(Goal), Nodes(Nodes), Written(R.size()), Levels(R.size() + 1),
      Files(Goal.simulatesSpills() ? R.size() + 1 : 0), NewLevels(R.size()) {
  const FlatLists<NodeId> Readers = R.readers();
  const std::vector<NodeId> Definers = R.definers();
  for (size_t B = 0; B < R.Banks.size(); ++B)
    LiveAtExit += packed(R.Banks[B].LiveThrough, B);
  for (ValueId V = 0; V < R.Values.size(); ++V) {
    const LiveValue &Info = R.Values[V];
    const bool Arrives = Definers[V] == NoNode;
    RowStarts.push_back(Steps.size());
    Steps.push_back(Info.LiveOut ? 0 : -Never);
    Steps.resize(Steps.size() + Readers[V].size() + !Arrives);
    Steps.push_back(Arrives ? static_cast<int32_t>(R.size()) + 1 : Never);
    Kinds.push_back(missKindOf(Info, Arrives));
    LiveAtExit += Info.LiveOut ? packed(Goal.weightOf(Info), Info.Bank) : 0;
    if (Arrives && Goal.simulatedWeightOf(Info))
      Arriving.push_back(V);
  }
  RowStarts.push_back(Steps.size());
  for (NodeId N = 0; N < R.size(); ++N)
    addTouches(N, Readers);
  Before.resize(Touches.Items.size());
}

void ValueLedger::addTouches(NodeId N, const FlatLists<NodeId> &Readers) {
  for (const bool IsResult : {true, false})
    for (const ValueId V : (IsResult ? R.Defs : R.Uses)[N]) {
      const LiveValue &Info = R.Values[V];
      const uint64_t Weight = packed(Goal.weightOf(Info), Info.Bank);
      if (IsResult)
        (Info.LiveOut || !Readers[V].empty() ? Written[N].Results
                                             : Written[N].DeadResults) +=
            Weight;
      Touches.Items.push_back(
          {V, 0, IsResult ? 0 : Weight, saturateToByte(Goal.gapCapOf(Info)),
           saturateToByte(Goal.simulatedWeightOf(Info)), IsResult});
    }
  Touches.close();
}

std::span<ValueLedger::Touch> ValueLedger::touchesOf(NodeId N) {
  return {Touches.Items.data() + Touches.Starts[N],
          Touches.Items.data() + Touches.Starts[N + 1]};
}

void ValueLedger::reset() {
  NextSlot = RowStarts;
  for (uint32_t &Slot : NextSlot)
    ++Slot;
  Levels[0].Live = LiveAtExit;
  deal(0, R.size());
  IsMissed.assign(Steps.size(), false);
  Misses.assign(R.Values.size(), 0);
  keep({.End = R.size()});
}

int64_t ValueLedger::pressureCost(uint64_t Live) const {
  int64_t Cost = 0;
  for (uint32_t B = 0; B < MaxBanks; ++B) {
    const int64_t Own =
        Live >> B * PackedBankBits & ((1 << PackedBankBits) - 1);
    Cost += Goal.ExcessWeight * std::max<int64_t>(Own - Goal.Limits[B], 0) +
            (Goal.isScarce(B) ? Goal.PressureWeight * Own : 0);
  }
  return Cost;
}

/// Gives the touches of a range their slots, from each value's NextSlot on.
int64_t ValueLedger::deal(uint32_t Begin, uint32_t End) {
  int64_t Change = 0;
  int64_t Gaps = 0;
  uint64_t Live = Levels[Begin].Live;
  for (uint32_t At = Begin; At < End; ++At) {
    const NodeId N = Nodes[At];
    const int64_t Cost = pressureCost(Live + Written[N].DeadResults);
    NewLevels[At] = {Live, Cost};
    Change += Cost - Levels[At].Cost;
    Live -= Written[N].Results;
    const auto Step = static_cast<int32_t>(At + 1);
    for (Touch &T : touchesOf(N)) {
      T.Slot = NextSlot[T.Value]++;
      const int32_t Below = Steps[T.Slot - 1];
      const int32_t Above = Steps[T.Slot + 1];
      const int32_t Was = std::exchange(Steps[T.Slot], Step);
      const int32_t Cap = T.GapCap;
      // Until the row is in order again a gap may be negative, which cancels.
      Gaps += Cap ? std::min(Step - Below, Cap) + std::min(Above - Step, Cap) -
                        std::min(Was - Below, Cap) - std::min(Above - Was, Cap)
                  : 0;
      Live += Below < 0 ? T.Opens : 0;
    }
  }
  return Change + Gaps * Goal.GapWeight;
}

int64_t ValueLedger::pricePressure(const Move &M) {
  Dealt *Next = Before.data();
  for (uint32_t At = M.End; At > M.Begin; --At)
    for (Touch &T : touchesOf(M.Old[At - 1 - M.Begin])) {
      NextSlot[T.Value] = T.Slot;
      *Next++ = {&T, T.Slot, static_cast<int32_t>(At)};
    }
  DealtCount = Next - Before.data();
  return deal(M.Begin, M.End);
}

/// Turns a kept gap into a missed one or back, and returns the change in cost.
int64_t ValueLedger::flip(ValueId V, uint32_t Slot) {
  const bool IsNowMissed = IsMissed[Slot] ^= 1;
  const uint32_t Others = IsNowMissed ? Misses[V]++ : --Misses[V];
  const int64_t Price = missPrice(Goal, R.Values[V], Kinds[V], Others);
  return IsNowMissed ? Price : -Price;
}

void ValueLedger::unflip() {
  for (const auto &[V, Slot] : Flipped)
    flip(V, Slot);
  Flipped.clear();
}

template <uint32_t Width>
int64_t ValueLedger::closeAtEntry(RegisterFile &File, bool Keeps) {
  const auto AgeOf = [&](int32_t Step) {
    return std::min<uint32_t>(2 * (R.size() - Step) + 1, MaxAge);
  };
  int64_t Change = 0;
  tick(&File, Width);
  for (const ValueId V : Arriving) {
    const uint32_t Slot = RowStarts[V + 1] - 1;
    const bool IsKept =
        takeIfFree(&File, Width, R.Values[V].Weight, AgeOf(Steps[Slot - 1]));
    if (IsKept == IsMissed[Slot]) {
      Change += flip(V, Slot);
      Flipped.emplace_back(V, Slot);
    }
  }
  const uint32_t Left = takeSpare(&File, Width, Goal.Idle, AgeOf(0));
  Change += Goal.IdlePrice * (int64_t{Spare} - Left);
  Spare = Keeps ? Left : Spare;
  return Change;
}

template <uint32_t Width>
static bool areWithin(const AgeVector *A, const AgeVector *B, int16_t Slack) {
  AgeVector Apart{};
  for (uint32_t I = 0; I < Width; ++I)
    Apart |= (A[I] - B[I] > Slack) | (B[I] - A[I] > Slack);
  const auto Halves = std::bit_cast<std::array<uint64_t, 2>>(Apart);
  return !(Halves[0] | Halves[1]);
}

template <uint32_t Width, bool Keeps>
int64_t ValueLedger::simulate(const Move &M, int64_t Limit) {
  RegisterFile File;
  startFile(&File, Width, Goal.Registers);
  std::copy_n(Files[M.Begin].begin(), Width, File.Ages);
  // Ages that only moved along with the nodes seldom decide anything.
  const auto Slack =
      static_cast<int16_t>(Keeps ? 0 : 4 * std::min(M.Carried, 4U));
  const uint32_t Stop = M.End + MaxTail;
  int64_t Change = 0;
  for (uint32_t At = M.Begin;; ++At) {
    if (At >= M.End && At < R.size() &&
        (At == Stop || Change > Limit ||
         areWithin<Width>(File.Ages, Files[At].data(), Slack)))
      return Change;
    if (Keeps)
      std::copy_n(File.Ages, Width, Files[At].begin());
    if (At == R.size())
      return Change + closeAtEntry<Width>(File, Keeps);
    const std::span<Touch> Own = touchesOf(Nodes[At]);
    const Touch *T = Own.data();
    const Touch *Last = T + Own.size();
    const auto Pack = [&](int32_t Now) {
      if (!T->Registers)
        return;
      const int32_t Below = Steps[T->Slot - 1];
      if (Below < 0) {
        take(&File, Width, T->Registers, 1);
      } else if (touchValue(&File, Width, T->Registers,
                            std::min<int32_t>(Now - 2 * Below, MaxAge)) ==
                 IsMissed[T->Slot]) [[unlikely]] {
        Change += flip(T->Value, T->Slot);
        Flipped.emplace_back(T->Value, T->Slot);
      }
    };
    const auto Now = static_cast<int32_t>(2 * At + 2);
    for (tick(&File, Width); T != Last && T->IsResult; ++T)
      Pack(Now - 1);
    for (tick(&File, Width); T != Last; ++T)
      Pack(Now);
  }
}

int64_t ValueLedger::priceSpills(const Move &M, int64_t Limit) {
  if (!Goal.simulatesSpills())
    return 0;
  const int64_t Change = IsFileWide ? simulate<WideFile, false>(M, Limit)
                                    : simulate<NarrowFile, false>(M, Limit);
  unflip();
  return Change;
}

void ValueLedger::keep(const Move &M) {
  std::copy(&NewLevels[M.Begin], NewLevels.data() + M.End, &Levels[M.Begin]);
  if (!Goal.simulatesSpills())
    return;
  if (IsFileWide)
    simulate<WideFile, true>(M, INT64_MAX);
  else
    simulate<NarrowFile, true>(M, INT64_MAX);
  Flipped.clear();
}

void ValueLedger::undo() {
  for (const Dealt &Was : std::span(Before).first(DealtCount)) {
    Was.Holder->Slot = Was.Slot;
    Steps[Was.Slot] = Was.Step;
  }
}

} // namespace optsched

//===- WindowCutter.cpp - Cutting an order into kernel inputs -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Search/SpillBoundary.h"
#include "Search/TimeBoundary.h"
#include "optsched/Search/Window.h"

#include <cstring>

namespace optsched {

using namespace kernel;

namespace {

/// Holds what all windows of one order have in common, and cuts them.
class WindowCutter {
public:
  WindowCutter(const RegionIndex &Index, const Order &Sequence,
               const Objective &Goal);

  /// The largest end up to \p End for which the window fits the kernel.
  uint32_t fit(uint32_t Begin, uint32_t End);
  bool isWorthSearching(uint32_t Begin, uint32_t End) const;

  /// Builds the image. \p Header arrives with the search's settings.
  std::vector<uint32_t> cut(uint32_t First, uint32_t Last, WindowHeader Header);

private:
  uint32_t localId(NodeId N) const { return End - 1 - Positions[N]; }
  bool isInside(NodeId N) const {
    return Positions[N] >= Begin && Positions[N] < End;
  }
  uint32_t packed(ValueId V) const {
    return Goal.weightOf(R.Values[V]) << (R.Values[V].Bank * BankBits);
  }
  uint32_t priceOf(ValueId V) const {
    return Goal.isScarce(R.Values[V].Bank) ? Goal.weightOf(R.Values[V]) : 0;
  }
  uint32_t rangeFrom(size_t First) const { return First | Image.size() << 16; }
  uint32_t operand(ValueId V, uint32_t Weight) const;
  uint32_t admit(ValueId V);
  void addOperands(NodeId N, WindowNode &Record);
  void addEdges(NodeId N, WindowNode &Record);
  void setBoundaries(WindowHeader &Header) const;

  const RegionIndex &Index;
  const Region &R;
  const Order &Sequence;
  const Objective &Goal;
  const std::vector<uint32_t> Positions = positionsIn(Sequence);
  const std::vector<PerBank> Profile = pressureProfile(R, Sequence, Goal);
  Measures Whole;
  std::optional<TimedRegion> Timed;
  std::optional<TimeBoundary> Time;
  std::optional<SpillBoundary> Spills;

  // The window being cut.
  uint32_t Begin = 0;
  uint32_t End = 0;
  std::vector<uint32_t> Image;
  std::vector<uint32_t> LocalValue;
  std::vector<ValueId> Admitted;
  std::vector<uint32_t> Stamps;
  std::vector<uint32_t> Entering;
  uint32_t ExitPressure = 0;
};

} // namespace

WindowCutter::WindowCutter(const RegionIndex &Index, const Order &Sequence,
                           const Objective &Goal)
    : Index(Index), R(Index.R), Sequence(Sequence), Goal(Goal),
      LocalValue(R.Values.size()) {
  if (Goal.simulatesSpills())
    Spills.emplace(R, Sequence, Goal);
  if (Goal.pricesPeaks())
    Whole = measurePressure(R, Sequence, Goal);
  if (Goal.CycleWeight)
    Time.emplace(
        Timed.emplace(R, Goal), Sequence,
        markNodes(R, Sequence, Goal, Spills ? Spills->plan() : SpillPlan()));
}

uint32_t WindowCutter::fit(uint32_t First, uint32_t Last) {
  Begin = First;
  size_t Words =
      HeaderWords + 1 + MaxSimulatedRegisters + 1 + TimeBoundary::FixedWords;
  PerBank Weights{};
  for (End = First; End < Last; ++End) {
    const NodeId N = Sequence[End];
    Words += NodeWords + R.Uses[N].size() + R.Defs[N].size() +
             (Time ? Time->wordsOf(N) : 0);
    for (const Edge &E : R.Preds[N])
      Words += isInside(E.Other) ? 2 : 0;
    for (const auto &List : {R.Uses[N], R.Defs[N]})
      for (const ValueId V : List)
        if (!std::exchange(LocalValue[V], 1)) {
          Admitted.push_back(V);
          Weights[R.Values[V].Bank] += R.Values[V].Weight;
          Words += 3;
        }
    if (Words > MaxWindowWords || Admitted.size() >= MaxWindowValues ||
        std::ranges::max(Weights) > BankMask)
      break;
  }
  for (const ValueId V : std::exchange(Admitted, {}))
    LocalValue[V] = 0;
  return End;
}

bool WindowCutter::isWorthSearching(uint32_t First, uint32_t Last) const {
  if (Last - First == R.size())
    return true;
  int64_t Slots = 0;
  for (uint32_t I = First; I < Last; ++I) {
    Slots += Time ? Timed->leastSlots(Sequence[I]) : 0;
    if (!std::ranges::equal(Profile[I], Goal.Limits, std::less_equal()))
      return true;
  }
  // A queue that fills here may stall dispatch only further down.
  return Time &&
         (Timed->Core.Window
              ? Time->ticksBetween(0, R.size()) > Timed->SlotTicks
              : Time->ticksBetween(First, Last) > Slots || Last == R.size());
}

/// Gives a value its number in the window, and notes its nearest touches above
/// and below. Returns zero for a value that does not count.
uint32_t WindowCutter::admit(ValueId V) {
  const LiveValue &Info = R.Values[V];
  if (LocalValue[V] || (!Goal.weightOf(Info) && !Goal.simulatedWeightOf(Info)))
    return LocalValue[V];
  const NodeId Def = Index.Definers[V];
  // Both are distances beyond the adjacent position.
  uint32_t Above = Def == NoNode ? Begin : Begin - 1 - Positions[Def];
  uint32_t Below = Info.LiveOut ? R.size() - End : UINT32_MAX;
  for (const NodeId Reader : Index.Readers[V]) {
    const uint32_t At = Positions[Reader];
    if (At < Begin)
      Above = std::min(Above, Begin - 1 - At);
    if (At >= End)
      Below = std::min(Below, At - End);
  }
  Admitted.push_back(V);
  LocalValue[V] = Stamps.size();
  const bool LiveBelow = Below != UINT32_MAX;
  Stamps.push_back(LiveBelow ? FirstStamp - 1 - std::min(Below, MaxGapCap)
                             : priceOf(V));
  ExitPressure += LiveBelow ? packed(V) : 0;
  if ((Def == NoNode || !isInside(Def)) && Goal.GapWeight &&
      Goal.gapCapOf(Info))
    Entering.push_back(operand(V, std::min(Above, MaxGapCap)));
  return LocalValue[V];
}

uint32_t WindowCutter::operand(ValueId V, uint32_t Weight) const {
  const LiveValue &Info = R.Values[V];
  return LocalValue[V] | Weight << 10 | (Info.Bank * BankBits) << 16 |
         (Goal.simulatedWeightOf(Info) ? IsSimulated : 0) |
         Goal.gapCapOf(Info) << 24;
}

void WindowCutter::addOperands(NodeId N, WindowNode &Record) {
  const size_t First = Image.size();
  uint32_t Freed = 0;
  for (const ValueId V : R.Defs[N]) {
    const LiveValue &Info = R.Values[V];
    const bool IsDead = !Info.LiveOut && Index.Readers[V].empty();
    (IsDead ? Record.DeadResults : Record.Results) += packed(V);
    Freed += IsDead ? 0 : priceOf(V);
    const bool HasGap = !IsDead && Goal.GapWeight && Goal.gapCapOf(Info);
    if (admit(V) && (HasGap || Goal.simulatedWeightOf(Info)))
      Image.push_back(operand(V, Info.Weight) | IsResult);
  }
  uint32_t Sampled = 0;
  for (const ValueId V : R.Uses[N]) {
    if (!admit(V))
      continue;
    Image.push_back(operand(V, R.Values[V].Weight) |
                    (Goal.weightOf(R.Values[V])
                         ? AddsPressure | (R.Nodes[N].IsCopy ? IsCopied : 0)
                         : 0));
    if (priceOf(V) && Sampled < 3)
      Record.SampledUses |= LocalValue[V] << (10 * Sampled++);
  }
  if (const ValueId Old = R.Nodes[N].Replaces;
      Old != NoValue && Goal.weightOf(R.Values[Old]) &&
      std::ranges::any_of(Index.Readers[Old],
                          [&](NodeId Reader) { return isInside(Reader); }))
    Record.Copies = admit(Old);
  if (const ValueId Fixed = R.Nodes[N].Fixes;
      Fixed != NoValue && Goal.weightOf(R.Values[Fixed]))
    Record.Copies |= admit(Fixed) << 16;
  Record.Operands = rangeFrom(First);
  Record.Traits = std::min(Freed, 255U);
}

void WindowCutter::addEdges(NodeId N, WindowNode &Record) {
  const auto Add = [&](std::span<const Edge> Edges) {
    const size_t First = Image.size();
    for (const Edge &E : Edges)
      if (isInside(E.Other))
        Image.push_back(localId(E.Other) |
                        (E.Waits ? Goal.latency(E.Latency) : 0) * TicksPerCycle
                            << 8);
    return rangeFrom(First);
  };
  Record.EdgesBelow = Add(Index.Succs[N]);
  Record.EdgesAbove = Add(R.Preds[N]);
}

void WindowCutter::setBoundaries(WindowHeader &Header) const {
  // Unless the window is everything, it lowers the region's peak only together
  // with other windows, so it aims a step below that peak and no further.
  const auto FloorOf = [&](uint64_t Peak) {
    const uint64_t Step = std::min(Peak, 1 + Peak / 4);
    return End - Begin == R.size() ? 0 : static_cast<int32_t>(Peak - Step);
  };
  PerBank Exit = Profile[End - 1];
  for (const ValueId V : R.Defs[Sequence[End - 1]])
    if (!R.Values[V].LiveOut && Index.Readers[V].empty())
      Exit[R.Values[V].Bank] -= Goal.weightOf(R.Values[V]);
  for (uint32_t B = 0; B < MaxBanks; ++B) {
    const uint32_t Untouched =
        Exit[B] - (ExitPressure >> (B * BankBits) & BankMask);
    Header.Limits[B] =
        static_cast<int32_t>(Goal.Limits[B] - std::min(Untouched, 1U << 16));
    Header.BankPeakFloors[B] =
        FloorOf(Whole.Peak[B] - std::min(Whole.Peak[B], Goal.Limits[B]));
  }
  Header.PeakFloor = FloorOf(Whole.PeakExcess);
  Header.ExitPressure = ExitPressure;
}

std::vector<uint32_t> WindowCutter::cut(uint32_t First, uint32_t Last,
                                        WindowHeader Header) {
  Begin = First;
  End = Last;
  Header.Nodes = End - Begin;
  Image.assign(HeaderWords + NodeWords * Header.Nodes, 0);
  Stamps.assign(1, 0);
  Entering.clear();
  ExitPressure = 0;
  for (uint32_t Local = 0; Local < Header.Nodes; ++Local) {
    WindowNode Record{};
    addOperands(Sequence[End - 1 - Local], Record);
    addEdges(Sequence[End - 1 - Local], Record);
    std::memcpy(&Image[HeaderWords + NodeWords * Local], &Record,
                sizeof(Record));
  }
  if (Spills)
    Spills->describe(Begin, End, LocalValue, Stamps, Header, Image);
  for (const ValueId V : std::exchange(Admitted, {}))
    LocalValue[V] = 0;

  if (Time)
    Time->describe(Begin, End, Header, Image);
  const size_t EnteringAt = Image.size();
  Image.insert(Image.end(), Entering.begin(), Entering.end());
  Header.Entering = rangeFrom(EnteringAt);
  Header.StampsAt = Image.size();
  Header.Values = Stamps.size();
  Image.insert(Image.end(), Stamps.begin(), Stamps.end());
  Header.Words = Image.size();
  setBoundaries(Header);
  const uint64_t Bound =
      Time && Header.Nodes == R.size()
          ? leastTicks(*Timed) * Goal.CycleWeight / TicksPerCycle
          : 0;
  Header.Bound[0] = Bound;
  Header.Bound[1] = Bound >> 32;
  std::memcpy(Image.data(), &Header, sizeof(Header));
  return Image;
}

static WindowHeader searchSettings(const SearchPass &P, const Stage &S,
                                   uint32_t Size) {
  const Objective &Goal = P.Goal;
  WindowHeader Header{};
  Header.PeakExcessWeight = Goal.PeakExcessWeight;
  Header.BankPeaksWeight = Goal.BankPeaksWeight;
  Header.ExcessWeight = Goal.ExcessWeight;
  for (uint32_t B = 0; B < MaxBanks; ++B)
    Header.PressureWeights[B] = Goal.isScarce(B) ? Goal.PressureWeight : 0;
  std::ranges::copy(Goal.MissPrices, Header.MissPrices);
  Header.GapWeight = Goal.GapWeight;
  Header.CycleWeight = Goal.CycleWeight;
  Header.Iterations = S.Iterations;
  Header.Patience = S.Patience;
  Header.Groups = S.Groups;
  Header.AntsPerGroup = S.AntsPerGroup;
  Header.Chains = S.Chains;
  Header.Steps = S.Steps;
  Header.MovesPerStep = S.MovesPerStep;
  Header.Exploration = P.Ants.RandomPicks ? P.Ants.RandomPicks * 65536U / Size
                                          : P.Ants.Exploration;
  Header.StretchScales = S.StretchScales;
  Header.Tournament = P.Ants.Tournament;
  Header.UseHeuristic = P.Ants.UseHeuristic;
  Header.Evaporation = P.Ants.Evaporation;
  return Header;
}

std::vector<Window> cutWindows(const RegionIndex &Index, const Order &Sequence,
                               const SearchPass &P, const Stage &S,
                               uint32_t Round, uint32_t Seed) {
  const uint32_t Width = std::max<uint32_t>(S.Window >> Round % S.Scales, 2);
  const auto TemperatureAt = [&](uint32_t Rounds) {
    return S.Temperature * (S.Rounds - std::min<uint32_t>(Rounds, S.Rounds)) /
           S.Rounds;
  };
  const uint32_t Size = Index.R.size();
  WindowCutter Cutter(Index, Sequence, P.Goal);
  // Stepping by the golden ratio puts each cut far from all earlier ones.
  uint32_t Length = Width;
  if (Size > Width)
    Length -= below(Seed + Round * 40503, Width);
  std::vector<Window> Windows;
  for (uint32_t Begin = 0, End = 0; Begin < Size;
       Begin = std::max(End, Begin + 1), Length = Width) {
    End = Cutter.fit(Begin, std::min(Begin + Length, Size));
    if (End < Begin + 2 || !Cutter.isWorthSearching(Begin, End))
      continue;
    WindowHeader Header = searchSettings(P, S, End - Begin);
    Header.Temperature = S.CoolsOnce ? TemperatureAt(Round) : S.Temperature;
    Header.EndTemperature = S.CoolsOnce ? TemperatureAt(Round + 1) : 0;
    Header.Seed = substream(substream(Seed, Round), Begin);
    Windows.push_back({Begin, Cutter.cut(Begin, End, Header), {}});
  }
  return Windows;
}

} // namespace optsched

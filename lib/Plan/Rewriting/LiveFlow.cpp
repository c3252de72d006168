//===- LiveFlow.cpp - An editable flow, with liveness ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Plan/Rewriting/LiveFlow.h"
#include "optsched/Search/Kernel/Dialect.h"

#include <bit>
#include <climits>

namespace optsched {

/// The rank of a step at its own point. Others have even ones, which leaves
/// room to try a place out.
constexpr uint32_t OriginalRank = UINT32_MAX;
constexpr uint64_t WorkPerStep = 3000;
constexpr uint64_t SegmentsPerStep = 8;
constexpr uint64_t FreeSegments = 400000;

static uint64_t keyAt(uint32_t Point, uint32_t Rank) {
  return uint64_t{Point} << 32 | Rank;
}

/// The first point below a step.
static uint32_t pointBelow(uint64_t Key) { return (Key + 1) >> 32; }

LiveFlow::LiveFlow(const Flow &Code, const RewriteRules &Rules)
    : Code(Code), Rules(Rules), InFront(Code.Steps.size()),
      LoopPoints(Code.Loops.size(), {UINT32_MAX, 0}),
      Calls(Code.Steps.size() / 64 + 1), LiveOut(Code.Blocks.size()),
      Killed(Code.Blocks.size()),
      WorkLimit(WorkPerStep * (Code.Steps.size() + 1000)),
      SegmentLimit(FreeSegments + SegmentsPerStep * Code.Steps.size()),
      Random(Rules.Seed.value_or(0)) {
  for (const Variable &Info : Code.Variables)
    Ranges.push_back({Info});
  uint32_t Boundaries = 0;
  for (const Step &Facts : Code.Steps) {
    const StepId S = Places.size();
    Places.push_back({&Facts, keyAt(S, OriginalRank), S});
    auto &[First, Last] = LoopPoints[loopOf(S)];
    First = std::min(First, S);
    Last = S;
    Regions.push_back(Boundaries);
    Boundaries += Facts.EndsRegion;
    Calls[S / 64] |= uint64_t{Facts.IsCall} << S % 64;
    for (const Touch &T : Facts.Touches)
      Ranges[T.Of].Accesses.push_back(S);
    for (uint8_t Bit = 0; Bit < effect::Count; ++Bit)
      if (Facts.Changes >> Bit & 1)
        Changers[Bit].push_back(S);
  }
  computePressure();
}

/// Notes the change at each end of a segment, and then sums the changes.
void LiveFlow::computePressure() {
  Pressure.fill(std::vector<int32_t>(Places.size() + 1));
  Tight.fill(std::vector<uint64_t>(Places.size() / 64 + 1));
  for (VariableId V = 0; V < Ranges.size() && !isOverBudget(); ++V) {
    LiveRange &L = Ranges[V];
    L.Segments = rangeOf(V);
    SegmentCount += L.Segments.size();
    for (const Segment &Part : L.Segments) {
      Pressure[L.Info.Bank][Part.From] += Part.Registers;
      Pressure[L.Info.Bank][Part.To] -= Part.Registers;
    }
  }
  for (uint8_t Bank = 0; Bank < MaxBanks; ++Bank)
    for (uint32_t Point = 0; Point < Places.size(); ++Point) {
      Pressure[Bank][Point + 1] += Pressure[Bank][Point];
      updateTight(Bank, Point);
    }
}

bool LiveFlow::chance(uint32_t Percent) {
  return kernel::nextRandom(&Random) / 64 % 100 < Percent;
}

bool LiveFlow::dominates(StepId Above, StepId Below) const {
  return step(Above).Block == step(Below).Block
             ? Places[Above].Key < Places[Below].Key
             : Code.dominates(step(Above).Block, step(Below).Block);
}

bool LiveFlow::sharesRegion(StepId Above, StepId Below) const {
  return Regions[pointOf(Above)] == Regions[pointOf(Below)];
}

bool LiveFlow::isOpen(StepId S) const { return Code.Steps[pointOf(S)].IsOpen; }

bool LiveFlow::isUnmoved(StepId S) const {
  return Places[S].IsPresent && Places[S].Key == keyAt(S, OriginalRank);
}

StepId LiveFlow::openAfter(StepId S) const {
  for (uint32_t Point = pointBelow(Places[S].Key);
       Point <= Code.Blocks[step(S).Block].Last; ++Point) {
    for (const StepId Next : InFront[Point])
      if (Places[Next].Key > Places[S].Key)
        return Next;
    if (isUnmoved(Point) && isOpen(Point))
      return Point;
  }
  return NoStep;
}

StepId LiveFlow::openAtOrBefore(StepId S) const {
  if (isOpen(S))
    return S;
  for (uint32_t Point = pointOf(S); Point-- > Code.Blocks[step(S).Block].First;)
    if (isUnmoved(Point) && isOpen(Point))
      return Point;
  return NoStep;
}

uint32_t LiveFlow::roomAt(uint8_t Bank, uint32_t Point) const {
  return (Code.Steps[Point].IsCall ? Rules.Room.AcrossCalls
                                   : Rules.Room.Anywhere)[Bank];
}

void LiveFlow::updateTight(uint8_t Bank, uint32_t Point) {
  uint64_t &Word = Tight[Bank][Point / 64];
  const uint64_t Bit = uint64_t{1} << Point % 64;
  const bool IsTight =
      std::cmp_greater(Pressure[Bank][Point], roomAt(Bank, Point));
  Word = IsTight ? Word | Bit : Word & ~Bit;
}

uint32_t LiveFlow::countTight(const Variable &Info, uint32_t From,
                              uint32_t To) const {
  uint32_t Count = 0;
  while (From < To) {
    const uint32_t Bits = std::min(64 - From % 64, To - From);
    const uint64_t Word = Tight[Info.Bank][From / 64] |
                          (Info.IsLostInCalls ? Calls[From / 64] : 0);
    Count += std::popcount(Word >> From % 64 << (64 - Bits));
    From += Bits;
  }
  return Count;
}

bool LiveFlow::hasRoomFor(const Variable &Info, const Segment &Where) const {
  addWork((Where.To - Where.From) / 4);
  for (uint32_t Point = Where.From; Point < Where.To; ++Point)
    if (std::cmp_greater(Pressure[Info.Bank][Point] + Info.Registers,
                         roomAt(Info.Bank, Point)) ||
        (Info.IsLostInCalls && Code.Steps[Point].IsCall))
      return false;
  return true;
}

bool LiveFlow::isTight() const {
  return std::ranges::any_of(Ranges, [&](const LiveRange &L) {
    return std::ranges::any_of(L.Segments, [&](const Segment &Part) {
      return Part.Registers && countTight(L.Info, Part.From, Part.To);
    });
  });
}

bool LiveFlow::crossesCall(VariableId V) const {
  return std::ranges::any_of(Ranges[V].Segments, [&](const Segment &Part) {
    addWork((Part.To - Part.From) / 4);
    return Part.Registers && std::any_of(Code.Steps.begin() + Part.From,
                                         Code.Steps.begin() + Part.To,
                                         std::mem_fn(&Step::IsCall));
  });
}

PerBank LiveFlow::peak() const {
  PerBank Peak{};
  for (uint8_t Bank = 0; Bank < MaxBanks; ++Bank)
    Peak[Bank] = std::ranges::max(Pressure[Bank]);
  return Peak;
}

void LiveFlow::findLiveOuts(VariableId V, Steps Unread) {
  for (const uint32_t Block : std::exchange(Reached, {}))
    LiveOut[Block] = Killed[Block] = 0;
  std::vector<std::pair<uint32_t, uint32_t>> Wanted;
  for (const StepId S : Ranges[V].Accesses) {
    const uint32_t Block = step(S).Block;
    if (Reached.empty() || Reached.back() != Block)
      Reached.push_back(Block);
    const Touch &T = touch(S, V);
    if (T.Reads & ~Killed[Block] && !std::ranges::count(Unread, S))
      Wanted.emplace_back(Block, T.Reads & ~Killed[Block]);
    Killed[Block] |= T.Writes;
  }
  while (!Wanted.empty()) {
    const auto [Block, Parts] = Wanted.back();
    Wanted.pop_back();
    for (const uint32_t Pred : Code.Blocks[Block].Preds) {
      const uint32_t New = Parts & ~LiveOut[Pred];
      if (!New)
        continue;
      Reached.push_back(Pred);
      LiveOut[Pred] |= New;
      if (New & ~Killed[Pred])
        Wanted.emplace_back(Pred, New & ~Killed[Pred]);
    }
  }
  Work += Reached.size() + Ranges[V].Accesses.size();
}

std::vector<Segment> LiveFlow::rangeOf(VariableId V) {
  findLiveOuts(V, {});
  std::ranges::sort(Reached, {},
                    [&](uint32_t Block) { return Code.Blocks[Block].First; });
  Reached.erase(std::unique(Reached.begin(), Reached.end()), Reached.end());
  std::vector<Segment> Range;
  auto Next = Ranges[V].Accesses.rbegin();
  for (auto It = Reached.rbegin(); It != Reached.rend(); ++It) {
    const FlowBlock &Block = Code.Blocks[*It];
    uint32_t Live = LiveOut[*It];
    Segment Part{0, Block.Last + 1, *It, 0, NoStep};
    const auto Close = [&](uint32_t From) {
      Part.From = From;
      Part.Registers = std::popcount(Live);
      if (Live || Part.EndsAt != NoStep)
        Range.push_back(Part);
    };
    for (; Next != Ranges[V].Accesses.rend() && pointOf(*Next) >= Block.First;
         ++Next) {
      Close(pointBelow(Places[*Next].Key));
      const Touch &T = touch(*Next, V);
      Live = (Live & ~T.Writes) | T.Reads;
      Part = {0, Part.From, *It, 0, *Next};
    }
    Close(Block.First);
  }
  std::ranges::reverse(Range);
  return Range;
}

std::span<const Segment> LiveFlow::rangeAround(VariableId V,
                                               uint32_t Loop) const {
  const std::vector<Segment> &Range = Ranges[V].Segments;
  return {std::ranges::lower_bound(Range, LoopPoints[Loop].first, {},
                                   &Segment::From),
          std::ranges::upper_bound(Range, LoopPoints[Loop].second, {},
                                   &Segment::From)};
}

bool LiveFlow::isLiveBefore(VariableId V, StepId S) const {
  const auto It = std::ranges::lower_bound(
      Ranges[V].Segments, Places[S].Key, {}, [&](const Segment &Part) {
        return Places[Part.EndsAt == NoStep ? Part.To - 1 : Part.EndsAt].Key;
      });
  return It != Ranges[V].Segments.end() && It->Block == step(S).Block &&
         It->Registers;
}

bool LiveFlow::isLiveBefore(VariableId V, StepId S, Steps Unread) {
  findLiveOuts(V, Unread);
  uint32_t Live = LiveOut[step(S).Block];
  for (auto It = Ranges[V].Accesses.rbegin(); It != Ranges[V].Accesses.rend();
       ++It)
    if (step(*It).Block == step(S).Block && Places[*It].Key >= Places[S].Key) {
      const Touch &T = touch(*It, V);
      Live =
          (Live & ~T.Writes) | (std::ranges::count(Unread, *It) ? 0 : T.Reads);
    }
  return Live;
}

std::vector<Segment> LiveFlow::rangeIfMoved(VariableId V, Steps Group,
                                            StepId Before) {
  std::vector<Place> Old;
  std::vector<Step> Moved;
  Moved.reserve(Group.size());
  for (const StepId S : Group) {
    Moved.push_back(step(S));
    Moved.back().Block = step(Before).Block;
    Old.push_back(
        std::exchange(Places[S], {&Moved.back(), Places[Before].Key - 1, S}));
  }
  const std::vector<StepId> Accesses = Ranges[V].Accesses;
  std::ranges::sort(Ranges[V].Accesses, {}, [&](StepId S) {
    return std::pair(Places[S].Key,
                     std::ranges::find(Group, S) - Group.begin());
  });
  std::vector<Segment> Range = rangeOf(V);
  Ranges[V].Accesses = Accesses;
  for (size_t I = 0; I < Group.size(); ++I)
    Places[Group[I]] = Old[I];
  return Range;
}

LiveFlow::Path::Path(LiveFlow &Within, StepId From, StepId To,
                     bool IncludesFrom)
    : Within(Within), Start(Within.Places[From].Key - IncludesFrom), From(From),
      To(To) {
  const uint32_t Top = Within.step(From).Block;
  const uint32_t Bottom = Within.step(To).Block;
  if (Top == Bottom)
    return;
  const auto [It, IsNew] = Within.BlocksBetween.try_emplace(
      {Top, Bottom}, Within.Code.Blocks.size());
  std::vector<bool> &Between = It->second;
  Whole = &Between;
  Within.SegmentCount += IsNew * Between.size() / CHAR_BIT / sizeof(Segment);
  for (std::vector Open(IsNew, Bottom); !Open.empty(); ++Within.Work) {
    const uint32_t Block = Open.back();
    Open.pop_back();
    for (const uint32_t Pred : Within.Code.Blocks[Block].Preds)
      if (Pred != Top && !Between[Pred]) {
        Between[Pred] = true;
        Open.push_back(Pred);
      }
  }
}

bool LiveFlow::Path::isCertain() const {
  if (!Whole)
    return true;
  // A block is left once all its predecessors are, which in a cycle is never.
  const uint32_t Bottom = Within.step(To).Block;
  const std::vector<FlowBlock> &Blocks = Within.Code.Blocks;
  std::map<uint32_t, size_t> Arrivals;
  for (std::vector Open{Within.step(From).Block}; !Open.empty();
       ++Within.Work) {
    const uint32_t Block = Open.back();
    Open.pop_back();
    if (Block == Bottom)
      return true;
    for (const uint32_t Next : Blocks[Block].Succs) {
      if (Next != Bottom && !(*Whole)[Next])
        return false;
      if (++Arrivals[Next] == Blocks[Next].Preds.size())
        Open.push_back(Next);
    }
  }
  return false;
}

bool LiveFlow::Path::contains(StepId S) const {
  ++Within.Work;
  const uint32_t Block = Within.step(S).Block;
  const bool IsBelowStart =
      Block == Within.step(From).Block && Within.Places[S].Key > Start;
  const bool IsAboveEnd = Block == Within.step(To).Block &&
                          Within.Places[S].Key < Within.Places[To].Key;
  return Whole ? IsBelowStart || IsAboveEnd || (*Whole)[Block]
               : IsBelowStart && IsAboveEnd;
}

bool LiveFlow::Path::writes(VariableId V, Steps Except) const {
  return std::ranges::any_of(Within.Ranges[V].Accesses, [&](StepId S) {
    return contains(S) && Within.touch(S, V).Writes &&
           !std::ranges::count(Except, S);
  });
}

bool LiveFlow::Path::changes(uint8_t Effects, StepId Load) const {
  // Asking about aliases takes as long as this many other visits.
  constexpr uint64_t AliasWork = 100;
  const auto Overwrites = [&](StepId Writer) {
    const StepId Origin = Within.Places[Load].Origin;
    const auto [It, IsNew] =
        Within.Overwrites.try_emplace(keyAt(Writer, Origin));
    if (IsNew) {
      Within.Work += AliasWork;
      It->second =
          Within.isOverBudget() || Within.Code.MayInvalidate(Writer, Origin);
    }
    return It->second;
  };
  const auto AddsLanes = [&](StepId S) {
    const auto It = Within.Code.SavesOfLanes.find(S);
    return It == Within.Code.SavesOfLanes.end() ||
           !std::ranges::all_of(It->second, [&](StepId Save) {
             return Save == From || Within.dominates(From, Save);
           });
  };
  for (uint8_t Bit = 0; Bit < effect::Count; ++Bit)
    if (Effects >> Bit & 1)
      for (const StepId S : Within.Changers[Bit])
        if (contains(S) && (1 << Bit != effect::Memory || Overwrites(S)) &&
            (1 << Bit != effect::MoreLanes || AddsLanes(S)))
          return true;
  return false;
}

void LiveFlow::addPressure(VariableId V, const Segment &Part, int Sign) {
  const LiveRange &L = Ranges[V];
  if (!Part.Registers || L.isEvictedIn(Code.Blocks[Part.Block].Loop))
    return;
  Work += (Part.To - Part.From) / 4;
  for (uint32_t Point = Part.From; Point < Part.To; ++Point) {
    Pressure[L.Info.Bank][Point] += Sign * Part.Registers;
    updateTight(L.Info.Bank, Point);
  }
}

void LiveFlow::updateRange(VariableId V) {
  const std::vector<Segment> Old =
      std::exchange(Ranges[V].Segments, rangeOf(V));
  const std::vector<Segment> &New = Ranges[V].Segments;
  SegmentCount += New.size() - Old.size();
  const auto Extent = [](const Segment &Part) {
    return std::tuple(Part.From, Part.To, Part.Registers);
  };
  for (auto Was = Old.begin(), Is = New.begin();
       Was != Old.end() || Is != New.end();) {
    if (Is == New.end() || (Was != Old.end() && Extent(*Was) < Extent(*Is)))
      addPressure(V, *Was++, -1);
    else if (Was == Old.end() || Extent(*Is) < Extent(*Was))
      addPressure(V, *Is++, 1);
    else
      ++Was, ++Is;
  }
}

void LiveFlow::setEvicted(VariableId V, uint32_t Loop, bool IsEvicted) {
  std::erase(Ranges[V].EvictedIn, Loop);
  for (const Segment &Part : rangeAround(V, Loop))
    if (Code.Blocks[Part.Block].Loop == Loop)
      addPressure(V, Part, IsEvicted ? -1 : 1);
  if (IsEvicted)
    Ranges[V].EvictedIn.push_back(Loop);
}

Step &LiveFlow::edit(StepId S) {
  Step &Own = Edited.emplace_back(step(S));
  Places[S].Facts = &Own;
  return Own;
}

/// Puts the step among the accesses to its variables.
void LiveFlow::recordAccesses(StepId S) {
  for (const Touch &T : step(S).Touches) {
    std::vector<StepId> &Accesses = Ranges[T.Of].Accesses;
    const auto It = std::ranges::lower_bound(
        Accesses, Places[S].Key, {}, [&](StepId At) { return Places[At].Key; });
    if (It == Accesses.end() || *It != S)
      Accesses.insert(It, S);
  }
}

void LiveFlow::insert(StepId S, StepId Before) {
  const uint32_t Point = pointOf(Before);
  std::vector<StepId> &Row = InFront[Point];
  Row.insert(std::ranges::find(Row, Before), S);
  for (uint32_t Rank = 0; Rank < Row.size(); ++Rank)
    Places[Row[Rank]].Key = keyAt(Point, 2 * Rank + 2);
  Work += Row.size();
  Places[S].IsPresent = true;
  edit(S).Block = step(Before).Block;
  recordAccesses(S);
}

void LiveFlow::remove(StepId S) {
  std::erase(InFront[pointOf(S)], S);
  Places[S].IsPresent = false;
  for (const Touch &T : step(S).Touches)
    std::erase(Ranges[T.Of].Accesses, S);
}

void LiveFlow::copy(const Rewrite &Edit) {
  const Touch Result = step(Edit.Steps.front()).Touches.front();
  const VariableId Fresh = Ranges.size();
  Ranges.push_back({Ranges[Result.Of].Info});
  const auto Rename = [&](StepId S) {
    std::ranges::find(edit(S).Touches, Result.Of, &Touch::Of)->Of = Fresh;
  };
  if (Result.Reads) {
    const uint32_t All = Ranges[Fresh].Info.allParts();
    Places.push_back({&Edited.emplace_back(Step{
                          .Touches = {{Fresh, 0, All}, {Result.Of, All, 0}},
                          .IsMovable = true,
                          .IsSpeculatable = true,
                          .IsRepeatable = true,
                          .IsCopy = true}),
                      0, NoStep});
    insert(newestStep(), Edit.Before);
  }
  for (const StepId S : Edit.Steps) {
    Places.push_back(Places[S]);
    Rename(newestStep());
    insert(newestStep(), Edit.Before);
  }
  for (const StepId Reader : Edit.Readers) {
    Rename(Reader);
    std::erase(Ranges[Result.Of].Accesses, Reader);
    recordAccesses(Reader);
  }
  if (Edit.DropsOriginals)
    for (const StepId S : Edit.Steps)
      remove(S);
}

void LiveFlow::apply(Rewrite Edit) {
  std::vector<VariableId> Changed;
  for (const StepId S : Edit.Steps)
    for (const Touch &T : step(S).Touches)
      if (!std::ranges::count(Changed, T.Of))
        Changed.push_back(T.Of);
  if (Edit.Readers.empty()) {
    for (const StepId S : Edit.Steps) {
      remove(S);
      insert(S, Edit.Before);
      // From there, a path down need not pass where it was.
      edit(S).IsMovable = !step(S).Needs;
    }
  } else {
    Changed.push_back(Ranges.size());
    copy(Edit);
  }
  for (const VariableId V : Changed)
    updateRange(V);
  Plan.Rewrites.push_back(std::move(Edit));
}

RewritePlan planRewrites(const Flow &Code, const RewriteRules &Rules) {
  LiveFlow S(Code, Rules);
  if (S.isOverBudget())
    return {};
  if (Rules.Moves && S.isTight())
    hoist(S);
  recompute(S);
  S.Plan.Peak = S.peak();
  return std::move(S.Plan);
}

} // namespace optsched

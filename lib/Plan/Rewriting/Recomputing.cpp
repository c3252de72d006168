//===- Recomputing.cpp - Recomputing instead of spilling ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Imitates the allocator, loop by loop from the inside: while a point is tight,
// the variable that frees most for least is evicted. It comes back at the same
// points either way, by a reload or by running its definition again.
//
//===----------------------------------------------------------------------===//

#include "Plan/Rewriting/LiveFlow.h"

#include <limits>
#include <queue>

namespace optsched {

constexpr size_t MaxDefinitionSteps = 4;
constexpr double Impossible = std::numeric_limits<double>::infinity();

namespace {
/// Where an evicted value comes back, and for which readers.
struct ReloadPoint {
  StepId Before;
  std::vector<StepId> Readers;
  /// The operands that are recomputed there too.
  std::vector<VariableId> Nested;
};

/// A reader that a tight point parts from the value's writer.
struct Miss {
  StepId Reader;
  /// No tight point lies between it and the miss before it in its block.
  bool MayShareReload;
};

struct Eviction {
  /// Registers at tight points.
  uint32_t Freed = 0;
  std::vector<ReloadPoint> Reloads;
  /// The stores and reloads of a spill, weighted by frequency.
  double Spills = 0;
  double Price = Impossible;
  /// Empty for a spill.
  std::vector<StepId> Definition;
  /// The operands that get a register back, or stay live beyond a tied write.
  std::vector<VariableId> Restored;
  std::vector<VariableId> Untied;
  bool DropsOriginals = false;
  /// The definition only moves, and then runs no more often than it did.
  bool RunsOnce = false;
  bool TakesSavedRegister = false;

  double rank() const { return Price / Freed; }
};

class LoopAllocator {
public:
  LoopAllocator(LiveFlow &S, uint32_t Loop) : S(S), Loop(Loop) {}
  void run(const std::vector<VariableId> &Candidates);

private:
  uint32_t tightIn(VariableId V, const Segment &Part) const;
  uint32_t registersFreedBy(VariableId V) const;
  std::vector<StepId> writersOf(VariableId V) const;
  std::vector<StepId> definitionOf(VariableId V) const;
  StepId leaveLoops(StepId Reader, Steps Writers) const;
  std::vector<Miss> missesOf(VariableId V) const;
  std::vector<ReloadPoint> reloadPointsOf(VariableId V, Steps Writers,
                                          bool ByLane);
  std::optional<Rewrite> untying(VariableId V) const;
  double priceKeeping(VariableId Operand, bool IsLive, double Reload,
                      VariableId Result);
  double priceOperand(VariableId Operand, StepId Reader, ReloadPoint &At,
                      Eviction &Option, bool MayNest);
  double priceDefinition(Steps Definition, ReloadPoint &At, Eviction &Option,
                         bool MayNest);
  double priceRecomputing(VariableId V, Eviction &Option);
  double entryFrequency() const;
  double storeFrequency(VariableId V, Steps Writers) const;
  Eviction choose(VariableId V);
  void place(Steps Definition, StepId Before, std::vector<StepId> Readers);
  void carryOut(VariableId V, Eviction Option);
  void enqueue(VariableId V);

  LiveFlow &S;
  const uint32_t Loop;
  /// How many queued variables each one is an operand of.
  std::map<VariableId, uint32_t> Sharers;
  std::priority_queue<std::pair<double, VariableId>> Queue;
};
} // namespace

static bool dependsOnLanes(const LiveFlow &S, Steps Definition) {
  return std::ranges::any_of(
      Definition, [&](StepId Id) { return S.step(Id).Needs & effect::Lanes; });
}

static bool lanesChange(LiveFlow &S, StepId From, StepId To) {
  return LiveFlow::Path(S, From, To, /*IncludesFrom=*/true)
      .changes(effect::Lanes);
}

/// A value needs a register at its reader, whatever is done.
uint32_t LoopAllocator::tightIn(VariableId V, const Segment &Part) const {
  if (!Part.Registers || Part.From == Part.To ||
      S.Code.Blocks[Part.Block].Loop != Loop)
    return 0;
  return S.countTight(S.liveRange(V).Info, Part.From,
                      Part.To - (Part.EndsAt != NoStep));
}

uint32_t LoopAllocator::registersFreedBy(VariableId V) const {
  uint32_t Freed = 0;
  if (!S.liveRange(V).isEvictedIn(Loop))
    for (const Segment &Part : S.rangeAround(V, Loop))
      Freed += Part.Registers * tightIn(V, Part);
  return Freed;
}

std::vector<StepId> LoopAllocator::writersOf(VariableId V) const {
  std::vector<StepId> Writers;
  std::ranges::copy_if(S.liveRange(V).Accesses, std::back_inserter(Writers),
                       [&](StepId At) { return S.touch(At, V).Writes; });
  return Writers;
}

/// Empty unless the variable has one value, which a few movable steps build.
std::vector<StepId> LoopAllocator::definitionOf(VariableId V) const {
  std::vector<StepId> Writers = writersOf(V);
  if (Writers.empty() || Writers.size() > MaxDefinitionSteps ||
      S.touch(Writers[0], V).Reads)
    return {};
  for (const StepId At : S.liveRange(V).Accesses)
    if (S.touch(At, V).Writes ? !S.step(At).IsMovable ||
                                    S.step(At).Block != S.step(Writers[0]).Block
                              : !S.dominates(Writers.back(), At))
      return {};
  return Writers;
}

/// The end of the block before the outermost loop that has room, else the
/// reader.
StepId LoopAllocator::leaveLoops(StepId Reader, Steps Writers) const {
  const Flow &Code = S.Code;
  StepId Before = Reader;
  for (uint32_t Around = S.loopOf(Reader);
       !Code.isInLoop(Code.Loops[Loop].Header, Around) &&
       std::ranges::none_of(
           Writers,
           [&](StepId At) { return Code.isInLoop(S.step(At).Block, Around); });
       Around = Code.Loops[Around].Parent) {
    const FlowBlock &Above =
        Code.Blocks[Code.Blocks[Code.Loops[Around].Header].Dominator];
    if (Above.Frequency < S.frequencyOf(Before))
      Before = Above.Last;
  }
  return Before;
}

/// Spreads the eviction along the edges between blocks, until nothing changes.
std::vector<Miss> LoopAllocator::missesOf(VariableId V) const {
  const std::vector<Segment> &Range = S.liveRange(V).Segments;
  std::vector<bool> LeavesEvicted(S.Code.Blocks.size());
  std::vector<Miss> Misses;
  for (bool HasSpread = true; std::exchange(HasSpread, false);) {
    Misses.clear();
    bool IsEvicted = false;
    bool IsReloaded = false;
    uint32_t Block = UINT32_MAX;
    for (const Segment &Part : Range) {
      if (std::exchange(Block, Part.Block) != Part.Block) {
        IsReloaded = false;
        IsEvicted =
            std::ranges::any_of(S.Code.Blocks[Block].Preds, [&](uint32_t Pred) {
              return LeavesEvicted[Pred];
            });
      }
      if (tightIn(V, Part)) {
        IsEvicted = true;
        IsReloaded = false;
      }
      if (Part.EndsAt == NoStep) {
        HasSpread |= IsEvicted && !LeavesEvicted[Block];
        LeavesEvicted[Block] = IsEvicted;
        continue;
      }
      const Touch &T = S.touch(Part.EndsAt, V);
      if (IsEvicted && T.Reads)
        Misses.push_back({Part.EndsAt, std::exchange(IsReloaded, true)});
      IsEvicted &= !T.Writes;
    }
  }
  return Misses;
}

std::vector<ReloadPoint>
LoopAllocator::reloadPointsOf(VariableId V, Steps Writers, bool ByLane) {
  std::vector<ReloadPoint> Reloads;
  for (const auto &[Reader, MayShareReload] : missesOf(V)) {
    StepId Before = leaveLoops(Reader, Writers);
    if (Before == Reader && MayShareReload &&
        S.dominates(Reloads.back().Before, Reader))
      Before = Reloads.back().Before;
    if (ByLane && lanesChange(S, Before, Reader))
      Before = Reader;
    auto It = std::ranges::find(Reloads, Before, &ReloadPoint::Before);
    if (It == Reloads.end())
      It = Reloads.insert(It, {Before});
    It->Readers.push_back(Reader);
  }
  return Reloads;
}

/// x86 lets the last reader of a value overwrite it. This gives that reader a
/// variable of its own.
std::optional<Rewrite> LoopAllocator::untying(VariableId V) const {
  const StepId Last = writersOf(V).back();
  const Step &Facts = S.step(Last);
  if (!S.Rules.Recomputes || !Facts.IsMovable || Facts.Needs & effect::Lanes ||
      Facts.Touches[0].Reads != S.liveRange(V).Info.allParts() ||
      S.openAtOrBefore(Last) != Last)
    return std::nullopt;
  Rewrite Edit{Purpose::Recompute, {Last}, Last, {}, true};
  const StepId First = writersOf(V).front();
  for (const StepId At : S.liveRange(V).Accesses) {
    if (At != Last && S.dominates(Last, At))
      Edit.Readers.push_back(At);
    else if (S.step(At).Block != Facts.Block || S.dominates(At, First))
      return std::nullopt;
  }
  if (Edit.Readers.empty() || S.touch(First, V).Reads ||
      S.step(First).Block != Facts.Block)
    return std::nullopt;
  return Edit;
}

/// What it costs to keep or reload \p Operand in place of \p Result.
double LoopAllocator::priceKeeping(VariableId Operand, bool IsLive,
                                   double Reload, VariableId Result) {
  const Variable &Info = S.liveRange(Operand).Info;
  if (std::ranges::all_of(
          S.rangeAround(Result, Loop), [&](const Segment &Part) {
            return !tightIn(Result, Part) || S.hasRoomFor(Info, Part);
          }))
    return 0;
  // One register stands in for several.
  if (const uint32_t Count = Sharers[Operand]; Count > Info.Registers)
    return Reload / Count;
  return IsLive && S.Rules.SpillPrice ? Reload : Impossible;
}

/// What it costs that the operand of \p Reader is at hand at the reload point.
double LoopAllocator::priceOperand(VariableId Operand, StepId Reader,
                                   ReloadPoint &At, Eviction &Option,
                                   bool MayNest) {
  const LiveFlow::Path Passed(S, Reader, At.Before);
  const LiveFlow::LiveRange &L = S.liveRange(Operand);
  // A copy has values only for the lanes that its readers had.
  if (Operand >= S.Code.Variables.size() &&
      S.step(L.Accesses.front()).Needs & effect::Lanes &&
      Passed.changes(effect::Lanes))
    return Impossible;
  bool IsLive = S.isLiveBefore(Operand, At.Before);
  if (Passed.writes(Operand, {})) {
    const std::optional<Rewrite> Edit = untying(Operand);
    if (!Edit || Passed.writes(Operand, Edit->Steps) ||
        !S.dominates(Reader, Edit->Before) ||
        !S.dominates(Edit->Before, At.Before) || Edit->Before == At.Before)
      return Impossible;
    Option.Untied.push_back(Operand);
    IsLive = false;
  }
  const bool IsEvicted =
      L.isEvictedIn(Loop) || L.isEvictedIn(S.loopOf(At.Before));
  if (IsLive && !IsEvicted)
    return 0;

  const double Reload = S.Rules.SpillPrice * S.frequencyOf(At.Before);
  const VariableId Result = S.step(Option.Definition.front()).Touches[0].Of;
  double Price = priceKeeping(Operand, IsLive, Reload, Result);
  if (S.Rules.Seed)
    Price = S.chance(50);
  // A register that calls keep is free in a loop, but has to be saved.
  const bool NeedsSaving = !Price && !IsLive && S.crossesCall(Result);
  const bool MustNest = NeedsSaving && S.Rules.SparesSavedRegisters;

  if (const std::vector<StepId> Definition = MayNest && (Price || MustNest)
                                                 ? definitionOf(Operand)
                                                 : std::vector<StepId>();
      !Definition.empty() && S.Rules.Recomputes) {
    Eviction WithOperand = Option;
    WithOperand.RunsOnce &= std::ranges::all_of(L.Accesses, [&](StepId Id) {
      return std::ranges::count(Definition, Id) ||
             std::ranges::count(Option.Definition, Id);
    });
    if (const double Nested =
            priceDefinition(Definition, At, WithOperand, false);
        S.Rules.Seed || MustNest ? Nested < Impossible : Nested < Price) {
      WithOperand.RunsOnce = Option.RunsOnce;
      Option = std::move(WithOperand);
      if (!std::ranges::count(At.Nested, Operand))
        At.Nested.push_back(Operand);
      return MustNest ? 0 : Nested;
    }
  }
  Option.TakesSavedRegister |= NeedsSaving;
  if (Price < Reload || !S.Rules.SpillPrice)
    Option.Restored.push_back(Operand);
  return Price;
}

double LoopAllocator::priceDefinition(Steps Definition, ReloadPoint &At,
                                      Eviction &Option, bool MayNest) {
  if (!S.dominates(Definition.back(), At.Before))
    return Impossible;
  double Price = 0;
  for (const StepId Id : Definition) {
    const Step &Facts = S.step(Id);
    if (!Facts.IsRepeatable &&
        (!Option.RunsOnce || LiveFlow::Path(S, Id, At.Before).repeats()))
      return Impossible;
    // Lanes leave a loop at different turns, and each keeps its own last value.
    if (Facts.Needs & effect::Lanes &&
        !S.Code.isInLoop(S.step(At.Before).Block, S.loopOf(Id)))
      return Impossible;
    Price += Facts.Price * S.frequencyOf(At.Before);
    for (const Touch &T : std::span(Facts.Touches).subspan(1))
      if (Price < Impossible)
        Price += priceOperand(T.Of, Id, At, Option, MayNest);
    if (Price == Impossible || LiveFlow::Path(S, Id, At.Before)
                                   .changes(Facts.Needs & ~effect::Lanes, Id))
      return Impossible;
  }
  return Price;
}

double LoopAllocator::priceRecomputing(VariableId V, Eviction &Option) {
  const std::vector<StepId> Definition = Option.Definition;
  const bool ByLane = dependsOnLanes(S, Definition);
  std::vector<ReloadPoint> Reloads = Option.Reloads;
  size_t Served = 0;
  for (const ReloadPoint &At : Reloads)
    Served += At.Readers.size();
  Option.DropsOriginals =
      Served + Definition.size() == S.liveRange(V).Accesses.size();
  Option.RunsOnce = Option.DropsOriginals && Reloads.size() == 1;
  double Price = 0;
  for (ReloadPoint &At : Reloads) {
    At.Before = S.openAtOrBefore(At.Before);
    if (At.Before == NoStep ||
        std::ranges::any_of(At.Readers, [&](StepId Reader) {
          return ByLane && (S.step(Reader).SeesOtherLanes ||
                            lanesChange(S, At.Before, Reader));
        }))
      return Impossible;
    Price += priceDefinition(Definition, At, Option, /*MayNest=*/true);
    if (Price == Impossible)
      return Impossible;
  }
  Option.Reloads = std::move(Reloads);
  const bool IsMove =
      Option.RunsOnce && S.Code.isInLoop(S.step(Definition[0]).Block,
                                         S.loopOf(Option.Reloads[0].Before));
  if (!(IsMove ? S.Rules.Moves : S.Rules.Recomputes))
    return Impossible;
  if (Option.DropsOriginals)
    for (const StepId Id : Definition)
      Price -= S.step(Id).Price * S.frequencyOf(Id);
  return std::max(Price, 0.0);
}

double LoopAllocator::entryFrequency() const {
  const FlowBlock &Header = S.Code.Blocks[S.Code.Loops[Loop].Header];
  return S.Code.Blocks[Header.Dominator].Frequency;
}

/// A value that only passes through is stored before the loop, not in it.
double LoopAllocator::storeFrequency(VariableId V, Steps Writers) const {
  double Stores = 0;
  for (const StepId At : Writers)
    if (S.loopOf(At) == Loop)
      Stores = std::max(Stores, S.frequencyOf(At));
  return !Stores && S.liveRange(V).EvictedIn.empty() ? entryFrequency()
                                                     : Stores;
}

/// Spilling or recomputing, whichever is cheaper.
Eviction LoopAllocator::choose(VariableId V) {
  Eviction Spill{registersFreedBy(V)};
  std::vector<StepId> Definition =
      Spill.Freed ? definitionOf(V) : std::vector<StepId>();
  if (!Spill.Freed || (Definition.empty() && !S.Rules.SpillPrice))
    return Spill;
  const LiveFlow::LiveRange &L = S.liveRange(V);
  // What only passes through a loop needs no search for reload points.
  if (S.Rules.SpillPrice && (Definition.empty() || !L.EvictedIn.empty()) &&
      std::ranges::none_of(L.Accesses, [&](StepId At) {
        return S.Code.isInLoop(S.step(At).Block, Loop);
      })) {
    Spill.Spills = entryFrequency() * (1 + L.EvictedIn.empty());
    Spill.Price = Spill.Spills * S.Rules.SpillPrice;
    return Spill;
  }
  const std::vector<StepId> Writers = writersOf(V);
  Spill.Reloads = reloadPointsOf(V, Writers, dependsOnLanes(S, Definition));
  for (const ReloadPoint &At : Spill.Reloads)
    Spill.Spills += S.frequencyOf(At.Before);
  if (S.Rules.SpillPrice && L.Info.IsRematerializable && !S.Rules.Seed) {
    Spill.Price = std::exchange(Spill.Spills, 0) * S.step(Writers[0]).Price;
    return Spill;
  }
  Spill.Spills += storeFrequency(V, Writers);
  if (S.Rules.SpillPrice)
    Spill.Price = Spill.Spills * S.Rules.SpillPrice * L.Info.Registers;
  if (Definition.empty() || Spill.Reloads.empty())
    return Spill;

  Eviction Recomputed = Spill;
  Recomputed.Definition = std::move(Definition);
  Recomputed.Price = priceRecomputing(V, Recomputed);
  const bool IsBetter = S.Rules.Seed
                            ? Recomputed.Price < Impossible && S.chance(70)
                            : Recomputed.Price < Spill.Price;
  return IsBetter ? Recomputed : Spill;
}

void LoopAllocator::place(Steps Definition, StepId Before,
                          std::vector<StepId> Readers) {
  const VariableId V = S.step(Definition[0]).Touches[0].Of;
  const bool IsLast =
      Readers.size() + Definition.size() == S.liveRange(V).Accesses.size();
  const bool IsMove =
      IsLast && S.Rules.Moves &&
      S.Code.isInLoop(S.step(Definition[0]).Block, S.loopOf(Before));
  S.apply({IsMove ? Purpose::Sink : Purpose::Recompute,
           {Definition.begin(), Definition.end()},
           Before,
           std::move(Readers),
           IsLast});
}

void LoopAllocator::carryOut(VariableId V, Eviction Option) {
  if (Option.Definition.empty()) {
    S.Plan.SpillsLeft += Option.Spills;
    S.setEvicted(V, Loop, true);
    return;
  }
  if (!Option.Untied.empty()) {
    // That renames steps, so the choice is made afresh.
    S.apply(*untying(std::ranges::min(Option.Untied)));
    enqueue(S.variableCount() - 1);
    Queue.emplace(-Option.rank(), V);
    return;
  }
  S.Plan.SpillsSaved += Option.Spills;
  S.Plan.TakesSavedRegisters |= Option.TakesSavedRegister;
  for (ReloadPoint &At : Option.Reloads) {
    const StepId First = S.newestStep() + 1;
    place(Option.Definition, At.Before, std::move(At.Readers));
    const StepId Last = S.newestStep();
    for (const VariableId Operand : At.Nested) {
      std::vector<StepId> Readers;
      std::ranges::copy_if(
          S.liveRange(Operand).Accesses, std::back_inserter(Readers),
          [&](StepId Id) { return Id >= First && Id <= Last; });
      place(writersOf(Operand), First, std::move(Readers));
    }
  }
  for (const VariableId Operand : Option.Restored) {
    if (S.liveRange(Operand).isEvictedIn(Loop))
      S.setEvicted(Operand, Loop, false);
    if (!S.Rules.Seed)
      Queue.emplace(0, Operand);
  }
}

void LoopAllocator::enqueue(VariableId V) {
  if (!registersFreedBy(V))
    return;
  Queue.emplace(0, V);
  for (const StepId Id : definitionOf(V))
    for (const Touch &T : std::span(S.step(Id).Touches).subspan(1))
      ++Sharers[T.Of];
}

void LoopAllocator::run(const std::vector<VariableId> &Candidates) {
  for (const VariableId V : Candidates)
    enqueue(V);
  // An eviction makes the rest free less, so a stale rank is mostly too good.
  while (!Queue.empty() && !S.isOverBudget()) {
    const VariableId V = Queue.top().second;
    Queue.pop();
    Eviction Option = choose(V);
    if (Option.Price == Impossible)
      continue;
    if (!S.Rules.Seed && !Queue.empty() && -Option.rank() < Queue.top().first)
      Queue.emplace(-Option.rank(), V);
    else
      carryOut(V, std::move(Option));
  }
}

void recompute(LiveFlow &S) {
  std::vector<bool> IsTight(S.Code.Loops.size());
  std::vector<VariableId> Candidates;
  VariableId Seen = 0;
  for (uint32_t Loop = S.Code.Loops.size(); Loop-- > 0 && !S.isOverBudget();) {
    for (; Seen < S.variableCount(); ++Seen) {
      bool IsCandidate = false;
      for (const Segment &Part : S.liveRange(Seen).Segments)
        if (Part.Registers &&
            S.countTight(S.liveRange(Seen).Info, Part.From, Part.To))
          IsCandidate = IsTight[S.Code.Blocks[Part.Block].Loop] = true;
      if (IsCandidate)
        Candidates.push_back(Seen);
    }
    if (IsTight[Loop])
      LoopAllocator(S, Loop).run(Candidates);
  }
}

} // namespace optsched

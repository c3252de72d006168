//===- Hoisting.cpp - Moving steps up to their operands -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A move that ends as many live ranges as it starts gains nothing by itself,
// but may let the next one follow. So all are tried on a copy first.
//
//===----------------------------------------------------------------------===//

#include "Plan/Rewriting/LiveFlow.h"

#include <numeric>
#include <set>

namespace optsched {

namespace {
struct Hoist {
  Rewrite Edit;
  /// The step that stops it going higher.
  StepId Stop = NoStep;
  /// In registers at tight points.
  int64_t Gain = 0;
};
} // namespace

/// The last access to \p V that comes before \p Below on every path.
static StepId nearestAbove(const LiveFlow &S, VariableId V, StepId Below,
                           Steps Except, bool OnlyWriters) {
  StepId Nearest = NoStep;
  S.addWork(S.liveRange(V).Accesses.size());
  for (const StepId At : S.liveRange(V).Accesses)
    if (S.dominates(At, Below) && !std::ranges::count(Except, At) &&
        (!OnlyWriters || S.touch(At, V).Writes) &&
        (Nearest == NoStep || S.dominates(Nearest, At)))
      Nearest = At;
  return Nearest;
}

static bool isHoistable(const LiveFlow &S, StepId Id) {
  const Step &Facts = S.step(Id);
  return Facts.IsMovable && !Facts.IsLoad &&
         Facts.Touches[0].Writes ==
             S.liveRange(Facts.Touches[0].Of).Info.allParts();
}

/// The step, after the copies and constants that only prepare it.
static std::vector<StepId> withPreparations(const LiveFlow &S, StepId Id) {
  std::vector<StepId> Group;
  for (const Touch &T : S.step(Id).Touches) {
    const StepId Above =
        T.Reads ? nearestAbove(S, T.Of, Id, {}, false) : NoStep;
    if (Above == NoStep || !S.sharesRegion(Above, Id) || !isHoistable(S, Above))
      continue;
    const Step &Facts = S.step(Above);
    if (Facts.Touches[0].Of == T.Of && !Facts.Touches[0].Reads &&
        (Facts.IsCopy || Facts.Touches.size() == 1))
      Group.push_back(Above);
  }
  std::ranges::sort(Group,
                    [&](StepId A, StepId B) { return S.dominates(A, B); });
  Group.push_back(Id);
  return Group;
}

static bool isLegal(LiveFlow &S, const Rewrite &Edit) {
  return std::ranges::all_of(Edit.Steps, [&](StepId Id) {
    if (!S.dominates(Edit.Before, Id))
      return false;
    const Step &Facts = S.step(Id);
    const LiveFlow::Path Passed(S, Edit.Before, Id, /*IncludesFrom=*/true);
    // Masking lanes off is a GPU's way to branch.
    const uint8_t Effects = !Facts.IsSpeculatable
                                ? effect::Environment | effect::Lanes
                            : Facts.Needs & effect::Lanes ? effect::MoreLanes
                                                          : 0;
    return !Passed.repeats() && (Facts.IsSpeculatable || Passed.isCertain()) &&
           !Passed.changes(Effects) &&
           std::ranges::none_of(Facts.Touches,
                                [&](const Touch &T) {
                                  return Passed.writes(T.Of, Edit.Steps);
                                }) &&
           !S.isLiveBefore(Facts.Touches[0].Of, Edit.Before, Edit.Steps);
  });
}

static int64_t tightRegisters(const LiveFlow &S, VariableId V,
                              const std::vector<Segment> &Range) {
  const Variable &Info = S.liveRange(V).Info;
  int64_t Sum = 0;
  for (const Segment &Part : Range)
    Sum += Part.Registers * S.countTight(Info, Part.From, Part.To);
  return Sum;
}

/// The place for a step that must follow \p Stop. Where spilling is no option,
/// waiting for operands is the cost, so it goes no higher than it must.
static StepId placeAfter(const LiveFlow &S, StepId Stop, const Variable &Info) {
  const StepId Earliest = S.openAfter(Stop);
  if (Earliest == NoStep || S.Rules.SpillPrice || S.Rules.HoistsEagerly)
    return Earliest;
  const uint32_t From = S.pointOf(Earliest);
  for (uint32_t Point = From; Point <= S.Code.Blocks[S.step(Stop).Block].Last;
       ++Point) {
    S.addWork(1);
    if (S.countTight(Info, Point, Point + 1))
      return Point > From && S.isUnmoved(Point) && S.Code.Steps[Point].IsOpen
                 ? Point
                 : Earliest;
  }
  return Earliest;
}

static std::set<VariableId> variablesOf(const LiveFlow &S, Steps Group) {
  std::set<VariableId> Variables;
  for (const StepId Member : Group)
    for (const Touch &T : S.step(Member).Touches)
      Variables.insert(T.Of);
  return Variables;
}

static bool needsValueFromOwnRegion(const LiveFlow &S, Steps Group) {
  for (const StepId Member : Group)
    for (const Touch &T : S.step(Member).Touches) {
      const StepId Writer =
          nearestAbove(S, T.Of, Group.back(), Group, /*OnlyWriters=*/true);
      if (Writer != NoStep && S.sharesRegion(Writer, Group.back()))
        return true;
    }
  return false;
}

/// Only an operand that dies in the group can make room.
static bool mayKillOperand(const LiveFlow &S, Steps Group,
                           const std::set<VariableId> &Variables) {
  const VariableId Result = S.step(Group.back()).Touches[0].Of;
  const StepId Next = S.openAfter(Group.back());
  return Next == NoStep || std::ranges::any_of(Variables, [&](VariableId V) {
           return S.isLiveBefore(V, Group.front()) &&
                  (V == Result || !S.isLiveBefore(V, Next));
         });
}

/// Whether an operand would die in the region that writes it, if all its
/// readers elsewhere rose too.
static bool sharesKill(const LiveFlow &S, StepId Id) {
  return std::ranges::any_of(S.step(Id).Touches, [&](const Touch &T) {
    const std::vector<StepId> &Accesses = S.liveRange(T.Of).Accesses;
    S.addWork(Accesses.size());
    return T.Reads && std::ranges::all_of(Accesses, [&](StepId At) {
             return S.sharesRegion(Accesses.front(), At) || isHoistable(S, At);
           });
  });
}

/// The lowest step above the group that writes one of its variables, or is the
/// last other reader of one that dies in it.
static StepId findStop(LiveFlow &S, Steps Group,
                       const std::set<VariableId> &Variables) {
  StepId Stop = NoStep;
  for (const VariableId V : Variables) {
    const bool StaysLive =
        S.Rules.HoistsEagerly || S.isLiveBefore(V, Group.back(), Group);
    const StepId Above =
        nearestAbove(S, V, Group.back(), Group, /*OnlyWriters=*/StaysLive);
    if (Above != NoStep && (Stop == NoStep || S.dominates(Stop, Above)))
      Stop = Above;
  }
  return Stop;
}

/// Whether running more often costs no more than a store and a reload.
static bool isCheaperThanSpill(const LiveFlow &S, const Rewrite &Edit) {
  const double Above = S.frequencyOf(Edit.Before);
  const double Below = S.frequencyOf(Edit.Steps.back());
  double Price = 0;
  for (const StepId Member : Edit.Steps)
    Price += S.step(Member).Price * (Above - Below);
  return !S.Rules.SpillPrice || Price <= S.Rules.SpillPrice * (Above + Below);
}

static std::optional<Hoist> findHoist(LiveFlow &S, StepId Id) {
  Rewrite Edit{Purpose::Hoist, withPreparations(S, Id)};
  const Steps Group = Edit.Steps;
  if (needsValueFromOwnRegion(S, Group))
    return std::nullopt;
  const std::set<VariableId> Variables = variablesOf(S, Group);
  const bool IsEager = S.Rules.HoistsEagerly;
  if (IsEager ? !sharesKill(S, Id)
              : !S.Rules.Seed && !mayKillOperand(S, Group, Variables))
    return std::nullopt;
  int64_t Gain = 0;
  for (const VariableId V : Variables)
    Gain += tightRegisters(S, V, S.liveRange(V).Segments);
  if (!Gain && !IsEager)
    return std::nullopt;

  // Within a region, the search does better.
  const StepId Stop = findStop(S, Group, Variables);
  if (Stop == NoStep || S.sharesRegion(Stop, Id) ||
      S.loopOf(Stop) != S.loopOf(Id))
    return std::nullopt;
  Edit.Before = placeAfter(S, Stop, S.liveRange(S.step(Id).Touches[0].Of).Info);
  if (Edit.Before == NoStep || S.sharesRegion(Edit.Before, Id) ||
      !isLegal(S, Edit))
    return std::nullopt;
  if (IsEager)
    return Hoist{std::move(Edit), Stop};

  for (const VariableId V : Variables)
    Gain -= tightRegisters(S, V, S.rangeIfMoved(V, Group, Edit.Before));
  if (S.Rules.Seed)
    Gain = S.chance(50) ? 1 : -1;
  else if (!isCheaperThanSpill(S, Edit))
    return std::nullopt;
  if (Gain < 0)
    return std::nullopt;
  return Hoist{std::move(Edit), Stop, Gain};
}

/// Returns the hoists that it made.
static std::vector<Hoist> hoistEach(LiveFlow &S,
                                    const std::vector<StepId> &Tried) {
  std::vector<Hoist> Made;
  for (const StepId Id : Tried)
    if (std::optional<Hoist> Found = !S.isOverBudget() && isHoistable(S, Id)
                                         ? findHoist(S, Id)
                                         : std::nullopt) {
      if (Found->Gain)
        S.Plan.SpillsSaved += S.frequencyOf(Id) + S.frequencyOf(Found->Stop);
      S.apply(Found->Edit);
      Made.push_back(std::move(*Found));
    }
  return Made;
}

/// The steps whose hoists gained, or fed one that did.
static std::vector<StepId> usefulSteps(const LiveFlow &S,
                                       const std::vector<Hoist> &Made) {
  std::vector<StepId> Useful;
  std::vector<bool> IsNeeded(S.Code.Variables.size());
  for (auto It = Made.rbegin(); It != Made.rend(); ++It) {
    const StepId Id = It->Edit.Steps.back();
    if (!It->Gain && !IsNeeded[S.step(Id).Touches[0].Of])
      continue;
    Useful.push_back(Id);
    for (const StepId Member : It->Edit.Steps)
      for (const Touch &T : S.step(Member).Touches)
        IsNeeded[T.Of] = IsNeeded[T.Of] || T.Reads;
  }
  std::ranges::reverse(Useful);
  return Useful;
}

void hoist(LiveFlow &S) {
  std::vector<StepId> TopDown(S.Code.Steps.size());
  std::iota(TopDown.begin(), TopDown.end(), 0);
  std::ranges::sort(TopDown, {}, [&](StepId Id) {
    return std::pair(S.Code.Blocks[S.step(Id).Block].Entered, Id);
  });
  if (S.Rules.HoistsEagerly) {
    hoistEach(S, TopDown);
    return;
  }
  LiveFlow Scratch(S.Code, S.Rules);
  hoistEach(S, usefulSteps(S, hoistEach(Scratch, TopDown)));
}

} // namespace optsched

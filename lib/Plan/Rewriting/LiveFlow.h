//===- LiveFlow.h - An editable flow, with liveness -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Keeps live ranges and register pressure up to date while steps are moved and
// copied. Pressure is counted at points: one before each of the flow's own
// steps, and after whatever has been put in front of it. A point is tight if
// more registers are live there than the rules leave room for. A call is tight
// for any variable that it does not keep.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLAN_REWRITING_LIVEFLOW_H
#define OPTSCHED_PLAN_REWRITING_LIVEFLOW_H

#include "optsched/Plan/Rewriting.h"

#include <deque>
#include <map>
#include <unordered_map>

namespace optsched {

/// The points from one access to a variable, or the start of a block, to the
/// next.
struct Segment {
  uint32_t From;
  uint32_t To;
  uint32_t Block;
  uint8_t Registers;
  /// NoStep at the end of the block.
  StepId EndsAt;
};

using Steps = std::span<const StepId>;

class LiveFlow {
public:
  LiveFlow(const Flow &Code, const RewriteRules &Rules);

  struct LiveRange {
    Variable Info;
    /// Both in layout order.
    std::vector<StepId> Accesses;
    std::vector<Segment> Segments;
    /// The loops in whose own blocks it is taken to be spilled.
    std::vector<uint32_t> EvictedIn;

    bool isEvictedIn(uint32_t Loop) const {
      return std::ranges::count(EvictedIn, Loop);
    }
  };

  const Flow &Code;
  const RewriteRules &Rules;
  RewritePlan Plan;

  const Step &step(StepId S) const { return *Places[S].Facts; }
  const LiveRange &liveRange(VariableId V) const { return Ranges[V]; }
  uint32_t variableCount() const { return Ranges.size(); }
  const Touch &touch(StepId S, VariableId V) const {
    return *std::ranges::find(step(S).Touches, V, &Touch::Of);
  }
  uint32_t pointOf(StepId S) const { return Places[S].Key >> 32; }
  uint32_t loopOf(StepId S) const { return Code.Blocks[step(S).Block].Loop; }
  double frequencyOf(StepId S) const {
    return Code.Blocks[step(S).Block].Frequency;
  }
  /// Whether every path to \p Below passes \p Above first.
  bool dominates(StepId Above, StepId Below) const;
  bool sharesRegion(StepId Above, StepId Below) const;
  /// Whether it is one of the flow's own steps, and still where it was.
  bool isUnmoved(StepId S) const;
  /// The nearest step of the same block that others may be put before.
  StepId openAfter(StepId S) const;
  StepId openAtOrBefore(StepId S) const;

  uint32_t countTight(const Variable &Info, uint32_t From, uint32_t To) const;
  bool hasRoomFor(const Variable &Info, const Segment &Where) const;
  bool isTight() const;
  bool crossesCall(VariableId V) const;
  PerBank peak() const;
  /// Planning takes at most linear time and memory, and stops when either is
  /// spent.
  bool isOverBudget() const {
    return Work > WorkLimit || SegmentCount > SegmentLimit;
  }
  void addWork(uint64_t Visits) const { Work += Visits; }
  /// True for a part of all calls, by the seed.
  bool chance(uint32_t Percent);

  /// The part of a range from a loop's first own block to its last.
  std::span<const Segment> rangeAround(VariableId V, uint32_t Loop) const;
  bool isLiveBefore(VariableId V, StepId S) const;
  /// Likewise, if \p Unread read nothing.
  bool isLiveBefore(VariableId V, StepId S, Steps Unread);
  std::vector<Segment> rangeIfMoved(VariableId V, Steps Group, StepId Before);

  /// The code that can run after \p From and before \p To, without \p From
  /// running again. \p From dominates \p To.
  class Path {
  public:
    Path(LiveFlow &Within, StepId From, StepId To, bool IncludesFrom = false);
    bool contains(StepId S) const;
    /// Whether \p To can run twice in a row.
    bool repeats() const { return Whole && (*Whole)[Within.step(To).Block]; }
    /// Whether \p To must follow \p From: no branch leads elsewhere, or back.
    bool isCertain() const;
    bool writes(VariableId V, Steps Except) const;
    /// Memory counts only as \p Load sees it.
    bool changes(uint8_t Effects, StepId Load = NoStep) const;

  private:
    LiveFlow &Within;
    uint64_t Start;
    StepId From;
    StepId To;
    /// Null within one block.
    const std::vector<bool> *Whole = nullptr;
  };

  void apply(Rewrite Edit);
  void setEvicted(VariableId V, uint32_t Loop, bool IsEvicted);
  /// The step that the last rewrite added last.
  StepId newestStep() const { return Places.size() - 1; }

private:
  struct Place {
    const Step *Facts;
    /// The point, then the rank among the steps in front of it.
    uint64_t Key;
    /// The flow's step that it is a copy of.
    StepId Origin;
    bool IsPresent = true;
  };

  bool isOpen(StepId S) const;
  Step &edit(StepId S);
  void insert(StepId S, StepId Before);
  void remove(StepId S);
  void recordAccesses(StepId S);
  void findLiveOuts(VariableId V, Steps Unread);
  void computePressure();
  std::vector<Segment> rangeOf(VariableId V);
  void addPressure(VariableId V, const Segment &Part, int Sign);
  void updateRange(VariableId V);
  void updateTight(uint8_t Bank, uint32_t Point);
  uint32_t roomAt(uint8_t Bank, uint32_t Point) const;
  void copy(const Rewrite &Edit);

  std::vector<Place> Places;
  std::deque<Step> Edited;
  std::vector<LiveRange> Ranges;
  std::vector<std::vector<StepId>> InFront;
  /// How many region boundaries lie above each point.
  std::vector<uint32_t> Regions;
  /// For each loop, its own first point and its last.
  std::vector<std::pair<uint32_t, uint32_t>> LoopPoints;
  std::array<std::vector<StepId>, effect::Count> Changers;
  std::array<std::vector<int32_t>, MaxBanks> Pressure;
  std::array<std::vector<uint64_t>, MaxBanks> Tight;
  /// Like those, a bit for each point.
  std::vector<uint64_t> Calls;

  /// The result of findLiveOuts(), by block, and the blocks that it set.
  std::vector<uint32_t> LiveOut;
  std::vector<uint32_t> Killed;
  std::vector<uint32_t> Reached;
  std::map<std::pair<uint32_t, uint32_t>, std::vector<bool>> BlocksBetween;
  std::unordered_map<uint64_t, bool> Overwrites;
  mutable uint64_t Work = 0;
  uint64_t WorkLimit;
  /// Of all ranges. A variable has one for each block that it lives in.
  uint64_t SegmentCount = 0;
  uint64_t SegmentLimit;
  uint32_t Random;
};

/// Moves steps up to where their operands die.
void hoist(LiveFlow &S);

/// Moves or repeats steps next to their readers, where that is cheaper than a
/// spill.
void recompute(LiveFlow &S);

} // namespace optsched

#endif // OPTSCHED_PLAN_REWRITING_LIVEFLOW_H

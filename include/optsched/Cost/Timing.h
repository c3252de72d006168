//===- Timing.h - How long an order takes ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// One model serves both kinds of core. A node starts when its operands and its
// resource are ready, and the front end may run ahead of it by the reorder
// window. On an in-order core that window is zero, so every wait is a stall.
//
// Searches build orders from the last instruction up, so time runs backwards
// too: a node waits for the successors that are already placed.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_COST_TIMING_H
#define OPTSCHED_COST_TIMING_H

#include "optsched/Cost/Cost.h"

namespace optsched {

/// A node's demands in ticks.
struct Demand {
  uint32_t Slots;
  /// MaxResources for none.
  uint32_t Resource;
  uint32_t Occupancy;
  /// How long before the exit it must start.
  uint32_t Release;
};

Demand demandOf(const Region &R, NodeId N, const Objective &Goal);
uint32_t windowTicks(const Machine &Core, const Objective &Goal);

inline uint32_t edgeTicks(const Edge &E, const Objective &Goal) {
  return Goal.latency(E.Latency) * TicksPerCycle;
}

/// The machine's state after some nodes.
struct Timeline {
  uint64_t Clock = 0;
  uint64_t LastStart = 0;
  std::array<uint64_t, MaxResources + 1> ResourceFree{};

  /// Returns when the node starts. In order, that is a cycle's first tick.
  uint64_t issue(const Demand &Needs, uint64_t Ready, uint32_t Window) {
    uint64_t &Free = ResourceFree[Needs.Resource];
    const uint64_t Start = std::max({Clock, Ready, Free});
    Clock = std::max(Clock + Window, Start) - Window;
    Free = std::max(Free, Clock) + Needs.Occupancy;
    Clock += Needs.Slots;
    LastStart = std::max(LastStart, Start);
    return Window ? Start : Start - Start % TicksPerCycle;
  }
  void shiftTo(uint64_t Now) {
    for (uint64_t &Time : ResourceFree)
      Time = std::max(Time, Clock) - Clock + Now;
    LastStart = length() - Clock + Now;
    Clock = Now;
  }
  uint64_t length() const { return std::max(Clock, LastStart); }
};

struct Timetable {
  /// For each node, the result of Timeline::issue().
  std::vector<uint64_t> Start;
  /// The clock before each node is placed, by its position in the order.
  std::vector<uint64_t> Clock;
  /// For each node, the earliest start that what lies outside the region
  /// allows.
  std::vector<uint64_t> Release;
  uint64_t Length = 0;
};

/// Such a region is timed in a turn that follows another, so that the turns
/// overlap as far as their dependences and the window let them.
inline bool isTimedAsLoop(const Region &R, const Objective &Goal) {
  return Goal.TimesLoops && !R.Carried.empty();
}

Timetable timeBottomUp(const Region &R, const Order &Sequence,
                       const Objective &Goal);
Timetable timeTopDown(const Region &R, const Order &Sequence,
                      const Objective &Goal);

/// For each node, the ticks along the longest path from the entry to it.
std::vector<uint64_t> depths(const Region &R, const Objective &Goal);

} // namespace optsched

#endif // OPTSCHED_COST_TIMING_H

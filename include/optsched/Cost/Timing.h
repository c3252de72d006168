//===- Timing.h - The time that an order takes ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Drives Search/Kernel/Pipeline.h over a whole region, as the kernel does over
// a window.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_COST_TIMING_H
#define OPTSCHED_COST_TIMING_H

#include "optsched/Cost/Spills.h"

#include <map>

namespace optsched {

/// The cycles of the micro-ops that may take each set of ports.
std::map<PortSet, int64_t> workByPorts(const Region &R);

/// A region as the pipeline takes it.
struct TimedRegion {
  TimedRegion(const Region &R, const Objective &Goal);

  uint32_t size() const { return Issues.size(); }
  /// The fewest ticks that it takes to dispatch a node.
  uint32_t leastSlots(NodeId N) const;
  /// For each node, the cycles along the longest path from its start to the
  /// end.
  std::vector<int32_t> heights() const;
  /// Lets nodes finish out of order from now on.
  void relax();

  const Region &R;
  kernel::CoreLimits Core;
  /// What each node waits for. In a loop, a node that is not above its reader
  /// is that of the turn before. The accumulators are numbered after the nodes.
  FlatLists<Edge> Inputs;
  uint32_t Accumulators = 0;
  FlatLists<uint32_t> MicroOps;
  std::vector<uint32_t> Issues;
  /// How long after its start a node still counts, in cycles.
  std::vector<uint8_t> Tails;
  /// A loop runs this often to fill the core, and as often again to be timed.
  /// Zero for straight code.
  uint32_t Turns = 0;
  /// The objective's, for a loop on an in-order core.
  uint32_t RelaxedQuarters = 0;
  /// The ticks that all nodes need of the issue slots, and of the busiest
  /// ports.
  int64_t SlotTicks = 0;
  int64_t PortTicks = 0;
};

/// For each node, what the allocator adds to it or takes away, by \p Plan.
std::vector<uint8_t> markNodes(const Region &R, const Order &Sequence,
                               const Objective &Goal, const SpillPlan &Plan);

/// A core part of the way through a region.
class Simulation {
public:
  Simulation(const TimedRegion &Code, std::vector<uint8_t> Marks)
      : Marks(std::move(Marks)), Start(Code.size() + Code.Accumulators),
        Code(&Code) {
    this->Marks.resize(Start.size());
  }

  /// When \p Input has arrived at \p N.
  int32_t arrival(const Edge &Input, NodeId N) const {
    return kernel::arrival(&Code->Core, Start[Input.Other] + Input.Latency,
                           Marks[Input.Other], Marks[N]);
  }

  void run(std::span<const NodeId> Nodes);
  /// Accumulations start afresh after it.
  void runTurn(const Order &Sequence);
  /// Runs a whole order, a loop's until it has settled, and returns its ticks.
  uint64_t time(const Order &Sequence);
  /// When the next node can be dispatched.
  int32_t nextCycle() const { return Pipe.Cycle + Pipe.Ticks / TicksPerCycle; }
  kernel::Progress progress() const { return kernel::progressOf(&Pipe); }

  std::vector<uint8_t> Marks;
  /// The cycle in which each node last started.
  std::vector<int32_t> Start;
  kernel::Pipeline Pipe{};
  std::array<uint64_t, kernel::RingWords> Ring{};

private:
  const TimedRegion *Code;
};

/// The ticks that every order of the region needs.
uint64_t leastTicks(const TimedRegion &Code);

} // namespace optsched

#endif // OPTSCHED_COST_TIMING_H

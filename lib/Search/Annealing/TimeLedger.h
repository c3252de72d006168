//===- TimeLedger.h - What moves do to cycles -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A move that saves time shifts all that lies above it. So each position holds
// only differences, and a move is timed until they are as they were.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SEARCH_ANNEALING_TIMELEDGER_H
#define OPTSCHED_SEARCH_ANNEALING_TIMELEDGER_H

#include "Search/Annealing/Move.h"
#include "optsched/Cost/Timing.h"

namespace optsched {

class TimeLedger {
public:
  /// \p Nodes is the order, which the caller goes on to change.
  TimeLedger(const Region &R, const Objective &Goal, const Order &Nodes);

  /// Takes in the whole order anew.
  void reset();
  /// Returns the change in cost.
  int64_t price(const Move &M);
  void keep(const Move &M);

private:
  struct NodeTiming {
    Demand Needs;
    /// The longest latency to a predecessor.
    uint32_t Reach = 0;
    /// What the next turn of a loop needs after its start.
    uint32_t Owed = 0;
  };
  struct Beat {
    /// How far the node moves the clock, and its start from the clock before.
    int32_t Advance = 0;
    int32_t Lag = 0;
  };

  void catchUp(uint32_t Position);
  template <bool Keeps> int64_t run(const Move &M);

  const Region &R;
  const Objective &Goal;
  const Order &Nodes;
  const uint32_t Window;
  /// Each node's successors, and their latencies in ticks.
  FlatLists<std::pair<NodeId, uint32_t>> Succs;
  std::vector<NodeTiming> Timings;
  std::vector<Beat> Beats;
  /// The core below each position, up to a shift in time.
  std::vector<Timeline> Cores;
  /// By position, and by node. Both hold only for what lies below UpToDate.
  std::vector<uint64_t> Clocks;
  std::vector<uint64_t> Starts;
  uint32_t UpToDate = 0;
};

} // namespace optsched

#endif // OPTSCHED_SEARCH_ANNEALING_TIMELEDGER_H

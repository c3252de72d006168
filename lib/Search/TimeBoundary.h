//===- TimeBoundary.h - The core around a window --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A window starts from the pipeline as the order above leaves it. It is timed
// together with a lead-out: some nodes that follow it, round the loop if there
// is one.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SEARCH_TIMEBOUNDARY_H
#define OPTSCHED_SEARCH_TIMEBOUNDARY_H

#include "optsched/Cost/Timing.h"
#include "optsched/Search/Kernel/Layout.h"

namespace optsched {

class TimeBoundary {
public:
  /// The most that the ring and the lead-out add to an image.
  static constexpr size_t FixedWords = 2 * kernel::RingWords + 640;

  TimeBoundary(const TimedRegion &Code, const Order &Sequence,
               std::vector<uint8_t> Marks);

  /// What the node adds to an image.
  size_t wordsOf(NodeId N) const {
    return kernel::TimedWords + Code.Inputs[N].size() + Code.MicroOps[N].size();
  }

  /// The ticks that the present order spends from one position to another.
  int64_t ticksBetween(uint32_t First, uint32_t Last) const {
    return Clock[Last] - Clock[First];
  }

  /// Windows must come from the top down. Also gives the nodes in \p Image
  /// their times for ants.
  void describe(uint32_t First, uint32_t Last, kernel::WindowHeader &Header,
                std::vector<uint32_t> &Image);

private:
  uint32_t leadOutOf(uint32_t First, uint32_t Last) const;
  void savePipeline(int32_t Origin, kernel::WindowHeader &Header,
                    std::vector<uint32_t> &Image) const;
  int32_t tailOf(NodeId N, uint32_t End) const;

  const TimedRegion &Code;
  const Order &Sequence;
  const std::vector<uint32_t> Positions = positionsIn(Sequence);
  FlatLists<Edge> Readers;
  /// When dispatch reaches each position, and then the end.
  std::vector<int64_t> Clock;
  /// When each node starts, on that clock.
  std::vector<int32_t> Starts;
  /// Has run up to the position Reached.
  Simulation Core;
  uint32_t Reached = 0;
};

} // namespace optsched

#endif // OPTSCHED_SEARCH_TIMEBOUNDARY_H

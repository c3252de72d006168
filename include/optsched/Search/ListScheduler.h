//===- ListScheduler.h - One quick order ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SEARCH_LISTSCHEDULER_H
#define OPTSCHED_SEARCH_LISTSCHEDULER_H

#include "optsched/Search/Job.h"

namespace optsched {

/// Ranks nodes by a list of priorities. Remaining ties go to the earlier node.
class NodeRanking {
public:
  NodeRanking(const Region &R, const Objective &Goal, Priorities Keys);

  /// \p LastUses gives, for each node, the values that it would free now.
  bool outranks(NodeId A, NodeId B,
                const std::vector<uint32_t> &LastUses) const;

private:
  Priorities Keys;
  /// For each key and node, a number where larger is better.
  std::vector<std::vector<uint64_t>> Scores;
};

/// Schedules top-down, always taking the ready node of highest priority.
Order listSchedule(const Region &R, const Objective &Goal,
                   const ListSettings &Settings);

/// Takes the results of the region in turn, and before each emits whatever it
/// still needs. Nothing is computed until it is due, which keeps pressure low.
Order demandOrder(const Region &R);

/// The legal order that is nearest to the one before LLVM's scheduler.
Order sourceOrder(const Region &R);

/// Moves nodes over any distance: one that only starts lives waits until it is
/// needed, and one that ends as many as it starts runs as soon as it can.
Order tighten(const Region &R, const Order &Sequence);

/// A legal order in which every pick is random, for testing.
Order randomOrder(const Region &R, uint32_t Seed);

} // namespace optsched

#endif // OPTSCHED_SEARCH_LISTSCHEDULER_H

//===- Window.h - Cutting an order into kernel inputs ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The nodes above and below a window stay where they are, so what is live at
// its ends is fixed. Windows of one order are therefore independent, and any
// legal order of each gives a legal order of the whole.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SEARCH_WINDOW_H
#define OPTSCHED_SEARCH_WINDOW_H

#include "optsched/Search/Job.h"
#include "optsched/Search/Kernel/Layout.h"

namespace optsched {

struct Window {
  /// The position in the region's order of the window's first node.
  uint32_t Begin = 0;
  /// See Kernel/Layout.h.
  std::vector<uint32_t> Image;
  /// Filled by a device: a WindowState and what follows it.
  std::vector<uint32_t> Output;

  kernel::WindowHeader header() const;
  kernel::WindowState state() const;
  uint32_t outputWords() const;
  uint32_t workspaceWords() const;
  uint32_t sharedBytes(uint32_t Lanes) const;

  /// The cost of the best order found, as the kernel priced it.
  uint64_t cost() const;
  /// By how much that is below the cost that it started with.
  int64_t gain() const;
  WorkCounts work() const;
  /// How an iteration's costs differ from the one that the window started with.
  /// A colony that has ended stays at its last.
  IterationRecord changeIn(uint32_t Iteration) const;

  /// Rewrites the window's part of \p Sequence. Fails if Output is no order.
  Status applyTo(Order &Sequence) const;
};

/// The lists of a region that every round needs, made once.
struct RegionIndex {
  explicit RegionIndex(const Region &R)
      : R(R), Succs(R.successors()), Readers(R.readers()),
        Definers(R.definers()) {}

  const Region &R;
  FlatLists<Edge> Succs;
  FlatLists<NodeId> Readers;
  std::vector<NodeId> Definers;
};

/// Cuts \p Sequence for one round of a stage. \p Seed picks where the cuts fall
/// and seeds the colonies. Stretches with neither excess pressure nor stalls
/// are left out, so the work goes to the peaks.
std::vector<Window> cutWindows(const RegionIndex &Index, const Order &Sequence,
                               const SearchPass &P, const Stage &S,
                               uint32_t Round, uint32_t Seed);

} // namespace optsched

#endif // OPTSCHED_SEARCH_WINDOW_H

//===- SpillBoundary.h - The spills around a window -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What is kept outside a window stays as it is. So a gap that reaches outside
// can be kept only if it is kept now, or has room all along its part out there.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SEARCH_SPILLBOUNDARY_H
#define OPTSCHED_SEARCH_SPILLBOUNDARY_H

#include "optsched/Cost/Spills.h"
#include "optsched/Search/Kernel/Layout.h"

namespace optsched {

class SpillBoundary {
public:
  SpillBoundary(const Region &R, const Order &Sequence, const Objective &Goal);

  const SpillPlan &plan() const { return Plan; }

  /// Windows must come from the top down. \p LocalValue numbers the window's
  /// values, and \p States holds their stamps.
  void describe(uint32_t First, uint32_t Last,
                const std::vector<uint32_t> &LocalValue,
                std::vector<uint32_t> &States, kernel::WindowHeader &Header,
                std::vector<uint32_t> &Image);

private:
  bool canKeep(const Gap &G) const;
  void addSparePrices(std::vector<uint32_t> &Image) const;

  const Region &R;
  const Objective &Goal;
  const SpillPlan Plan;
  const bool IsFileWide = needsWideFile(R, Goal);
  /// For each time, how often the registers were full before.
  std::vector<uint32_t> TimesFull;
  size_t Unseen;

  // The window being cut: its times, and the gaps that reach into it.
  uint32_t Top = 0;
  uint32_t Bottom = 0;
  std::vector<const Gap *> Open;
};

} // namespace optsched

#endif // OPTSCHED_SEARCH_SPILLBOUNDARY_H

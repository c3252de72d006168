//===- Annealer.h - Local search over a whole region ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Kernel/Moves.h describes the moves, which here may cross the whole region.
// Each is priced only where it has an effect, so the time that it takes does
// not grow with the region.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SEARCH_ANNEALER_H
#define OPTSCHED_SEARCH_ANNEALER_H

#include "optsched/Search/Job.h"

#include <memory>

namespace optsched {

/// For each node.
constexpr uint32_t MovesPerSweep = 4;

class Annealer {
public:
  /// \p Goal must price no peaks.
  Annealer(const Region &R, const Objective &Goal, const Order &Start,
           uint32_t Seed);
  ~Annealer();

  /// Accepts rises in cost of about \p Temperature. The prices of moves are
  /// estimates, so the order that results must be measured.
  void sweep(uint32_t Temperature);
  Order order() const;

private:
  class Chain;
  std::unique_ptr<Chain> Own;
};

} // namespace optsched

#endif // OPTSCHED_SEARCH_ANNEALER_H

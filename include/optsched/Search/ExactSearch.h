//===- ExactSearch.h - Branch and bound -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SEARCH_EXACTSEARCH_H
#define OPTSCHED_SEARCH_EXACTSEARCH_H

#include "optsched/Search/Job.h"

namespace optsched {

constexpr uint32_t MaxExactNodes = 64;

struct ExactResult {
  Order Sequence;
  /// No order is cheaper. False if the budget ran out or the region is too big.
  bool Optimal = false;
  uint64_t Examined = 0;
};

/// Looks for an order cheaper than \p Start, which it returns if there is none.
ExactResult searchExactly(const Region &R, const Objective &Goal,
                          const ExactSettings &Settings, const Order &Start);

} // namespace optsched

#endif // OPTSCHED_SEARCH_EXACTSEARCH_H

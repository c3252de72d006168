//===- Schedule.h - Edits to a function -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A schedule refers to nothing in the process that made it. It can be stored,
// and checked against any function. The empty one is LLVM's code.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_MODEL_SCHEDULE_H
#define OPTSCHED_MODEL_SCHEDULE_H

#include "optsched/Model/FunctionModel.h"

namespace optsched {

struct Reorder {
  RegionId Where = 0;
  /// RegionModel::Fingerprint of the code that the order is for.
  uint64_t Fingerprint = 0;
  Order Sequence;
  /// A bit for each bank in which the allocator is led to spill as the model
  /// does.
  uint8_t GuidedBanks = 0;

  void fields(auto &Visit) { Visit(Where, Fingerprint, Sequence, GuidedBanks); }
  bool operator==(const Reorder &) const = default;
};

struct Schedule {
  /// By rising region.
  std::vector<Reorder> Reorders;

  bool empty() const { return Reorders.empty(); }

  /// Null if the region keeps LLVM's order.
  const Reorder *find(RegionId Id) const {
    const auto It = std::ranges::lower_bound(Reorders, Id, {}, &Reorder::Where);
    return It == Reorders.end() || It->Where != Id ? nullptr : &*It;
  }
  void fields(auto &Visit) { Visit(Reorders); }
  bool operator==(const Schedule &) const = default;
};

// The checker shares no logic with any search. Every order passes through it,
// whether it came from this process, a device, a server or the cache.

/// Succeeds if \p Sequence holds each node once, after all its predecessors.
Status checkOrder(const Region &R, const Order &Sequence);

/// Succeeds if \p F has the code that \p Edit was made for.
Status checkFingerprint(const FunctionModel &F, const Reorder &Edit);

} // namespace optsched

#endif // OPTSCHED_MODEL_SCHEDULE_H

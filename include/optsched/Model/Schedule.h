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

#include "optsched/Model/Edit.h"
#include "optsched/Model/Flow.h"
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

  /// Accumulations that take their terms as the order brings them.
  std::vector<Chain> Chains;
  /// It spills wide vectors, for which the function's frame is aligned.
  bool AlignsFrame = false;
  /// The order is final, so LLVM does not schedule the function again.
  bool IsFinal = false;
  /// Its loop's branch reads the copies that are made for the next turn.
  bool SharesCopies = false;

  /// The form of the region in which the order is legal.
  const RegionModel &modelIn(const RegionModel &R) const {
    return Chains.empty() ? R : *R.Unchained;
  }
  /// The chains whose links change places.
  size_t relinkedCount() const {
    const std::vector<uint32_t> Positions = positionsIn(Sequence);
    return std::ranges::count_if(Chains, [&](const Chain &Links) {
      return !std::ranges::is_sorted(
          Links, {}, [&](const Link &L) { return Positions[L.Node]; });
    });
  }
  void fields(auto &Visit) {
    Visit(Where, Fingerprint, Sequence, GuidedBanks, Chains, AlignsFrame,
          IsFinal, SharesCopies);
  }
  bool operator==(const Reorder &) const = default;
};

/// By Purpose.
inline constexpr std::array RewriteNames{"hoisted", "sunk", "recomputed",
                                         "joined"};

/// Puts steps, or copies of them, before another. Copies write a fresh
/// variable. If the first also reads its result, a COPY comes before it.
///
/// A join is apart: it names a COPY by its InstructionId, and makes one
/// variable of its two ends. Joins come after all other rewrites.
struct Rewrite {
  Purpose Why = Purpose::Hoist;
  std::vector<StepId> Steps;
  StepId Before = NoStep;
  /// Those that read the fresh variable from now on. Empty for a plain move.
  std::vector<StepId> Readers;
  bool DropsOriginals = false;

  void fields(auto &Visit) {
    Visit(Why, Steps, Before, Readers, DropsOriginals);
  }
  bool operator==(const Rewrite &) const = default;
};

struct Schedule {
  /// By rising region.
  std::vector<Reorder> Reorders;

  /// Made one after another, once all regions are in order.
  std::vector<Rewrite> Rewrites;
  /// Of the whole function at that moment. Zero without rewrites.
  uint64_t Fingerprint = 0;

  /// The edits that it once came to. If there are any, they are made again, and
  /// the rest only describes them.
  Edits Recorded;
  /// The form of the function that all this is for. Empty for LLVM's own. Only
  /// the tuner sets it: from instruction selection on, the form is settled.
  std::string Form;

  bool empty() const {
    return Reorders.empty() && Rewrites.empty() && Recorded.empty() &&
           Form.empty();
  }
  bool relinks() const {
    return std::ranges::any_of(
        Reorders, [](const Reorder &Edit) { return !Edit.Chains.empty(); });
  }
  bool alignsFrame() const {
    return std::ranges::any_of(Reorders, &Reorder::AlignsFrame);
  }

  size_t count(Purpose Why) const {
    return std::ranges::count(Rewrites, Why, &Rewrite::Why);
  }

  /// Null if the region keeps LLVM's order.
  const Reorder *find(RegionId Id) const {
    const auto It = std::ranges::lower_bound(Reorders, Id, {}, &Reorder::Where);
    return It == Reorders.end() || It->Where != Id ? nullptr : &*It;
  }
  /// Replaces the edit of the region \p R. One that changes nothing is no edit.
  void replace(const RegionModel &R, Reorder Edit) {
    auto It =
        std::ranges::lower_bound(Reorders, Edit.Where, {}, &Reorder::Where);
    if (find(Edit.Where))
      It = Reorders.erase(It);
    if (Edit.GuidedBanks || Edit.AlignsFrame || Edit.IsFinal ||
        Edit.Sequence != R.Code.incumbent())
      Reorders.insert(It, std::move(Edit));
  }
  /// Without any other edit, and without the orders that need one.
  Schedule ordersAlone() const {
    Schedule Plain;
    for (const Reorder &Own : Reorders)
      if (Own.Chains.empty() && !std::ranges::is_sorted(Own.Sequence))
        Plain.Reorders.push_back({Own.Where, Own.Fingerprint, Own.Sequence});
    return Plain;
  }
  void fields(auto &Visit) {
    Visit(Reorders, Rewrites, Fingerprint, Recorded, Form);
  }
  bool operator==(const Schedule &) const = default;
};

// The checker shares no logic with any search. Every order passes through it,
// whether it came from this process, a device, a server or the cache.

/// Succeeds if \p Sequence holds each node once, after all its predecessors.
Status checkOrder(const Region &R, const Order &Sequence);

} // namespace optsched

#endif // OPTSCHED_MODEL_SCHEDULE_H

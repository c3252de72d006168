//===- Rewriting.h - Edits that cross regions -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLAN_REWRITING_H
#define OPTSCHED_PLAN_REWRITING_H

#include "optsched/Model/Schedule.h"

namespace optsched {

/// The registers of each bank that may be live.
struct Capacity {
  PerBank Anywhere{};
  PerBank AcrossCalls{};

  bool operator==(const Capacity &) const = default;
};

struct RewriteRules {
  Capacity Room;
  bool Moves = true;
  bool Recomputes = true;
  /// Steps rise as far as they can, even where the first gains nothing.
  bool HoistsEagerly = false;
  /// An operand is recomputed too, rather than newly kept across calls.
  bool SparesSavedRegisters = false;
  /// A store or a reload, in the units of Step::Price. Zero where the aim is
  /// occupancy, which spilling does not help.
  uint16_t SpillPrice = 0;
  /// If set, any legal rewrite may be chosen, whatever it costs.
  std::optional<uint32_t> Seed;

  bool operator==(const RewriteRules &) const = default;
};

struct RewritePlan {
  std::vector<Rewrite> Rewrites;
  /// Stores and reloads, weighted by frequency: those that the rewrites should
  /// prevent, and those that remain.
  double SpillsSaved = 0;
  double SpillsLeft = 0;
  PerBank Peak{};
  /// Operands now live across calls, in registers that must be saved.
  bool TakesSavedRegisters = false;
};

RewritePlan planRewrites(const Flow &Code, const RewriteRules &Rules);

} // namespace optsched

#endif // OPTSCHED_PLAN_REWRITING_H

//===- Rewriter.h - Rewrites as candidates --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_PROPOSE_REWRITER_H
#define OPTSCHED_PLUGIN_PROPOSE_REWRITER_H

#include "Extract/Extract.h"

namespace optsched {

/// Whether the settings and the function's control flow allow rewrites.
bool allowsRewrites(const ExtractedFunction &Code, const Options &Opts);

bool allowsJoins(const ExtractedFunction &Code, const Options &Opts);

/// \p Base with the joins that deserve a trial, if there are any. Under
/// TEST_RANDOM_ORDERS, with most of those that are possible.
std::optional<Schedule> proposeJoins(const ExtractedFunction &Code,
                                     const Options &Opts, Schedule Base,
                                     EffortLevel Level);

class Rewriter {
public:
  Rewriter(const ExtractedFunction &Code, const Options &Opts)
      : Code(Code), Opts(Opts) {}

  /// Schedules that add rewrites to the orders of \p Base, which
  /// allocate as \p Now. Only those that deserve a trial.
  std::vector<Schedule> propose(const Schedule &Base, const Baseline &Stock,
                                const Baseline &Now, EffortLevel Level);
  /// Whether any level would propose something for LLVM's own orders.
  bool promises(const Baseline &Stock, EffortLevel Level);
  /// \p Base with the rewrites for one aim, whether or not they seem to pay.
  Schedule aimedAt(const Schedule &Base, const Baseline &Stock,
                   unsigned Variant);
  /// What TEST_RANDOM_ORDERS asks for.
  Schedule proposeAtRandom(const Schedule &Base);

private:
  const RewritePlan &plan(const Schedule &Base, RewriteRules Rules);
  Schedule withRewrites(const Schedule &Base, const RewritePlan &Plan) const;

  const ExtractedFunction &Code;
  const Options &Opts;
  /// The last plan, and what it was made from.
  std::optional<std::vector<Reorder>> Reorders;
  Flow Steps;
  std::optional<RewriteRules> Followed;
  RewritePlan Planned;
};

} // namespace optsched

#endif // OPTSCHED_PLUGIN_PROPOSE_REWRITER_H

//===- Shortlist.h - The regions that may still change --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLAN_SHORTLIST_H
#define OPTSCHED_PLAN_SHORTLIST_H

#include "optsched/Model/Outcome.h"
#include "optsched/Plan/TargetModel.h"

namespace optsched {

/// A region leaves the list with an outcome, and the first one stands.
class Shortlist {
public:
  Shortlist() = default;
  /// Holds the regions that the configuration lets change.
  Shortlist(const FunctionModel &F, const Options &Opts);

  std::vector<RegionId> regions() const;
  bool empty() const { return regions().empty(); }
  std::optional<Outcome> outcomeOf(RegionId Id) const { return Endings[Id]; }

  /// The outcome of the region that got furthest, once all have ended.
  Outcome furthest() const;

  void end(RegionId Id, Outcome Why) {
    Endings[Id] = Endings[Id].value_or(Why);
  }
  void endAll(Outcome Why) {
    for (const RegionId Id : regions())
      end(Id, Why);
  }

private:
  std::vector<std::optional<Outcome>> Endings;
};

/// Ends the regions that are not worth a search at \p Level.
Shortlist keepPromising(Shortlist Open, const FunctionModel &F,
                        const TargetModel &Target, const Baseline &Stock,
                        const Options &Opts, EffortLevel Level);

/// Ends the regions, whose graphs must be there, in which no order could save
/// enough time.
void keepImprovable(Shortlist &Open, const FunctionModel &F,
                    const Options &Opts, EffortLevel Level);

} // namespace optsched

#endif // OPTSCHED_PLAN_SHORTLIST_H

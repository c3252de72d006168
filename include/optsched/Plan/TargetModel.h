//===- TargetModel.h - What is worth doing on a target --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The defaults suit a CPU, where registers matter because they spill.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLAN_TARGETMODEL_H
#define OPTSCHED_PLAN_TARGETMODEL_H

#include "optsched/Config/Options.h"
#include "optsched/Plan/Rewriting.h"

namespace optsched {

/// LLVM's code after allocation, if a trial ran before the search.
using Baseline = std::optional<CodeMetrics>;

class TargetModel {
public:
  virtual ~TargetModel() = default;

  /// Adds to what the user allows.
  virtual Tolerance tolerance(const FunctionModel &F, Tolerance Trade) const;
  virtual bool needsBaseline(const FunctionModel &) const { return false; }

  /// Whether fewer registers would pay even where nothing spills.
  virtual bool gainsFromFewerRegisters(const FunctionModel &,
                                       const Baseline &) const {
    return false;
  }

  /// The registers to aim for, to gain \p ExtraWaves where there are waves.
  virtual PerBank budget(const FunctionModel &F, const Baseline &Stock,
                         unsigned ExtraWaves) const;

  /// Whether the likely gain pays for a trial.
  virtual bool deservesTrial(const FunctionModel &F, const Baseline &Stock,
                             const Schedule &Edits,
                             const EffortRow &Level) const;

  /// One of the RewriteAims for rewriting code that allocates as \p Now.
  virtual RewriteRules rewriteRules(const FunctionModel &F,
                                    const Baseline &Stock, const Baseline &Now,
                                    unsigned Variant) const;
  /// Needs no plan, which takes a tenth of the time that LLVM takes.
  bool mayDeserveRewriting(const FunctionModel &F,
                           const EffortRow &Level) const;

  virtual bool deservesRewriting(const FunctionModel &F, const Baseline &Now,
                                 const RewritePlan &Plan,
                                 const EffortRow &Level) const;

  /// For where no trial can run: the edits whose gain is beyond doubt.
  virtual Schedule clearGains(const FunctionModel &F, const Baseline &Stock,
                              Schedule Edits) const;
};

} // namespace optsched

#endif // OPTSCHED_PLAN_TARGETMODEL_H

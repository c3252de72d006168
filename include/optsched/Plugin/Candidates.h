//===- Candidates.h - Searching a function's regions ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_CANDIDATES_H
#define OPTSCHED_PLUGIN_CANDIDATES_H

#include "optsched/Plugin/FunctionWork.h"

namespace optsched {

/// Plans a job for each running region and recipe.
JobList planJobs(FunctionWork &Work);

/// Solves those in one batch, and fills in Orders and Candidates. Ends the
/// regions that found no new order. Fails only under FALLBACK ERROR.
Status findCandidates(FunctionWork &Work, JobList &Jobs);

/// Gives each running region one random legal order, as the only candidate.
void makeRandomCandidate(FunctionWork &Work);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_CANDIDATES_H

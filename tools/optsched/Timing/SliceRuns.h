//===- SliceRuns.h - Candidates inside the user's own workload ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Generators make the versions of a function, and one run loads them all.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TOOLS_OPTSCHED_TIMING_SLICERUNS_H
#define OPTSCHED_TOOLS_OPTSCHED_TIMING_SLICERUNS_H

#include "Timing/GeneratorPool.h"

namespace optsched {

struct WorkloadRun {
  /// Runs the workload with one more variable, and checks its result.
  std::function<Status(const std::string &Assignment)> Start;
  double Seconds = 0;
};

/// Fails with the reason why the sites cannot be timed in slices. If only minor
/// ones cannot, they are taken out.
Result<std::unique_ptr<Track>> openSliceRuns(Workbench &Bench,
                                             GeneratorPool &Generators,
                                             std::vector<HotSite> &Sites,
                                             const TimingOptions &Options,
                                             const WorkloadRun &Run);

} // namespace optsched

#endif // OPTSCHED_TOOLS_OPTSCHED_TIMING_SLICERUNS_H

//===- Solver.h - Running a batch of jobs ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SEARCH_SOLVER_H
#define OPTSCHED_SEARCH_SOLVER_H

#include "optsched/Search/Device.h"

namespace optsched {

struct SolverOptions {
  /// For the host's share of the work: list scheduling, cutting, exact search.
  unsigned Threads = 1;
  /// Called after each round with the number of finished jobs. Returning false
  /// abandons the batch.
  std::function<bool(size_t Finished)> KeepGoing;
};

/// Solves valid jobs. In each round, the windows of all jobs go to the device
/// together. Fails if the device does, or returns an illegal order.
Result<std::vector<Solution>> solve(std::span<const Job *const> Jobs,
                                    Device &On,
                                    const SolverOptions &Options = {});

/// Solves one valid job in this process, which cannot fail.
Solution solveOnCpu(const Job &J, unsigned Threads = 1,
                    ColonyTracer Trace = {});

} // namespace optsched

#endif // OPTSCHED_SEARCH_SOLVER_H

//===- TimeShares.h - Each function's share of a program's time -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TOOL_TIMESHARES_H
#define OPTSCHED_TOOL_TIMESHARES_H

#include "BuildStats.h"

namespace optsched {

struct TimeShares {
  /// For each function of the build.
  std::vector<double> Shares;
  /// Completes "Shares of the time are".
  std::string Origin;
};

/// From the best source there is: \p Profile if that is not empty, the samples
/// of a tuning, the counts that the build was compiled with, or the calls in
/// its code.
Result<TimeShares> sharesOfTime(const BuildStats &Build,
                                const std::string &Profile);

} // namespace optsched

#endif // OPTSCHED_TOOL_TIMESHARES_H

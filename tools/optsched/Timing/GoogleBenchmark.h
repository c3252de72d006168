//===- GoogleBenchmark.h - Google Benchmark's JSON ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TOOL_TIMING_GOOGLEBENCHMARK_H
#define OPTSCHED_TOOL_TIMING_GOOGLEBENCHMARK_H

#include "optsched/Support/Result.h"

#include <vector>

namespace optsched {

/// The time of each benchmark that ran, in its own unit, from all reports in
/// \p Output. What the reports say of times and of the machine is taken out of
/// it.
Result<std::vector<double>> takeBenchmarkTimes(std::string &Output,
                                               bool InCpuTime);

} // namespace optsched

#endif // OPTSCHED_TOOL_TIMING_GOOGLEBENCHMARK_H

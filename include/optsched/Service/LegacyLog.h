//===- LegacyLog.h - The original OptSched's log lines --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Scripts parse these, so their wording and spacing are an interface.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SERVICE_LEGACYLOG_H
#define OPTSCHED_SERVICE_LEGACYLOG_H

#include "optsched/Config/Settings.h"
#include "optsched/Model/Metrics.h"
#include "optsched/Search/Job.h"

namespace optsched {

/// The INFO and EVENT lines that LOG asks for, for each pass over a region.
std::string formatSearchLog(const Settings &Values,
                            const std::string &RegionName, const Job &J,
                            const Solution &S, int64_t Milliseconds);

/// What PRINT_SPILL_COUNTS prints for a function.
std::string formatSpillReport(std::string_view Function,
                              const CodeMetrics &Code);

/// Repeats the search on the CPU, which gives the same result, and returns what
/// ACO_TRACE prints. Writes the graphs that ACO_DBG_REGIONS asks for.
Result<std::string> traceColony(const Settings &Values,
                                const std::string &RegionName, const Job &J);

} // namespace optsched

#endif // OPTSCHED_SERVICE_LEGACYLOG_H

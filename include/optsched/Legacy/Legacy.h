//===- Legacy.h - The original OptSched's logs and models -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Scripts parse these texts, so their wording and spacing are an interface.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_LEGACY_LEGACY_H
#define OPTSCHED_LEGACY_LEGACY_H

#include "optsched/Config/Options.h"

namespace optsched {

/// What became of the order that a search found.
struct OrderFate {
  bool IsApplied = false;
  /// The name of the region's outcome, and the cause in words.
  std::string_view Ending;
  std::string Why;
};

/// The INFO and EVENT lines that LOG asks for, for each pass over a region.
std::string formatSearchLog(const Options &Opts, const std::string &RegionName,
                            const Job &J, const Solution &S,
                            const OrderFate &Fate, int64_t Milliseconds);

/// What PRINT_SPILL_COUNTS prints for a function.
std::string formatSpillReport(std::string_view Function,
                              const CodeMetrics &Code);

/// Repeats the search on the CPU, which gives the same result, and returns what
/// ACO_TRACE prints. Writes the graphs that ACO_DBG_REGIONS asks for.
Result<std::string> traceColony(const ReportOptions &Wanted,
                                const std::string &RegionName, const Job &J);

/// What DUMP_DDGS writes.
std::string formatDdg(const RegionModel &R, const std::string &RegionName,
                      std::string_view TargetName);

/// Replaces the timing of a region's nodes and dependences.
void applyMachineModel(const MachineModel &Model, RegionModel &R);

} // namespace optsched

#endif // OPTSCHED_LEGACY_LEGACY_H

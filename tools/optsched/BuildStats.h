//===- BuildStats.h - Reading STATS_FILE ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TOOL_BUILDSTATS_H
#define OPTSCHED_TOOL_BUILDSTATS_H

#include "optsched/Config/Config.h"

#include <nlohmann/json.hpp>

namespace optsched {

struct BuildStats {
  /// Function records, each with a demangled "name" and its searched "regions".
  /// Every field that the summaries use has the type that the format gives it.
  nlohmann::json Functions = nlohmann::json::array();
  nlohmann::json Totals;
  /// The records of `tune` and `compare`, oldest first.
  nlohmann::json Timings;
  /// Every region, searched or not, as function:number.
  NameSet RegionNames;
};

/// A damaged line is a warning, since a killed compiler may leave one. A
/// function that was compiled again counts once, by its latest record.
Result<BuildStats> readStats(const std::vector<std::string> &Paths);

/// Warns of each function or region that the config names and the build lacks.
/// Returns those names.
NameSet warnOfUnmatchedNames(const BuildStats &Stats,
                             const ConfigSources &Sources);

} // namespace optsched

#endif // OPTSCHED_TOOL_BUILDSTATS_H

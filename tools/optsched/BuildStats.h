//===- BuildStats.h - Reading STATS_FILE ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TOOL_BUILDSTATS_H
#define OPTSCHED_TOOL_BUILDSTATS_H

#include "optsched/Support/Result.h"

#include <nlohmann/json.hpp>

namespace optsched {

struct BuildStats {
  /// Function records, each with a demangled "name" and its searched "regions".
  /// Every field that the summaries use has the type that the format gives it.
  nlohmann::json Functions = nlohmann::json::array();
  nlohmann::json Totals;
};

/// A damaged line is a warning, since a killed compiler may leave one. A
/// function that was compiled again counts once, by its latest record.
Result<BuildStats> readStats(const std::vector<std::string> &Paths);

} // namespace optsched

#endif // OPTSCHED_TOOL_BUILDSTATS_H

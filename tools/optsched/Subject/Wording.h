//===- Wording.h - An explanation, in sentences ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The terminal and the report say the same, since both take it from here.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TOOL_SUBJECT_WORDING_H
#define OPTSCHED_TOOL_SUBJECT_WORDING_H

#include <nlohmann/json.hpp>

namespace optsched {

/// Takes a function's record in the stats, which has an `explanation`. Returns
/// that with a `summary` of what changed or why nothing did, a list of
/// `advice`, and for each version of each block, its limit in a sentence as
/// `reason`.
nlohmann::json inWords(const nlohmann::json &Record);

/// Such as "a.c:3-5, 9", for the instructions of \p Code that have \p Mark, or
/// for all if that is null.
std::string placesOf(const nlohmann::json &Code, const nlohmann::json &Source,
                     const char *Mark = nullptr);

} // namespace optsched

#endif // OPTSCHED_TOOL_SUBJECT_WORDING_H

//===- Key.h - Naming keys in code ----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Private to lib/Config and lib/Legacy, which turn keys into Options.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_CONFIG_KEY_H
#define OPTSCHED_CONFIG_KEY_H

#include "optsched/Config/Config.h"

namespace optsched {

enum class Key : uint8_t {
#define KEY(Id, ...) Id,
#include "optsched/Config/Keys.def"
};

/// Fills in all that the original OptSched's keys decide.
Status translateLegacyKeys(const Config &From, Options &Into);

/// Gives each key that can change an object its frozen value, and warns where
/// that is not the one that was read.
Status restoreFrozenKeys(const ConfigSources &Sources, Config &Into);

/// Fails if a file that C.Parsed draws on has changed since it was frozen.
Status checkFrozenFiles(const ConfigSources &Sources, const Config &C);

} // namespace optsched

#endif // OPTSCHED_CONFIG_KEY_H

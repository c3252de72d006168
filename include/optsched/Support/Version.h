//===- Version.h - Which build this is ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SUPPORT_VERSION_H
#define OPTSCHED_SUPPORT_VERSION_H

namespace optsched {

/// CMakeLists.txt allows the same.
constexpr unsigned OldestLlvm = 18;
constexpr unsigned NewestLlvm = 22;

constexpr int StatsVersion = 1;

const char *productVersion();

/// The version and a digest of the sources. Builds that could give different
/// results never share a server or a cache entry.
const char *buildIdentity();

/// The major version of the LLVM that the plugin was built for.
unsigned pluginLlvmVersion();

} // namespace optsched

#endif // OPTSCHED_SUPPORT_VERSION_H

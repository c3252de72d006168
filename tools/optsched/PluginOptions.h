//===- PluginOptions.h - Settings as options of the plugin ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TOOL_PLUGINOPTIONS_H
#define OPTSCHED_TOOL_PLUGINOPTIONS_H

#include "optsched/Config/Config.h"

namespace optsched {

using Words = std::vector<std::string>;

/// Ends each set of options that pluginOptions() gives.
constexpr std::string_view FingerprintOption = "-optsched-fingerprint=";

/// What follows each -mllvm. \p C is what \p Sources come to.
Words pluginOptions(const ConfigSources &Sources, const Config &C);

/// The reverse of that.
ConfigSources sourcesIn(const Words &Options);

/// Each after -mllvm.
Words forLlvm(const Words &Options);

/// An option of LLVM's own that holds the fingerprint of \p C and \p Options.
std::string carrierOf(const Config &C, const Words &Options = {});

} // namespace optsched

#endif // OPTSCHED_TOOL_PLUGINOPTIONS_H

//===- Host.h - The compiler that loaded the plugin -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_HOST_HOST_H
#define OPTSCHED_PLUGIN_HOST_HOST_H

#include <optional>
#include <string>
#include <vector>

namespace optsched {

/// The host's major version of LLVM, found without using its C++ interface.
/// Zero before LLVM 16, and in a static build that exports nothing.
unsigned hostLlvmVersion();

/// Whether its LLVM was built with dump() methods, and with assertions that add
/// fields to its classes.
bool hostCanDump();
bool hostHasAbiChecks();

/// The LLVM options that this process was given, with their values, apart from
/// those that cannot change code. Returns nothing if a value is unknown, as
/// that of a number in a clang config file is.
const std::optional<std::string> &backendOptions();

/// flang's driver puts the source file there.
std::string lastArgument();

/// As after `-o -`.
bool mayWriteCodeToStandardOutput();

/// Whether this compile leaves its code for a linker to generate.
bool compilesForLto();

/// Whether the plugin was also named to clang's or flang's optimiser.
bool isPassPlugin();

/// The plugin's own options, as `optsched flags` passes them to rustc and to
/// linkers, which read LLVM's before they load it.
std::vector<std::string> forwardedOptions();

} // namespace optsched

#endif // OPTSCHED_PLUGIN_HOST_HOST_H

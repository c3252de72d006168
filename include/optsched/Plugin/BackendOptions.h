//===- BackendOptions.h - LLVM's options, as text -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_BACKENDOPTIONS_H
#define OPTSCHED_PLUGIN_BACKENDOPTIONS_H

#include <optional>
#include <string>

namespace optsched {

/// The LLVM options that this process was given, with their values, apart from
/// those that cannot change code. Returns nothing if a value is unknown, as one
/// from a clang config file is.
const std::optional<std::string> &backendOptions();

} // namespace optsched

#endif // OPTSCHED_PLUGIN_BACKENDOPTIONS_H

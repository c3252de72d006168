//===- Host.h - The compiler that loaded the plugin -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_HOST_H
#define OPTSCHED_PLUGIN_HOST_H

namespace optsched {

/// The host's major version of LLVM, found without using its C++ interface.
/// Zero before LLVM 16, and in a static build that exports nothing.
unsigned hostLlvmVersion();

} // namespace optsched

#endif // OPTSCHED_PLUGIN_HOST_H

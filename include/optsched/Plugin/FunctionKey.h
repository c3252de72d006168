//===- FunctionKey.h - Naming what a trial depends on ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_FUNCTIONKEY_H
#define OPTSCHED_PLUGIN_FUNCTIONKEY_H

#include "llvm/CodeGen/MachineFunction.h"

#include <optional>
#include <string>

namespace optsched {

/// A digest of all that decides how this function would be allocated: its
/// machine code and frame, its attributes, the target, the compiler's build and
/// its back-end options. Debug instructions are left out. Returns nothing if
/// the options are not all known.
std::optional<std::string> functionKey(const llvm::MachineFunction &MF);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_FUNCTIONKEY_H

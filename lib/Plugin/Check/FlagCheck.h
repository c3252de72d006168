//===- FlagCheck.h - Proving the machine edits of a form ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_CHECK_FLAGCHECK_H
#define OPTSCHED_PLUGIN_CHECK_FLAGCHECK_H

#include "optsched/Support/Result.h"

#include "llvm/CodeGen/MachineFunction.h"

namespace optsched {

/// Runs \p Change on \p MF, which is x86-64 code in SSA form. Succeeds if each
/// old instruction then computes what it did. It is left changed either way.
Status checkMachineEdits(llvm::MachineFunction &MF,
                         llvm::function_ref<void()> Change);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_CHECK_FLAGCHECK_H

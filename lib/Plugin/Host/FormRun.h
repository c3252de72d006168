//===- FormRun.h - From before instruction selection to the scheduler -----===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_HOST_FORMRUN_H
#define OPTSCHED_PLUGIN_HOST_FORMRUN_H

#include "llvm/IR/Function.h"

namespace optsched {

/// In a copy of the compiler that was made before instruction selection,
/// silences LLVM and has \p F come to the scheduler before any other function.
void headForScheduler(llvm::Function &F);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_HOST_FORMRUN_H

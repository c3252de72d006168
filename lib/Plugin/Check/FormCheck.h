//===- FormCheck.h - Proving a form ---------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// It compares the function with a copy from before, and knows nothing of
// columns or chains. Only integer arithmetic may come and go. Every other
// instruction must stay in its block, keep its place among all that it could
// affect, and read the same values as before. So there is no new branch, and no
// new address.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_CHECK_FORMCHECK_H
#define OPTSCHED_PLUGIN_CHECK_FORMCHECK_H

#include "optsched/Support/Result.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/IR/Function.h"

namespace optsched {

/// Runs \p Change on \p F, and succeeds if the function then does what it did
/// before, for all inputs. It is left changed either way.
Status checkForm(llvm::Function &F, unsigned WordBits,
                 llvm::function_ref<void()> Change);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_CHECK_FORMCHECK_H

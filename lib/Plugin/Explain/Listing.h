//===- Listing.h - Final code, with what limits it ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_EXPLAIN_LISTING_H
#define OPTSCHED_PLUGIN_EXPLAIN_LISTING_H

#include "optsched/Config/Options.h"

#include "llvm/IR/Function.h"
#include "llvm/Support/JSON.h"
#include "llvm/Target/TargetMachine.h"

namespace optsched {

/// Generates the code of a function that is alone in its module. Returns its
/// `core`, its `cycles`, and the `blocks` that take most of them, the heaviest
/// first. docs/formats.md describes those.
Result<llvm::json::Value> listCode(llvm::Function &F, llvm::TargetMachine &TM,
                                   const Options &Opts);

/// The cycles that one of those blocks adds to a call.
double weightOf(const llvm::json::Object &Block);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_EXPLAIN_LISTING_H

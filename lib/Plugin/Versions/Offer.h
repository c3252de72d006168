//===- Offer.h - What a program needs to run other versions ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_VERSIONS_OFFER_H
#define OPTSCHED_PLUGIN_VERSIONS_OFFER_H

#include "llvm/IR/Function.h"
#include "llvm/Target/TargetMachine.h"

namespace optsched {

/// The globals that \p F uses. Nothing if its versions could not be loaded
/// into a running program.
std::optional<std::vector<llvm::GlobalValue *>>
referencesOf(llvm::Function &F, const llvm::TargetMachine &TM);

/// Adds an Offer, its dispatcher and its constructor to the module. \p F itself
/// stays as it is, and until the watcher takes the offer, nothing else runs.
void addOffer(llvm::Function &F, llvm::ArrayRef<llvm::GlobalValue *> References,
              llvm::StringRef Generator);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_VERSIONS_OFFER_H

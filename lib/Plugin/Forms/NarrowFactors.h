//===- NarrowFactors.h - Factors that stay narrow -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_FORMS_NARROWFACTORS_H
#define OPTSCHED_PLUGIN_FORMS_NARROWFACTORS_H

#include "llvm/IR/Function.h"

namespace optsched {

/// The narrow sums and products that are extended only to be factors, and that
/// promise not to wrap. LLVM takes that promise as leave to compute them wide,
/// and the widening multiply-adds of Arm then no longer fit.
std::vector<llvm::Instruction *> findNarrowFactors(llvm::Function &F);

/// Withdraws those promises. Also loads each limb only once, which LLVM gives
/// up on in a long block, so that each is scaled only once.
void keepFactorsNarrow(llvm::Function &F);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_FORMS_NARROWFACTORS_H

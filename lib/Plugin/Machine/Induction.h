//===- Induction.h - Which PHIs hold only a carry -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_MACHINE_INDUCTION_H
#define OPTSCHED_PLUGIN_MACHINE_INDUCTION_H

#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

namespace optsched {

using PhiSet = llvm::DenseSet<const llvm::Value *>;

/// The PHIs that are always 0 or 1, by induction. Given a set that is assumed
/// to be so, \p Assume returns a test of whether another value then is.
PhiSet findBitPhis(const llvm::Function &F, auto Assume) {
  std::vector<const llvm::PHINode *> Left;
  for (const llvm::Instruction &I : llvm::instructions(F))
    if (const auto *Phi = llvm::dyn_cast<llvm::PHINode>(&I);
        Phi && Phi->getType()->isIntegerTy())
      Left.push_back(Phi);
  while (true) {
    PhiSet Bits(Left.begin(), Left.end());
    if (Left.empty())
      return Bits;
    auto IsBit = Assume(Bits);
    if (!std::erase_if(Left, [&](const llvm::PHINode *Phi) {
          return !llvm::all_of(Phi->incoming_values(), std::ref(IsBit));
        }))
      return Bits;
  }
}

} // namespace optsched

#endif // OPTSCHED_PLUGIN_MACHINE_INDUCTION_H

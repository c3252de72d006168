//===- IrShares.h - Where a function's IR does its work -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_MACHINE_IRSHARES_H
#define OPTSCHED_PLUGIN_MACHINE_IRSHARES_H

#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

namespace optsched {

using BlockShares = llvm::DenseMap<const llvm::BasicBlock *, double>;

/// The share that one instruction of each block has of all that \p F runs, by
/// LLVM's estimate.
inline BlockShares instructionShares(llvm::Function &F) {
  const llvm::DominatorTree Dominators(F);
  const llvm::LoopInfo Loops(Dominators);
  const llvm::BranchProbabilityInfo Probabilities(F, Loops);
  const llvm::BlockFrequencyInfo Frequencies(F, Probabilities, Loops);
  BlockShares Shares;
  double Executed = 0;
  for (const llvm::BasicBlock &Block : F) {
    const auto Runs =
        static_cast<double>(Frequencies.getBlockFreq(&Block).getFrequency());
    Shares[&Block] = Runs;
    Executed += Runs * static_cast<double>(Block.sizeWithoutDebug());
  }
  for (double &Share : llvm::make_second_range(Shares))
    Share /= Executed;
  return Shares;
}

} // namespace optsched

#endif // OPTSCHED_PLUGIN_MACHINE_IRSHARES_H

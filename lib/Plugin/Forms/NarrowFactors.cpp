//===- NarrowFactors.cpp - Factors that stay narrow -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Forms/NarrowFactors.h"
#include "Machine/IrMemory.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace PatternMatch;

namespace optsched {

std::vector<Instruction *> findNarrowFactors(Function &F) {
  const auto IsWideningProduct = [](const User *Reader) {
    return match(Reader,
                 m_Mul(m_ZExtOrSExt(m_Value()), m_ZExtOrSExt(m_Value())));
  };
  std::vector<Instruction *> Found;
  for (Instruction &I : instructions(F))
    if (BinaryOperator *Narrow = nullptr;
        match(&I, m_ZExtOrSExt(m_BinOp(Narrow))) &&
        Narrow->getType()->isIntegerTy(32) &&
        Narrow->hasPoisonGeneratingFlags() &&
        all_of(I.users(), IsWideningProduct))
      Found.push_back(Narrow);
  return Found;
}

void keepFactorsNarrow(Function &F) {
  SmallSetVector<BasicBlock *, 2> Blocks;
  for (Instruction *Factor : findNarrowFactors(F)) {
    Factor->dropPoisonGeneratingFlags();
    Blocks.insert(Factor->getParent());
  }
  IrMemory Memory(F);
  const DataLayout &Layout = F.getParent()->getDataLayout();
  for (BasicBlock *Block : Blocks) {
    DenseMap<std::pair<const Value *, int64_t>, LoadInst *> Loaded;
    for (Instruction &I : make_early_inc_range(*Block)) {
      auto *Load = dyn_cast<LoadInst>(&I);
      if (!Load || !Load->getType()->isIntegerTy(32))
        continue;
      int64_t Offset = 0;
      const Value *Base = GetPointerBaseWithConstantOffset(
          Load->getPointerOperand(), Offset, Layout);
      if (LoadInst *&Earlier = Loaded[{Base, Offset}];
          Earlier && Memory.repeats(*Earlier, *Load)) {
        Load->replaceAllUsesWith(Earlier);
        Load->eraseFromParent();
      } else {
        Earlier = Load;
      }
    }
  }
}

} // namespace optsched

//===- Recogniser.h - From instructions to words --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_FORMS_RECOGNISER_H
#define OPTSCHED_PLUGIN_FORMS_RECOGNISER_H

#include "Forms/Words.h"
#include "Machine/Induction.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Instructions.h"

namespace optsched {

/// The words of an integer, lowest first. Bits above its width mean nothing.
using Limbs = llvm::SmallVector<WordId, 2>;

/// Says in words what the instructions of a stretch of code compute.
class Recogniser {
public:
  Recogniser(llvm::ArrayRef<llvm::Instruction *> Code, unsigned WordBits,
             const PhiSet &BitPhis);

  WordTable Words;
  /// The instructions that are understood.
  llvm::DenseMap<const llvm::Value *, Limbs> Lifted;

private:
  using Maybe = std::optional<Limbs>;

  Maybe lift(llvm::Instruction &I);
  Maybe liftCast(llvm::CastInst &Cast);
  Maybe liftShift(llvm::Instruction &I);
  Maybe liftLogic(unsigned Opcode, llvm::Value *A, llvm::Value *B);
  Maybe liftComparison(llvm::ICmpInst &Compare);
  Maybe liftSelect(llvm::SelectInst &Select);
  Maybe liftIntrinsic(llvm::ExtractValueInst &Part);
  std::optional<WordId> borrowIfEqual(llvm::Value *Equal, WordId Bit);

  Limbs limbsOf(llvm::Value *V);
  /// With the bits above its width made zero, or copies of its sign.
  Maybe extended(llvm::Value *V, bool IsSigned = false);
  /// Returns the sum's words, and what it carries out of them.
  std::pair<Limbs, WordSum> add(const Limbs &A, const Limbs &B, int Sign,
                                WordSum Carry = {});
  Limbs multiply(const Limbs &A, const Limbs &B);
  WordId isBelow(const Limbs &A, const Limbs &B);
  WordId negated(WordId Bit);
  unsigned limbCount(const llvm::Value *V) const;

  const llvm::DataLayout &Layout;
  const PhiSet &BitPhis;
};

} // namespace optsched

#endif // OPTSCHED_PLUGIN_FORMS_RECOGNISER_H

//===- Integers.h - What LLVM's integer instructions compute --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_CHECK_INTEGERS_H
#define OPTSCHED_PLUGIN_CHECK_INTEGERS_H

#include "Check/Algebra.h"
#include "Machine/Induction.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/Instructions.h"

#include <optional>

namespace optsched {

/// An unsigned integer in words, lowest first.
using Digits = llvm::SmallVector<Quantity, 2>;

/// Evaluates two versions of a function in one algebra. It ignores promises not
/// to wrap, so what it finds holds wherever the old version has a result.
class Integers {
public:
  using ValuePairs = llvm::DenseMap<const llvm::Value *, const llvm::Value *>;

  /// \p Originals gives, for values of the new version, their old selves.
  /// \p BitPhis are taken to be 0 or 1.
  Integers(const ValuePairs &Originals, const PhiSet &BitPhis,
           const llvm::DataLayout &Layout, unsigned WordBits,
           unsigned FractionBits);

  const Digits &digitsOf(const llvm::Value *V);
  /// Looks no further than the block of \p V, whose inputs then have whole
  /// bounds.
  bool isBit(const llvm::Value *V) &&;
  bool areEqual(const llvm::Value *A, const llvm::Value *B);

private:
  using Maybe = std::optional<Digits>;

  Maybe evaluate(const llvm::Instruction &I);
  Maybe evaluateShift(const llvm::Instruction &I);
  Digits evaluateLogic(unsigned Opcode, const llvm::Value *A,
                       const llvm::Value *B);
  Maybe evaluateComparison(const llvm::ICmpInst &Compare);
  Maybe evaluateCarrying(const llvm::ExtractValueInst &Part);
  std::optional<Quantity> bothIfEqual(const llvm::Value *Test,
                                      const Quantity &Bit);

  /// Carries from each column to the next. Returns what is left over too.
  std::pair<Digits, Quantity> settle(Digits Columns, unsigned Width,
                                     bool NeverWraps = false);
  Digits combine(const Digits &A, const Digits &B, int Sign);
  Quantity isBelow(const Digits &A, const Digits &B);
  Quantity signOf(const llvm::Value *V);
  /// The value's digits, continued to \p Count of them.
  Digits widened(const llvm::Value *V, size_t Count, bool IsSigned);
  Quantity choose(const Quantity &Bit, uint64_t IfSet, uint64_t IfClear);

  const ValuePairs &Originals;
  const PhiSet &BitPhis;
  llvm::DenseSet<const llvm::Value *> Kept;
  const llvm::DataLayout &Layout;
  const unsigned WordBits;
  const llvm::BasicBlock *OnlyBlock = nullptr;
  Algebra Math;
  std::map<const llvm::Value *, Digits> Known;
};

} // namespace optsched

#endif // OPTSCHED_PLUGIN_CHECK_INTEGERS_H

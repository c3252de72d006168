//===- Stretch.h - Code whose sums are rebuilt together -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_FORMS_STRETCH_H
#define OPTSCHED_PLUGIN_FORMS_STRETCH_H

#include "Forms/Columns.h"
#include "Forms/Recogniser.h"
#include "Machine/IrMemory.h"

#include "llvm/ADT/DenseSet.h"

namespace optsched {

/// The instructions of a block between two that nothing may pass, as calls.
struct Span {
  std::vector<llvm::Instruction *> Code;
  llvm::Instruction *End = nullptr;
};

/// Leaves out those that show no sign of a carry.
std::vector<Span> spansWithCarries(llvm::Function &F, unsigned WordBits);

/// The PHIs that bring a carry of \p Spans round a loop, or out of one.
PhiSet findCarryPhis(const llvm::Function &F, llvm::ArrayRef<Span> Spans,
                     unsigned WordBits);

/// A span, its sums, and the order that its other instructions must keep.
class Stretch : public Span {
public:
  Stretch(Span Where, unsigned WordBits, const PhiSet &BitPhis);

  /// LLVM handles a double word well by itself, and a huge sum is too much to
  /// prove.
  bool isWorthRebuilding() const;
  /// In instructions. One that is many words wide counts for as many.
  size_t size() const {
    return std::max<size_t>(Code.size(), NeededWords.size());
  }
  unsigned productCount() const;
  /// The most products that have one factor in common.
  unsigned longestRow() const;
  /// Whether the instruction gives way to its words.
  bool isRebuilt(const llvm::Value *V) const;
  bool needs(WordId Id) const { return NeededWords.contains(Id); }
  /// Fills in Predecessors.
  void orderAccesses(IrMemory &Memory);

  Recogniser Known;
  Columns Sums;
  /// What has an effect, or is read after the span, in the original order.
  std::vector<llvm::Instruction *> Outputs;
  /// What must come before an instruction, beside its operands.
  llvm::DenseMap<const llvm::Instruction *,
                 llvm::SmallVector<llvm::Instruction *, 2>>
      Predecessors;
  llvm::DenseSet<const llvm::Value *> Inside;

private:
  bool carriesRoundLoop() const;
  void need(llvm::Value *V);
  void need(WordId Id);

  llvm::DenseSet<const llvm::Value *> NeededValues;
  llvm::DenseSet<WordId> NeededWords;
  std::vector<WordId> Results;
};

} // namespace optsched

#endif // OPTSCHED_PLUGIN_FORMS_STRETCH_H

//===- ChainBuilder.h - Writing sums as chains of carries -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A chain adds one term to one word in each of some neighbouring columns, and
// keeps its carry in the flags all the way. So all that it reads is computed
// first, and a term that depends on the chain's own results ends it.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_FORMS_CHAINBUILDER_H
#define OPTSCHED_PLUGIN_FORMS_CHAINBUILDER_H

#include "Forms/Stretch.h"
#include "Forms/WordWriter.h"

namespace optsched {

/// How the terms of columns are split into chains.
struct ChainPlan {
  /// Up to this many products with a common factor are first summed to one
  /// number, a row, which a second chain then adds.
  unsigned RowLength = 1;
  /// Whether a chain that has added a product goes on to one further up.
  bool GathersProducts = true;
  /// Whether words that are computed are added before the next row, as in the
  /// steps of a reduction, or find room in its chains.
  bool AddsFirst = false;
  /// Whether a row needs no chain, as each product takes two more words itself.
  bool Accumulates = false;
  /// Whether each column is finished before the next is begun, so that no load
  /// has to pass a store. The links of its chains then take turns.
  bool Streams = false;
};

class ChainBuilder {
public:
  ChainBuilder(const Stretch &Code, const ChainPlan &Plan);

  /// Replaces the stretch's instructions.
  void run();

private:
  /// What a column has yet to add. It is pending until it has a value.
  struct Operand {
    llvm::Value *V = nullptr;
    WordId Pending = 0;
    int Sign = 1;
    Exact Max = 0;

    bool isBit() const {
      return Max <= 1 && !llvm::isa_and_nonnull<llvm::Constant>(V);
    }
  };
  struct Pile {
    std::vector<Operand> Operands;
    /// What depends on a busy column cannot be computed yet.
    unsigned Busy = 0;
    llvm::Value *Result = nullptr;
  };
  /// One instruction of a chain.
  struct Link {
    WordId Column;
    std::optional<Operand> A;
    std::optional<Operand> B;
  };
  /// Products from neighbouring columns, and the factor that they share.
  struct Row {
    std::vector<WordId> Products;
    WordId Multiplier = 0;
    bool IsCutShort = false;
  };
  using OperandTest = llvm::function_ref<bool(const Operand &)>;

  // Placement.cpp: everything is written where it is first needed.
  void place(llvm::Value *V);
  llvm::Value *valueOf(WordId Id);
  llvm::Value *valueOf(const std::optional<Operand> &Own);
  void prepare(WordId Id);
  bool isReady(WordId Id);
  bool isBlocked(WordId Id);
  bool isBlocked(const llvm::Value *V);

  // Rows.cpp
  bool holds(WordId Column, WordId Product) const;
  std::optional<Operand> takePending(WordId Column, WordId Id);
  Row rowFrom(WordId Column, WordId Product);
  bool isInRow(WordId Column, WordId Product);
  bool addRow(WordId Column);
  void accumulate(WordId Column, const Row &Own);

  // Chains.cpp
  void fillPiles();
  llvm::Value *finish(WordId Column);
  std::optional<WordId> above(WordId Column) const;
  bool isAvailable(WordId Column, const Operand &Own, bool IsFirst);
  std::optional<Operand> take(WordId Column, OperandTest Fits);
  Link planLink(WordId Column, int Sign, bool IsFirst);
  void extend(std::vector<Link> &Chain, int Sign, Exact Carry);
  void write(const std::vector<Link> &Chain, int Sign,
             const std::optional<Operand> &CarryIn, bool MayCarryOut = true);
  void addChain(WordId Column);

  const Stretch &Code;
  const WordTable &Words;
  const ChainPlan Plan;
  WordWriter Out;
  std::map<WordId, Pile> Piles;
  llvm::DenseMap<WordId, llvm::Value *> Values;
  /// The high words that some column adds.
  llvm::DenseSet<WordId> HighWords;
  /// The words that some row has multiplied.
  llvm::DenseSet<WordId> Multiplicands;
  /// The products whose second factor is their row's multiplier.
  llvm::DenseSet<WordId> Swapped;
  /// What each instruction has become. Null while it is being placed.
  llvm::DenseMap<const llvm::Value *, llvm::Value *> Placed;
  /// What the query at hand has already found not to be blocked.
  llvm::DenseSet<const void *> Visited;
};

} // namespace optsched

#endif // OPTSCHED_PLUGIN_FORMS_CHAINBUILDER_H

//===- Words.h - Multi-word arithmetic, a word at a time ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// However a program spells its carries, they come to the same few things:
// words, products of two words, and sums of words, each of which has a low word
// and a carry. `sum < a`, for one, is the borrow of a sum in which `a` cancels.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_FORMS_WORDS_H
#define OPTSCHED_PLUGIN_FORMS_WORDS_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/IR/Instruction.h"

#include <deque>
#include <map>
#include <optional>

namespace optsched {

using Exact = __int128_t;
using WordId = uint32_t;

/// Words with small factors, and a constant. It never wraps.
struct WordSum {
  std::map<WordId, int> Terms;
  Exact Constant = 0;

  static WordSum of(WordId Id) { return {{{Id, 1}}}; }
  static WordSum constant(Exact Number) { return {{}, Number}; }
  WordSum &add(const WordSum &Other, int Factor = 1);
  WordSum operator+(const WordSum &Other) const {
    return WordSum(*this).add(Other);
  }
  WordSum operator-(const WordSum &Other) const {
    return WordSum(*this).add(Other, -1);
  }
  /// Puts \p Other in the place of the term \p Id.
  void replace(WordId Id, const WordSum &Other);
  int factorOf(WordId Id) const {
    return Terms.contains(Id) ? Terms.at(Id) : 0;
  }
  auto operator<=>(const WordSum &) const = default;
};

struct WordRange {
  Exact Min = 0;
  Exact Max = 0;
};

struct Word {
  /// A Carry or a ProductHigh has the number after that of its low word.
  enum KindType : uint8_t { Input, ProductLow, ProductHigh, Low, Carry, Logic };

  KindType Kind;
  /// Only a Carry can be negative, and is then a borrow.
  WordRange Bounds;
  /// An Input is the word at Index of Source. The others stem from Source, and
  /// a Logic has its opcode there.
  llvm::Value *Source = nullptr;
  unsigned Index = 0;
  std::array<WordId, 2> Factors{};
  /// A Low is this sum's lowest word, and a Carry is the rest of it.
  WordSum Of;
  /// The sum fits in the word, and so has no Carry.
  bool IsExact = false;

  bool hasFactors() const {
    return Kind == ProductLow || Kind == ProductHigh || Kind == Logic;
  }
};

/// Gives equal words equal numbers. A word is made of words before it.
class WordTable {
public:
  explicit WordTable(unsigned Bits) : Bits(Bits), Base(Exact(1) << Bits) {}

  const unsigned Bits;
  const Exact Base;
  /// What new words stem from.
  llvm::Instruction *Current = nullptr;

  const Word &operator[](WordId Id) const { return Words[Id]; }
  WordId size() const { return Words.size(); }

  WordId input(llvm::Value *Source, unsigned Index, uint64_t Max);
  WordId constant(uint64_t Number) { return low(WordSum::constant(Number)); }
  std::optional<uint64_t> constantOf(WordId Id) const;
  bool isBit(WordId Id) const { return Words[Id].Bounds.Max <= 1; }
  /// Returns the low word, and the high one.
  std::pair<WordSum, WordSum> multiply(WordId A, WordId B);

  /// An and, an or or an xor.
  WordId logic(unsigned Opcode, WordId A, WordId B);

  /// Returns the lowest word of \p Sum, and the rest of it.
  std::pair<WordId, WordSum> split(WordSum Sum);
  WordId low(const WordSum &Sum) { return split(Sum).first; }
  /// The rest alone, for a comparison. That may be the carry of an addition.
  WordSum carryOfComparison(const WordSum &Difference);
  bool isKnown(const WordSum &Sum) const;
  WordRange bounds(const WordSum &Sum);

  /// \p Map of a word that has only two values, if that is as simple a word.
  std::optional<WordId> mapBit(WordId Id,
                               llvm::function_ref<uint64_t(uint64_t)> Map);
  /// A word full of the top bit of \p Id, if that comes from a carry.
  std::optional<WordId> signOf(WordId Id);

private:
  WordId intern(const WordSum &Sum, bool IsExact);
  WordSum wrapped(WordSum Sum) const;
  WordSum restOf(WordId Id);
  std::optional<Exact> fixedRest(const WordSum &Sum);
  bool isSmall(WordId Id);
  WordSum flattened(const WordSum &Sum) const;
  bool joinCarries(WordSum &Sum);
  WordRange plainBounds(const WordSum &Sum) const;

  std::deque<Word> Words;
  std::map<std::pair<llvm::Value *, unsigned>, WordId> Inputs;
  std::map<std::array<WordId, 2>, WordId> Products;
  std::map<WordSum, WordId> Sums;
  std::map<WordSum, WordRange> KnownBounds;
};

} // namespace optsched

#endif // OPTSCHED_PLUGIN_FORMS_WORDS_H

//===- Algebra.h - Exact arithmetic on unknown words ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Every value is a linear form in unknowns: inputs, products of two words, and
// remainders. A carry is no unknown, but (a + b - remainder) / 2^64. So when
// all carries into a column are added, the words between them cancel, and what
// is left does not depend on the order in which the terms were added. It also
// has the bounds of the whole multi-word sum, which show where nothing can
// carry.
//
// A remainder is known by its residue, the normal form of what was divided. Two
// words with one residue are equal, and every step holds for all inputs.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_CHECK_ALGEBRA_H
#define OPTSCHED_PLUGIN_CHECK_ALGEBRA_H

#include "llvm/ADT/APInt.h"

#include <array>
#include <map>
#include <vector>

namespace optsched {

/// Unknowns with their factors, in fixed point. Unknown zero is the number 1.
using Linear = std::map<uint32_t, llvm::APInt>;

/// An integer, and bounds that it is known to keep.
struct Quantity {
  Linear Form;
  __int128_t Min = 0;
  __int128_t Max = 0;
};

class Algebra {
public:
  /// Thrown where a factor needs more bits after its point.
  struct NeedsPrecision {};
  /// Thrown where a proof takes too much work.
  struct NeedsTooMuch {};

  Algebra(unsigned WordBits, unsigned FractionBits)
      : WordBits(WordBits), FractionBits(FractionBits), Unknowns{{{1, 1}}} {}

  Quantity constant(__int128_t Number) const;
  Quantity unknown(uint64_t Max);
  /// A + Factor * B.
  Quantity add(Quantity A, const Quantity &B, __int128_t Factor = 1);
  /// The remainder and the quotient, rounded down, by two to the \p Bits.
  std::pair<Quantity, Quantity> divide(Quantity Whole, unsigned Bits);
  /// The low and the high word of the product of two words.
  std::pair<Quantity, Quantity> multiply(const Quantity &A, const Quantity &B);
  /// An and, an or or an xor, of which it knows only that equal words give
  /// equal results.
  Quantity opaque(unsigned Operation, const Quantity &A, const Quantity &B);
  Quantity tightened(Quantity Own);
  bool areEqual(const Quantity &A, const Quantity &B);
  /// Whether the lowest word of \p Whole has been asked for before.
  bool hasDivided(const Quantity &Whole);

private:
  struct Unknown {
    /// It lies between zero and the product of these.
    std::array<uint64_t, 2> Limit;
    /// If set, it is congruent to Residue, modulo two to these Bits.
    unsigned Bits = 0;
    Linear Residue;
  };
  struct LinearOrder {
    bool operator()(const Linear &A, const Linear &B) const;
  };
  template <typename T> using LinearMap = std::map<Linear, T, LinearOrder>;

  using WordPair = std::pair<uint32_t, uint32_t>;

  /// Equal words get equal numbers.
  WordPair numbersOf(const Quantity &A, const Quantity &B);
  llvm::APInt fixed(__int128_t Number) const;
  Quantity introduce(Unknown Own);
  void accumulate(Linear &Sum, const Linear &Other, __int128_t Factor);
  Linear residue(Linear Form, unsigned Bits);
  Quantity remainder(const Linear &Residue, unsigned Bits);
  Linear quotient(Linear Whole, const Linear &Remainder, unsigned Bits);
  void spend(size_t Terms);

  const unsigned WordBits;
  const unsigned FractionBits;
  uint64_t Work = 0;
  std::vector<Unknown> Unknowns;
  /// By the modulus's bits, then by the residue.
  std::map<unsigned, LinearMap<Quantity>> Remainders;
  LinearMap<Quantity> Signs;
  LinearMap<uint32_t> Numbers;
  std::map<WordPair, std::pair<Quantity, Quantity>> Products;
  std::map<std::pair<unsigned, WordPair>, Quantity> Opaque;
};

} // namespace optsched

#endif // OPTSCHED_PLUGIN_CHECK_ALGEBRA_H

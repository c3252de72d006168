//===- Algebra.cpp - Exact arithmetic on unknown words --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Check/Algebra.h"

#include "llvm/ADT/ArrayRef.h"

#include <algorithm>

using namespace llvm;

namespace optsched {

/// Room for a word's factor times a product, in a long sum.
constexpr unsigned IntegerBits = 256;
/// In words of factors handled. It comes to a second, and under a gigabyte.
constexpr uint64_t MaxWork = 300'000'000;

bool Algebra::LinearOrder::operator()(const Linear &A, const Linear &B) const {
  if (A.size() != B.size())
    return A.size() < B.size();
  return std::lexicographical_compare(
      A.rbegin(), A.rend(), B.rbegin(), B.rend(),
      [](const auto &X, const auto &Y) {
        return X.first != Y.first ? X.first < Y.first : X.second.ult(Y.second);
      });
}

void Algebra::spend(size_t Terms) {
  Work += Terms * (32 + FractionBits / 64);
  if (Work > MaxWork)
    throw NeedsTooMuch();
}

APInt Algebra::fixed(__int128_t Number) const {
  const std::array<uint64_t, 2> Halves{static_cast<uint64_t>(Number),
                                       static_cast<uint64_t>(Number >> 64)};
  return APInt(128, Halves).sext(IntegerBits + FractionBits) << FractionBits;
}

/// Rounds down, and saturates far beyond any sum of words.
static __int128_t integerOf(const APInt &Fixed, unsigned FractionBits) {
  const APInt Whole = Fixed.ashr(FractionBits).truncSSat(100).sext(128);
  return static_cast<__int128_t>(
      static_cast<__uint128_t>(Whole.extractBitsAsZExtValue(64, 64)) << 64 |
      Whole.extractBitsAsZExtValue(64, 0));
}

Quantity Algebra::constant(__int128_t Number) const {
  return {Number ? Linear{{0, fixed(Number)}} : Linear(), Number, Number};
}

Quantity Algebra::introduce(Unknown Own) {
  const Quantity Made{{{Unknowns.size(), fixed(1)}}, 0, Own.Limit[0]};
  Unknowns.push_back(std::move(Own));
  return Made;
}

Quantity Algebra::unknown(uint64_t Max) {
  return Max ? introduce({{Max, 1}}) : constant(0);
}

/// \p Factor has at most 64 bits beside its sign.
void Algebra::accumulate(Linear &Sum, const Linear &Other, __int128_t Factor) {
  spend(Other.size());
  const auto Size = static_cast<uint64_t>(Factor < 0 ? -Factor : Factor);
  for (const auto &[Id, Own] : Other) {
    const auto It = Sum.try_emplace(Id, Own.getBitWidth(), 0).first;
    const auto Add = [&](const APInt &Part) {
      Factor < 0 ? It->second -= Part : It->second += Part;
    };
    Size == 1 ? Add(Own) : Add(Own * Size);
    if (It->second.isZero())
      Sum.erase(It);
  }
}

Quantity Algebra::add(Quantity A, const Quantity &B, __int128_t Factor) {
  accumulate(A.Form, B.Form, Factor);
  A.Min += Factor * (Factor > 0 ? B.Min : B.Max);
  A.Max += Factor * (Factor > 0 ? B.Max : B.Min);
  return A;
}

Quantity Algebra::tightened(Quantity Own) {
  spend(Own.Form.size());
  APInt Least = fixed(0);
  APInt Most = Least;
  APInt Part = Least;
  for (const auto &[Id, Factor] : Own.Form) {
    Part = Factor;
    for (const uint64_t Limit : Unknowns[Id].Limit)
      if (Limit != 1)
        Part *= Limit;
    if (!Id || Factor.isNegative())
      Least += Part;
    if (!Id || !Factor.isNegative())
      Most += Part;
  }
  Own.Min = std::max(Own.Min, -integerOf(-Least, FractionBits));
  Own.Max = std::min(Own.Max, integerOf(Most, FractionBits));
  return Own;
}

/// Brings each factor as near to zero as a congruence allows, the latest
/// unknown's first. That gives congruent forms one result.
Linear Algebra::residue(Linear Form, unsigned Bits) {
  spend(Form.size());
  for (auto It = Form.end(); It != Form.begin();) {
    const uint32_t Id = (--It)->first;
    APInt &Factor = It->second;
    const auto Wrap = [&](unsigned Modulus) {
      const unsigned Spare = IntegerBits - Modulus;
      if (Factor.getNumSignBits() <= Spare)
        Factor = Factor.shl(Spare).ashr(Spare);
    };
    Wrap(Bits);
    const Unknown &Own = Unknowns[Id];
    if (const unsigned Step = Bits - std::min(Bits, Own.Bits);
        Own.Bits && Factor.getNumSignBits() <= IntegerBits - Step) {
      const APInt Before = Factor;
      Wrap(Step);
      accumulate(Form, Own.Residue, integerOf(Before - Factor, FractionBits));
    }
    if (Factor.isZero())
      It = Form.erase(It);
  }
  return Form;
}

Quantity Algebra::remainder(const Linear &Residue, unsigned Bits) {
  const __int128_t Modulus = __int128_t{1} << Bits;
  const LinearMap<Quantity> &Known = Remainders[Bits];
  if (const auto It = Known.find(Residue); It != Known.end())
    return It->second;
  const __int128_t Far = __int128_t{1} << 98;
  const Quantity Own = tightened({Residue, -Far, Far});
  if (const auto It =
          Known.find(residue(add(constant(-1), Own, -1).Form, Bits));
      It != Known.end())
    return add(constant(Modulus - 1), It->second, -1);

  const __int128_t Top = Own.Max >> Bits << Bits;
  Quantity Shifted = add(Own, constant(-Top));
  if (Shifted.Min >= 0)
    return Shifted;
  // A small number that may be negative wraps by its sign, in any width.
  if (Shifted.Min < -Modulus || Own.Max - Own.Min > 1 << (WordBits / 2 - 2))
    return introduce({{static_cast<uint64_t>(Modulus - 1), 1}, Bits, Residue});
  if (!Signs.contains(Shifted.Form))
    Signs[Shifted.Form] =
        Own.Max - Own.Min == 1 ? add({}, Shifted, -1) : unknown(1);
  const Quantity &Sign = Signs[Shifted.Form];
  return {add(add(Shifted, Sign), Sign, Modulus - 1).Form, 0, Modulus - 1};
}

Linear Algebra::quotient(Linear Whole, const Linear &Remainder, unsigned Bits) {
  accumulate(Whole, Remainder, -1);
  for (auto &[Id, Factor] : Whole) {
    if (Factor.countr_zero() < Bits)
      throw NeedsPrecision();
    Factor.ashrInPlace(Bits);
  }
  return Whole;
}

std::pair<Quantity, Quantity> Algebra::divide(Quantity Whole, unsigned Bits) {
  Whole = tightened(std::move(Whole));
  const bool Fits = Whole.Min >> Bits == Whole.Max >> Bits;
  Quantity Rest = add(Whole, constant(-(Whole.Min >> Bits << Bits)));
  if (Fits && Bits < WordBits)
    return {Rest, constant(Whole.Min >> Bits)};
  Linear Residue = residue(Whole.Form, Bits);
  LinearMap<Quantity> &Known = Remainders[Bits];
  if (!Fits)
    Rest = remainder(Residue, Bits);
  Quantity &First = Known.try_emplace(std::move(Residue), Rest).first->second;
  First.Min = std::max(First.Min, Rest.Min);
  First.Max = std::min(First.Max, Rest.Max);
  // Equal words must be one form, or they would not cancel in later carries.
  return {First, Fits ? constant(Whole.Min >> Bits)
                      : tightened({quotient(Whole.Form, First.Form, Bits),
                                   Whole.Min >> Bits, Whole.Max >> Bits})};
}

Algebra::WordPair Algebra::numbersOf(const Quantity &A, const Quantity &B) {
  const auto Number = [&](const Quantity &Word) {
    return Numbers.try_emplace(residue(Word.Form, WordBits), Numbers.size())
        .first->second;
  };
  return std::minmax({Number(A), Number(B)});
}

Quantity Algebra::opaque(unsigned Operation, const Quantity &A,
                         const Quantity &B) {
  const auto [It, IsNew] = Opaque.try_emplace({Operation, numbersOf(A, B)});
  const auto Either = static_cast<uint64_t>(A.Max | B.Max);
  if (IsNew)
    It->second = unknown(maskTrailingOnes<uint64_t>(bit_width(Either)));
  return It->second;
}

std::pair<Quantity, Quantity> Algebra::multiply(const Quantity &A,
                                                const Quantity &B) {
  if (!A.Max || !B.Max)
    return {};
  const auto [It, IsNew] = Products.try_emplace(numbersOf(A, B));
  if (!IsNew)
    return It->second;
  const std::array<uint64_t, 2> Limit{static_cast<uint64_t>(A.Max),
                                      static_cast<uint64_t>(B.Max)};
  const Linear Whole = introduce({Limit}).Form;
  const Quantity Low = remainder(Whole, WordBits);
  Remainders[WordBits][Whole] = Low;
  const auto High = static_cast<uint64_t>(
      static_cast<__uint128_t>(Limit[0]) * Limit[1] >> WordBits);
  return It->second = {Low, {quotient(Whole, Low.Form, WordBits), 0, High}};
}

bool Algebra::areEqual(const Quantity &A, const Quantity &B) {
  return residue(add(A, B, -1).Form, WordBits).empty();
}

bool Algebra::hasDivided(const Quantity &Whole) {
  return Remainders[WordBits].contains(residue(Whole.Form, WordBits));
}

} // namespace optsched

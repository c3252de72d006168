//===- Words.cpp - Multi-word arithmetic, a word at a time ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Forms/Words.h"

using namespace llvm;

namespace optsched {

WordSum &WordSum::add(const WordSum &Other, int Factor) {
  for (const auto &[Id, Own] : Other.Terms) {
    Terms[Id] += Factor * Own;
    if (!Terms[Id])
      Terms.erase(Id);
  }
  Constant += Factor * Other.Constant;
  return *this;
}

void WordSum::replace(WordId Id, const WordSum &Other) {
  const int Factor = factorOf(Id);
  Terms.erase(Id);
  add(Other, Factor);
}

WordId WordTable::input(Value *Source, unsigned Index, uint64_t Max) {
  if (!Max)
    return constant(0);
  const auto [It, IsNew] = Inputs.try_emplace({Source, Index}, size());
  if (IsNew)
    Words.push_back({Word::Input, {0, Max}, Source, Index});
  return It->second;
}

std::optional<uint64_t> WordTable::constantOf(WordId Id) const {
  const auto [Min, Max] = Words[Id].Bounds;
  return Min == Max ? std::optional<uint64_t>(Min) : std::nullopt;
}

std::pair<WordSum, WordSum> WordTable::multiply(WordId A, WordId B) {
  if (constantOf(A) == 0U || constantOf(B) == 0U)
    return {};
  const std::array Factors{std::min(A, B), std::max(A, B)};
  const auto Most = static_cast<__uint128_t>(Words[A].Bounds.Max) *
                    static_cast<__uint128_t>(Words[B].Bounds.Max);
  const auto High = static_cast<Exact>(Most >> Bits);
  const auto [It, IsNew] = Products.try_emplace(Factors, size());
  if (IsNew) {
    const Exact Low = High ? Base - 1 : static_cast<Exact>(Most);
    Words.push_back({Word::ProductLow, {0, Low}, Current, 0, Factors});
    Words.push_back({Word::ProductHigh, {0, High}, Current, 0, Factors});
  }
  return {WordSum::of(It->second),
          High ? WordSum::of(It->second + 1) : WordSum()};
}

WordId WordTable::logic(unsigned Opcode, WordId A, WordId B) {
  const auto Either =
      static_cast<uint64_t>(Words[A].Bounds.Max | Words[B].Bounds.Max);
  const Exact Max = maskTrailingOnes<uint64_t>(bit_width(Either));
  Words.push_back({Word::Logic, {0, Max}, Current, Opcode, {A, B}});
  return size() - 1;
}

WordId WordTable::intern(const WordSum &Sum, bool IsExact) {
  if (IsExact && Sum.Terms.size() == 1 &&
      Sum == WordSum::of(Sum.Terms.begin()->first) &&
      Words[Sum.Terms.begin()->first].Kind != Word::Carry)
    return Sum.Terms.begin()->first;
  if (const auto It = Sums.find(Sum); It != Sums.end())
    return It->second;
  const WordRange Whole = bounds(Sum);
  const WordId Id = Sums[Sum] = size();
  Words.push_back({Word::Low,
                   IsExact ? Whole : WordRange{0, Base - 1},
                   Current,
                   0,
                   {},
                   Sum,
                   IsExact});
  Words.push_back(
      {Word::Carry, {Whole.Min >> Bits, Whole.Max >> Bits}, Current});
  return Id;
}

/// With a constant that fits in a word, so that x - 1 is x plus all ones.
WordSum WordTable::wrapped(WordSum Sum) const {
  Sum.Constant &= Base - 1;
  return Sum;
}

std::optional<Exact> WordTable::fixedRest(const WordSum &Sum) {
  const auto [Min, Max] = bounds(Sum);
  return Min >> Bits == Max >> Bits ? std::optional(Min >> Bits) : std::nullopt;
}

/// Whether the word is a carry that may be negative, such as a mask.
bool WordTable::isSmall(WordId Id) {
  if (Words[Id].Kind != Word::Low || Words[Id].IsExact)
    return false;
  const auto [Min, Max] = bounds(Words[Id].Of);
  return Max - Min < Exact(1) << Bits / 2;
}

/// What the Low word \p Id leaves of its sum.
WordSum WordTable::restOf(WordId Id) {
  const Word &Own = Words[Id];
  if (Own.IsExact)
    return {};
  const auto [Min, Max] = bounds(Own.Of);
  return Max - Min == 1 ? Own.Of + WordSum::constant((Min >> Bits) - Min)
                        : WordSum::of(Id + 1);
}

std::pair<WordId, WordSum> WordTable::split(WordSum Sum) {
  WordSum Rest;
  for (const auto &[Id, Factor] : WordSum(Sum).Terms)
    if (const std::optional<uint64_t> Number = constantOf(Id);
        Number && Words[Id].Kind != Word::Carry)
      Sum.replace(Id, WordSum::constant(*Number));
  // A low word gives way to its sum where that leaves less to compute.
  for (const auto &[Id, Factor] : WordSum(Sum).Terms) {
    if (Words[Id].Kind != Word::Low || fixedRest(Sum))
      continue;
    WordSum Opened = Sum;
    Opened.replace(Id, Words[Id].Of);
    if (isSmall(Id) ||
        (Opened.Terms.size() <= Sum.Terms.size() && fixedRest(Opened))) {
      Rest.add(restOf(Id), -Sum.factorOf(Id));
      Sum = Opened;
    }
  }
  if (const std::optional<Exact> Fixed = fixedRest(Sum)) {
    Sum.Constant -= *Fixed * Base;
    const WordSum Flat = flattened(Sum);
    const bool IsPlain = Flat.Terms.empty() ||
                         (Flat.Terms.size() == 1 && Sum.Terms.size() == 1 &&
                          Flat == WordSum::of(Flat.Terms.begin()->first));
    return {intern(IsPlain ? Flat : Sum, /*IsExact=*/true),
            Rest + WordSum::constant(*Fixed)};
  }
  // A mask is made from its bit, so that all users of the bit share one word.
  if (const auto [Min, Max] = bounds(Sum); Max - Min == 1) {
    const WordSum Top = WordSum::constant(Max);
    Sum = Top - WordSum::of(low(Top - Sum));
  }
  const WordId Id = intern(wrapped(Sum), /*IsExact=*/false);
  return {Id, Rest + restOf(Id) + WordSum::constant(Sum.Constant >> Bits)};
}

bool WordTable::isKnown(const WordSum &Sum) const {
  WordSum Plain = Sum;
  for (const auto &[Id, Factor] : Sum.Terms)
    if (const std::optional<uint64_t> Number = constantOf(Id))
      Plain.replace(Id, WordSum::constant(*Number));
  return Sums.contains(wrapped(Plain));
}

WordSum WordTable::carryOfComparison(const WordSum &Difference) {
  // LLVM writes the carry of a + b as ~a < b, and ~a - b is ~(a + b).
  WordSum Opened = Difference;
  for (const auto &[Id, Factor] : Difference.Terms)
    if (const Word &Own = Words[Id];
        Own.IsExact && Own.Of.Constant == Base - 1 && Factor > 0)
      Opened.replace(Id, Own.Of);
  const WordSum Complement = WordSum::constant(-1) - Opened;
  const bool OnlySubtracts = all_of(Opened.Terms, [&](const auto &Term) {
    return Term.second < 0 || constantOf(Term.first);
  });
  if (isKnown(Difference) || !(OnlySubtracts || isKnown(Complement)))
    return split(Difference).second;
  return WordSum::constant(-1) - split(Complement).second;
}

WordSum WordTable::flattened(const WordSum &Sum) const {
  // The latest first, so that each word is opened once.
  WordSum Flat = Sum;
  for (auto It = Flat.Terms.end(); It != Flat.Terms.begin();)
    if (const WordId Id = (--It)->first; Words[Id].IsExact) {
      Flat.replace(Id, Words[Id].Of);
      It = Flat.Terms.lower_bound(Id);
    }
  return Flat;
}

/// The carries of a + b, and of its low word plus c, add up to that of
/// a + b + c. Returns whether it found such a pair.
bool WordTable::joinCarries(WordSum &Sum) {
  for (const auto &[Outer, Factor] : Sum.Terms) {
    if (Words[Outer].Kind != Word::Carry)
      continue;
    WordSum Whole = Words[Outer - 1].Of;
    for (const auto &[Inner, Sign] : Words[Outer - 1].Of.Terms) {
      if (Words[Inner].Kind != Word::Low ||
          Sum.factorOf(Inner + 1) != Sign * Factor)
        continue;
      Whole.replace(Inner, Words[Inner].Of);
      Sum.Terms.erase(Inner + 1);
      const std::optional<Exact> Fixed = fixedRest(Whole);
      Sum.replace(WordId{Outer},
                  Fixed ? WordSum::constant(*Fixed)
                        : WordSum::of(intern(wrapped(Whole), false) + 1) +
                              WordSum::constant(Whole.Constant >> Bits));
      return true;
    }
  }
  return false;
}

WordRange WordTable::plainBounds(const WordSum &Sum) const {
  WordRange Whole{Sum.Constant, Sum.Constant};
  for (const auto &[Id, Factor] : Sum.Terms) {
    const auto [Min, Max] = Words[Id].Bounds;
    Whole.Min += Factor * (Factor > 0 ? Min : Max);
    Whole.Max += Factor * (Factor > 0 ? Max : Min);
  }
  return Whole;
}

WordRange WordTable::bounds(const WordSum &Sum) {
  if (const auto It = KnownBounds.find(Sum); It != KnownBounds.end())
    return It->second;
  WordSum Joined = flattened(Sum);
  while (joinCarries(Joined)) {
  }
  const WordRange Plain = plainBounds(Sum);
  WordRange Whole = plainBounds(Joined);
  // Where a product's high word is at its greatest, its low word is small.
  for (const auto &[Id, Factor] : Joined.Terms) {
    if (Words[Id].Kind != Word::Carry || std::abs(Factor) != 1)
      continue;
    for (const auto &[Low, Sign] : Words[Id - 1].Of.Terms) {
      if (Words[Low].Kind != Word::ProductLow || Sign != Factor ||
          Joined.factorOf(Low + 1) != 1)
        continue;
      const auto [A, B] = Words[Low].Factors;
      const Exact Least = static_cast<uint64_t>(Words[A].Bounds.Max) *
                              static_cast<uint64_t>(Words[B].Bounds.Max) &
                          (Base - 1);
      const WordRange Others =
          bounds(WordSum(Words[Id - 1].Of).add(WordSum::of(Low), -Sign));
      Whole.Max -= std::max<Exact>(
          0, Sign > 0 ? Words[Id].Bounds.Max - ((Others.Max + Least) >> Bits)
                      : ((Others.Min - Least) >> Bits) - Words[Id].Bounds.Min);
      break;
    }
  }
  return KnownBounds[Sum] = {std::max(Plain.Min, Whole.Min),
                             std::min(Plain.Max, Whole.Max)};
}

std::optional<WordId> WordTable::mapBit(WordId Id,
                                        function_ref<uint64_t(uint64_t)> Map) {
  const WordSum Sum = isSmall(Id) ? Words[Id].Of : WordSum::of(Id);
  const auto [Min, Max] = bounds(Sum);
  if (Max - Min > 1)
    return std::nullopt;
  const Exact First = Map(Min & (Base - 1)) & (Base - 1);
  const Exact Step = (Map(Max & (Base - 1)) - First + 1) & (Base - 1);
  if (Step > 2)
    return std::nullopt;
  return low(WordSum::constant(First).add(Sum - WordSum::constant(Min),
                                          static_cast<int>(Step) - 1));
}

std::optional<WordId> WordTable::signOf(WordId Id) {
  if (Words[Id].Bounds.Max < Base / 2)
    return constant(0);
  if (Words[Id].Bounds.Min >= Base / 2)
    return constant(Base - 1);
  if (!isSmall(Id))
    return std::nullopt;
  return low(restOf(Id) - WordSum::constant(Words[Id + 1].Bounds.Max));
}

} // namespace optsched

//===- Columns.cpp - Sums as columns of terms -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Forms/Columns.h"

using namespace llvm;

namespace optsched {

namespace {
class ColumnStacker {
public:
  explicit ColumnStacker(WordTable &Words) : Words(Words) {}

  void use(WordId Id, unsigned Times = 1);
  void isolateSharedCarries();
  void linkCarries();
  bool mergeInto(WordId Id);

  Columns All;

private:
  bool mayMerge(WordId Inner, WordId Outer, int Factor);

  WordTable &Words;
  std::map<WordId, unsigned> Uses;
};
} // namespace

void ColumnStacker::use(WordId Id, unsigned Times) {
  const bool WasUsed = std::exchange(Uses[Id], Uses[Id] + Times);
  const Word &Own = Words[Id];
  if (Own.hasFactors()) {
    for (const WordId Factor : Own.Factors)
      if (!WasUsed)
        use(Factor);
  } else if (const WordId Low = Id - (Own.Kind == Word::Carry);
             Own.Kind != Word::Input &&
             All.try_emplace(Low, Column{Words[Low].Of}).second) {
    for (const auto &[Term, Factor] : Words[Low].Of.Terms)
      use(Term, std::abs(Factor));
  }
}

/// A flag has one reader, so a carry with more becomes a word of its own.
void ColumnStacker::isolateSharedCarries() {
  std::map<WordId, std::pair<WordId, WordSum>> StandIns;
  for (const auto &[Id, Count] : std::map(Uses)) {
    if (Words[Id].Kind != Word::Carry || Count < 2)
      continue;
    const auto [Min, Max] = Words[Id].Bounds;
    const int Sign = Max > 0 ? 1 : -1;
    const WordSum Least = WordSum::constant(Max > 0 ? Min : Max);
    Words.Current = cast<Instruction>(Words[Id].Source);
    const WordId Own = Words.low(WordSum().add(WordSum::of(Id) - Least, Sign));
    use(Own, 2);
    StandIns[Id] = {Own, WordSum(Least).add(WordSum::of(Own), Sign)};
  }
  for (auto &[Id, Own] : All)
    for (const auto &[Term, Factor] : WordSum(Own.Sum).Terms)
      if (const auto It = StandIns.find(Term);
          It != StandIns.end() && It->second.first != Id)
        Own.Sum.replace(Term, It->second.second);
}

void ColumnStacker::linkCarries() {
  for (auto &[Id, Own] : All)
    for (const auto &[Term, Factor] : WordSum(Own.Sum).Terms)
      if (Words[Term].Kind == Word::Carry) {
        Own.Sum.Terms.erase(Term);
        Own.Below.push_back(Term - 1);
        All.at(Term - 1).Above = Id;
        All.at(Term - 1).CarrySign = Factor;
      }
}

/// Two sums are one if nothing else reads the first, and their carries meet.
bool ColumnStacker::mayMerge(WordId Inner, WordId Outer, int Factor) {
  if (Words[Inner].Kind != Word::Low || Uses.at(Inner) != 1)
    return false;
  const Column &A = All.at(Inner);
  const Column &B = All.at(Outer);
  return Words[Inner].IsExact ||
         (A.Above == B.Above &&
          (!A.Above || A.CarrySign == Factor * B.CarrySign));
}

bool ColumnStacker::mergeInto(WordId Id) {
  Column &Own = All.at(Id);
  const auto Found = find_if(Own.Sum.Terms, [&](const auto &Term) {
    return mayMerge(Term.first, Id, Term.second);
  });
  if (Found == Own.Sum.Terms.end())
    return false;
  const auto [Inner, Factor] = *Found;
  const Column Merged = All.extract(Inner).mapped();
  Own.Sum.replace(Inner, Merged.Sum);
  if (Merged.Above)
    erase(All.at(*Merged.Above).Below, Inner);
  for (const WordId Lower : Merged.Below) {
    All.at(Lower).Above = Id;
    All.at(Lower).CarrySign *= Factor;
    Own.Below.push_back(Lower);
  }
  sort(Own.Below);
  return true;
}

Columns stackColumns(WordTable &Words, ArrayRef<WordId> Results) {
  ColumnStacker Stacker(Words);
  for (const WordId Id : Results)
    Stacker.use(Id, 2);
  Stacker.isolateSharedCarries();
  Stacker.linkCarries();
  // From the top, since each merge makes the carries below it meet.
  for (bool Changed = true; std::exchange(Changed, false);)
    for (WordId Id = Words.size(); Id-- > 0;)
      while (Stacker.All.contains(Id) && Stacker.mergeInto(Id))
        Changed = true;
  return std::move(Stacker.All);
}

unsigned longestChain(const Columns &All) {
  unsigned Longest = 0;
  for (const auto &[Id, Own] : All) {
    unsigned Length = 1;
    for (const Column *At = &Own; Own.Below.empty() && At->Above; ++Length)
      At = &All.at(*At->Above);
    Longest = std::max(Longest, Length);
  }
  return Longest;
}

} // namespace optsched

//===- Rows.cpp - A number times a word -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Forms/ChainBuilder.h"

using namespace llvm;

namespace optsched {

/// Whether the product's low word is pending in the column, and its high word
/// in the next.
bool ChainBuilder::holds(WordId Column, WordId Product) const {
  const auto Has = [&](WordId Where, WordId Id) {
    return any_of(Piles.at(Where).Operands, [&](const Operand &Own) {
      return !Own.V && Own.Sign > 0 && Own.Pending == Id;
    });
  };
  return Words[Product].Kind == Word::ProductLow && Has(Column, Product) &&
         (!Code.Sums.at(Column).Above ||
          (above(Column) && Has(*above(Column), Product + 1)));
}

std::optional<ChainBuilder::Operand> ChainBuilder::takePending(WordId Column,
                                                               WordId Id) {
  return take(Column, [&](const Operand &Term) {
    return !Term.V && Term.Sign > 0 && Term.Pending == Id;
  });
}

/// One of the rows that its two factors start.
ChainBuilder::Row ChainBuilder::rowFrom(WordId Column, WordId Product) {
  // Rows that cross would cut each other short. The first goes the program's
  // own way, in which its products are complete soonest.
  const auto Rank = [&](const Row &Own) {
    return std::tuple(Own.Products.size() < 2,
                      Multiplicands.contains(Own.Multiplier),
                      std::ranges::max(Own.Products));
  };
  Row Best;
  for (const WordId Multiplier : Words[Product].Factors) {
    Row Own{{Product}, Multiplier};
    for (auto At = above(Column); At; At = above(*At)) {
      const std::vector<Operand> &There = Piles.at(*At).Operands;
      const auto Next = find_if(There, [&](const Operand &Term) {
        return !Term.V && holds(*At, Term.Pending) &&
               is_contained(Words[Term.Pending].Factors, Multiplier) &&
               isReady(Term.Pending);
      });
      if (Next == There.end())
        break;
      Own.Products.push_back(Next->Pending);
    }
    if (Best.Products.empty() || Rank(Own) < Rank(Best))
      Best = Own;
  }
  const size_t Parts = divideCeil(Best.Products.size(), Plan.RowLength);
  Best.Products.resize(divideCeil(Best.Products.size(), Parts));
  Best.IsCutShort = Parts > 1;
  return Best;
}

bool ChainBuilder::isInRow(WordId Column, WordId Product) {
  if (Plan.RowLength == 1)
    return false;
  if (rowFrom(Column, Product).Products.size() > 1)
    return true;
  return any_of(Code.Sums.at(Column).Below, [&](WordId Lower) {
    return any_of(Piles.at(Lower).Operands, [&](const Operand &Own) {
      return !Own.V && holds(Lower, Own.Pending) && isReady(Own.Pending) &&
             any_of(Words[Own.Pending].Factors, [&](WordId Factor) {
               return is_contained(Words[Product].Factors, Factor);
             });
    });
  });
}

/// a * b + c + d fits in two words, and is one umaal on Arm.
void ChainBuilder::accumulate(WordId Column, const Row &Own) {
  const auto TakeWord = [&](WordId Where) {
    return valueOf(take(Where, [&](const Operand &Term) {
      return Term.Sign > 0 && isAvailable(Where, Term, false);
    }));
  };
  std::optional<WordId> At = Column;
  Value *High = nullptr;
  for (const WordId Product : Own.Products) {
    const WordId Here = *At;
    At = above(Here);
    if (At)
      takePending(*At, Product + 1);
    takePending(Here, Product);
    ++Piles.at(Here).Busy;
    Value *Term = TakeWord(Here);
    High = High ? High : TakeWord(Here);
    Value *A = valueOf(Words[Product].Factors[0]);
    Value *B = valueOf(Words[Product].Factors[1]);
    Value *Low = nullptr;
    std::tie(Low, High) = Out.multiply(A, B, At.has_value(), {Term, High});
    Piles.at(Here).Operands.push_back({Low, 0, 1, Words.Base - 1});
    --Piles.at(Here).Busy;
  }
  if (At)
    Piles.at(*At).Operands.push_back({High, 0, 1, Words.Base - 1});
}

/// Returns whether a row starts in the column.
bool ChainBuilder::addRow(WordId Column) {
  // The row that ends lowest goes first.
  Row Own;
  for (const Operand &Term : Piles.at(Column).Operands)
    if (!Term.V && holds(Column, Term.Pending))
      if (Row Other = rowFrom(Column, Term.Pending);
          Other.Products.size() > 1 &&
          (Own.Products.empty() || Other.Products.size() < Own.Products.size()))
        Own = std::move(Other);
  const auto IsComputed = [&](const Operand &Term) {
    const Word &Pending = Words[Term.Pending];
    return Term.V ? !Term.isBit() && !isa<Constant>(Term.V)
                  : !Pending.hasFactors() &&
                        Code.Inside.contains(Pending.Source) &&
                        !isa<LoadInst>(Pending.Source);
  };
  if (Own.Products.empty() ||
      (Plan.AddsFirst && count_if(Piles.at(Column).Operands, IsComputed) > 1))
    return false;

  for (const WordId Product : Own.Products) {
    const auto [First, Second] = Words[Product].Factors;
    if (First != Own.Multiplier)
      Swapped.insert(Product);
    Multiplicands.insert(First == Own.Multiplier ? Second : First);
  }
  if (Plan.Accumulates) {
    accumulate(Column, Own);
    return true;
  }

  std::vector<Link> Sum;
  std::optional<Operand> High;
  std::optional<WordId> At = Column;
  for (const WordId Product : Own.Products) {
    Sum.push_back({*At, takePending(*At, Product), High});
    At = above(*At);
    if (At)
      High = takePending(*At, Product + 1);
  }
  if (At)
    Sum.push_back({*At, High});
  // The second chain takes one word in each column. The lowest has room for
  // another in the first: a * b + c + d still fits in two words.
  std::vector<Link> Total;
  Total.reserve(Sum.size());
  for (const Link &Part : Sum)
    Total.push_back({Part.Column, take(Part.Column, [&](const Operand &Term) {
                       return Term.Sign > 0 &&
                              isAvailable(Part.Column, Term, false) &&
                              !(At == Part.Column && Own.IsCutShort);
                     })});
  Sum.front().B = take(Column, [&](const Operand &Term) {
    return Term.Sign > 0 && isAvailable(Column, Term, false);
  });
  // A lone word needs no second chain. One that comes round a loop is late, and
  // should pass only one.
  std::optional<Operand> &Extra = Sum.front().B;
  if (Extra
          ? !Extra->V && isa_and_nonnull<PHINode>(Words[Extra->Pending].Source)
          : none_of(drop_begin(Total),
                    [](const Link &Part) { return Part.A.has_value(); }))
    std::swap(Extra, Total.front().A);

  // Its top word leaves room for a carry, unless that other word has used it.
  const Exact TopMax = std::min<Exact>(High ? High->Max + 1 : 0,
                                       Words[Own.Multiplier].Bounds.Max - 1 +
                                           Sum.front().B.has_value());
  for (const Link &Part : Total) {
    ++Piles.at(Part.Column).Busy;
    if (Part.A && !Part.A->V &&
        !isa_and_nonnull<LoadInst>(Words[Part.A->Pending].Source))
      prepare(Part.A->Pending);
  }
  write(Sum, 1, std::nullopt, /*MayCarryOut=*/false);
  for (Link &Part : Total) {
    Pile &There = Piles.at(Part.Column);
    Part.B = There.Operands.back();
    There.Operands.pop_back();
    --There.Busy;
  }
  if (!At) {
    write(Total, 1, std::nullopt);
    return true;
  }
  Link &Top = Total.back();
  Top.B->Max = TopMax;
  if (const auto Bit = take(*At, [&](const Operand &Term) {
        return Top.A && Term.V && Term.Sign > 0 &&
               Term.Max + TopMax < Words.Base;
      }))
    Top.B = {Out.link(1, Top.B->V, Bit->V, nullptr, false).first, 0, 1,
             TopMax + Bit->Max};
  const bool MayCarryOut = Top.A.has_value();
  if (MayCarryOut)
    extend(Total, 1, 0);
  write(Total, 1, std::nullopt, MayCarryOut);
  return true;
}

} // namespace optsched

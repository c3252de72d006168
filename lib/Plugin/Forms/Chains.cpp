//===- Chains.cpp - Adding up a column ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Forms/ChainBuilder.h"
#include "optsched/Support/Result.h"

using namespace llvm;

namespace optsched {

/// Past this, a term that is repeated comes from no multi-word arithmetic.
constexpr int MaxRepeats = 64;

void ChainBuilder::fillPiles() {
  for (WordId Id = 0; Id < Words.size(); ++Id)
    if (Code.needs(Id) && Words[Id].Kind == Word::ProductHigh)
      HighWords.insert(Id);
  std::map<WordId, Exact> Constants;
  for (const auto &[Id, Own] : Code.Sums) {
    std::vector<Operand> &Operands = Piles[Id].Operands;
    for (const auto &[Term, Factor] : Own.Sum.Terms) {
      invariant(std::abs(Factor) <= MaxRepeats, "no term is repeated often");
      Operands.insert(
          Operands.end(), std::abs(Factor),
          {nullptr, Term, Factor > 0 ? 1 : -1, Words[Term].Bounds.Max});
    }
    // What does not fit in a column's constant belongs to the next one's.
    Exact Number = Own.Sum.Constant;
    for (auto At = std::optional(Id); At && Number;
         At = Code.Sums.at(*At).Above) {
      Number += Constants[*At];
      Constants[*At] = Number & (Words.Base - 1);
      Number = (Number >> Words.Bits) * Code.Sums.at(*At).CarrySign;
    }
  }
  for (const auto &[Id, Number] : Constants)
    if (Number)
      Piles[Id].Operands.push_back({Out.constant(Number), 0, 1, Number});
}

Value *ChainBuilder::finish(WordId Column) {
  Pile &Own = Piles.at(Column);
  if (Own.Result)
    return Own.Result;
  invariant(!Own.Busy++, "no column waits for itself");
  for (const WordId Lower : Code.Sums.at(Column).Below)
    finish(Lower);
  std::vector<Operand> &Left = Own.Operands;
  const auto IsNegatedBit = [&](const Operand &One, const Operand &Bit) {
    return One.V == Out.constant(1) && One.Sign > 0 && Bit.Sign < 0 && Bit.V &&
           Bit.V->getType()->isIntegerTy(1);
  };
  while (Left.size() > 1 || (!Left.empty() && Left[0].Sign < 0))
    if (Left.size() == 2 && IsNegatedBit(Left[0], Left[1]))
      Left = {{Out.CreateNot(Left[1].V), 0, 1, 1}};
    else if (!addRow(Column))
      addChain(Column);
  Value *Result = Left.empty() ? Out.constant(0) : valueOf(Operand(Left[0]));
  --Own.Busy;
  return Own.Result = Result;
}

/// The column that a chain can go on to.
std::optional<WordId> ChainBuilder::above(WordId Column) const {
  const struct Column &Own = Code.Sums.at(Column);
  return Own.CarrySign > 0 ? Own.Above : std::nullopt;
}

/// Whether a chain may take the operand. In its first column it takes any.
bool ChainBuilder::isAvailable(WordId Column, const Operand &Own,
                               bool IsFirst) {
  // A constant waits for the last chain. Until then, a sum of bits cannot
  // carry.
  if (!IsFirst && isa_and_nonnull<Constant>(Own.V))
    return count_if(Code.Sums.at(Column).Below,
                    [&](WordId Lower) { return !isReady(Lower); }) < 2;
  if (Own.V || IsFirst)
    return true;
  const Word::KindType Kind = Words[Own.Pending].Kind;
  if (Kind == Word::ProductHigh &&
      any_of(Code.Sums.at(Column).Below,
             [&](WordId Lower) { return holds(Lower, Own.Pending - 1); }))
    return false;
  return isReady(Own.Pending) &&
         (!holds(Column, Own.Pending) ||
          (Plan.GathersProducts && !isInRow(Column, Own.Pending)));
}

/// Words that are in registers already go first, then those that no row could
/// take, and bits last.
std::optional<ChainBuilder::Operand> ChainBuilder::take(WordId Column,
                                                        OperandTest Fits) {
  const auto Rank = [&](const Operand &Own) {
    const bool IsLive = Own.V ? !isa<Constant>(Own.V)
                              : Words[Own.Pending].Kind == Word::ProductHigh;
    const bool IsProduct =
        !Own.V && Words[Own.Pending].Kind == Word::ProductLow;
    return Own.isBit() ? 3 : IsProduct ? 2 : !IsLive;
  };
  std::vector<Operand> &Left = Piles.at(Column).Operands;
  for (const int Wanted : {0, 1, 2, 3})
    for (auto It = Left.begin(); It != Left.end(); ++It)
      if (const Operand Own = *It; Rank(Own) == Wanted && Fits(Own)) {
        Left.erase(It);
        return Own;
      }
  return std::nullopt;
}

ChainBuilder::Link ChainBuilder::planLink(WordId Column, int Sign,
                                          bool IsFirst) {
  const auto Take = [&](int Wanted) {
    return take(Column, [&](const Operand &Own) {
      const bool WaitsForLink =
          Plan.Streams && Sign > 0 && Own.V && Own.V->getType()->isIntegerTy(1);
      return Own.Sign == Wanted && !WaitsForLink &&
             isAvailable(Column, Own, IsFirst);
    });
  };
  return {Column, Take(1), Take(Sign)};
}

/// Adds links for as long as there is a carry, and a use for it.
void ChainBuilder::extend(std::vector<Link> &Chain, int Sign, Exact Carry) {
  const auto MayCarry = [&](const Link &Own) {
    const Exact Most = Carry + (Own.B ? Own.B->Max : 0);
    return Sign < 0 ? Most > 0 : Most + (Own.A ? Own.A->Max : 0) >= Words.Base;
  };
  for (const Link &Own : Chain)
    Carry = MayCarry(Own);
  while (const std::optional<WordId> Next = above(Chain.back().Column)) {
    std::vector<Operand> &Left = Piles.at(*Next).Operands;
    const std::vector<Operand> Before = Left;
    const Link Own = Carry ? planLink(*Next, Sign, /*IsFirst=*/false) : Link();
    // A chain that passes through a column only for its carry's sake is wasted
    // where a later one can take that carry along.
    if (!Own.B && (!Own.A || (MayCarry(Own) && any_of(Left, [&](const auto &T) {
                                return !T.V && T.Sign == Sign;
                              })))) {
      Left = Before;
      return;
    }
    Chain.push_back(Own);
    Carry = MayCarry(Own);
  }
}

/// Leaves each link's word at the end of its column's operands.
void ChainBuilder::write(const std::vector<Link> &Chain, int Sign,
                         const std::optional<Operand> &CarryIn,
                         bool MayCarryOut) {
  for (const Link &Own : Chain)
    ++Piles.at(Own.Column).Busy;
  for (const Link &Own : Chain)
    for (const std::optional<Operand> &Term : {Own.A, Own.B})
      if (Term && !Term->V)
        prepare(Term->Pending);
  Value *Carry = valueOf(CarryIn);
  for (const Link &Own : Chain) {
    const Exact Rest = (Own.B ? Own.B->Max : 0) + (Carry != nullptr);
    const Exact Most = Rest + (Own.A ? Own.A->Max : 0);
    const bool Wraps = Sign < 0 ? Rest > 0 : Most >= Words.Base;
    const bool CarriesOut = Wraps && Code.Sums.at(Own.Column).Above &&
                            (MayCarryOut || &Own != &Chain.back());
    Value *A = valueOf(Own.A);
    Value *B = valueOf(Own.B);
    if (const auto *Origin = dyn_cast<Instruction>(Words[Own.Column].Source))
      Out.SetCurrentDebugLocation(Origin->getDebugLoc());
    if (Sign > 0 && !A)
      std::swap(A, B);
    if (B || Carry || !A)
      std::tie(A, Carry) =
          Out.link(Sign, A, B, Carry, CarriesOut, Plan.Streams);
    Pile &There = Piles.at(Own.Column);
    There.Operands.push_back({A, 0, 1, Wraps ? Words.Base - 1 : Most});
    --There.Busy;
  }
  if (const Column &Last = Code.Sums.at(Chain.back().Column); Carry)
    Piles.at(*Last.Above)
        .Operands.push_back({Carry, 0, Sign * Last.CarrySign, 1});
}

void ChainBuilder::addChain(WordId Column) {
  const auto Count = [&](int Sign) {
    return std::ranges::count(Piles.at(Column).Operands, Sign, &Operand::Sign);
  };
  const int Sign = Count(1) > 1 ? 1 : -1;
  const std::optional<Operand> CarryIn = take(Column, [&](const Operand &Own) {
    return Own.Sign == Sign && Own.isBit() &&
           (Count(Sign) > 1 + (Sign > 0) ||
            (Own.V && Own.V->getType()->isIntegerTy(1)));
  });
  std::vector Chain{planLink(Column, Sign, /*IsFirst=*/true)};
  if (!Plan.Streams)
    extend(Chain, Sign, CarryIn.has_value());
  write(Chain, Sign, CarryIn);
}

} // namespace optsched

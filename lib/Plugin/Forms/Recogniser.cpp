//===- Recogniser.cpp - From instructions to words ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Forms/Recogniser.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace PatternMatch;

namespace optsched {

/// A product takes time by the square of this.
constexpr unsigned MaxBits = 2048;

static unsigned widthOf(const Value *V) {
  return V->getType()->getIntegerBitWidth();
}

static bool isSmallInteger(const Value *V) {
  return V->getType()->isIntegerTy() && widthOf(V) <= MaxBits;
}

Recogniser::Recogniser(ArrayRef<Instruction *> Code, unsigned WordBits,
                       const PhiSet &BitPhis)
    : Words(WordBits), Layout(Code.front()->getModule()->getDataLayout()),
      BitPhis(BitPhis) {
  for (Instruction *I : Code) {
    Words.Current = I;
    if (Maybe Own =
            isSmallInteger(I) && all_of(I->operand_values(),
                                        [&](const Value *V) {
                                          return isSmallInteger(V) ||
                                                 !V->getType()->isIntegerTy();
                                        })
                ? lift(*I)
                : std::nullopt)
      Lifted[I] = std::move(*Own);
  }
}

unsigned Recogniser::limbCount(const Value *V) const {
  return divideCeil(widthOf(V), Words.Bits);
}

Limbs Recogniser::limbsOf(Value *V) {
  if (const auto It = Lifted.find(V); It != Lifted.end())
    return It->second;
  Limbs Own;
  // A loop's invariants are widened before it.
  if (auto *Cast = dyn_cast<ZExtInst>(V);
      Cast && widthOf(Cast->getOperand(0)) == Words.Bits) {
    Own = limbsOf(Cast->getOperand(0));
    Own.resize(limbCount(V), Words.constant(0));
    return Own;
  }
  const APInt Most =
      (BitPhis.contains(V) ? APInt(1, 1)
                           : computeKnownBits(V, Layout).getMaxValue())
          .zext(limbCount(V) * Words.Bits);
  for (unsigned I = 0; I < limbCount(V); ++I) {
    const uint64_t Max =
        Most.extractBitsAsZExtValue(Words.Bits, I * Words.Bits);
    Own.push_back(isa<ConstantInt>(V) ? Words.constant(Max)
                                      : Words.input(V, I, Max));
  }
  return Own;
}

Recogniser::Maybe Recogniser::extended(Value *V, bool IsSigned) {
  Limbs Own = limbsOf(V);
  const unsigned Used = (widthOf(V) - 1) % Words.Bits + 1;
  if (Used == Words.Bits ||
      Words[Own.back()].Bounds.Max < Exact(1) << (Used - IsSigned))
    return Own;
  const std::optional<WordId> Top =
      Words.mapBit(Own.back(), [&](uint64_t Number) -> uint64_t {
        return IsSigned ? SignExtend64(Number, Used)
                        : Number & maskTrailingOnes<uint64_t>(Used);
      });
  if (!Top)
    return std::nullopt;
  Own.back() = *Top;
  return Own;
}

std::pair<Limbs, WordSum> Recogniser::add(const Limbs &A, const Limbs &B,
                                          int Sign, WordSum Carry) {
  Limbs Sum;
  for (const auto [X, Y] : zip(A, B))
    std::tie(Sum.emplace_back(), Carry) =
        Words.split(Carry.add(WordSum::of(X)).add(WordSum::of(Y), Sign));
  return {Sum, Carry};
}

Limbs Recogniser::multiply(const Limbs &A, const Limbs &B) {
  std::vector<WordSum> Columns(A.size() + 1);
  for (size_t I = 0; I < A.size(); ++I)
    for (size_t J = 0; I + J < A.size(); ++J) {
      const auto [Low, High] = Words.multiply(A[J], B[I]);
      Columns[I + J].add(Low);
      Columns[I + J + 1].add(High);
    }
  Limbs Product;
  WordSum Carry;
  for (const WordSum &Column : drop_end(Columns))
    std::tie(Product.emplace_back(), Carry) = Words.split(Column + Carry);
  return Product;
}

WordId Recogniser::isBelow(const Limbs &A, const Limbs &B) {
  WordSum Carry;
  for (const auto [X, Y] : zip(A, B))
    Carry = Words.carryOfComparison(Carry + WordSum::of(X) - WordSum::of(Y));
  return Words.low(WordSum() - Carry);
}

WordId Recogniser::negated(WordId Bit) {
  return Words.low(WordSum::constant(1) - WordSum::of(Bit));
}

Recogniser::Maybe Recogniser::liftCast(CastInst &Cast) {
  Value *From = Cast.getOperand(0);
  Maybe Own = isa<TruncInst>(Cast) ? limbsOf(From)
                                   : extended(From, isa<SExtInst>(Cast));
  if (!Own)
    return std::nullopt;
  const std::optional<WordId> Fill =
      isa<SExtInst>(Cast) && limbCount(&Cast) > Own->size()
          ? Words.signOf(Own->back())
          : Words.constant(0);
  if (!Fill)
    return std::nullopt;
  Own->resize(limbCount(&Cast), *Fill);
  return Own;
}

Recogniser::Maybe Recogniser::liftShift(Instruction &I) {
  const APInt *Amount;
  if (!match(I.getOperand(1), m_APInt(Amount)) || Amount->uge(widthOf(&I)))
    return std::nullopt;
  const unsigned Whole = Amount->getZExtValue() / Words.Bits;
  const unsigned Part = Amount->getZExtValue() % Words.Bits;
  if (I.getOpcode() == Instruction::Shl) {
    Limbs Own = limbsOf(I.getOperand(0));
    Own.insert(Own.begin(), Whole, Words.constant(0));
    Own.pop_back_n(Whole);
    return Part ? Maybe() : Own;
  }
  const bool IsSigned = I.getOpcode() == Instruction::AShr;
  Maybe Own = extended(I.getOperand(0), IsSigned);
  if (!Own)
    return std::nullopt;
  const std::optional<WordId> Fill =
      IsSigned ? Words.signOf(Own->back()) : Words.constant(0);
  if (!Fill || (Part && Whole + 1 < Own->size()))
    return std::nullopt;
  const std::optional<WordId> Top =
      !Part ? Own->back()
      : IsSigned && Part + 1 == Words.Bits
          ? Fill
          : Words.mapBit(Own->back(), [&](uint64_t Number) -> uint64_t {
              return IsSigned ? SignExtend64(Number, Words.Bits) >> Part
                              : Number >> Part;
            });
  if (!Top)
    return std::nullopt;
  Own->back() = *Top;
  Own->erase(Own->begin(), Own->begin() + Whole);
  Own->append(Whole, *Fill);
  return Own;
}

/// LLVM writes the borrow of (a - b) - bit as a == b && bit.
std::optional<WordId> Recogniser::borrowIfEqual(Value *Equal, WordId Bit) {
  const auto *Compare = dyn_cast<ICmpInst>(Equal);
  if (!Compare || Compare->getPredicate() != ICmpInst::ICMP_EQ ||
      !Compare->getOperand(0)->getType()->isIntegerTy(Words.Bits))
    return std::nullopt;
  WordSum Difference = WordSum::of(limbsOf(Compare->getOperand(0))[0]) -
                       WordSum::of(limbsOf(Compare->getOperand(1))[0]);
  if (match(Compare->getOperand(1), m_AllOnes()) ||
      Words.isKnown(WordSum() - Difference))
    Difference = WordSum() - Difference;
  return isBelow({Words.low(Difference)}, {Bit});
}

Recogniser::Maybe Recogniser::liftLogic(unsigned Opcode, Value *A, Value *B) {
  const bool IsAnd = Opcode == Instruction::And;
  const auto Combine = [&](WordId X, WordId Y) -> std::optional<WordId> {
    if (Words.constantOf(X))
      std::swap(X, Y);
    if (const std::optional<uint64_t> Mask = Words.constantOf(Y)) {
      const bool IsFull = *Mask == Words.Base - 1;
      if (!*Mask || (IsFull && Opcode != Instruction::Xor))
        return IsFull == IsAnd ? X : Y;
      if (IsFull)
        return Words.low(WordSum::of(Y) - WordSum::of(X));
      return Words.mapBit(X, [&](uint64_t Number) {
        return IsAnd                       ? Number & *Mask
               : Opcode == Instruction::Or ? Number | *Mask
                                           : Number ^ *Mask;
      });
    }
    if (!Words.isBit(X) || !Words.isBit(Y))
      return std::nullopt;
    // Two carries that exclude each other, or the negations of two.
    const WordSum Both = WordSum::of(X) + WordSum::of(Y);
    if (IsAnd ? Words.bounds(Both).Min > 0 : Words.bounds(Both).Max < 2)
      return Words.low(Both - WordSum::constant(IsAnd));
    const auto First = IsAnd ? borrowIfEqual(A, Y) : std::nullopt;
    return IsAnd && !First ? borrowIfEqual(B, X) : First;
  };
  const Limbs Left = extended(A).value_or(limbsOf(A));
  const Limbs Right = extended(B).value_or(limbsOf(B));
  Limbs Own;
  for (const auto [X, Y] : zip(Left, Right)) {
    const std::optional<WordId> Limb = Combine(X, Y);
    // LLVM does it on a double word where only one word of that is read.
    if (!Limb && Left.size() == 1)
      return std::nullopt;
    Own.push_back(Limb ? *Limb : Words.logic(Opcode, X, Y));
  }
  return Own;
}

Recogniser::Maybe Recogniser::liftComparison(ICmpInst &Compare) {
  Value *Left = Compare.getOperand(0);
  Value *Right = Compare.getOperand(1);
  if (!Left->getType()->isIntegerTy())
    return std::nullopt;
  Maybe A = extended(Left, Compare.isSigned());
  Maybe B = extended(Right, Compare.isSigned());
  if (!A || !B)
    return std::nullopt;
  const ICmpInst::Predicate Test = Compare.getPredicate();
  if (bool IfNegative; Compare.isSigned()) {
    const APInt *Limit;
    const std::optional<WordId> Sign =
        match(Right, m_APInt(Limit)) &&
                ((IfNegative = Test == ICmpInst::ICMP_SLT && Limit->isZero()) ||
                 (Test == ICmpInst::ICMP_SGT && Limit->isAllOnes()))
            ? Words.signOf(A->back())
            : std::nullopt;
    if (!Sign)
      return std::nullopt;
    return Limbs{*Words.mapBit(
        *Sign, [&](uint64_t Mask) { return (Mask != 0) == IfNegative; })};
  }
  if (Compare.isEquality()) {
    if (!match(Right, m_Zero()))
      return std::nullopt;
    const bool IfZero = Test == ICmpInst::ICMP_EQ;
    // Only one word may be set, so that no chain is spent on the others.
    erase_if(*A, [&](WordId Id) { return Words.constantOf(Id) == 0U; });
    if (A->size() != 1)
      return std::nullopt;
    if (const std::optional<WordId> Bit = Words.mapBit(
            A->front(), [&](uint64_t Number) { return !Number == IfZero; }))
      return Limbs{*Bit};
    // Either a sum with a bit has wrapped, or a negation borrows.
    const WordId IsZero = Words.isKnown(WordSum() - WordSum::of(A->front()))
                              ? negated(isBelow({Words.constant(0)}, *A))
                              : isBelow(*A, {Words.constant(1)});
    return Limbs{IfZero ? IsZero : negated(IsZero)};
  }
  if (Test == ICmpInst::ICMP_UGT || Test == ICmpInst::ICMP_ULE)
    std::swap(A, B);
  const WordId Below = isBelow(*A, *B);
  return Limbs{Compare.isStrictPredicate() ? Below : negated(Below)};
}

Recogniser::Maybe Recogniser::liftSelect(SelectInst &Select) {
  Value *A;
  Value *B;
  if (match(&Select, m_LogicalOr(m_Value(A), m_Value(B))))
    return liftLogic(Instruction::Or, A, B);
  if (match(&Select, m_LogicalAnd(m_Value(A), m_Value(B))))
    return liftLogic(Instruction::And, A, B);
  const APInt *Yes;
  const APInt *No;
  if (limbCount(&Select) > 1 ||
      !match(&Select, m_Select(m_Value(A), m_APInt(Yes), m_APInt(No))))
    return std::nullopt;
  const std::optional<WordId> Own =
      Words.mapBit(limbsOf(A)[0], [&](uint64_t Bit) {
        return (Bit & 1 ? Yes : No)->getZExtValue();
      });
  return Own ? Limbs{*Own} : Maybe();
}

Recogniser::Maybe Recogniser::liftIntrinsic(ExtractValueInst &Part) {
  const auto *Call = dyn_cast<IntrinsicInst>(Part.getAggregateOperand());
  const Intrinsic::ID Id = Call ? Call->getIntrinsicID() : 0;
  const int Sign =
      is_contained({Intrinsic::x86_addcarry_32, Intrinsic::x86_addcarry_64},
                   Id) ||
              Id == Intrinsic::uadd_with_overflow
          ? 1
      : is_contained({Intrinsic::x86_subborrow_32, Intrinsic::x86_subborrow_64},
                     Id) ||
              Id == Intrinsic::usub_with_overflow
          ? -1
          : 0;
  // Those of x86 take a carry first, and return theirs first.
  const bool TakesCarry = Sign && Call->arg_size() == 3;
  if (!Sign || widthOf(Call->getArgOperand(1)) % Words.Bits)
    return std::nullopt;
  WordSum Carry;
  if (TakesCarry) {
    const Maybe Byte = extended(Call->getArgOperand(0));
    if (!Byte)
      return std::nullopt;
    Carry.add(WordSum::of(Words.isBit(Byte->front())
                              ? Byte->front()
                              : isBelow({Words.constant(0)}, *Byte)),
              Sign);
  }
  const Limbs A = limbsOf(Call->getArgOperand(TakesCarry));
  const Limbs B = limbsOf(Call->getArgOperand(TakesCarry + 1));
  const auto [Sum, Out] = add(A, B, Sign, Carry);
  return Part.getIndices()[0] == TakesCarry
             ? Sum
             : Limbs{Words.low(WordSum().add(Out, Sign))};
}

Recogniser::Maybe Recogniser::lift(Instruction &I) {
  const bool IsNarrow = widthOf(&I) < Words.Bits;
  switch (I.getOpcode()) {
  case Instruction::ZExt:
  case Instruction::SExt:
  case Instruction::Trunc:
    return liftCast(cast<CastInst>(I));
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::Mul: {
    const Limbs A = limbsOf(I.getOperand(0));
    const Limbs B = limbsOf(I.getOperand(1));
    if (I.getOpcode() == Instruction::Mul)
      // A signed product is one instruction, but three products of words.
      return IsNarrow || (A.size() > 1 &&
                          any_of(I.operands(),
                                 [](Value *V) { return isa<SExtInst>(V); }))
                 ? Maybe()
                 : multiply(A, B);
    // Narrow arithmetic matters only where it is on carries.
    if (IsNarrow && !(Words.signOf(A[0]) && Words.signOf(B[0]) &&
                      (Lifted.contains(I.getOperand(0)) ||
                       Lifted.contains(I.getOperand(1)))))
      return std::nullopt;
    return add(A, B, I.getOpcode() == Instruction::Add ? 1 : -1).first;
  }
  case Instruction::Shl:
  case Instruction::LShr:
  case Instruction::AShr:
    return liftShift(I);
  case Instruction::And:
  case Instruction::Or:
  case Instruction::Xor:
    return liftLogic(I.getOpcode(), I.getOperand(0), I.getOperand(1));
  case Instruction::ICmp:
    return liftComparison(cast<ICmpInst>(I));
  case Instruction::Select:
    return liftSelect(cast<SelectInst>(I));
  case Instruction::ExtractValue:
    return liftIntrinsic(cast<ExtractValueInst>(I));
  default:
    return std::nullopt;
  }
}

} // namespace optsched

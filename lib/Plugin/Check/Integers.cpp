//===- Integers.cpp - What LLVM's integer instructions compute ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Check/Integers.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace PatternMatch;

namespace optsched {

static unsigned bitsIn(const Value *V) {
  return V->getType()->getIntegerBitWidth();
}

Integers::Integers(const ValuePairs &Originals, const PhiSet &BitPhis,
                   const DataLayout &Layout, unsigned WordBits,
                   unsigned FractionBits)
    : Originals(Originals), BitPhis(BitPhis), Layout(Layout),
      WordBits(WordBits), Math(WordBits, FractionBits) {
  for (const auto &[New, Old] : Originals)
    Kept.insert(Old);
}

const Digits &Integers::digitsOf(const Value *V) {
  if (const Value *Old = Originals.lookup(V))
    V = Old;
  if (const auto It = Known.find(V); It != Known.end())
    return It->second;
  // What both versions have is mostly best left unknown.
  const auto *I = dyn_cast<Instruction>(V);
  if (I && (OnlyBlock ? I->getParent() == OnlyBlock
                      : !Kept.contains(I) || isa<ZExtInst, ICmpInst>(I)))
    if (Maybe Own = evaluate(*I))
      return Known[V] = std::move(*Own);
  Digits &Own = Known[V];
  const APInt Most = BitPhis.contains(V)
                         ? APInt(bitsIn(V), 1)
                         : computeKnownBits(V, Layout).getMaxValue();
  for (unsigned Low = 0; Low < bitsIn(V); Low += WordBits) {
    const uint64_t Max =
        Most.extractBitsAsZExtValue(std::min(WordBits, bitsIn(V) - Low), Low);
    Own.push_back(isa<ConstantInt>(V) ? Math.constant(Max) : Math.unknown(Max));
  }
  return Own;
}

bool Integers::isBit(const Value *V) && {
  if (const auto *I = dyn_cast<Instruction>(V))
    OnlyBlock = I->getParent();
  const Digits &Own = digitsOf(V);
  return Own[0].Max <= 1 && none_of(drop_begin(Own), [](const Quantity &Digit) {
           return Digit.Max;
         });
}

bool Integers::areEqual(const Value *A, const Value *B) {
  const Digits &Old = digitsOf(A);
  return all_of(zip(Old, digitsOf(B)), [&](const auto &Pair) {
    return Math.areEqual(std::get<0>(Pair), std::get<1>(Pair));
  });
}

std::pair<Digits, Quantity> Integers::settle(Digits Columns, unsigned Width,
                                             bool NeverWraps) {
  Columns.resize(divideCeil(Width, WordBits));
  Quantity Carry;
  for (const auto [I, Digit] : enumerate(Columns)) {
    const unsigned Bits = std::min<unsigned>(WordBits, Width - I * WordBits);
    Quantity Sum = Math.add(Digit, Carry);
    if (NeverWraps && I + 1 == Columns.size())
      Sum.Max = std::min<__int128_t>(Sum.Max, maskTrailingOnes<uint64_t>(Bits));
    std::tie(Digit, Carry) = Math.divide(Sum, Bits);
  }
  return {Columns, Carry};
}

Digits Integers::combine(const Digits &A, const Digits &B, int Sign) {
  Digits Columns;
  for (const auto [X, Y] : zip(A, B))
    Columns.push_back(Math.add(X, Y, Sign));
  return Columns;
}

Quantity Integers::isBelow(const Digits &A, const Digits &B) {
  return Math.add({}, settle(combine(A, B, -1), A.size() * WordBits).second,
                  -1);
}

Quantity Integers::signOf(const Value *V) {
  const unsigned Lower = (bitsIn(V) - 1) % WordBits;
  return Lower ? Math.divide(digitsOf(V).back(), Lower).second
               : digitsOf(V).back();
}

Digits Integers::widened(const Value *V, size_t Count, bool IsSigned) {
  Digits Own = digitsOf(V);
  const Quantity Sign = IsSigned ? signOf(V) : Quantity();
  const uint64_t Full = maskTrailingOnes<uint64_t>(WordBits);
  const unsigned Used = (bitsIn(V) - 1) % WordBits + 1;
  Own.back() =
      Math.add(Own.back(), Sign, Full & ~maskTrailingOnes<uint64_t>(Used));
  Own.resize(Count, choose(Sign, Full, 0));
  return Own;
}

Quantity Integers::choose(const Quantity &Bit, uint64_t IfSet,
                          uint64_t IfClear) {
  return Math.add(Math.constant(IfClear), Bit, __int128_t{IfSet} - IfClear);
}

Integers::Maybe Integers::evaluateShift(const Instruction &I) {
  const APInt *Amount;
  if (!match(I.getOperand(1), m_APInt(Amount)) || Amount->uge(bitsIn(&I)))
    return std::nullopt;
  const size_t Count = divideCeil(bitsIn(&I), WordBits);
  const unsigned Whole = Amount->getZExtValue() / WordBits;
  const unsigned Part = Amount->getZExtValue() % WordBits;
  Digits Own = widened(I.getOperand(0), Count + Whole + 1,
                       I.getOpcode() == Instruction::AShr);
  if (I.getOpcode() == Instruction::Shl) {
    Own.insert(Own.begin(), Whole, Quantity());
    return Part ? Maybe() : settle(Own, bitsIn(&I)).first;
  }
  Own.erase(Own.begin(), Own.begin() + Whole);
  for (size_t D = 0; Part && D < Count; ++D)
    Own[D] = Math.add(Math.divide(Own[D], Part).second,
                      Math.divide(Own[D + 1], Part).first,
                      __int128_t{1} << (WordBits - Part));
  return settle(Own, bitsIn(&I)).first;
}

/// a == b and a bit are both set just if the word a - b is below the bit. So is
/// b - a, and the one that the function computes anyway is the useful one.
std::optional<Quantity> Integers::bothIfEqual(const Value *Test,
                                              const Quantity &Bit) {
  const auto *Compare = dyn_cast<ICmpInst>(Test);
  if (!Compare || Compare->getPredicate() != ICmpInst::ICMP_EQ ||
      !Compare->getOperand(0)->getType()->isIntegerTy(WordBits))
    return std::nullopt;
  const Quantity A = digitsOf(Compare->getOperand(0))[0];
  const Quantity B = digitsOf(Compare->getOperand(1))[0];
  const bool Swaps = match(Compare->getOperand(1), m_AllOnes()) ||
                     (B.Max && Math.hasDivided(Math.add(B, A, -1)));
  const Quantity Difference = Swaps ? Math.add(B, A, -1) : Math.add(A, B, -1);
  return isBelow({Math.divide(Difference, WordBits).first}, {Bit});
}

/// If \p First and \p Second are the carries of x + y and of that sum plus z,
/// returns z. Likewise for borrows.
static const Value *thirdTerm(const Value *First, const Value *Second) {
  const WithOverflowInst *Inner;
  const WithOverflowInst *Outer;
  return match(First, m_ExtractValue<1>(m_WithOverflowInst(Inner))) &&
                 match(Second, m_ExtractValue<1>(m_WithOverflowInst(Outer))) &&
                 Inner->getIntrinsicID() == Outer->getIntrinsicID() &&
                 !Inner->isSigned() &&
                 Inner->getBinaryOp() != Instruction::Mul &&
                 match(Outer->getLHS(), m_ExtractValue<0>(m_Specific(Inner)))
             ? Outer->getRHS()
             : nullptr;
}

Digits Integers::evaluateLogic(unsigned Opcode, const Value *A,
                               const Value *B) {
  const bool IsAnd = Opcode == Instruction::And;
  const bool IsOr = Opcode == Instruction::Or;
  const auto Combine = [&](Quantity X, Quantity Y) -> std::optional<Quantity> {
    if (X.Min == X.Max)
      std::swap(X, Y);
    if (const auto Mask = static_cast<uint64_t>(Y.Min); Y.Min == Y.Max) {
      const auto Apply = [&](uint64_t Number) {
        return IsAnd ? Number & Mask : IsOr ? Number | Mask : Number ^ Mask;
      };
      if (X.Max - X.Min <= 1)
        return choose(Math.add(X, Math.constant(-X.Min)), Apply(X.Max),
                      Apply(X.Min));
      if (!Mask)
        return IsAnd ? Y : X;
      if (!isMask_64(Mask))
        return std::nullopt;
      const Quantity Low = Math.divide(X, popcount(Mask)).first;
      return IsAnd ? Low
                   : Math.tightened(Math.add(Math.add(X, Y), Low, IsOr - 2));
    }
    if (X.Max > 1 || Y.Max > 1)
      return std::nullopt;
    Quantity Sum = Math.tightened(Math.add(X, Y));
    // Two words and a bit cannot carry twice.
    if (const Value *Third = thirdTerm(A, B);
        Third && bitsIn(Third) <= WordBits && digitsOf(Third)[0].Max <= 1)
      Sum.Max = std::min<__int128_t>(Sum.Max, 1);
    if (!IsAnd)
      return Sum.Max <= 1 ? std::optional(Sum) : std::nullopt;
    if (Sum.Min >= 1)
      return Math.add(Sum, Math.constant(-1));
    const std::optional<Quantity> Both = bothIfEqual(A, Y);
    return Both ? Both : bothIfEqual(B, X);
  };
  Digits Own = digitsOf(A);
  for (auto [Digit, Other] : zip(Own, digitsOf(B))) {
    const std::optional<Quantity> Made = Combine(Digit, Other);
    Digit = Made ? *Made : Math.opaque(Opcode, Digit, Other);
  }
  return settle(Own, bitsIn(A)).first;
}

Integers::Maybe Integers::evaluateComparison(const ICmpInst &Compare) {
  const Value *Left = Compare.getOperand(0);
  const Value *Right = Compare.getOperand(1);
  if (!Left->getType()->isIntegerTy())
    return std::nullopt;
  const auto Answer = [&](const Quantity &Bit, bool Holds) {
    return Digits{choose(Bit, Holds, !Holds)};
  };
  const ICmpInst::Predicate Test = Compare.getPredicate();
  if ((Test == ICmpInst::ICMP_SLT && match(Right, m_Zero())) ||
      (Test == ICmpInst::ICMP_SGT && match(Right, m_AllOnes())))
    return Answer(signOf(Left), Test == ICmpInst::ICMP_SLT);
  if (Compare.isEquality() && isa<ConstantInt>(Right) &&
      cast<ConstantInt>(Right)->isZero()) {
    Digits Own = digitsOf(Left);
    erase_if(Own, [](const Quantity &Digit) { return !Digit.Max; });
    return Answer(isBelow(Digits(Own.size()), Own), Test == ICmpInst::ICMP_NE);
  }
  if (!Compare.isUnsigned())
    return std::nullopt;
  if (Test == ICmpInst::ICMP_UGT || Test == ICmpInst::ICMP_ULE)
    std::swap(Left, Right);
  const Digits &Lesser = digitsOf(Left);
  return Answer(isBelow(Lesser, digitsOf(Right)), Compare.isStrictPredicate());
}

Integers::Maybe Integers::evaluateCarrying(const ExtractValueInst &Part) {
  const auto *Call = dyn_cast<IntrinsicInst>(Part.getAggregateOperand());
  int Sign = 1;
  switch (Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic) {
  case Intrinsic::usub_with_overflow:
  case Intrinsic::x86_subborrow_32:
  case Intrinsic::x86_subborrow_64:
    Sign = -1;
    break;
  case Intrinsic::uadd_with_overflow:
  case Intrinsic::x86_addcarry_32:
  case Intrinsic::x86_addcarry_64:
    break;
  default:
    return std::nullopt;
  }
  const unsigned First = Call->arg_size() - 2;
  const Digits &A = digitsOf(Call->getArgOperand(First));
  Digits Columns = combine(A, digitsOf(Call->getArgOperand(First + 1)), Sign);
  if (First) {
    const Quantity Byte = digitsOf(Call->getArgOperand(0))[0];
    Columns[0] = Math.add(
        Columns[0], Byte.Max > 1 ? isBelow({Quantity()}, {Byte}) : Byte, Sign);
  }
  const auto [Sum, Carry] = settle(Columns, bitsIn(Call->getArgOperand(1)));
  return Part.getIndices()[0] == First ? Sum
                                       : Digits{Math.add({}, Carry, Sign)};
}

/// In twice its width, as if the last few sums and products did not wrap. That
/// shows that a * b + c + d fits in two words, which no bound on a word does.
static APInt mostOf(const Value *V, const DataLayout &Layout, int Depth = 3) {
  const Value *A;
  const Value *B;
  if (Depth && match(V, m_Add(m_Value(A), m_Value(B))))
    return mostOf(A, Layout, Depth - 1).uadd_sat(mostOf(B, Layout, Depth - 1));
  if (Depth && match(V, m_Mul(m_Value(A), m_Value(B))))
    return mostOf(A, Layout, 0) * mostOf(B, Layout, 0);
  return computeKnownBits(V, Layout).getMaxValue().zext(2 * bitsIn(V));
}

Integers::Maybe Integers::evaluate(const Instruction &I) {
  const unsigned Width = bitsIn(&I);
  const size_t Count = divideCeil(Width, WordBits);
  const Value *A;
  const Value *B;
  const APInt *Yes;
  const APInt *No;
  if (match(&I, m_Freeze(m_Value(A))))
    return digitsOf(A);
  if (match(&I, m_ZExt(m_Value(A))))
    return widened(A, Count, false);
  if (match(&I, m_SExt(m_Value(A))))
    return settle(widened(A, Count, true), Width).first;
  if (match(&I, m_Trunc(m_Value(A)))) {
    Digits Own = digitsOf(A);
    Own.resize(Count);
    if (Width % WordBits)
      Own.back() = Math.divide(Own.back(), Width % WordBits).first;
    return Own;
  }
  if (match(&I, m_Add(m_Value(A), m_Value(B))) ||
      match(&I, m_Sub(m_Value(A), m_Value(B)))) {
    const Digits &Left = digitsOf(A);
    const int Sign = I.getOpcode() == Instruction::Add ? 1 : -1;
    return settle(combine(Left, digitsOf(B), Sign), Width,
                  Count == 2 && Sign > 0 && mostOf(&I, Layout).isIntN(Width))
        .first;
  }
  if (match(&I, m_Mul(m_Value(A), m_Value(B)))) {
    const Digits &Left = digitsOf(A);
    const Digits &Right = digitsOf(B);
    Digits Columns(Count + 1);
    for (size_t X = 0; X < Count; ++X)
      for (size_t Y = 0; X + Y < Count; ++Y) {
        const auto [Low, High] = Math.multiply(Left[X], Right[Y]);
        Columns[X + Y] = Math.add(std::move(Columns[X + Y]), Low);
        Columns[X + Y + 1] = Math.add(std::move(Columns[X + Y + 1]), High);
      }
    return settle(Columns, Width).first;
  }
  if (I.isShift())
    return evaluateShift(I);
  if (I.isBitwiseLogicOp())
    return evaluateLogic(I.getOpcode(), I.getOperand(0), I.getOperand(1));
  if (Count == 1 && match(&I, m_Select(m_Value(A), m_APInt(Yes), m_APInt(No))))
    return Digits{
        choose(digitsOf(A)[0], Yes->getZExtValue(), No->getZExtValue())};
  if (Width == 1 && match(&I, m_Select(m_Value(A), m_One(), m_Value(B))))
    return evaluateLogic(Instruction::Or, A, B);
  if (Width == 1 && match(&I, m_Select(m_Value(A), m_Value(B), m_Zero())))
    return evaluateLogic(Instruction::And, A, B);
  if (const auto *Compare = dyn_cast<ICmpInst>(&I))
    return evaluateComparison(*Compare);
  if (const auto *Part = dyn_cast<ExtractValueInst>(&I))
    return evaluateCarrying(*Part);
  return std::nullopt;
}

} // namespace optsched

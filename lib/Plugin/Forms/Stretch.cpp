//===- Stretch.cpp - Code whose sums are rebuilt together -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Forms/Stretch.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace optsched {

/// Longer spans are cut, which bounds recursion and all that is quadratic.
constexpr size_t MaxSpanSize = 8000;
constexpr unsigned MaxProducts = 300;

static bool hasEffect(const Instruction &I) {
  return (I.mayHaveSideEffects() && !isPureAssembly(I)) || I.isIntDivRem();
}

static bool isBarrier(const Instruction &I) {
  if (const auto *Load = dyn_cast<LoadInst>(&I))
    return !Load->isSimple();
  if (const auto *Store = dyn_cast<StoreInst>(&I))
    return !Store->isSimple();
  return I.isTerminator() || I.isEHPad() || isa<PHINode, AllocaInst>(I) ||
         (!isAssumeLikeIntrinsic(&I) && !isPureAssembly(I) &&
          (I.mayHaveSideEffects() || I.mayReadFromMemory()));
}

static bool suggestsCarry(const Instruction &I, unsigned WordBits) {
  if (const auto *Compare = dyn_cast<ICmpInst>(&I))
    return Compare->isUnsigned() && !isa<Constant>(I.getOperand(1)) &&
           I.getOperand(0)->getType()->isIntegerTy(WordBits) &&
           none_of(I.users(), [](const User *U) { return isa<BranchInst>(U); });
  return (isa<IntrinsicInst>(I) && I.getType()->isStructTy()) ||
         (is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul},
                       I.getOpcode()) &&
          I.getType()->isIntegerTy() &&
          I.getType()->getIntegerBitWidth() > WordBits);
}

std::vector<Span> spansWithCarries(Function &F, unsigned WordBits) {
  std::vector<Span> Found;
  std::vector<Instruction *> Code;
  bool HasCarry = false;
  for (BasicBlock &Block : F)
    for (Instruction &I : Block) {
      if (isa<DbgInfoIntrinsic>(I))
        continue;
      if (!isBarrier(I) && Code.size() < MaxSpanSize) {
        Code.push_back(&I);
        HasCarry |= suggestsCarry(I, WordBits);
        continue;
      }
      if (std::exchange(HasCarry, false))
        Found.push_back({Code, &I});
      Code.clear();
    }
  return Found;
}

PhiSet findCarryPhis(const Function &F, ArrayRef<Span> Spans,
                     unsigned WordBits) {
  return findBitPhis(F, [&](const PhiSet &Assumed) {
    PhiSet Bits = Assumed;
    for (const Span &Where : Spans) {
      const Recogniser Known(Where.Code, WordBits, Assumed);
      for (const auto &[V, Parts] : Known.Lifted)
        if (Known.Words.isBit(Parts[0]) &&
            all_of(drop_begin(Parts),
                   [&](WordId Id) { return Known.Words.constantOf(Id) == 0U; }))
          Bits.insert(V);
    }
    return [Bits, &F](const Value *V) {
      return Bits.contains(V) ||
             computeKnownBits(V, F.getParent()->getDataLayout())
                 .getMaxValue()
                 .ule(1);
    };
  });
}

Stretch::Stretch(Span Where, unsigned WordBits, const PhiSet &BitPhis)
    : Span(std::move(Where)), Known(Code, WordBits, BitPhis),
      Inside(Code.begin(), Code.end()) {
  for (Instruction *I : Code)
    if (hasEffect(*I) || any_of(I->users(), [&](const User *Reader) {
          return !Inside.contains(Reader);
        })) {
      Outputs.push_back(I);
      need(I);
    }
  Sums = stackColumns(Known.Words, Results);
}

bool Stretch::isRebuilt(const Value *V) const {
  const auto It = Known.Lifted.find(V);
  if (It == Known.Lifted.end())
    return false;
  // A plain comparison, such as a loop's test, is best left as it is.
  const WordTable &Words = Known.Words;
  return !isa<ICmpInst>(V) ||
         cast<ICmpInst>(V)->getOperand(0)->getType()->getIntegerBitWidth() >
             Words.Bits ||
         any_of(
             Words[It->second[0]].Of.Terms,
             [&](const auto &Term) { return Words[Term.first].Source != V; }) ||
         Words[It->second[0]].Source != V;
}

void Stretch::need(Value *V) {
  if (!Inside.contains(V) || !NeededValues.insert(V).second)
    return;
  if (!isRebuilt(V)) {
    for (Value *Operand : cast<Instruction>(V)->operands())
      need(Operand);
    return;
  }
  for (const WordId Id : Known.Lifted.at(V)) {
    Results.push_back(Id);
    need(Id);
  }
}

void Stretch::need(WordId Id) {
  const Word &Own = Known.Words[Id];
  if (!NeededWords.insert(Id).second)
    return;
  if (Own.Kind == Word::Input)
    need(Own.Source);
  else if (Own.Kind == Word::Carry || Own.Kind == Word::ProductHigh)
    need(Id - 1);
  else if (Own.hasFactors())
    for (const WordId Factor : Own.Factors)
      need(Factor);
  for (const auto &[Term, Factor] : Own.Of.Terms)
    need(Term);
}

/// Whether a column adds a bit from the last turn to two words, and carries.
bool Stretch::carriesRoundLoop() const {
  return any_of(Sums, [&](const auto &Entry) {
    const Column &Own = Entry.second;
    return Own.Above && Own.Sum.Terms.size() > 2 &&
           any_of(make_first_range(Own.Sum.Terms), [&](WordId Id) {
             return Known.Words.isBit(Id) &&
                    isa_and_nonnull<PHINode>(Known.Words[Id].Source);
           });
  });
}

bool Stretch::isWorthRebuilding() const {
  return productCount() <= MaxProducts &&
         (longestChain(Sums) >= (longestRow() ? 3 : 4) || carriesRoundLoop());
}

unsigned Stretch::productCount() const {
  return count_if(NeededWords, [&](WordId Id) {
    return Known.Words[Id].Kind == Word::ProductHigh;
  });
}

unsigned Stretch::longestRow() const {
  DenseMap<WordId, unsigned> Products;
  unsigned Longest = 0;
  for (const WordId Id : NeededWords)
    if (const Word &Own = Known.Words[Id]; Own.Kind == Word::ProductHigh)
      for (const WordId Factor : Own.Factors)
        Longest = std::max(Longest, ++Products[Factor]);
  return Longest;
}

void Stretch::orderAccesses(IrMemory &Memory) {
  std::vector<Instruction *> Effects;
  std::vector<std::pair<LoadInst *, size_t>> Loads;
  for (Instruction *I : Code)
    if (auto *Load = dyn_cast<LoadInst>(I); NeededValues.contains(Load)) {
      Loads.emplace_back(Load, Effects.size());
    } else if (hasEffect(*I)) {
      if (!Effects.empty())
        Predecessors[I].push_back(Effects.back());
      Effects.push_back(I);
    }
  // Effects keep their order, so the nearest one on each side is enough.
  for (const auto &Entry : Loads) {
    const auto Changes = [&](const Instruction *Effect) {
      return Memory.mayChange(*Effect, *Entry.first);
    };
    const auto Before = reverse(ArrayRef(Effects).take_front(Entry.second));
    const ArrayRef After = ArrayRef(Effects).drop_front(Entry.second);
    if (const auto It = find_if(Before, Changes); It != Before.end())
      Predecessors[Entry.first].push_back(*It);
    if (const auto *It = find_if(After, Changes); It != After.end())
      Predecessors[*It].push_back(Entry.first);
  }
}

} // namespace optsched

//===- Placement.cpp - Each instruction where it is first needed ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Forms/ChainBuilder.h"
#include "optsched/Support/Result.h"

using namespace llvm;

namespace optsched {

ChainBuilder::ChainBuilder(const Stretch &Code, const ChainPlan &Plan)
    : Code(Code), Words(Code.Known.Words), Plan(Plan),
      Out(Code.End, Words.Bits) {
  fillPiles();
}

void ChainBuilder::run() {
  for_each(Code.Outputs, [&](Instruction *I) { place(I); });
  std::vector<Instruction *> Dead;
  for (Instruction *I : Code.Code) {
    Value *Now = Placed.lookup(I);
    if (Now == I)
      continue;
    I->replaceAllUsesWith(Now ? Now : PoisonValue::get(I->getType()));
    Dead.push_back(I);
  }
  for (Instruction *I : Dead)
    I->eraseFromParent();
}

void ChainBuilder::place(Value *V) {
  if (!Code.Inside.contains(V))
    return;
  if (const auto [It, IsNew] = Placed.try_emplace(V); !IsNew)
    return invariant(It->second, "no instruction waits for itself");
  auto *I = cast<Instruction>(V);
  if (Code.isRebuilt(I)) {
    SmallVector<Value *> Parts;
    for (const WordId Id : Code.Known.Lifted.at(I))
      Parts.push_back(valueOf(Id));
    Value *Whole = Out.join(Parts, I->getType());
    // That keeps a store from folding into an adc.
    const bool IsStored = any_of(
        I->users(), [](const User *Reader) { return isa<StoreInst>(Reader); });
    Placed[V] = IsStored && !Out.AddsToMemory && isa<ExtractValueInst>(Whole)
                    ? Out.CreateFreeze(Whole)
                    : Whole;
    return;
  }
  for (Value *Operand : I->operands())
    place(Operand);
  for (Instruction *Earlier : Code.Predecessors.lookup(I))
    place(Earlier);
  Out.keep(*I);
  Placed[V] = I;
}

Value *ChainBuilder::valueOf(WordId Id) {
  if (Value *Known = Values.lookup(Id))
    return Known;
  const Word &Own = Words[Id];
  Value *Made = nullptr;
  if (Own.Kind == Word::Low) {
    Made = finish(Id);
  } else if (Own.Kind == Word::Input) {
    place(Own.Source);
    Made = Out.wordOf(Own.Source, Own.Index);
  } else if (Own.Kind == Word::Logic) {
    Value *A = valueOf(Own.Factors[0]);
    Made = Out.logic(Own.Index, A, valueOf(Own.Factors[1]));
  } else {
    const WordId Low = Id - (Own.Kind == Word::ProductHigh);
    Value *A = valueOf(Own.Factors[0]);
    Value *B = valueOf(Own.Factors[1]);
    // On x86 the first stays in a fixed register, all along its row.
    if (Swapped.contains(Low))
      std::swap(A, B);
    Out.SetCurrentDebugLocation(cast<Instruction>(Own.Source)->getDebugLoc());
    const auto Halves = Out.multiply(A, B, HighWords.contains(Low + 1));
    Values[Low] = Halves.first;
    Values[Low + 1] = Halves.second;
    return Values[Id];
  }
  return Values[Id] = Made;
}

Value *ChainBuilder::valueOf(const std::optional<Operand> &Own) {
  return !Own ? nullptr : Own->V ? Own->V : valueOf(Own->Pending);
}

/// Computes all of the word that might change the flags.
void ChainBuilder::prepare(WordId Id) {
  const bool IsWideProduct =
      HighWords.contains(Id + (Words[Id].Kind == Word::ProductLow));
  if (!IsWideProduct || !Out.MultipliesWithoutFlags) {
    valueOf(Id);
    return;
  }
  for (const WordId Factor : Words[Id].Factors)
    valueOf(Factor);
}

bool ChainBuilder::isReady(WordId Id) {
  Visited.clear();
  return !isBlocked(Id);
}

bool ChainBuilder::isBlocked(WordId Id) {
  const Word &Own = Words[Id];
  if (Values.lookup(Id) || !Visited.insert(&Own).second)
    return false;
  const auto Blocks = [&](WordId Other) { return isBlocked(Other); };
  if (Own.Kind == Word::Input)
    return isBlocked(Own.Source);
  if (Own.Kind != Word::Low)
    return any_of(Own.Factors, Blocks);
  const Pile &Left = Piles.at(Id);
  return Left.Busy ||
         (!Left.Result && (any_of(Code.Sums.at(Id).Below, Blocks) ||
                           any_of(Left.Operands, [&](const Operand &Term) {
                             return !Term.V && isBlocked(Term.Pending);
                           })));
}

bool ChainBuilder::isBlocked(const Value *V) {
  if (const auto It = Placed.find(V); It != Placed.end())
    return !It->second;
  if (!Code.Inside.contains(V) || !Visited.insert(V).second)
    return false;
  const auto Blocks = [&](const auto &Other) { return isBlocked(Other); };
  const auto *I = cast<Instruction>(V);
  return Code.isRebuilt(I) ? any_of(Code.Known.Lifted.at(I), Blocks)
                           : any_of(I->operand_values(), Blocks) ||
                                 any_of(Code.Predecessors.lookup(I), Blocks);
}

} // namespace optsched

//===- FormCheck.cpp - Proving a form -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Check/FormCheck.h"
#include "Check/Integers.h"
#include "Machine/IrMemory.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace optsched {

using ValuePairs = Integers::ValuePairs;

/// A carry needs a word of these for each column below it.
constexpr unsigned MaxFractionBits = 8192;

/// Whether it takes a fixed time, cannot trap, and promises nothing.
static bool isPlainArithmetic(const Instruction &I) {
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return is_contained<Intrinsic::ID>(
        {Intrinsic::uadd_with_overflow, Intrinsic::usub_with_overflow,
         Intrinsic::x86_addcarry_32, Intrinsic::x86_addcarry_64,
         Intrinsic::x86_subborrow_32, Intrinsic::x86_subborrow_64},
        Call->getIntrinsicID());
  return I.getType()->isIntegerTy() && !I.hasPoisonGeneratingFlags() &&
         (isa<ZExtInst, TruncInst, ExtractValueInst, FreezeInst>(I) ||
          (I.isBinaryOp() && !I.isIntDivRem()));
}

static bool isPinned(const Instruction &I) {
  const auto *Load = dyn_cast<LoadInst>(&I);
  return (I.mayHaveSideEffects() && !isPureAssembly(I)) || I.isTerminator() ||
         I.isIntDivRem() || (Load ? !Load->isSimple() : I.mayReadFromMemory());
}

static Status checkOrder(const BasicBlock &Block, const ValuePairs &Originals,
                         IrMemory &Memory) {
  DenseMap<const Value *, size_t> PinnedBefore;
  size_t Count = 0;
  for (const Instruction &I : *cast<BasicBlock>(Originals.lookup(&Block))) {
    PinnedBefore[&I] = Count;
    Count += isPinned(I);
  }
  std::vector<const Instruction *> Pinned;
  for (const Instruction &I : Block)
    if (isPinned(I))
      Pinned.push_back(&I);
  if (Pinned.size() != Count)
    return fail("an instruction with an effect has come or gone");
  Count = 0;
  for (const Instruction &I : Block) {
    const Value *Old = Originals.lookup(&I);
    if (!Old && !isPlainArithmetic(I))
      return fail("it adds a ", I.getOpcodeName());
    if (!Old || isa<DbgInfoIntrinsic>(I))
      continue;
    if (!PinnedBefore.contains(Old))
      return fail("a ", I.getOpcodeName(), " has left its block");
    const auto *Load = dyn_cast<LoadInst>(&I);
    const auto [From, To] = std::minmax({PinnedBefore[Old], Count});
    for (const Instruction *Passed : ArrayRef(Pinned).slice(From, To - From))
      if (isPinned(I) || Passed->isAtomic() || Passed->isVolatile() ||
          (isa<CallBase>(Passed) && !isAssumeLikeIntrinsic(Passed)) ||
          (Load && Memory.mayChange(*Passed, *Load)))
        return fail("a ", I.getOpcodeName(), " has passed a ",
                    Passed->getOpcodeName());
    Count += isPinned(I);
  }
  return {};
}

static Status checkOperands(Function &Old, const Function &New,
                            const ValuePairs &Originals, Integers Values) {
  // In order, which keeps recursion shallow and gives old words their forms.
  DenseSet<const Value *> Kept;
  for (const Value *Own : make_second_range(Originals))
    Kept.insert(Own);
  for (const Function *Version : {&std::as_const(Old), &New})
    for (const Instruction &I : instructions(Version))
      if (I.getType()->isIntegerTy() && !Kept.contains(&I) &&
          !Originals.contains(&I))
        Values.digitsOf(&I);
  IrMemory Memory(Old);
  const auto IsLoadedAgain = [&](const Value *Was, const Value *Is) {
    const auto *Earlier = dyn_cast_or_null<LoadInst>(Originals.lookup(Is));
    return Earlier && isa<LoadInst>(Was) &&
           Memory.repeats(*Earlier, *cast<LoadInst>(Was));
  };
  for (const Instruction &I : instructions(New)) {
    const auto *Before = cast_or_null<Instruction>(Originals.lookup(&I));
    if (!Before || isa<DbgInfoIntrinsic>(I))
      continue;
    // It may promise less than it did, but no more.
    if (!I.isSameOperationAs(Before) ||
        (I.hasPoisonGeneratingFlags() &&
         !I.hasSameSubclassOptionalData(Before)))
      return fail("a ", Before->getOpcodeName(),
                  " has become another operation");
    for (const auto [Was, Is] :
         zip(Before->operand_values(), I.operand_values()))
      if (Was != Is && Was != Originals.lookup(Is) &&
          !isa<MetadataAsValue>(Is) && !IsLoadedAgain(Was, Is) &&
          !(Is->getType()->isIntegerTy() && Values.areEqual(Was, Is)))
        return fail("an operand of a ", I.getOpcodeName(),
                    " is not shown to be the same");
  }
  return {};
}

Status checkForm(Function &F, unsigned WordBits, function_ref<void()> Change) {
  ValueToValueMapTy Copies;
  const std::unique_ptr<Function, void (*)(Function *)> Old(
      CloneFunction(&F, Copies), [](Function *Own) { Own->eraseFromParent(); });
  std::vector<std::pair<WeakVH, const Value *>> Before;
  for (const auto &Entry : Copies)
    Before.emplace_back(const_cast<Value *>(Entry.first), Entry.second);
  Copies.clear();
  Change();
  ValuePairs Originals;
  for (const auto &[Now, Then] : Before)
    if (Now && isa<Instruction, Argument, BasicBlock>(*Now))
      Originals[Now] = Then;

  if (verifyFunction(F))
    return fail("LLVM's verifier refuses it");
  if (F.size() != Old->size() || !all_of(F, [&](const BasicBlock &Block) {
        return Originals.contains(&Block);
      }))
    return fail("a block has come or gone");
  IrMemory Memory(F);
  for (const BasicBlock &Block : F)
    if (Status InOrder = checkOrder(Block, Originals, Memory); !InOrder)
      return InOrder;
  for (unsigned Bits = 12 * WordBits; Bits <= MaxFractionBits; Bits *= 2) {
    try {
      const auto Evaluate = [&](const PhiSet &BitPhis) {
        return Integers(Originals, BitPhis, F.getParent()->getDataLayout(),
                        WordBits, Bits);
      };
      const PhiSet BitPhis = findBitPhis(*Old, [&](const PhiSet &Assumed) {
        return [&](const Value *V) { return Evaluate(Assumed).isBit(V); };
      });
      return checkOperands(*Old, F, Originals, Evaluate(BitPhis));
    } catch (const Algebra::NeedsPrecision &) {
      continue;
    } catch (const Algebra::NeedsTooMuch &) {
      break;
    }
  }
  return fail("it is too large to prove");
}

} // namespace optsched

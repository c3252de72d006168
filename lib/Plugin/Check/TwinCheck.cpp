//===- TwinCheck.cpp - Proving a loop's twin and its guard ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Check/LoopCheck.h"
#include "Machine/IrLoops.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/IR/Verifier.h"

using namespace llvm;

namespace optsched {

namespace {
/// Shows by induction that values of two loops are equal in every turn.
class TwinComparison {
public:
  TwinComparison(const BasicBlock &Twin, const BasicBlock &Original)
      : Twin(Twin), Original(Original) {}

  bool run();

private:
  bool areEqual(const Value *Own, const Value *Other);
  bool doTheSame(const Instruction &Own, const Instruction &Other);

  const BasicBlock &Twin;
  const BasicBlock &Original;
  DenseSet<std::pair<const Value *, const Value *>> Assumed;
};

/// The guard says that Offset is above Width, without signs.
struct Test {
  const SCEV *Offset;
  const SCEV *Width;
};
} // namespace

bool TwinComparison::doTheSame(const Instruction &Own,
                               const Instruction &Other) {
  if (!Own.isSameOperationAs(&Other) ||
      !Own.hasSameSubclassOptionalData(&Other))
    return false;
  if (const auto *Phi = dyn_cast<PHINode>(&Own))
    for (const auto [From, OtherFrom] :
         zip(Phi->blocks(), cast<PHINode>(Other).blocks()))
      if (!areEqual(From, OtherFrom))
        return false;
  return all_of(zip(Own.operand_values(), Other.operand_values()),
                [&](const auto &Pair) {
                  return areEqual(std::get<0>(Pair), std::get<1>(Pair));
                });
}

bool TwinComparison::areEqual(const Value *Own, const Value *Other) {
  const auto *I = dyn_cast<Instruction>(Own);
  if (!I || I->getParent() != &Twin)
    return Own == &Twin ? Other == &Original
                        : Own == Other && Other != &Original;
  if (Assumed.contains({Own, Other}))
    return true;
  const auto *OtherI = dyn_cast<Instruction>(Other);
  if (!OtherI || OtherI->getParent() != &Original || I->mayReadOrWriteMemory())
    return false;
  Assumed.insert({Own, Other});
  return doTheSame(*I, *OtherI);
}

bool TwinComparison::run() {
  const auto EffectsOf = [](const BasicBlock &Block) {
    return to_vector(
        make_filter_range(make_pointer_range(Block), [](const Instruction *I) {
          return I->mayReadFromMemory() || I->mayHaveSideEffects() ||
                 I->isTerminator();
        }));
  };
  const auto Own = EffectsOf(Twin);
  const auto Other = EffectsOf(Original);
  if (Own.size() != Other.size())
    return false;
  for (const auto [I, OtherI] : zip(Own, Other))
    Assumed.insert({I, OtherI});
  for (const auto [I, OtherI] : zip(Own, Other))
    if (!doTheSame(*I, *OtherI))
      return false;
  for (const BasicBlock *Exit : successors(&Twin))
    for (const PHINode &Result : Exit->phis())
      if (Exit != &Twin &&
          !areEqual(Result.getIncomingValueForBlock(&Twin),
                    Result.getIncomingValueForBlock(&Original)))
        return false;
  return true;
}

static void readGuard(Value *Guard, ScalarEvolution &Evolution,
                      std::vector<Test> &Tests) {
  using namespace PatternMatch;
  Value *Left = nullptr;
  Value *Right = nullptr;
  if (match(Guard, m_And(m_Value(Left), m_Value(Right)))) {
    readGuard(Left, Evolution, Tests);
    readGuard(Right, Evolution, Tests);
  } else if (auto *Comparison = dyn_cast<ICmpInst>(Guard);
             Comparison && Comparison->getPredicate() == ICmpInst::ICMP_UGT) {
    Tests.push_back({Evolution.getSCEV(Comparison->getOperand(0)),
                     Evolution.getSCEV(Comparison->getOperand(1))});
  }
}

/// Whether \p Load, so many \p Turns after \p Store, never reads its bytes.
static bool misses(IrLoops &Known, const Loop &L, const LoopAccess &Store,
                   const LoopAccess &Load, int64_t Turns,
                   ArrayRef<Test> Tests) {
  ScalarEvolution &Evolution = Known.Evolution;
  if (!Store.Start || !Load.Start)
    return false;
  Type *Address = Store.Start->getType();
  // From the load's first byte to the store's, in the first turn and the last.
  const SCEV *Least = Evolution.getAddExpr(
      Evolution.getMinusSCEV(Store.Start, Load.Start),
      Evolution.getConstant(Address, -Turns * Load.Stride, /*isSigned=*/true));
  const SCEV *Greatest = Evolution.getAddExpr(
      Least, Known.travel(L, Store.Stride - Load.Stride, Address));
  if (Store.Stride < Load.Stride)
    std::swap(Least, Greatest);
  const SCEV *Swept = Evolution.getMinusSCEV(Greatest, Least);
  const auto Excess = [&](const SCEV *Own, const SCEV *Other) {
    const auto *Bytes =
        Own->getType() == Address
            ? dyn_cast<SCEVConstant>(Evolution.getMinusSCEV(Own, Other))
            : nullptr;
    return Bytes ? std::optional(Bytes->getAPInt().sext(128)) : std::nullopt;
  };
  const SCEV *Zero = Evolution.getZero(Address);
  if (const auto Low = Excess(Least, Zero), High = Excess(Greatest, Zero);
      Low && High && (High->sle(-Store.Bytes) || Low->sge(Load.Bytes)))
    return true;
  return any_of(Tests, [&](const Test &Own) {
    const std::optional<APInt> Below = Excess(Own.Offset, Greatest);
    const std::optional<APInt> Excluded = Excess(Own.Width, Swept);
    return Below && Excluded && Below->sge(Store.Bytes - 1) &&
           (*Excluded - *Below).sge(Load.Bytes - 1);
  });
}

static bool loadsPassStores(IrLoops &Known, const Loop &L, Value *Guard) {
  const std::optional<std::vector<LoopAccess>> Accesses = Known.accessesOf(L);
  if (!Accesses || !Known.repeatsOf(L))
    return false;
  std::vector<Test> Tests;
  readGuard(Guard, Known.Evolution, Tests);
  for (const LoopAccess &Store : *Accesses)
    for (const LoopAccess &Load : *Accesses) {
      if (!Store.IsStore || Load.IsStore || Known.areApart(Store, Load))
        continue;
      for (int64_t Turns = &Load < &Store; Turns <= MaxLag; ++Turns)
        if (!misses(Known, L, Store, Load, Turns, Tests))
          return false;
    }
  return true;
}

Status checkTwins(Function &F) {
  if (verifyFunction(F))
    return fail("LLVM's verifier refuses it");
  IrLoops Known(F);
  for (const BasicBlock &Twin : F) {
    const std::optional<LoopMark> Mark = markOf(Twin);
    if (!Mark)
      continue;
    const Loop *L = Known.Loops.getLoopFor(&Twin);
    const BasicBlock *Entry =
        L && L->getNumBlocks() == 1 ? L->getLoopPredecessor() : nullptr;
    const auto *Choice =
        Entry ? dyn_cast<BranchInst>(Entry->getTerminator()) : nullptr;
    if (!Choice || !Choice->isConditional() ||
        Choice->getSuccessor(0) != &Twin ||
        !TwinComparison(Twin, *Choice->getSuccessor(1)).run())
      return fail("a loop is not shown to be the same as its twin");
    if (Mark->LoadsPassStores &&
        !loadsPassStores(Known, *L, Choice->getCondition()))
      return fail("a guard does not keep loads from stores");
  }
  return {};
}

} // namespace optsched

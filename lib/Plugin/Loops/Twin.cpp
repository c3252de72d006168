//===- Twin.cpp - A second version of a loop, to be pipelined -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Loops/Twin.h"
#include "Host/Compat.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace optsched {

/// Each takes about three instructions whenever the loop starts.
constexpr size_t MaxHazards = 8;

namespace {
/// Stores and loads that could meet. They do if the distance from the one kind
/// to the other, which changes by Slope in each turn, ever lies within bounds.
struct Hazard {
  const SCEV *Distance;
  int64_t Slope;
  int64_t Low;
  int64_t High;
};

using Slice = SmallSetVector<Instruction *, 16>;
} // namespace

/// Returns false if no guard can keep them apart.
static bool addHazard(std::vector<Hazard> &Hazards, ScalarEvolution &Evolution,
                      const LoopAccess &Store, const LoopAccess &Load) {
  if (!Store.Start || !Load.Start)
    return false;
  const SCEV *Distance = Evolution.getMinusSCEV(Store.Start, Load.Start);
  const int64_t Slope = Store.Stride - Load.Stride;
  for (int64_t Turns = Load.Inst->comesBefore(Store.Inst); Turns <= MaxLag;
       ++Turns) {
    const int64_t Low = Turns * Load.Stride - Store.Bytes + 1;
    const int64_t High = Turns * Load.Stride + Load.Bytes - 1;
    if (const auto *Known = dyn_cast<SCEVConstant>(Distance); Known && !Slope) {
      if (Known->getAPInt().sge(Low) && Known->getAPInt().sle(High))
        return false;
      continue;
    }
    const auto Absorbs = [&](Hazard &Own) {
      const auto *Shift = dyn_cast<SCEVConstant>(
          Evolution.getMinusSCEV(Distance, Own.Distance));
      if (!Shift || Own.Slope != Slope || !Shift->getAPInt().isSignedIntN(12))
        return false;
      Own.Low = std::min(Own.Low, Low - Shift->getAPInt().getSExtValue());
      Own.High = std::max(Own.High, High - Shift->getAPInt().getSExtValue());
      return true;
    };
    if (none_of(Hazards, Absorbs))
      Hazards.push_back({Distance, Slope, Low, High});
  }
  return Hazards.size() <= MaxHazards;
}

/// Whether loads may pass stores, as a value of the preheader. Null if that
/// cannot be told.
static Value *writeGuard(IrLoops &Known, const Loop &L,
                         ArrayRef<LoopAccess> Accesses) {
  ScalarEvolution &Evolution = Known.Evolution;
  std::vector<Hazard> Hazards;
  for (const LoopAccess &Store : Accesses)
    for (const LoopAccess &Load : Accesses)
      if (Store.IsStore && !Load.IsStore && !Known.areApart(Store, Load) &&
          !addHazard(Hazards, Evolution, Store, Load))
        return nullptr;

  Instruction *Entry = L.getLoopPreheader()->getTerminator();
  SCEVExpander Expander = expanderFor(Evolution);
  SmallVector<std::pair<const SCEV *, const SCEV *>> Tests;
  for (const auto &[Distance, Slope, Low, High] : Hazards) {
    Type *Address = Distance->getType();
    const auto Plus = [&](const SCEV *Term, int64_t Bytes) {
      return Evolution.getAddExpr(
          Term, Evolution.getConstant(Address, Bytes, /*isSigned=*/true));
    };
    const SCEV *Greatest = Evolution.getAddExpr(
        Distance, Known.travel(L, std::max<int64_t>(Slope, 0), Address));
    const auto [Offset, Width] = Tests.emplace_back(
        Plus(Greatest, -Low),
        Plus(Known.travel(L, std::abs(Slope), Address), High - Low));
    if (!Expander.isSafeToExpandAt(Offset, Entry) ||
        !Expander.isSafeToExpandAt(Width, Entry) ||
        Evolution.isKnownPredicate(ICmpInst::ICMP_ULE, Offset, Width))
      return nullptr;
  }
  IRBuilder<> Builder(Entry);
  Value *AreApart = nullptr;
  for (const auto &[Offset, Width] : Tests) {
    Value *Left = Expander.expandCodeFor(Offset, nullptr, Entry);
    Value *Own = Builder.CreateICmpUGT(
        Left, Expander.expandCodeFor(Width, nullptr, Entry));
    AreApart = AreApart ? Builder.CreateAnd(AreApart, Own) : Own;
  }
  return AreApart ? AreApart : Builder.getTrue();
}

/// What the loop computes for the addresses of its stores.
static Slice storeAddresses(ArrayRef<LoopAccess> Accesses) {
  Slice Found;
  const auto Add = [&](Value *V) {
    if (auto *I = dyn_cast<Instruction>(V);
        I && I->getParent() == Accesses.front().Inst->getParent())
      Found.insert(I);
  };
  for (const LoopAccess &Own : Accesses)
    if (Own.IsStore && Own.Start)
      Add(*Own.Pointer);
  for (size_t I = 0; I < Found.size(); ++I)
    for_each(Found[I]->operand_values(), Add);
  return any_of(Found, std::mem_fn(&Instruction::mayReadOrWriteMemory))
             ? Slice()
             : Found;
}

bool storesSharePointers(IrLoops &Known, const Loop &L) {
  const std::vector<LoopAccess> Accesses = *Known.accessesOf(L);
  const Slice Addresses = storeAddresses(Accesses);
  return any_of(Addresses, [&](const Instruction *I) {
    return any_of(I->users(), [&](const User *Reader) {
      auto *Own = const_cast<Instruction *>(cast<Instruction>(Reader));
      return L.contains(Own) && !Addresses.contains(Own) &&
             !Own->mayWriteToMemory();
    });
  });
}

/// \p Twins leads from the instructions of \p Accesses to those that change.
static void splitPointers(ArrayRef<LoopAccess> Accesses,
                          ValueToValueMapTy &Twins) {
  const Slice Addresses = storeAddresses(Accesses);
  ValueToValueMapTy Private;
  for (Instruction *Original : Addresses) {
    auto *Shared = cast<Instruction>(Twins[Original]);
    Instruction *Own = Shared->clone();
    Own->insertAfter(Shared);
    Private[Shared] = Own;
  }
  for (Instruction *Original : Addresses)
    RemapInstruction(cast<Instruction>(Private[Twins[Original]]), Private,
                     RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
  for (const LoopAccess &Own : Accesses)
    if (Value *Pointer = Private.lookup(Twins.lookup(*Own.Pointer));
        Pointer && Own.IsStore)
      cast<Instruction>(Twins[Own.Inst])
          ->setOperand(Own.Pointer->getOperandNo(), Pointer);
}

void addTwin(IrLoops &Known, Loop &L, uint32_t Number, bool SplitsPointers) {
  BasicBlock &Body = *L.getHeader();
  Function &F = *Body.getParent();
  LLVMContext &Context = F.getContext();
  const std::vector<LoopAccess> Accesses = *Known.accessesOf(L);
  Value *Guard = writeGuard(Known, L, Accesses);
  formLCSSA(L, Known.Dominators, &Known.Loops, &Known.Evolution);

  ValueToValueMapTy Twins;
  BasicBlock *Twin = CloneBasicBlock(&Body, Twins, ".pipelined", &F);
  Twins[&Body] = Twin;
  Twin->moveBefore(&Body);
  remapInstructionsInBlocks({Twin}, Twins);
  for (PHINode &Result : L.getExitBlock()->phis()) {
    Value *Own = Result.getIncomingValueForBlock(&Body);
    Result.addIncoming(Twins.count(Own) ? &*Twins[Own] : Own, Twin);
  }
  // LLVM removes the loop itself where the guard is a constant.
  auto *Choice = BranchInst::Create(
      Twin, &Body, Guard ? Guard : ConstantInt::getTrue(Context));
  Choice->setMetadata(LLVMContext::MD_prof,
                      MDBuilder(Context).createBranchWeights(63, 1));
  ReplaceInstWithInst(L.getLoopPreheader()->getTerminator(), Choice);
  if (SplitsPointers)
    splitPointers(Accesses, Twins);

  markLoop(*Twin, {Number, /*IsTwin=*/true, Guard != nullptr});
  // LLVM's own pipeliner, which some cores have, would change what a turn is.
  Metadata *Disable[] = {
      MDString::get(Context, "llvm.loop.pipeline.disable"),
      ConstantAsMetadata::get(ConstantInt::getTrue(Context))};
  Twin->getTerminator()->setMetadata(
      LLVMContext::MD_loop,
      makePostTransformationMetadata(Context, L.getLoopID(), {},
                                     {MDNode::get(Context, Disable)}));
}

} // namespace optsched

//===- IrLoops.cpp - What LLVM knows of loops in its IR -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Machine/IrLoops.h"
#include "Host/FunctionNote.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace optsched {

constexpr StringLiteral MarkKind = "optsched.loop";

/// So small that no sum of them wraps.
constexpr int64_t MaxStride = 1 << 20;

void markLoop(BasicBlock &Body, const LoopMark &Mark) {
  leaveNote(*Body.getTerminator(), MarkKind, Mark);
}

std::optional<LoopMark> markOf(const BasicBlock &Body) {
  return readNote<LoopMark>(*Body.getTerminator(), MarkKind);
}

std::optional<LoopMark> markOf(const MachineBasicBlock &Body) {
  return Body.getBasicBlock() && Body.isSuccessor(&Body)
             ? markOf(*Body.getBasicBlock())
             : std::nullopt;
}

bool isAccessOfIr(const MachineInstr &MI) {
  return !MI.memoperands_empty() &&
         all_of(MI.memoperands(), std::mem_fn(&MachineMemOperand::getValue));
}

/// Of the loads and stores that interleave several vectors.
static std::optional<LoopAccess> tupleAccess(IntrinsicInst &Call) {
  static const Regex Names(
      R"(^llvm\.(aarch64\.neon|arm\.neon|arm\.mve)\.v?(ld|st)[1-4](x[2-4]|q)?\.)");
  if (!Names.match(Call.getCalledFunction()->getName()))
    return std::nullopt;
  const auto IsPointer = [](const Use &U) {
    return U->getType()->isPointerTy();
  };
  LoopAccess Access{&Call, find_if(Call.args(), IsPointer),
                    Call.getType()->isVoidTy()};
  const DataLayout &Layout = Call.getModule()->getDataLayout();
  SmallVector<Type *> Parts;
  if (Access.IsStore)
    append_range(Parts, Call.getFunctionType()->params());
  else if (Call.getType()->isStructTy())
    append_range(Parts, Call.getType()->subtypes());
  else
    Parts.push_back(Call.getType());
  for (Type *Part : Parts)
    if (Part->isVectorTy())
      Access.Bytes += static_cast<int64_t>(Layout.getTypeStoreSize(Part));
  return Access;
}

static std::optional<LoopAccess> accessOf(Instruction &I) {
  if (auto *Call = dyn_cast<IntrinsicInst>(&I))
    return tupleAccess(*Call);
  if (!isa<LoadInst, StoreInst>(I) || I.isVolatile() || I.isAtomic())
    return std::nullopt;
  const TypeSize Size =
      I.getModule()->getDataLayout().getTypeStoreSize(getLoadStoreType(&I));
  if (Size.isScalable())
    return std::nullopt;
  const bool IsStore = isa<StoreInst>(I);
  return LoopAccess{&I, &I.getOperandUse(IsStore), IsStore,
                    static_cast<int64_t>(Size.getFixedValue())};
}

static bool onlyComputes(const Instruction &I) {
  if (isa<CallBase>(I) && !isa<IntrinsicInst>(I))
    return false;
  if (isa<AssumeInst, NoAliasScopeDeclInst>(I))
    return true;
  return !I.mayHaveSideEffects() && !I.mayReadFromMemory() &&
         !isa<AllocaInst>(I) &&
         (!I.isIntDivRem() || isSafeToSpeculativelyExecute(&I));
}

void IrLoops::findStride(LoopAccess &Access, const Loop &L) {
  Value *Pointer = *Access.Pointer;
  if (Pointer->getType()->getPointerAddressSpace())
    return;
  const SCEV *Address = Evolution.getSCEV(Pointer);
  if (const auto *Series = dyn_cast<SCEVAddRecExpr>(Address);
      Series && Series->getLoop() == &L) {
    const auto *Step =
        dyn_cast<SCEVConstant>(Series->getStepRecurrence(Evolution));
    if (!Step || Step->getAPInt().abs().ugt(MaxStride))
      return;
    Access.Stride = Step->getAPInt().getSExtValue();
    Address = Series->getStart();
  }
  if (!Evolution.isLoopInvariant(Address, &L))
    return;
  Address = Evolution.getPtrToIntExpr(
      Address, Evolution.getEffectiveSCEVType(Pointer->getType()));
  if (!isa<SCEVCouldNotCompute>(Address))
    Access.Start = Address;
}

std::optional<std::vector<LoopAccess>> IrLoops::accessesOf(const Loop &L) {
  std::vector<LoopAccess> Accesses;
  for (Instruction &I : *L.getHeader()) {
    if (onlyComputes(I))
      continue;
    std::optional<LoopAccess> Access = accessOf(I);
    if (!Access)
      return std::nullopt;
    findStride(*Access, L);
    Accesses.push_back(*Access);
  }
  return Accesses;
}

bool IrLoops::areApart(const LoopAccess &Store, const LoopAccess &Load) {
  const BasicBlock *Body = Store.Inst->getParent();
  // A scope that is declared in the loop holds only within a turn.
  const bool KeepsScopes = none_of(
      *Body, [](const Instruction &I) { return isa<NoAliasScopeDeclInst>(I); });
  const auto ObjectOf = [&](const LoopAccess &Own) {
    const auto *Base = dyn_cast<SCEVUnknown>(
        Evolution.getPointerBase(Evolution.getSCEV(*Own.Pointer)));
    if (!Base || isa<ConstantPointerNull>(Base->getValue()) ||
        !Loops.getLoopFor(Body)->isLoopInvariant(Base->getValue()))
      return MemoryLocation();
    AAMDNodes Tags;
    if (KeepsScopes) {
      Tags.Scope = Own.Inst->getAAMetadata().Scope;
      Tags.NoAlias = Own.Inst->getAAMetadata().NoAlias;
    }
    return MemoryLocation::getBeforeOrAfter(Base->getValue(), Tags);
  };
  const MemoryLocation Written = ObjectOf(Store);
  const MemoryLocation Read = ObjectOf(Load);
  return Read.Ptr && (!isModSet(Aliases.getModRefInfoMask(Read)) ||
                      (Written.Ptr && Aliases.isNoAlias(Written, Read)));
}

const SCEV *IrLoops::repeatsOf(const Loop &L) {
  if (const SCEV *Count = Evolution.getBackedgeTakenCount(&L);
      !isa<SCEVCouldNotCompute>(Count))
    return Count;
  // After unrolling, LLVM no longer knows that a counter meets its end exactly.
  // If its step is a power of two, it does so at the first pass or never.
  const auto *Branch = cast<BranchInst>(L.getHeader()->getTerminator());
  const ICmpInst *Test = L.getLatchCmpInst();
  if (!Test || !Test->isEquality() ||
      L.contains(Branch->getSuccessor(0)) == Test->isTrueWhenEqual())
    return nullptr;
  const auto *Gap = dyn_cast<SCEVAddRecExpr>(
      Evolution.getMinusSCEV(Evolution.getSCEV(Test->getOperand(0)),
                             Evolution.getSCEV(Test->getOperand(1))));
  const auto *Step =
      Gap && Gap->getLoop() == &L
          ? dyn_cast<SCEVConstant>(Gap->getStepRecurrence(Evolution))
          : nullptr;
  if (!Step || !Step->getAPInt().abs().isPowerOf2())
    return nullptr;
  return Evolution.getUDivExpr(Step->getAPInt().isNegative()
                                   ? Gap->getStart()
                                   : Evolution.getNegativeSCEV(Gap->getStart()),
                               Evolution.getConstant(Step->getAPInt().abs()));
}

const SCEV *IrLoops::travel(const Loop &L, int64_t Stride, Type *Address) {
  return Evolution.getMulExpr(
      Evolution.getConstant(Address, Stride, /*isSigned=*/true),
      Evolution.getTruncateOrZeroExtend(repeatsOf(L), Address));
}

} // namespace optsched

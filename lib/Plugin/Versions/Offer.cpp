//===- Offer.cpp - What a program needs to run other versions -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Versions/Offer.h"
#include "Host/LoneFunction.h"
#include "optsched/Tune/Versions.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace optsched {

static bool canDispatch(const Function &F, const TargetMachine &TM) {
  const Triple &Target = TM.getTargetTriple();
  return Target.getArch() == Triple::x86_64 && Target.isOSLinux() &&
         !Target.isX32() && TM.getCodeModel() == CodeModel::Small &&
         !TM.Options.EnableIPRA && !F.isVarArg() &&
         !F.hasFnAttribute(Attribute::Naked) &&
         !F.hasFnAttribute(Attribute::ReturnsTwice) &&
         F.getCallingConv() != CallingConv::X86_INTR;
}

std::optional<std::vector<GlobalValue *>>
referencesOf(Function &F, const TargetMachine &TM) {
  if (!canDispatch(F, TM))
    return std::nullopt;
  std::vector<GlobalValue *> References;
  for (GlobalValue *Global :
       globalsUsedBy({&F}, [](const GlobalValue &) { return false; })) {
    // The linker may drop a local symbol with its group.
    if (Global->isThreadLocal() ||
        (Global->hasLocalLinkage() && Global->hasComdat()))
      return std::nullopt;
    if (Global != &F && !Global->getName().starts_with("llvm."))
      References.push_back(Global);
  }
  // Computed jumps go by addresses in the function itself.
  if (any_of(F, std::mem_fn(&BasicBlock::hasAddressTaken)))
    return std::nullopt;
  return References;
}

static Function *makeDispatcher(Function &F, GlobalVariable &Offered) {
  LLVMContext &Context = F.getContext();
  Function *Dispatcher =
      Function::Create(F.getFunctionType(), GlobalValue::InternalLinkage,
                       "optsched.dispatch", F.getParent());
  Dispatcher->setCallingConv(F.getCallingConv());
  // Those of the target decide how vectors are passed.
  AttributeList Attributes = F.getAttributes().removeFnAttributes(Context);
  for (const Attribute &Own : F.getAttributes().getFnAttrs())
    if (Own.isStringAttribute() || Own.hasAttribute(Attribute::UWTable))
      Attributes = Attributes.addFnAttribute(Context, Own);
  Dispatcher->setAttributes(Attributes);

  IRBuilder<> B(BasicBlock::Create(Context, "", Dispatcher));
  Type *Pointer = B.getPtrTy();
  const auto Load = [&](Type *Kind, Value *Base, size_t Offset) {
    return B.CreateLoad(Kind,
                        B.CreateConstGEP1_64(B.getInt8Ty(), Base, Offset));
  };
  Value *Now =
      B.CreateCall(FunctionType::get(Pointer, {Pointer}, false),
                   Load(Pointer, &Offered, offsetof(Offer, Enter)), &Offered);
  Value *Gap = B.CreateAlloca(
      B.getInt8Ty(), Load(B.getInt64Ty(), Now, offsetof(Turn, StackGap)));
  const SmallVector<Value *> Arguments(make_pointer_range(Dispatcher->args()));
  CallInst *Call = B.CreateCall(
      F.getFunctionType(), Load(Pointer, Now, offsetof(Turn, Code)), Arguments);
  Call->setCallingConv(F.getCallingConv());
  Call->setAttributes(Attributes.removeFnAttributes(Context));
  B.CreateCall(FunctionType::get(B.getVoidTy(), {Pointer, Pointer}, false),
               Load(Pointer, &Offered, offsetof(Offer, Leave)), {Now, Gap});
  B.CreateRet(Call->getType()->isVoidTy() ? nullptr : Call);
  return Dispatcher;
}

/// The reference is weak, so that a program without a C library still links.
static void announce(GlobalVariable &Offered) {
  Module &M = *Offered.getParent();
  IRBuilder<> B(M.getContext());
  const bool IsDeclared = M.getNamedValue(OFFER_FUNCTION);
  FunctionCallee Taker = M.getOrInsertFunction(OFFER_FUNCTION, B.getInt32Ty(),
                                               B.getPtrTy(), B.getInt32Ty());
  if (!IsDeclared)
    cast<Function>(Taker.getCallee())
        ->setLinkage(GlobalValue::ExternalWeakLinkage);
  Function *Constructor =
      Function::Create(FunctionType::get(B.getVoidTy(), false),
                       GlobalValue::InternalLinkage, "optsched.offer", M);
  const auto NewBlock = [&] {
    return BasicBlock::Create(M.getContext(), "", Constructor);
  };
  B.SetInsertPoint(NewBlock());
  BasicBlock *Present = NewBlock();
  BasicBlock *End = NewBlock();
  B.CreateCondBr(B.CreateIsNotNull(Taker.getCallee()), Present, End);
  B.SetInsertPoint(Present);
  B.CreateCall(Taker, {&Offered, B.getInt32(0)});
  B.CreateBr(End);
  B.SetInsertPoint(End);
  B.CreateRetVoid();
  appendToGlobalCtors(M, Constructor, /*Priority=*/65535);
}

void addOffer(Function &F, ArrayRef<GlobalValue *> References,
              StringRef Generator) {
  IRBuilder<> B(F.getContext());
  std::string Name = Generator.str();
  Name.resize(GeneratorNameSize);
  std::vector<Constant *> Fields{
      ConstantDataArray::getString(F.getContext(), Name, /*AddNull=*/false),
      &F,
      &F,
      B.getInt64(0),
      B.getInt64(0),
      B.getInt64(0),
      B.getInt64(References.size())};
  append_range(Fields, References);
  auto *Offered = new GlobalVariable(
      *F.getParent(), ConstantStruct::getTypeForElements(Fields),
      /*isConstant=*/false, GlobalValue::InternalLinkage, nullptr,
      "optsched.offered");
  Fields[2] = makeDispatcher(F, *Offered);
  Offered->setInitializer(ConstantStruct::getAnon(Fields));
  announce(*Offered);
}

} // namespace optsched

//===- LinkNotice.cpp - Telling of a link without the plugin --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host/LinkNotice.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace optsched {

constexpr StringLiteral NoticeName = "__optsched_link_notice";
constexpr StringLiteral NoticeText =
    R"(.print "optsched: warning: this LTO link has not loaded the plugin, so )"
    R"(OptSched has no effect; give it the compile's flags, without --ld-path, )"
    R"(or else those of `optsched flags --link`")";

void addLinkNotice(Module &M) {
  const Triple Target(M.getTargetTriple());
  const auto Defined =
      find_if(M, [](const Function &F) { return !F.isDeclarationForLinker(); });
  if (Defined == M.end() || M.getFunction(NoticeName) ||
      !Target.isOSBinFormatELF() ||
      !(Target.isX86() || Target.isAArch64() || Target.isARM() ||
        Target.isThumb() || Target.isRISCV()))
    return;
  LLVMContext &Context = M.getContext();
  FunctionType *Signature = FunctionType::get(Type::getVoidTy(Context), false);
  // The linker keeps one of all the modules' copies.
  Function *Notice = Function::Create(
      Signature, GlobalValue::LinkOnceODRLinkage, NoticeName, M);
  Notice->setVisibility(GlobalValue::HiddenVisibility);
  Notice->setComdat(M.getOrInsertComdat(NoticeName));
  Notice->addFnAttr(Attribute::NoUnwind);
  Notice->addFnAttr(Attribute::NoSanitizeCoverage);
  Notice->addFnAttr(Attribute::DisableSanitizerInstrumentation);
  for (const StringRef Kind : {"target-cpu", "target-features"})
    if (Defined->hasFnAttribute(Kind))
      Notice->addFnAttr(Defined->getFnAttribute(Kind));
  IRBuilder<> Builder(BasicBlock::Create(Context, "", Notice));
  Builder.CreateCall(
      InlineAsm::get(Signature, NoticeText, "", /*hasSideEffects=*/true));
  Builder.CreateRetVoid();
  appendToCompilerUsed(M, Notice);
}

bool removeLinkNotice(Module &M) {
  Function *Notice = M.getFunction(NoticeName);
  if (!Notice)
    return false;
  removeFromUsedLists(M, [&](const Constant *Used) { return Used == Notice; });
  Notice->deleteBody();
  Notice->setComdat(nullptr);
  Notice->removeDeadConstantUsers();
  if (Notice->use_empty())
    Notice->eraseFromParent();
  return true;
}

} // namespace optsched

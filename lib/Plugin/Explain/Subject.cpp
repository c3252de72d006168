//===- Subject.cpp - The one function that a command is about -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Explain/Subject.h"
#include "Host/LoneFunction.h"
#include "Report/JsonText.h"
#include "optsched/Support/Hash.h"
#include "optsched/Support/Symbols.h"
#include "optsched/Support/Text.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include <set>

using namespace llvm;

namespace optsched {

static std::vector<Function *> functionsCalled(Module &M,
                                               const std::string &Name) {
  std::vector<Function *> Matches;
  // Failing the name itself: its instances, its clones, and Fortran's symbols.
  for (const std::string &Spelling :
       {Name, Name + "<*>", Name + ".*", Name + "_", "_Q*P" + Name}) {
    for (Function &F : M)
      if (!F.isDeclarationForLinker() &&
          FunctionName(F.getName()).matches(Spelling))
        Matches.push_back(&F);
    if (!Matches.empty())
      break;
  }
  return Matches;
}

void assumeRestrict(Module &M, const std::string &Name,
                    ArrayRef<std::string> Parameters) {
  for (Function *F : functionsCalled(M, Name))
    for (Argument &Own : F->args())
      if (Own.getType()->isPointerTy() &&
          is_contained(Parameters, Own.getName()))
        Own.addAttr(Attribute::NoAlias);
}

static json::Object pointersOf(const Function &F) {
  json::Object Pointers;
  for (const Argument &Own : F.args())
    // A name with a dot is clang's, for a part of a structure.
    if (Own.getType()->isPointerTy() && !Own.hasNoAliasAttr() &&
        !Own.hasByValAttr() && !Own.use_empty() && Own.hasName() &&
        !Own.getName().contains('.'))
      Pointers[jsonText(Own.getName())] = !Own.onlyReadsMemory();
  return Pointers;
}

/// Whether the rest of the program may lack it, once our function has left.
static bool mustComeAlong(const GlobalValue &Global) {
  return Global.hasLocalLinkage() || Global.hasLinkOnceLinkage();
}

static bool isUsedOnlyBy(const Value &Used, ArrayRef<GlobalValue *> Kept) {
  return all_of(Used.users(), [&](const User *Own) {
    if (const auto *I = dyn_cast<Instruction>(Own))
      return is_contained(Kept, I->getFunction());
    return isa<GlobalValue>(Own) ? is_contained(Kept, Own)
                                 : isUsedOnlyBy(*Own, Kept);
  });
}

static Status checkStatic(const GlobalValue &Global,
                          ArrayRef<GlobalValue *> Kept) {
  const std::string Name = quoteFunction(Global.getName().str());
  if (const auto *Variable = dyn_cast<GlobalVariable>(&Global);
      Variable && !Variable->isConstant())
    return fail("it uses the static variable ", Name,
                ", which no other file can reach; pass that as an argument, "
                "or give it external linkage");
  if (!Global.hasAtLeastLocalUnnamedAddr() && !isUsedOnlyBy(Global, Kept))
    return fail("it shares the static ", Name,
                " with code that may compare its address, and a copy would "
                "have another; give that external linkage");
  return {};
}

/// The linker keeps one of all files' copies of an inline definition. Functions
/// become private to the export, since they may use other extensions. Variables
/// cannot, so the export's copy must be as good as any.
static Status checkInline(GlobalValue &Global,
                          ArrayRef<GlobalValue *> AtStart) {
  const std::string Name = quoteFunction(Global.getName().str());
  if (const auto *Callee = dyn_cast<Function>(&Global))
    return Callee->hasGlobalUnnamedAddr() || !Callee->hasAddressTaken()
               ? Status()
               : fail("it takes the address of the inline function ", Name,
                      ", and a copy would have another; define that out of "
                      "line");
  const auto *Variable = dyn_cast<GlobalVariable>(&Global);
  if (Variable && !Variable->isConstant() && is_contained(AtStart, Variable))
    return fail("it uses ", Name,
                ", which a constructor sets when the program "
                "starts; define that variable out of line");
  if (any_of(globalsUsedBy({&Global}, mustComeAlong),
             [](const GlobalValue *Own) {
               return isa<Function>(Own) && mustComeAlong(*Own);
             }))
    return fail("it uses ", Name,
                ", which the whole program shares and which "
                "would point at the export's code; define that, or a virtual "
                "function of its class, out of line");
  return {};
}

static Status checkStandsAlone(Function &F, ArrayRef<GlobalValue *> Roots,
                               ArrayRef<GlobalValue *> Kept) {
  if (F.hasLocalLinkage())
    return fail("it is static, so LLVM may have fitted it to its callers; give "
                "it external linkage");
  std::vector<GlobalValue *> AtStart;
  if (GlobalValue *List = F.getParent()->getNamedGlobal("llvm.global_ctors"))
    AtStart = globalsUsedBy({List}, [](const GlobalValue &) { return true; });
  for (GlobalValue *Global : Kept)
    if (Status Alone = is_contained(Roots, Global) ? Status()
                       : Global->hasLocalLinkage()
                           ? checkStatic(*Global, Kept)
                           : checkInline(*Global, AtStart);
        !Alone)
      return Alone;
  return {};
}

/// Leaves the globals that \p Roots use, in an order and under names that the
/// rest of the file has no part in.
static void keepUsedGlobals(Module &M, ArrayRef<GlobalValue *> Roots) {
  const std::vector<GlobalValue *> Used = globalsUsedBy(
      Roots, [](const GlobalValue &Own) { return !Own.isDeclaration(); });
  std::vector<GlobalValue *> Unused;
  for (GlobalValue &Global : M.global_values())
    if (!is_contained(Used, &Global))
      Unused.push_back(&Global);
  for (GlobalValue *Global : Unused) {
    Global->replaceAllUsesWith(PoisonValue::get(Global->getType()));
    Global->eraseFromParent();
  }
  for (GlobalValue *Global : Used)
    if (Global->hasPrivateLinkage())
      Global->setName("");
  for (GlobalValue *Global : Used)
    if (auto *F = dyn_cast<Function>(Global)) {
      F->removeFromParent();
      M.getFunctionList().push_back(F);
    } else if (auto *Variable = dyn_cast<GlobalVariable>(Global)) {
      M.removeGlobalVariable(Variable);
      M.insertGlobalVariable(Variable);
    }
}

static std::string digestOf(const Module &M, ArrayRef<GlobalValue *> Roots) {
  ValueToValueMapTy Map;
  const std::unique_ptr<Module> Copy = CloneModule(M, Map);
  keepUsedGlobals(*Copy, map_to_vector(Roots, [&](GlobalValue *Root) {
    return cast<GlobalValue>(Map[Root]);
  }));
  Copy->setModuleIdentifier("");
  Copy->setSourceFileName("");
  for (NamedMDNode &Named : make_early_inc_range(Copy->named_metadata()))
    if (&Named != Copy->getModuleFlagsMetadata())
      Named.eraseFromParent();
  for (Function &F : *Copy)
    for (Instruction &I : instructions(F))
      I.setMetadata("srcloc", nullptr);
  return digest(formatv("{0}", *Copy).str());
}

static void makeStandAlone(Function &F, json::Object &Facts) {
  Module &M = *F.getParent();
  std::vector<GlobalValue *> Roots{&F};
  for (GlobalAlias &Alias : M.aliases())
    if (Alias.getAliaseeObject() == &F)
      Roots.push_back(&Alias);
  std::vector<GlobalValue *> Kept = globalsUsedBy(Roots, mustComeAlong);
  std::erase_if(Kept, [&](const GlobalValue *Global) {
    return !is_contained(Roots, Global) && !mustComeAlong(*Global);
  });
  if (const Status Alone = checkStandsAlone(F, Roots, Kept); !Alone) {
    Facts["refusal"] = jsonText(Alone.message());
    keepOnly(M, {});
    return;
  }
  keepOnly(M, Kept);
  StripDebugInfo(M);
  for (GlobalValue *Global : drop_begin(Kept, Roots.size()))
    if (isa<Function>(Global) || Global->hasLocalLinkage()) {
      if (!Global->hasLocalLinkage())
        Global->setLinkage(GlobalValue::InternalLinkage);
      if (auto *Object = dyn_cast<GlobalObject>(Global))
        Object->setComdat(nullptr);
    }
  std::set<std::string> Needs;
  std::set<std::string> Features;
  for (GlobalValue *Global : globalsUsedBy(Roots, mustComeAlong)) {
    if (const auto *Callee = dyn_cast<Function>(Global);
        Callee && is_contained(Kept, Callee))
      for (const StringRef Feature : llvm::split(
               Callee->getFnAttribute("target-features").getValueAsString(),
               ','))
        if (Feature.starts_with("+"))
          Features.insert(Feature.drop_front().str());
    if (is_contained(Kept, Global) || Global->getName().starts_with("llvm."))
      continue;
    Needs.insert(jsonText(Global->getName()));
    Global->setDSOLocal(!Global->hasDefaultVisibility());
    // The exported code must not outlive a change of the variable's value.
    if (auto *Variable = dyn_cast<GlobalVariable>(Global);
        Variable && Variable->hasInitializer()) {
      Variable->setInitializer(nullptr);
      Variable->setLinkage(GlobalValue::ExternalLinkage);
    }
  }
  Facts["needs"] = json::Array(Needs);
  Facts["features"] = json::Array(Features);
  Facts["digest"] = digestOf(M, Roots);
  // Annotations may set the effort.
  if (GlobalVariable *Notes = M.getNamedGlobal("llvm.global.annotations"))
    Roots.push_back(Notes);
  keepUsedGlobals(M, Roots);
}

std::string isolateSubject(Module &M, const std::string &Name,
                           bool StandsAlone) {
  const std::vector<Function *> Matches = functionsCalled(M, Name);
  json::Object Facts{{"matches", json::Array()}, {"others", json::Array()}};
  for (Function &F : M)
    if (!F.isDeclarationForLinker())
      Facts.getArray(is_contained(Matches, &F) ? "matches" : "others")
          ->push_back(jsonText(F.getName()));
  if (Matches.size() != 1) {
    keepOnly(M, {});
  } else if (StandsAlone) {
    makeStandAlone(*Matches[0], Facts);
  } else {
    Facts["pointers"] = pointersOf(*Matches[0]);
    keepOnly(M, {Matches[0]});
  }
  return formatv("{0}", json::Value(std::move(Facts)));
}

} // namespace optsched

//===- Origins.cpp - Telling which IR machine code came from --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Check/Origins.h"
#include "Machine/Effects.h"

#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/InstIterator.h"

#include <map>
#include <set>

using namespace llvm;

namespace optsched {

namespace {
/// An instruction's kind is kept as its column.
enum Column : uint8_t { Terminator, Plain, Floating };
} // namespace

static Column columnOf(const Instruction &I) {
  if (I.isTerminator())
    return Terminator;
  const auto IsFloat = [](const Value *V) {
    return V->getType()->isFPOrFPVectorTy();
  };
  return IsFloat(&I) || any_of(I.operand_values(), IsFloat) ? Floating : Plain;
}

void markOrigins(Function &F) {
  DISubprogram *Scope = F.getSubprogram();
  if (!Scope) {
    DIBuilder Builder(*F.getParent());
    DIFile *File = Builder.createFile("origins", "");
    Builder.createCompileUnit(dwarf::DW_LANG_C, File, "", /*isOptimized=*/true,
                              "", 0, "", DICompileUnit::NoDebug);
    Scope = Builder.createFunction(
        File, "origins", "", File, 0,
        Builder.createSubroutineType(Builder.getOrCreateTypeArray({})), 0,
        DINode::FlagZero, DISubprogram::SPFlagDefinition);
    Builder.finalize();
  }
  unsigned Place = 0;
  for (Instruction &I : instructions(F))
    if (!I.isDebugOrPseudoInst())
      I.setDebugLoc(
          DILocation::get(F.getContext(), ++Place, columnOf(I), Scope));
}

std::vector<uint32_t> branchingSelections(const MachineFunction &MF) {
  std::set<uint32_t> Places;
  for (const MachineBasicBlock &Block : MF)
    for (const MachineInstr &MI : Block.terminators())
      if (const DebugLoc &Origin = MI.getDebugLoc();
          Block.succ_size() > 1 && Origin && Origin.getCol() != Terminator)
        Places.insert(Origin.getLine());
  return {Places.begin(), Places.end()};
}

static bool touchesModes(const MachineInstr &MI) {
  return MI.isCall() ? isEnvironmentBarrier(MI) : controlsEnvironment(MI);
}

/// The places of the arithmetic that may run from \p Start in \p First on,
/// before anything else touches the modes.
static void addArithmeticFrom(const MachineBasicBlock &First,
                              MachineBasicBlock::const_iterator Start,
                              std::set<uint32_t> &Places) {
  SmallPtrSet<const MachineBasicBlock *, 16> Seen;
  for (SmallVector Left{std::pair(&First, Start)}; !Left.empty();) {
    auto [Block, At] = Left.pop_back_val();
    for (; At != Block->end() && !touchesModes(*At); ++At)
      if (const DebugLoc &Origin = At->getDebugLoc();
          Origin && Origin.getCol() == Floating && usesEnvironment(*At))
        Places.insert(Origin.getLine());
    if (At == Block->end())
      for (const MachineBasicBlock *Next : Block->successors())
        if (Seen.insert(Next).second)
          Left.emplace_back(Next, Next->begin());
  }
}

uint64_t modesOfArithmetic(const MachineFunction &MF) {
  std::map<uint32_t, std::set<uint32_t>> After;
  for (const MachineBasicBlock &Block : MF)
    for (const MachineInstr &MI : make_filter_range(Block, touchesModes))
      addArithmeticFrom(
          Block, std::next(MachineBasicBlock::const_iterator(MI)),
          After[MI.getDebugLoc() ? MI.getDebugLoc().getLine() : 0]);
  if (After.empty())
    return 0;
  addArithmeticFrom(MF.front(), MF.front().begin(), After[0]);
  hash_code Digest = 0;
  for (const auto &[Change, Places] : After)
    for (const uint32_t Place : Places)
      Digest = hash_combine(Digest, Change, Place);
  return Digest;
}

} // namespace optsched

//===- Placement.cpp - May each instruction run there? --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Within a region, any two instructions may change places unless their effects
// conflict. Only a free-standing one may leave its region or be repeated, and
// only along a way on which nothing changes what it sees.
//
//===----------------------------------------------------------------------===//

#include "Check/Aliasing.h"
#include "Check/Comparison.h"
#include "Machine/LoadSafety.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/CodeGen/MachineLoopInfo.h"

using namespace llvm;

namespace optsched {

constexpr const char *OtherMemory =
    "a load would find its memory changed or unmapped";
constexpr const char *OtherModes =
    "an instruction would pass a change or a test of the modes";

/// Whether \p To can run twice while \p From, which dominates it, runs once.
static bool mayRunAgain(const MachineBasicBlock *From,
                        const MachineBasicBlock *To) {
  df_iterator_default_set<const MachineBasicBlock *> Seen;
  Seen.insert(From);
  return any_of(
      inverse_depth_first_ext(To, Seen),
      [&](const MachineBasicBlock *Above) { return To->isSuccessor(Above); });
}

/// Whether every path from \p From comes to \p To, with no loop to hold it up.
static bool mustReach(const MachineBasicBlock *From,
                      const MachineBasicBlock *To) {
  df_iterator_default_set<const MachineBasicBlock *> Seen;
  Seen.insert(To);
  for (auto It = df_ext_begin(From, Seen); It != df_ext_end(From, Seen); ++It)
    if (It->succ_empty() ||
        any_of(seq(0U, It.getPathLength()),
               [&](unsigned I) { return It->isSuccessor(It.getPath(I)); }))
      return false;
  return true;
}

namespace {
/// An instruction of a region's old code that cannot pass just any other.
struct Effect {
  const MachineInstr *MI;
  /// The first and the last place of its heirs. One that has left the region
  /// has passed all that lay on its way out.
  int64_t First = INT64_MAX;
  int64_t Last = INT64_MIN;
  std::optional<Aliasing::Access> Memory;
  /// Its effects are unknown, or it is volatile or atomic.
  bool IsBarrier = false;
  bool IsControl = false;
  SmallVector<const MachineOperand *, 1> ReservedWrites;

  bool isPassive() const {
    return !IsBarrier && !IsControl && !MI->mayStore() &&
           ReservedWrites.empty();
  }
};
} // namespace

static Effect effectOf(const Comparison &Code, const Item &Original,
                       Aliasing &Memory) {
  const MachineInstr &MI = *Original.MI;
  Effect Own{&MI};
  for (const Item *Heir : Code.heirsOf(Original)) {
    const int64_t Place = !Heir->hasLeftItsRegion() ? Heir->Place
                          : Code.hasSunk(*Heir)     ? INT64_MAX
                                                    : int64_t{-1};
    Own.First = std::min(Own.First, Place);
    Own.Last = std::max(Own.Last, Place);
  }
  const bool IsConstant = MI.isDereferenceableInvariantLoad();
  if (MI.mayLoadOrStore() && !IsConstant)
    Own.Memory = Memory.describe(MI);
  Own.IsBarrier =
      MI.hasUnmodeledSideEffects() || (MI.hasOrderedMemoryRef() && !IsConstant);
  Own.IsControl = controlsEnvironment(MI);
  for (const MachineOperand &Def : MI.all_defs())
    if (Def.getReg().isPhysical() && Code.MRI.isReserved(Def.getReg()) &&
        !Code.MRI.isConstantPhysReg(Def.getReg()))
      Own.ReservedWrites.push_back(&Def);
  return Own;
}

/// Why \p Active and \p Other must keep their order, if they must.
static const char *conflictOf(const Effect &Active, const Effect &Other,
                              Aliasing &Memory) {
  if (Active.IsControl && !isSpeculatable(*Other.MI))
    return OtherModes;
  if (Active.IsBarrier &&
      (Other.IsBarrier || Other.Memory || Other.MI->mayRaiseFPException()))
    return "an instruction would pass one that is volatile, atomic or has "
           "unknown effects";
  if (Active.MI->mayStore() && Active.Memory && Other.Memory &&
      (&Active < &Other ? Memory.mayOverlap(*Active.Memory, *Other.Memory)
                        : Memory.mayOverlap(*Other.Memory, *Active.Memory)))
    return "two accesses to the same memory would change places";
  const TargetRegisterInfo &TRI =
      *Active.MI->getMF()->getSubtarget().getRegisterInfo();
  for (const MachineOperand *A : Active.ReservedWrites)
    for (const MachineOperand *B : Other.ReservedWrites)
      if (!(A->isDead() && B->isDead()) &&
          TRI.regsOverlap(A->getReg(), B->getReg()))
        return "a reserved register would be left with another value";
  return nullptr;
}

/// Why a free-standing instruction may not pass \p Other, in any block.
static const char *obstacleTo(const MachineInstr &MI, const MachineInstr &Other,
                              AAResults *Aliases) {
  if (MI.mayLoad() && mayInvalidate(Other, MI, Aliases))
    return OtherMemory;
  return usesEnvironment(MI) && isEnvironmentBarrier(Other) ? OtherModes
                                                            : nullptr;
}

/// Looks at each pair of a region's instructions that changes places.
static Status checkRegion(const Comparison &Code,
                          std::span<const Item> Region) {
  Aliasing Memory(Code.Context.AA);
  std::vector<Effect> Effects;
  for (const Item &Original : Region)
    if (Effect Own = effectOf(Code, Original, Memory);
        !Own.isPassive() || !isSpeculatable(*Own.MI))
      Effects.push_back(std::move(Own));
  for (const Effect &Active : Effects) {
    if (Active.isPassive())
      continue;
    for (const Effect &Other : Effects) {
      if (&Other == &Active || (&Active < &Other ? Active.Last < Other.First
                                                 : Other.Last < Active.First))
        continue;
      if (const char *Conflict = conflictOf(Active, Other, Memory);
          Conflict && (!isFreeStanding(*Other.MI) ||
                       obstacleTo(*Other.MI, *Active.MI, Code.Context.AA)))
        return fail(Conflict);
    }
  }
  return {};
}

/// For an item that has left its region. checkRegion() follows it to the
/// region's end, and this from there on.
static Status checkWay(const Comparison &Code, const Item &Own) {
  const MachineInstr &MI = *Own.Original->MI;
  const MachineBasicBlock *Home = Own.Original->Block;
  const bool Sinks = Code.hasSunk(Own);
  if (MI.mayLoad() && !Sinks)
    return fail("a load would run where it did not");

  // The boundary below is in the way of a sink, and all above in a hoist's.
  const auto Rest = std::ranges::equal_range(
      Code.New.of(Home), Own.Original->Segment, {}, &Item::Segment);
  const Item &Edge = Sinks ? *Rest.end() : *Rest.begin();
  const auto Passes = [&](function_ref<bool(const MachineInstr &)> Test) {
    return Sinks ? (Edge.MI && Test(*Edge.Original->MI)) ||
                       Code.passes(Edge, Own, Test)
                 : !Code.dominates(Own, Edge) || Code.passes(Own, Edge, Test);
  };
  if (!isSpeculatable(MI)) {
    if (!Sinks && (!mustReach(Own.Block, Home) || Passes(changesLanes)))
      return fail("an instruction that may trap would run before its guard");
    const char *Obstacle = nullptr;
    if (Passes([&](const MachineInstr &Other) {
          return (Obstacle = obstacleTo(MI, Other, Code.Context.AA));
        }))
      return fail(Obstacle);
  }
  const MachineLoop *Loop = Code.Context.MLI->getLoopFor(Home);
  // A lane that was set aside below the new place has run there.
  const auto AddsLanes = [&](const MachineInstr &Other) {
    if (!mayAddLanes(Other))
      return false;
    const auto Saves = savesOfLanes(Other);
    return Saves.empty() || any_of(Saves, [&](const MachineInstr *Save) {
             return !Code.dominates(Own, *Code.heirsOf(*Code.itemOf(Save))[0]);
           });
  };
  if (actsByLane(MI) &&
      (Sinks ? Loop && !Loop->contains(Own.Block) : Passes(AddsLanes)))
    return fail("an instruction would run for other lanes");
  return {};
}

/// For a free-standing instruction that leaves its region, or runs more than
/// once.
static Status checkFreedom(const Comparison &Code, const Item &Original) {
  const MachineInstr &MI = *Original.MI;
  const ArrayRef<const Item *> Heirs = Code.heirsOf(Original);
  for (const Item *Heir : Heirs)
    if (Heir->hasLeftItsRegion())
      if (Status Clear = checkWay(Code, *Heir); !Clear)
        return Clear;
  if (loadsSharedMemory(MI) &&
      (Heirs.size() > 1 || mayRunAgain(Original.Block, Heirs[0]->Block)))
    return fail("memory that another thread may write would be loaded again");
  return {};
}

/// Nothing new goes above a landing pad's label, or among terminators. Below a
/// call that may throw, only what was there, and copies that serve it.
static Status checkBody(const Comparison &Code,
                        const MachineBasicBlock &Block) {
  const auto Items = drop_end(Code.New.of(&Block));
  const Item *Throwing = nullptr;
  for (const Item &Own : Items)
    if (Own.MI->isCall() && Block.hasEHPadSuccessor())
      Throwing = &Own;
  const auto IsSkippable = [&](const Item *Own) {
    return Throwing && Own->Block == &Block && Own->Place > Throwing->Place;
  };
  const auto ServesOnlyThose = [&](const MachineInstr &Copy) {
    return any_of(Copy.operands(), [&](const MachineOperand &Operand) {
      return all_of(Code.Mentions.at(Operand.getReg()), IsSkippable);
    });
  };
  bool IsPastBody = false;
  for (const Item &Own : Items) {
    const bool IsNew = !Own.Original || Own.hasLeftItsRegion();
    if (IsNew && (IsPastBody || (Block.isEHPad() && &Own == &*Items.begin())))
      return fail("an instruction would be outside the body of its block");
    if (IsNew && IsSkippable(&Own) &&
        (Own.Original || !ServesOnlyThose(*Own.MI)))
      return fail("an exception could skip an instruction");
    IsPastBody |= Own.MI->isTerminator();
  }
  return {};
}

Status checkPlacement(const Comparison &Code) {
  std::vector<const Item *> Travellers;
  for (const Item &Original : Code.Old.Items)
    if (const auto Heirs = Code.heirsOf(Original);
        Original.MI &&
        (Heirs.size() > 1 || Heirs[0]->IsCopy || Heirs[0]->hasLeftItsRegion()))
      Travellers.push_back(&Original);
  for (const Item *Original : Travellers)
    if (!isFreeStanding(*Original->MI))
      return fail(opcodeName(*Original->MI).str(),
                  " may be neither moved nor repeated here");
  if (!Travellers.empty() && hasHiddenFlow(Code.Context))
    return fail("the function has control flow that its blocks do not show");

  SetVector<const MachineBasicBlock *> Blocks(Code.ChangedBlocks.begin(),
                                              Code.ChangedBlocks.end());
  for (const MachineBasicBlock *Block : Blocks)
    if (Status Inside = checkBody(Code, *Block); !Inside)
      return Inside;
  for (const Item *Original : Travellers) {
    if (Status Free = checkFreedom(Code, *Original); !Free)
      return Free;
    Blocks.insert(Original->Block);
  }
  for (const MachineBasicBlock *Block : Blocks)
    for (auto Rest = Code.Old.of(Block); Rest.size() > 1;) {
      const size_t Size =
          std::ranges::upper_bound(Rest, Rest[0].Segment, {}, &Item::Segment) -
          Rest.begin();
      if (Status Ordered = checkRegion(Code, Rest.first(Size)); !Ordered)
        return Ordered;
      Rest = Rest.subspan(Size);
    }
  return {};
}

} // namespace optsched

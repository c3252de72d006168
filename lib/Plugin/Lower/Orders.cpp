//===- Orders.cpp - Orders and chains as edits ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Extract/Accumulations.h"
#include "Lower/Lower.h"
#include "optsched/Cost/Forecast.h"

#include "llvm/CodeGen/LiveIntervals.h"

using namespace llvm;

namespace optsched {

static LaneBitmask lanesLiveAt(const LiveInterval &Interval, SlotIndex Index) {
  if (!Interval.hasSubRanges())
    return Interval.liveAt(Index) ? LaneBitmask::getAll()
                                  : LaneBitmask::getNone();
  LaneBitmask Lanes;
  for (const LiveInterval::SubRange &Sub : Interval.subranges())
    if (Sub.liveAt(Index))
      Lanes |= Sub.LaneMask;
  return Lanes;
}

/// A write to some lanes of a register is marked undef exactly when no other
/// lane holds something still needed.
static void markUndefDefs(const CodeRegion &CR, const Order &Sequence,
                          const LiveIntervals &LIS, EditWriter &Out) {
  const MachineRegisterInfo &MRI = CR.Block->getParent()->getRegInfo();
  DenseMap<Register, LaneBitmask> Needed;
  for (const auto &[Reg, Lanes] : CR.LiveOut)
    Needed[Reg] = Lanes;
  DenseMap<const MachineOperand *, LaneBitmask> NeededAcross;
  for (const NodeId N : reverse(Sequence)) {
    for (const MachineOperand &Def : CR.Code[N]->all_defs())
      if (tracksLanes(Def, MRI))
        Needed[Def.getReg()] &= ~operandLanes(Def, MRI);
    for (const MachineOperand &Def : CR.Code[N]->all_defs())
      if (tracksLanes(Def, MRI))
        NeededAcross[&Def] = Needed[Def.getReg()];
    for (const MachineOperand &Use : CR.Code[N]->all_uses())
      if (tracksLanes(Use, MRI) && Use.readsReg())
        Needed[Use.getReg()] |= operandLanes(Use, MRI);
  }

  const SlotIndex Entry = LIS.getInstructionIndex(*CR.Code.front());
  DenseMap<Register, LaneBitmask> Defined;
  for (const NodeId N : Sequence)
    for (const MachineOperand &Def : CR.Code[N]->all_defs()) {
      if (!tracksLanes(Def, MRI))
        continue;
      const auto [It, IsFirst] = Defined.try_emplace(Def.getReg());
      if (IsFirst)
        It->second = lanesLiveAt(LIS.getInterval(Def.getReg()), Entry);
      if (const bool IsUndef = (It->second & NeededAcross[&Def]).none();
          Def.getSubReg() && IsUndef != Def.isUndef())
        Out.add(EditKind::Undef,
                {Out.Known.idOf(*CR.Code[N]), Def.getOperandNo(), IsUndef});
      It->second |= operandLanes(Def, MRI);
    }
}

/// Passes the running result through one fresh variable.
static void renameLinks(const CodeRegion &CR, const Chain &Old,
                        const Chain &New, EditWriter &Out) {
  const MachineRegisterInfo &MRI = CR.Block->getParent()->getRegInfo();
  const Register Seed =
      CR.Code[Old.front().Node]->getOperand(Old.front().Operand).getReg();
  const Register Result = CR.Code[Old.back().Node]->getOperand(0).getReg();
  const TargetRegisterClass *Class = commonClass(Old, CR);
  const VariableId Sum = Out.declare(Class, MRI);
  for (const Link &L : New) {
    const InstructionId Id = Out.Known.idOf(*CR.Code[L.Node]);
    unsigned Running = L.Operand;
    const bool IsTied = CR.Code[L.Node]->isRegTiedToUseOperand(0, &Running);
    if (Running != L.Operand)
      Out.add(EditKind::Commute, {Id, Running, L.Operand});
    const auto Suits = [&](Register Reg) {
      return !IsTied && MRI.getRegClass(Reg) == Class;
    };
    const bool IsFirst = &L == &New.front();
    const bool IsLast = &L == &New.back();
    Out.add(EditKind::Link,
            {Id, Running, IsFirst && Suits(Seed) ? Out.Known.idOf(Seed) : Sum});
    Out.add(EditKind::Link,
            {Id, 0, IsLast && Suits(Result) ? Out.Known.idOf(Result) : Sum});
    if (IsFirst && !Suits(Seed))
      Out.add(EditKind::Transfer, {Sum, Out.Known.idOf(Seed), Id, 0});
    if (IsLast && !Suits(Result))
      Out.add(EditKind::Transfer, {Out.Known.idOf(Result), Sum, Id, 1});
  }
}

/// Passes each chain's running result from link to link in their new order.
static void regroupChains(const CodeRegion &CR, const Reorder &Chosen,
                          EditWriter &Out) {
  const std::vector<uint32_t> Positions = positionsIn(Chosen.Sequence);
  for (const Chain &Old : Chosen.Chains) {
    Chain New = Old;
    std::ranges::sort(New, {},
                      [&](const Link &L) { return Positions[L.Node]; });
    if (New == Old)
      continue;
    std::vector<uint32_t> Links;
    for (const Link &L : New)
      append_values(Links, Out.Known.idOf(*CR.Code[L.Node]), L.Operand);
    Out.add(EditKind::Regroup, std::move(Links));
    if (!isInPlace(Old, CR))
      renameLinks(CR, Old, New, Out);
  }
}

/// A loop's branch reads the copy of a value rather than the value, so that the
/// two can share a register.
static void branchOnCopies(const CodeRegion &CR, EditWriter &Out) {
  const MachineRegisterInfo &MRI = CR.Block->getParent()->getRegInfo();
  for (const MachineInstr &Branch : CR.Block->terminators())
    for (const MachineOperand &Use : Branch.all_uses()) {
      if (!isVariable(Use) || Use.getSubReg() || Use.isTied() ||
          !MRI.hasOneDef(Use.getReg()))
        continue;
      for (const MachineInstr &Copy :
           MRI.use_nodbg_instructions(Use.getReg())) {
        if (!Copy.isFullCopy() || Copy.getParent() != CR.Block)
          continue;
        const Register To = Copy.getOperand(0).getReg();
        if (To.isVirtual() &&
            MRI.getRegClass(To) == MRI.getRegClass(Use.getReg()) &&
            count_if(MRI.def_instructions(To), [&](const MachineInstr &Def) {
              return Def.getParent() == CR.Block;
            }) == 1) {
          Out.add(EditKind::Link, {Out.Known.idOf(Branch), Use.getOperandNo(),
                                   Out.Known.idOf(To)});
          break;
        }
      }
    }
}

static Status checkFit(const ExtractedFunction &Code, const Reorder &Chosen) {
  if (Chosen.Where >= Code.Regions.size() ||
      Chosen.Fingerprint != fingerprintOf(Code.Regions[Chosen.Where].Code))
    return fail("the order was made for other code");
  const RegionModel &R = Code.Model.Regions[Chosen.Where];
  Order Sorted = Chosen.Sequence;
  llvm::sort(Sorted);
  if (Sorted != R.Code.incumbent())
    return fail("the order does not hold each instruction once");
  if (!Chosen.Chains.empty() && Chosen.Chains != R.Chains)
    return fail("it reassociates what may not be reassociated");
  return {};
}

Status lowerOrders(const ExtractedFunction &Code, const Schedule &Chosen,
                   EditWriter &Out) {
  Out.Why = Purpose::Reorder;
  for (const Reorder &Own : Chosen.Reorders) {
    if (Status Fits = checkFit(Code, Own); !Fits)
      return Fits;
    const CodeRegion &CR = Code.Regions[Own.Where];
    if (Code.Context.MF->getRegInfo().subRegLivenessEnabled())
      markUndefDefs(CR, Own.Sequence, *Code.Context.LIS, Out);
    std::vector<uint32_t> Sequence;
    for (const NodeId N : Own.Sequence)
      Sequence.push_back(Out.Known.idOf(*CR.Code[N]));
    Out.add(EditKind::Order, std::move(Sequence));
    if (Own.SharesCopies)
      branchOnCopies(CR, Out);
  }
  if (Chosen.alignsFrame())
    Out.add(EditKind::Align, {});
  if (any_of(Chosen.Reorders, std::mem_fn(&Reorder::IsFinal)))
    Out.add(EditKind::Freeze, {});
  Out.Why = Purpose::Reassociate;
  for (const Reorder &Own : Chosen.Reorders)
    regroupChains(Code.Regions[Own.Where], Own, Out);
  return {};
}

Schedule summarise(const ExtractedFunction &Code, const Edits &Recorded) {
  const Editor Known(Code.Context);
  std::map<InstructionId, RegionId> RegionEnds;
  for (const auto [Id, CR] : enumerate(Code.Regions))
    RegionEnds[Known.idOf(*CR.Code.back())] = Id;
  const bool IsGuided =
      std::ranges::count(Recorded, Purpose::Guide, &Edit::Why);

  const bool IsAligned =
      std::ranges::count(Recorded, EditKind::Align, &Edit::Kind);
  Schedule Summary{.Recorded = Recorded};
  std::map<RegionId, Reorder> Reorders;
  for (const Edit &E : Recorded) {
    if (E.Why < Purpose::Reorder &&
        E.Kind == (E.Why == Purpose::Hoist || E.Why == Purpose::Join
                       ? EditKind::Remove
                       : EditKind::Declare))
      Summary.Rewrites.push_back({E.Why});
    if ((E.Kind != EditKind::Order && E.Kind != EditKind::Regroup) ||
        E.Arguments.empty())
      continue;
    const auto It = RegionEnds.lower_bound(E.Arguments.front());
    if (It == RegionEnds.end())
      continue;
    const auto [Last, Id] = *It;
    const RegionModel &R = Code.Model.Regions[Id];
    Reorder &Own = Reorders[Id];
    if (E.Kind == EditKind::Regroup) {
      Own.Chains = R.Chains;
      continue;
    }
    Own = {Id,          fingerprintOf(Code.Regions[Id].Code),
           E.Arguments, IsGuided ? crowdedBanks(R) : uint8_t{0},
           {},          IsAligned};
    for (NodeId &N : Own.Sequence)
      N -= Last + 1 - R.Code.size();
  }
  for (Reorder &Own : make_second_range(Reorders))
    if (checkFit(Code, Own))
      Summary.Reorders.push_back(std::move(Own));
  return Summary;
}

} // namespace optsched

//===- Allocatable.cpp - Edits that are safe without a trial --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The allocator can spill any variable, but not a value that sits in a fixed
// register. Enough of those around an instruction leave its operands nowhere to
// go, and LLVM then stops with "ran out of registers".
//
//===----------------------------------------------------------------------===//

#include "Check/Comparison.h"
#include "Host/Compat.h"

#include "llvm/CodeGen/LiveRegUnits.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/RegisterClassInfo.h"

using namespace llvm;

namespace optsched {

/// For each instruction of a block, the units that hold a value just before it
/// and after.
static std::vector<BitVector> fixedAround(std::span<const Item> Block,
                                          const BitVector &Allocatable) {
  LiveRegUnits Live(
      *Block.back().Block->getParent()->getSubtarget().getRegisterInfo());
  Live.addLiveOuts(*Block.back().Block);
  std::vector<BitVector> Around(Block.size() - 1);
  for (size_t I = Around.size(); I-- > 0;) {
    Around[I] = Live.getBitVector();
    Live.stepBackward(*Block[I].MI);
    Around[I] |= Live.getBitVector();
    Around[I] &= Allocatable;
  }
  return Around;
}

static unsigned countFree(ArrayRef<MCPhysReg> Choices, const BitVector &Fixed,
                          const TargetRegisterInfo &TRI) {
  return count_if(Choices, [&](MCPhysReg Reg) {
    return none_of(TRI.regunits(Reg), [&](MCRegUnit Unit) {
      return Fixed.test(unitNumber(Unit));
    });
  });
}

/// Whether each virtual operand finds a register outside \p Fixed, wherever the
/// other operands are put.
static bool hasRoom(const MachineInstr &MI, const BitVector &Fixed,
                    const RegisterClassInfo &Classes) {
  const MachineRegisterInfo &MRI = MI.getMF()->getRegInfo();
  const TargetRegisterInfo &TRI = *MRI.getTargetRegisterInfo();
  SmallVector<const TargetRegisterClass *> Wanted;
  unsigned TotalWeight = 0;
  for (const MachineOperand &Operand : MI.operands())
    if (Operand.isReg() && Operand.getReg().isVirtual()) {
      Wanted.push_back(MRI.getRegClass(Operand.getReg()));
      TotalWeight += TRI.getRegClassWeight(Wanted.back()).RegWeight;
    }
  return all_of(Wanted, [&](const TargetRegisterClass *Class) {
    const unsigned Free = countFree(Classes.getOrder(Class), Fixed, TRI);
    // A tuple of N registers overlaps at most N + M - 1 tuples of M.
    const unsigned Weight =
        std::max(TRI.getRegClassWeight(Class).RegWeight, 1U);
    return Free + Weight > TotalWeight + (Wanted.size() - 1) * (Weight - 1);
  });
}

/// A class of few registers may be too few, even where none is fixed.
static bool keepsItsChoices(const Item &Own, const RegisterClassInfo &Classes) {
  constexpr unsigned Plenty = 7;
  const MachineRegisterInfo &MRI = Own.MI->getMF()->getRegInfo();
  return all_of(make_filter_range(Own.MI->operands(), isVariable),
                [&](const MachineOperand &Is) {
                  const MachineOperand &Was = Own.Original->MI->getOperand(
                      Own.counterpart(Is.getOperandNo()));
                  const TargetRegisterClass *Class =
                      MRI.getRegClass(Is.getReg());
                  return Class == MRI.getRegClass(Was.getReg()) ||
                         Classes.getNumAllocatableRegs(Class) >= Plenty;
                });
}

/// As hasRoom(), but it counts the overlaps, since that one's bound is too
/// loose for Arm's long tuples.
static bool hasRoomForTuples(const MachineInstr &MI, const BitVector &Fixed,
                             const RegisterClassInfo &Classes) {
  const MachineRegisterInfo &MRI = MI.getMF()->getRegInfo();
  const TargetRegisterInfo &TRI = *MRI.getTargetRegisterInfo();
  SmallDenseMap<Register, ArrayRef<MCPhysReg>> Wanted;
  for (const MachineOperand &Own : make_filter_range(MI.operands(), isVariable))
    Wanted[Own.getReg()] = Classes.getOrder(MRI.getRegClass(Own.getReg()));
  return all_of(Wanted, [&](const auto &Own) {
    unsigned Blocked = 0;
    for (const auto &[Other, Choices] : Wanted) {
      unsigned Most = 0;
      for (const MCPhysReg Taken : Choices)
        Most =
            std::max<unsigned>(Most, count_if(Own.second, [&](MCPhysReg Reg) {
                                 return TRI.regsOverlap(Reg, Taken);
                               }));
      Blocked += Other == Own.first ? 0 : Most;
    }
    return countFree(Own.second, Fixed, TRI) > Blocked;
  });
}

/// An operand that was one register may now need a whole tuple.
static bool joinsHaveRoom(const MachineSchedContext &Context,
                          const CodeCopy &Joined,
                          const BitVector &Allocatable) {
  DenseSet<Register> Homes;
  for (const Joining &New : make_second_range(Joined.Joinings))
    Homes.insert(New.Into);
  const auto IsJoined = [&](const MachineOperand &Operand) {
    return Operand.isReg() && Homes.contains(Operand.getReg());
  };
  for (const MachineBasicBlock &Block : *Context.MF) {
    std::vector<Item> Items;
    for (const MachineInstr &MI : *Joined.Blocks[Block.getNumber()])
      Items.push_back({&MI, &Block});
    Items.push_back({nullptr, &Block});
    for (const auto [Own, Fixed] : zip(Items, fixedAround(Items, Allocatable)))
      if (any_of(Own.MI->operands(), IsJoined) &&
          !hasRoomForTuples(*Own.MI, Fixed, *Context.RegClassInfo))
        return false;
  }
  return true;
}

std::vector<const MachineInstr *>
findCramped(const MachineSchedContext &Context, const CodeCopy &Edited) {
  const Comparison Code(Context, Edited);
  const TargetRegisterInfo &TRI = *Code.MRI.getTargetRegisterInfo();
  LiveRegUnits Allocatable(TRI);
  for (unsigned Reg = 1; Reg < TRI.getNumRegs(); ++Reg)
    if (Code.MRI.isAllocatable(Reg))
      Allocatable.addReg(Reg);

  std::vector<const MachineInstr *> Cramped;
  for (const MachineBasicBlock *Block : Code.ChangedBlocks) {
    const std::span<const Item> Old = Code.Old.of(Block);
    const std::vector<BitVector> Before =
        fixedAround(Old, Allocatable.getBitVector());
    for (const auto [Own, Fixed] :
         zip(Code.New.of(Block),
             fixedAround(Code.New.of(Block), Allocatable.getBitVector()))) {
      // The allocator can turn a COPY into a load or a store, given a register.
      const bool Fits =
          Own.Original
              ? (Own.Original->Block == Block &&
                 keepsItsChoices(Own, *Context.RegClassInfo) &&
                 BitVector(Fixed)
                     .reset(Before[Own.Original - Old.data()])
                     .none()) ||
                    hasRoom(*Own.MI, Fixed, *Context.RegClassInfo)
              : all_of(Own.MI->operands(), [&](const MachineOperand &End) {
                  return Context.RegClassInfo->getNumAllocatableRegs(
                      Code.MRI.getRegClass(End.getReg()));
                });
      if (!Fits)
        Cramped.push_back(Own.Original ? Own.Original->MI : nullptr);
    }
  }
  if (Edited.Joined &&
      !joinsHaveRoom(Context, *Edited.Joined, Allocatable.getBitVector()))
    Cramped.push_back(nullptr);
  return Cramped;
}

} // namespace optsched

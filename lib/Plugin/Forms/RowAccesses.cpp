//===- RowAccesses.cpp - How a row reads and writes memory ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Forms/MachineEdits.h"
#include "Machine/Operands.h"
#include "Machine/X86Instructions.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;

namespace optsched {

/// Fewer do not pay for the addition and its register.
constexpr size_t LeastSharers = 4;

void shareAddresses(MachineBasicBlock &Block) {
  MapVector<std::tuple<Register, int64_t, Register>,
            SmallVector<MachineOperand *>>
      Streams;
  for (MachineInstr &MI : codeOf(Block))
    if (const std::optional<unsigned> First = addressOperand(MI))
      if (MachineOperand *Address = &MI.getOperand(*First);
          isVariable(Address[X86Base]) && isVariable(Address[X86Index]) &&
          !Address[X86Segment].getReg())
        Streams[{Address[X86Base].getReg(), Address[X86Scale].getImm(),
                 Address[X86Index].getReg()}]
            .push_back(Address);

  MachineFunction &MF = *Block.getParent();
  MachineRegisterInfo &MRI = MF.getRegInfo();
  const auto IsPointer = [&](Register Reg) {
    return MRI.getTargetRegisterInfo()->getRegSizeInBits(Reg, MRI) == 64;
  };
  for (const auto &[Key, Addresses] : Streams) {
    const auto [Base, Scale, Index] = Key;
    if (Addresses.size() < LeastSharers || !IsPointer(Base) ||
        !IsPointer(Index))
      continue;
    MachineInstr &First = *Addresses.front()->getParent();
    const Register Sum = MRI.cloneVirtualRegister(Base);
    BuildMI(Block, First, First.getDebugLoc(), opcodeNamed(MF, "LEA64r"), Sum)
        .addReg(Base)
        .addImm(Scale)
        .addReg(Index)
        .addImm(0)
        .addReg(0);
    for (MachineOperand *Address : Addresses) {
      Address[X86Base].setReg(Sum);
      Address[X86Scale].setImm(1);
      Address[X86Index].setReg(0);
    }
  }
}

static bool fillsFixedRegister(const MachineInstr *MI) {
  return MI && MI->isCopy() && MI->getOperand(0).getReg().isPhysical();
}

static bool feeds(const MachineInstr &Writer, const MachineInstr &Reader) {
  return any_of(Writer.defs(), [&](const MachineOperand &Def) {
    return isVariable(Def) && Reader.readsVirtualRegister(Def.getReg());
  });
}

/// A product takes along the copy of its multiplier.
static void sink(MachineInstr &MI, IrMemory &Memory) {
  MachineBasicBlock &Block = *MI.getParent();
  const auto Previous = [&](MachineInstr &Own) {
    return &Own == &Block.front()
               ? nullptr
               : &*prev_nodbg(Own.getIterator(), Block.instr_begin());
  };
  MachineInstr *Copy = opcodeName(MI).starts_with("MULX") ? Previous(MI) : &MI;
  if (Copy != &MI && !fillsFixedRegister(Copy))
    return;
  auto Place = std::find_if(
      std::next(MI.getIterator()), Block.instr_end(),
      [&](const MachineInstr &Later) {
        return !Later.isDebugInstr() &&
               (feeds(MI, Later) || Later.isCall() || Later.isTerminator() ||
                (MI.mayLoad() && Memory.mayChange(Later, MI)));
      });
  if (Place == Block.instr_end() || !feeds(MI, *Place))
    return;
  while (fillsFixedRegister(Previous(*Place)))
    Place = Previous(*Place)->getIterator();
  for (MachineInstr *Part : {Copy, &MI})
    Block.splice(Place, &Block, Part->getIterator());
}

static void hoist(MachineInstr &Store, IrMemory &Memory) {
  MachineBasicBlock &Block = *Store.getParent();
  const auto Place = std::find_if(
      std::next(Store.getReverseIterator()), Block.instr_rend(),
      [&](const MachineInstr &Earlier) {
        return feeds(Earlier, Store) || Earlier.isPHI() || Earlier.mayStore() ||
               Earlier.isCall() || Earlier.hasUnmodeledSideEffects() ||
               (Earlier.mayLoad() && Memory.mayChange(Store, Earlier));
      });
  if (Place != Block.instr_rend() && !Place->isPHI())
    Block.splice(std::next(Place->getIterator()), &Block, Store.getIterator());
}

void shortenLives(MachineBasicBlock &Block, IrMemory &Memory) {
  SmallVector<MachineInstr *> Stores;
  SmallVector<MachineInstr *> Sources;
  for (MachineInstr &MI : codeOf(Block)) {
    const StringRef Name = opcodeName(MI);
    if ((MI.mayLoadOrStore() && MI.hasOrderedMemoryRef()) ||
        any_of(MI.explicit_uses(), [](const MachineOperand &Use) {
          return Use.isReg() && Use.getReg().isPhysical();
        }))
      continue;
    if (Name == "MOV64mr")
      Stores.push_back(&MI);
    else if (Name == "MOV64rm" || Name.starts_with("MULX64"))
      Sources.push_back(&MI);
  }
  for (MachineInstr *MI : reverse(Sources))
    sink(*MI, Memory);
  for (MachineInstr *MI : Stores)
    hoist(*MI, Memory);
}

void keepMultipliers(MachineBasicBlock &Block) {
  // Each product, and the copy of its first factor.
  SmallVector<std::pair<MachineInstr *, MachineInstr *>> Products;
  MachineInstr *Previous = nullptr;
  for (MachineInstr &MI : codeOf(Block)) {
    if (opcodeName(MI).starts_with("MULX64") && fillsFixedRegister(Previous) &&
        isVariable(Previous->getOperand(1)) &&
        !Previous->getOperand(1).getSubReg())
      Products.emplace_back(&MI, Previous);
    Previous = &MI;
  }
  const auto SecondOf = [](const MachineInstr &Product) {
    return Product.mayLoad() ? Register() : Product.getOperand(2).getReg();
  };
  const TargetRegisterInfo *TRI =
      Block.getParent()->getSubtarget().getRegisterInfo();
  Register Held;
  for (size_t I = 0; I < Products.size(); ++I) {
    const auto [Product, Copy] = Products[I];
    if (I && std::any_of(Products[I - 1].first->getIterator(),
                         Copy->getIterator(), [&](const MachineInstr &MI) {
                           return MI.modifiesRegister(
                               Copy->getOperand(0).getReg(), TRI);
                         }))
      Held = {};
    const auto IsKept = [&](Register Factor) {
      return Factor == Held
                 ? 2
                 : I + 1 < Products.size() &&
                       (Factor == SecondOf(*Products[I + 1].first) ||
                        Factor ==
                            Products[I + 1].second->getOperand(1).getReg());
    };
    MachineOperand &First = Copy->getOperand(1);
    if (const Register Second = SecondOf(*Product);
        Second && IsKept(Second) > IsKept(First.getReg())) {
      Product->getOperand(2).setReg(First.getReg());
      First.setReg(Second);
    }
    if (std::exchange(Held, First.getReg()) == First.getReg())
      Copy->removeFromParent();
  }
}

} // namespace optsched

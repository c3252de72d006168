//===- FlagCheck.cpp - Proving the machine edits of a form ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Check/FlagCheck.h"
#include "Host/Compat.h"
#include "Machine/IrMemory.h"
#include "Machine/Operands.h"
#include "Machine/X86Instructions.h"

using namespace llvm;

namespace optsched {

namespace {
/// What an instruction computes, and from what. Variables stand for themselves.
using Meaning = std::vector<std::pair<char, uint64_t>>;

class MeaningReader {
public:
  MeaningReader(const MachineFunction &MF, IrMemory &Memory);

  DenseMap<const MachineInstr *, Meaning> Meanings;
  bool ReadsTooSoon = false;

private:
  void read(const MachineInstr &MI);
  void addOperand(const MachineOperand &Operand, Meaning &Own);
  void addAddress(const MachineOperand *Address, Meaning &Own);
  void addFixedRegisters(const MachineInstr &MI, Meaning &Own);
  void addFlags(const MachineInstr &MI, bool IsAddition, Meaning &Own);

  const MachineRegisterInfo &MRI;
  IrMemory &Memory;
  /// The instruction whose carry ('c') or other result ('f') each flag holds.
  /// They are clear if that is zero.
  Meaning::value_type Carry, Overflow, Others;
  /// By the unit of a fixed register.
  DenseMap<unsigned, Meaning::value_type> Contents;
  /// Those of the block so far.
  std::vector<const MachineInstr *> Effects;
};
} // namespace

static uint64_t identityOf(const void *Pointer) {
  return reinterpret_cast<uintptr_t>(Pointer);
}

static bool isAddition(const MachineInstr &MI) {
  return is_contained<StringRef>({"ADD64rr", "ADD64rm", "ADC64rr", "ADC64rm",
                                  "ADC64ri32", "ADD64ri32", "ADCX64rr",
                                  "ADCX64rm", "ADOX64rr", "ADOX64rm"},
                                 opcodeName(MI));
}

/// Whether it only puts a variable in the register that mulx reads.
static bool isFill(const MachineInstr &MI) {
  const TargetRegisterInfo &TRI = *MI.getMF()->getSubtarget().getRegisterInfo();
  return MI.isCopy() && isVariable(MI.getOperand(1)) &&
         MI.getOperand(0).getReg().isPhysical() &&
         TRI.getName(MI.getOperand(0).getReg().asMCReg()) == StringRef("RDX");
}

void MeaningReader::addOperand(const MachineOperand &Operand, Meaning &Own) {
  const MachineInstr *Def = isVariable(Operand) && Operand.isUse()
                                ? MRI.getVRegDef(Operand.getReg())
                                : nullptr;
  if (Def && opcodeName(*Def) == "MOV32ri64" && Def->getOperand(1).isImm() &&
      !Def->getOperand(1).getImm() && isAddition(*Operand.getParent()))
    Own.emplace_back('i', 0);
  else if (Operand.isImm())
    Own.emplace_back('i', Operand.getImm());
  else
    Own.emplace_back('o', hash_value(Operand));
}

void MeaningReader::addAddress(const MachineOperand *Address, Meaning &Own) {
  const MachineOperand *Sum = Address;
  while (isVariable(Sum[X86Base]) && !Sum[X86Index].getReg()) {
    const MachineInstr *Def = MRI.getVRegDef(Sum[X86Base].getReg());
    if (!Def || opcodeName(*Def) != "LEA64r" ||
        !Def->getOperand(1 + X86Offset).isImm() ||
        Def->getOperand(1 + X86Offset).getImm())
      break;
    Sum = &Def->getOperand(1);
  }
  for (const MachineOperand *Part :
       {Sum + X86Base, Sum + X86Scale, Sum + X86Index, Address + X86Offset,
        Address + X86Segment})
    addOperand(*Part, Own);
}

void MeaningReader::addFlags(const MachineInstr &MI, bool IsAddition,
                             Meaning &Own) {
  const StringRef Name = opcodeName(MI);
  if (IsAddition)
    Own.push_back(Name.starts_with("ADD") ? Meaning::value_type()
                  : isAdox(MI)            ? Overflow
                                          : Carry);
  else if (flagsOperand(MI, /*IsDef=*/false))
    Own.insert(Own.end(), {Carry, Overflow, Others});

  const uint64_t Id = identityOf(&MI);
  if (isAdox(MI) || isAdcx(MI)) {
    (isAdox(MI) ? Overflow : Carry) = {'c', Id};
  } else if (flagsOperand(MI, /*IsDef=*/true) || MI.isCall()) {
    Carry = {'c', Id};
    Overflow = Others = {'f', Id};
    if (Name == "TEST64rr")
      Carry = Overflow = {};
  }
}

void MeaningReader::addFixedRegisters(const MachineInstr &MI, Meaning &Own) {
  const auto UnitsOf = [&](const MachineOperand &Operand) {
    SmallVector<unsigned> Units;
    if (Operand.getReg().isPhysical() &&
        &Operand != flagsOperand(MI, Operand.isDef()))
      for (const MCRegUnit Unit :
           MRI.getTargetRegisterInfo()->regunits(Operand.getReg().asMCReg()))
        Units.push_back(unitNumber(Unit));
    return Units;
  };
  for (const MachineOperand &Use : MI.all_uses())
    for (const unsigned Unit : UnitsOf(Use))
      Own.push_back(Contents.lookup(Unit));
  for (const MachineOperand &Def : MI.all_defs())
    for (const unsigned Unit : UnitsOf(Def))
      Contents[Unit] =
          isFill(MI) ? Meaning::value_type('o', hash_value(MI.getOperand(1)))
                     : Meaning::value_type('r', identityOf(&MI));
}

void MeaningReader::read(const MachineInstr &MI) {
  const bool HasEffect = MI.mayStore() || MI.isCall() || MI.isTerminator() ||
                         MI.hasUnmodeledSideEffects() ||
                         (MI.mayLoad() && MI.hasOrderedMemoryRef());
  const std::optional<unsigned> Address = addressOperand(MI);
  Meaning Access;
  if (Address)
    addAddress(&MI.getOperand(*Address), Access);
  if (HasEffect || MI.mayLoad()) {
    const auto Writer =
        find_if(reverse(Effects), [&](const MachineInstr *Other) {
          return HasEffect || Memory.mayChange(*Other, MI);
        });
    Access.emplace_back('w', Writer == Effects.rend()
                                 ? identityOf(MI.getParent())
                                 : identityOf(*Writer));
  }

  const bool IsAddition = isAddition(MI);
  Meaning Own{{'k', IsAddition ? 0 : MI.getOpcode() + 1}};
  for (const MachineOperand &Operand : MI.explicit_operands())
    if (!Address || Operand.getOperandNo() < *Address ||
        Operand.getOperandNo() > *Address + X86Segment)
      addOperand(Operand, Own);
  append_range(Own, Access);
  addFlags(MI, IsAddition, Own);
  addFixedRegisters(MI, Own);
  // After its opcode and its two results come only its factors, in any order.
  if (opcodeName(MI) == "MULX64rr") {
    std::sort(Own.begin() + 3, Own.end());
    Own.erase(std::unique(Own.begin() + 3, Own.end()), Own.end());
  }
  Own.emplace_back('b', identityOf(MI.getParent()));

  for (const MachineOperand &Use : MI.all_uses())
    if (isVariable(Use) && !Use.isUndef()) {
      const MachineInstr *Def = MRI.getVRegDef(Use.getReg());
      ReadsTooSoon |=
          !Def || (!MI.isPHI() && Def->getParent() == MI.getParent() &&
                   !Meanings.contains(Def));
    }
  // A fill counts only through those that read it.
  if (!isFill(MI))
    Meanings[&MI] = std::move(Own);
  if (HasEffect)
    Effects.push_back(&MI);
  if (MI.isCall())
    Contents.clear();
}

MeaningReader::MeaningReader(const MachineFunction &MF, IrMemory &Memory)
    : MRI(MF.getRegInfo()), Memory(Memory) {
  for (const MachineBasicBlock &Block : MF) {
    Effects.clear();
    Contents.clear();
    Carry = Overflow = Others = {'f', identityOf(&Block)};
    for (const MachineInstr &MI : codeOf(Block))
      read(MI);
  }
}

Status checkMachineEdits(MachineFunction &MF, function_ref<void()> Change) {
  IrMemory Memory(MF.getFunction());
  const MeaningReader Before(MF, Memory);
  Change();
  const MeaningReader After(MF, Memory);
  if (After.ReadsTooSoon)
    return fail("a variable is read before it is written");
  for (const MachineBasicBlock &Block : MF)
    for (const MachineInstr &MI : codeOf(Block)) {
      if (isFill(MI))
        continue;
      const auto Old = Before.Meanings.find(&MI);
      const bool IsNew = Old == Before.Meanings.end();
      if (IsNew ? !is_contained<StringRef>({"LEA64r", "MOV32ri64", "TEST64rr"},
                                           opcodeName(MI))
                : Old->second != After.Meanings.at(&MI))
        return fail("a ", opcodeName(MI).str(), " is not shown to be the same");
    }
  for (const MachineInstr *Old : make_first_range(Before.Meanings))
    if (!After.Meanings.contains(Old))
      return fail("an instruction has gone");
  return {};
}

} // namespace optsched

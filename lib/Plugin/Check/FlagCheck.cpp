//===- FlagCheck.cpp - Proving the machine edits of a form ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Check/FlagCheck.h"
#include "Machine/Operands.h"
#include "Machine/X86Instructions.h"

#include "llvm/ADT/DenseSet.h"

using namespace llvm;

namespace optsched {

namespace {
/// What an instruction computes, and from what. Variables stand for themselves.
using Meaning = std::vector<std::pair<char, uint64_t>>;

class MeaningReader {
public:
  explicit MeaningReader(const MachineFunction &MF);

  DenseMap<const MachineInstr *, Meaning> Meanings;
  bool ReadsTooSoon = false;

private:
  void read(const MachineInstr &MI);
  void addOperand(const MachineOperand &Operand, Meaning &Own);
  void addAddress(const MachineOperand *Address, Meaning &Own);
  void addFlags(const MachineInstr &MI, bool IsAddition, Meaning &Own);

  const MachineRegisterInfo &MRI;
  /// The instruction whose carry ('c') or other result ('f') each flag holds.
  /// They are clear if that is zero.
  Meaning::value_type Carry, Overflow, Others;
  /// The last instruction with an effect, or else the block.
  const void *Epoch = nullptr;
};
} // namespace

static uint64_t identityOf(const void *Pointer) {
  return reinterpret_cast<uintptr_t>(Pointer);
}

static bool isAddition(const MachineInstr &MI) {
  return is_contained<StringRef>({"ADD64rr", "ADD64rm", "ADC64rr", "ADC64rm", "ADC64ri32", "ADD64ri32",
                                  "ADCX64rr", "ADCX64rm", "ADOX64rr", "ADOX64rm"},
                                 opcodeName(MI));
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
  for (const MachineOperand *Part : {Sum + X86Base, Sum + X86Scale, Sum + X86Index,
                                     Address + X86Offset, Address + X86Segment})
    addOperand(*Part, Own);
}

void MeaningReader::addFlags(const MachineInstr &MI, bool IsAddition, Meaning &Own) {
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

void MeaningReader::read(const MachineInstr &MI) {
  Meaning Own;
  const bool IsAddition = isAddition(MI);
  Own.emplace_back('k', IsAddition ? 0 : MI.getOpcode() + 1);
  const std::optional<unsigned> Address = addressOperand(MI);
  for (const MachineOperand &Operand : MI.explicit_operands())
    if (Operand.getOperandNo() == Address)
      addAddress(&Operand, Own);
    else if (!Address || Operand.getOperandNo() < *Address ||
             Operand.getOperandNo() > *Address + X86Segment)
      addOperand(Operand, Own);
  addFlags(MI, IsAddition, Own);

  const bool HasEffect =
      MI.mayStore() || MI.isCall() || MI.isTerminator() ||
      MI.hasUnmodeledSideEffects() || (MI.mayLoad() && MI.hasOrderedMemoryRef());
  Own.emplace_back('b', identityOf(HasEffect || MI.mayLoad() ? Epoch : MI.getParent()));
  if (HasEffect)
    Epoch = &MI;
  for (const MachineOperand &Use : MI.all_uses())
    if (const MachineInstr *Def =
            isVariable(Use) ? MRI.getVRegDef(Use.getReg()) : nullptr)
      ReadsTooSoon |= !MI.isPHI() && Def->getParent() == MI.getParent() &&
                      !Meanings.contains(Def);
  Meanings[&MI] = std::move(Own);
}

MeaningReader::MeaningReader(const MachineFunction &MF) : MRI(MF.getRegInfo()) {
  for (const MachineBasicBlock &Block : MF) {
    Epoch = &Block;
    Carry = Overflow = Others = {'f', identityOf(&Block)};
    for (const MachineInstr &MI : codeOf(Block))
      read(MI);
  }
}

Status checkMachineEdits(MachineFunction &MF, function_ref<void()> Change) {
  const MeaningReader Before(MF);
  Change();
  const MeaningReader After(MF);
  if (After.ReadsTooSoon)
    return fail("a variable is read before it is written");
  size_t Kept = 0;
  for (const MachineBasicBlock &Block : MF)
    for (const MachineInstr &MI : codeOf(Block)) {
      const auto Old = Before.Meanings.find(&MI);
      const bool IsNew = Old == Before.Meanings.end();
      if (IsNew ? !is_contained<StringRef>({"LEA64r", "MOV32ri64", "TEST64rr"},
                                           opcodeName(MI))
                : Old->second != After.Meanings.at(&MI))
        return fail("a ", opcodeName(MI).str(), " is not shown to be the same");
      Kept += !IsNew;
    }
  return Kept == Before.Meanings.size() ? Status()
                                        : fail("an instruction has gone");
}

} // namespace optsched

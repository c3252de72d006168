//===- Meanings.cpp - What each x86 instruction computes ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Check/Meanings.h"
#include "Host/Compat.h"
#include "Machine/Operands.h"
#include "Machine/X86Instructions.h"

#include "llvm/CodeGen/MachineDominators.h"

using namespace llvm;

namespace optsched {

/// A flag that is clear, or a term that is zero.
constexpr Symbol Nought{'i', 0};

namespace {
class MeaningReader {
public:
  MeaningReader(MachineFunction &MF, IrMemory &Memory)
      : MRI(MF.getRegInfo()), Memory(Memory), Dominators(MF) {}

  void read(const MachineBasicBlock &Block);

  Meanings Found;

private:
  void read(const MachineInstr &MI);
  Meaning operation(const MachineInstr &MI);
  Symbol symbolOf(const MachineOperand &Operand) const;
  Symbol variable(Register Reg) const;
  void addAddress(const MachineOperand *Address, Meaning &Own) const;
  void addFixedRegisters(const MachineInstr &MI, Meaning &Own);
  void setFlags(const MachineInstr &MI);
  Symbol isSet(Register Byte, bool OpensPhi = true) const;
  std::optional<Meaning> countedTurns() const;
  bool isDefined(const MachineOperand &Use) const;

  const MachineRegisterInfo &MRI;
  IrMemory &Memory;
  MachineDominatorTree Dominators;
  Symbol Carry;
  Symbol Overflow;
  /// What has set the other flags. Null at the start of a block.
  const MachineInstr *Others = nullptr;
  /// The flag that each setcc saves, and the carry that leaves each block.
  DenseMap<const void *, Symbol> Saved;
  /// By the unit of a fixed register.
  DenseMap<unsigned, Symbol> Contents;
  std::vector<const MachineInstr *> BlockEffects;
  DenseSet<const MachineInstr *> Passed;
};
} // namespace

static Symbol identity(char Kind, const void *Pointer) {
  return {Kind, reinterpret_cast<uintptr_t>(Pointer)};
}

/// What \p From gives for whichever block control comes from.
static Symbol merged(const MachineBasicBlock &Block, auto From) {
  Meaning Parts{identity('b', &Block)};
  for (const MachineBasicBlock *Before : Block.predecessors())
    Parts.push_back(From(*Before));
  return Parts.size() == 2
             ? Parts.back()
             : Symbol('p', hash_combine_range(Parts.begin(), Parts.end()));
}

static bool isAddition(const MachineInstr &MI) {
  return is_contained<StringRef>({"ADD64rr", "ADD64rm", "ADD64ri32", "ADC64rr",
                                  "ADC64rm", "ADC64ri32", "ADCX64rr",
                                  "ADCX64rm", "ADOX64rr", "ADOX64rm"},
                                 opcodeName(MI));
}

/// Whether it only puts a variable in the register that mulx reads.
static bool isFill(const MachineInstr &MI) {
  const TargetRegisterInfo &TRI = *MI.getMF()->getSubtarget().getRegisterInfo();
  return MI.isCopy() && isVariable(MI.getOperand(1)) &&
         !MI.getOperand(1).getSubReg() &&
         MI.getOperand(0).getReg().isPhysical() &&
         TRI.getName(MI.getOperand(0).getReg().asMCReg()) == StringRef("RDX");
}

Symbol MeaningReader::variable(Register Reg) const {
  const MachineInstr *Def = MRI.getVRegDef(Reg);
  return Def && opcodeName(*Def) == "MOV32ri64" && Def->getOperand(1).isImm()
             ? Symbol('i', static_cast<uint32_t>(Def->getOperand(1).getImm()))
             : Symbol('v', Reg.id());
}

Symbol MeaningReader::symbolOf(const MachineOperand &Operand) const {
  if (Operand.isImm())
    return {'i', Operand.getImm()};
  return isVariable(Operand) && Operand.isUse() && !Operand.getSubReg()
             ? variable(Operand.getReg())
             : Symbol('o', hash_value(Operand));
}

void MeaningReader::addAddress(const MachineOperand *Address,
                               Meaning &Own) const {
  const MachineOperand *Sum = Address;
  while (isVariable(Sum[X86Base]) && !Sum[X86Index].getReg()) {
    const MachineInstr *Def = MRI.getVRegDef(Sum[X86Base].getReg());
    if (!Def || opcodeName(*Def) != "LEA64r" ||
        symbolOf(Def->getOperand(1 + X86Offset)) != Nought)
      break;
    Sum = &Def->getOperand(1);
  }
  for (const MachineOperand *Part :
       {Sum + X86Base, Sum + X86Scale, Sum + X86Index, Address + X86Offset,
        Address + X86Segment})
    Own.push_back(symbolOf(*Part));
}

/// Whether the variable's lowest byte is not zero.
Symbol MeaningReader::isSet(Register Byte, bool OpensPhi) const {
  const MachineInstr *Source =
      Byte.isVirtual() ? lowByteSource(Byte, MRI) : nullptr;
  if (Source && Source->isPHI() && OpensPhi &&
      Source->getParent() == Others->getParent())
    return merged(*Source->getParent(), [&](const MachineBasicBlock &From) {
      return isSet(incomingOf(*Source, From), /*OpensPhi=*/false);
    });
  if (const auto It = Saved.find(Source); It != Saved.end())
    return It->second;
  return Source && Source->getNumExplicitDefs() == 1 ? identity('n', Source)
                                                     : Symbol('v', Byte.id());
}

/// If the zero flag says that a loop's counter has come to its end: the two
/// ends, the greater first, and the size of a step. A counter that missed its
/// end would run through all memory, so a step is taken to divide the distance.
std::optional<Meaning> MeaningReader::countedTurns() const {
  const MachineBasicBlock &Body = *Others->getParent();
  const auto DefOf = [&](Symbol Own) {
    return Own.first == 'v' ? MRI.getVRegDef(Register(Own.second)) : nullptr;
  };
  const auto IsInside = [&](Symbol Own) {
    return DefOf(Own) && DefOf(Own)->getParent() == &Body;
  };
  const MachineInstr *Next = Others;
  Symbol End = Nought;
  if (opcodeName(*Others) == "CMP64rr") {
    Symbol Counter = symbolOf(Others->getOperand(0));
    End = symbolOf(Others->getOperand(1));
    if (IsInside(End))
      std::swap(End, Counter);
    Next = DefOf(Counter);
  }
  const int64_t Step = Next ? stepOf(*Next).value_or(0) : 0;
  const MachineInstr *Phi =
      Step ? DefOf(symbolOf(Next->getOperand(1))) : nullptr;
  if (!Phi || IsInside(End) || Phi->getParent() != &Body ||
      Body.pred_size() != 2 ||
      incomingOf(*Phi, Body) != Next->getOperand(0).getReg())
    return std::nullopt;
  const Register First =
      incomingOf(*Phi, *Body.pred_begin()[*Body.pred_begin() == &Body]);
  if (!First)
    return std::nullopt;
  Meaning Turns{variable(First), End, {'i', std::abs(Step)}};
  if (Step > 0)
    std::swap(Turns[0], Turns[1]);
  while (const MachineInstr *Def =
             Turns[1] == Nought ? DefOf(Turns[0]) : nullptr) {
    if (opcodeName(*Def) == "SHR64ri")
      Turns[2].second <<= Def->getOperand(2).getImm() & 63;
    else if (opcodeName(*Def) == "SUB64rr")
      Turns[1] = symbolOf(Def->getOperand(2));
    else
      break;
    Turns[0] = symbolOf(Def->getOperand(1));
  }
  return Turns;
}

/// Its opcode, its operands but for an address, and the flags that it reads.
Meaning MeaningReader::operation(const MachineInstr &MI) {
  const StringRef Name = opcodeName(MI);
  if (const std::optional<int64_t> Step = stepOf(MI))
    return {{'+', 0},
            symbolOf(MI.getOperand(0)),
            symbolOf(MI.getOperand(1)),
            {'i', *Step},
            Nought};
  if (tests(MI, "SETCCr", IfCarry) || tests(MI, "SETCCr", IfOverflow))
    return {{'s', 0},
            symbolOf(MI.getOperand(0)),
            Saved[&MI] = tests(MI, "SETCCr", IfCarry) ? Carry : Overflow};

  Meaning Own{isAddition(MI) ? Symbol('+', 0) : Symbol('k', MI.getOpcode())};
  const std::optional<unsigned> Address = addressOperand(MI);
  for (const MachineOperand &Operand : MI.explicit_operands())
    if (!Address || Operand.getOperandNo() < *Address ||
        Operand.getOperandNo() > *Address + X86Segment)
      Own.push_back(symbolOf(Operand));
  const bool TestsZero =
      tests(MI, "JCC_1", IfEqual) || tests(MI, "JCC_1", IfNotEqual);
  if (const auto Turns = TestsZero && Others ? countedTurns() : std::nullopt)
    append_range(Own, *Turns);
  else if (Name.starts_with("ADC") || Name.starts_with("SBB") || isAdox(MI))
    Own.push_back(isAdox(MI) ? Overflow : Carry);
  else if (isAddition(MI))
    Own.push_back(Nought);
  else if (flagsOperand(MI, /*IsDef=*/false))
    Own.insert(Own.end(), {Carry, Overflow, identity('f', Others)});
  return Own;
}

void MeaningReader::setFlags(const MachineInstr &MI) {
  const StringRef Name = opcodeName(MI);
  if (isAdox(MI) || isAdcx(MI)) {
    (isAdox(MI) ? Overflow : Carry) = identity('c', &MI);
    return;
  }
  if (!flagsOperand(MI, /*IsDef=*/true) && !MI.isCall())
    return;
  Others = &MI;
  Overflow = identity('f', &MI);
  if (Name == "TEST64rr")
    Carry = Overflow = Nought;
  else if (restoresCarry(MI))
    Carry = isSet(MI.getOperand(1).getReg(),
                  MI.getParent()->isSuccessor(MI.getParent()));
  else if (Name != "INC64r" && Name != "DEC64r")
    Carry = identity('c', &MI);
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
  if (MI.isCall())
    Contents.clear();
  for (const MachineOperand &Def : MI.all_defs())
    for (const unsigned Unit : UnitsOf(Def))
      Contents[Unit] =
          isFill(MI) ? symbolOf(MI.getOperand(1)) : identity('r', &MI);
}

bool MeaningReader::isDefined(const MachineOperand &Use) const {
  const MachineInstr &Reader = *Use.getParent();
  const MachineInstr *Def = MRI.getVRegDef(Use.getReg());
  if (Def && Reader.isPHI())
    return Dominators.dominates(
        Def->getParent(), Reader.getOperand(Use.getOperandNo() + 1).getMBB());
  return Def &&
         (Def->getParent() == Reader.getParent()
              ? Passed.contains(Def)
              : Dominators.dominates(Def->getParent(), Reader.getParent()));
}

void MeaningReader::read(const MachineInstr &MI) {
  Meaning Own = operation(MI);
  addFixedRegisters(MI, Own);
  // After its opcode and its two results come only its factors, in any order.
  if (opcodeName(MI) == "MULX64rr") {
    std::sort(Own.begin() + 3, Own.end());
    Own.erase(std::unique(Own.begin() + 3, Own.end()), Own.end());
  }
  if (const std::optional<unsigned> Address = addressOperand(MI))
    addAddress(&MI.getOperand(*Address), Own);
  const bool HasEffect = MI.mayStore() || MI.isCall() || MI.isTerminator() ||
                         MI.hasUnmodeledSideEffects() ||
                         (MI.mayLoad() && MI.hasOrderedMemoryRef());
  if (HasEffect || MI.mayLoad()) {
    const auto Writer =
        find_if(reverse(BlockEffects), [&](const MachineInstr *Other) {
          return HasEffect || Memory.mayChange(*Other, MI);
        });
    Own.push_back(Writer == BlockEffects.rend() ? identity('b', MI.getParent())
                                                : identity('w', *Writer));
  }
  if (HasEffect) {
    BlockEffects.push_back(&MI);
    Found.Effects.push_back(&MI);
  }
  for (const MachineOperand &Use : MI.all_uses())
    Found.ReadsTooSoon |= isVariable(Use) && !Use.isUndef() && !isDefined(Use);
  Passed.insert(&MI);
  setFlags(MI);
  // A fill counts only through those that read it.
  if (!isFill(MI))
    Found.Of[&MI] = std::move(Own);
}

void MeaningReader::read(const MachineBasicBlock &Block) {
  Carry = merged(Block, [&](const MachineBasicBlock &From) {
    return Saved.lookup(&From);
  });
  Overflow = identity('f', &Block);
  Others = nullptr;
  Contents.clear();
  BlockEffects.clear();
  Passed.clear();
  for (const MachineInstr &MI : codeOf(Block))
    read(MI);
  Saved[&Block] = Carry;
}

Meanings readMeanings(MachineFunction &MF, IrMemory &Memory) {
  MeaningReader Reader(MF, Memory);
  // The first pass finds the carries that come round loops.
  for (int Pass = 0; Pass < 2; ++Pass) {
    Reader.Found = Meanings();
    for (const MachineBasicBlock &Block : MF)
      Reader.read(Block);
  }
  return std::move(Reader.Found);
}

} // namespace optsched

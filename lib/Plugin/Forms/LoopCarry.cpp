//===- LoopCarry.cpp - A carry that stays in the flags round a loop -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Forms/MachineEdits.h"
#include "Machine/Operands.h"
#include "Machine/X86Instructions.h"

#include "llvm/CodeGen/MachineInstrBuilder.h"

using namespace llvm;

namespace optsched {

namespace {
/// A loop of one block, whose flags serve only one carry and its counters.
class CarryLoop {
public:
  CarryLoop(MachineBasicBlock &Body, MachineBasicBlock &Entry)
      : Body(Body), Entry(Entry), MF(*Body.getParent()), MRI(MF.getRegInfo()) {}

  bool match();
  void rewrite();

private:
  bool matchCarry(const FlagChain &Chain);
  bool matchTest(const FlagChain &Chain);
  MachineInstrBuilder addToEntry(StringRef Opcode, Register Result);
  Register countTurns();
  void saveCarryAfterLoop(MachineBasicBlock &Exit);

  MachineBasicBlock &Body;
  MachineBasicBlock &Entry;
  MachineFunction &MF;
  MachineRegisterInfo &MRI;
  MachineInstr *Restore = nullptr;
  MachineInstr *Save = nullptr;
  MachineInstr *Branch = nullptr;
  /// Null if the loop ends when its counter is zero.
  MachineInstr *Compare = nullptr;
  SmallVector<MachineInstr *> Steps;
  Register FirstCarry;
  /// The counter goes from Start to Limit, which is no register for zero.
  Register Start;
  Register Limit;
  int64_t Stride = 0;
};
} // namespace

bool CarryLoop::matchCarry(const FlagChain &Chain) {
  if (Restore || !restoresCarry(*Chain.front()) ||
      !tests(*Chain.back(), "SETCCr", IfCarry))
    return false;
  Restore = Chain.front();
  Save = Chain.back();
  const MachineInstr *Phi = lowByteSource(Restore->getOperand(1).getReg(), MRI);
  if (!Phi || Phi->getParent() != &Body || !incomingOf(*Phi, Body))
    return false;
  FirstCarry = incomingOf(*Phi, Entry);
  return FirstCarry && lowByteSource(incomingOf(*Phi, Body), MRI) == Save;
}

bool CarryLoop::matchTest(const FlagChain &Chain) {
  Branch = Chain.back();
  if (Chain.size() != 2 || !(tests(*Branch, "JCC_1", IfEqual) ||
                             tests(*Branch, "JCC_1", IfNotEqual)))
    return false;
  MachineInstr *Next = Chain.front();
  if (opcodeName(*Next) == "CMP64rr") {
    Compare = Next;
    Limit = Compare->getOperand(0).getReg();
    Register Counter = Compare->getOperand(1).getReg();
    if (!Limit.isVirtual() || !Counter.isVirtual())
      return false;
    if (MRI.getVRegDef(Limit)->getParent() == &Body)
      std::swap(Limit, Counter);
    Next = MRI.getVRegDef(Counter);
    if (MRI.getVRegDef(Limit)->getParent() == &Body)
      return false;
  } else {
    Steps.push_back(Next);
  }
  Stride = stepOf(*Next).value_or(0);
  if (!isPowerOf2_64(std::abs(Stride)) || !isVariable(Next->getOperand(1)))
    return false;
  const MachineInstr &Phi = *MRI.getVRegDef(Next->getOperand(1).getReg());
  Start = incomingOf(Phi, Entry);
  return Start && incomingOf(Phi, Body) == Next->getOperand(0).getReg();
}

bool CarryLoop::match() {
  const std::vector<FlagChain> Chains = findChains(Body);
  if (Chains.size() < 2 || !matchTest(Chains.back()))
    return false;
  for (const FlagChain &Chain : drop_end(Chains))
    if (Chain.size() == 1 && stepOf(*Chain.front()))
      Steps.push_back(Chain.front());
    else if (!matchCarry(Chain))
      return false;
  return Restore;
}

MachineInstrBuilder CarryLoop::addToEntry(StringRef Opcode, Register Result) {
  return BuildMI(Entry, Entry.getFirstTerminator(), DebugLoc(),
                 opcodeNamed(MF, Opcode), Result);
}

Register CarryLoop::countTurns() {
  const auto Fresh = [&] { return MRI.cloneVirtualRegister(Start); };
  Register Turns = Start;
  if (!Limit && Stride > 0)
    addToEntry("MOV32ri64", Limit = Fresh()).addImm(0);
  if (Limit)
    addToEntry("SUB64rr", Turns = Fresh())
        .addReg(Stride > 0 ? Limit : Start)
        .addReg(Stride > 0 ? Start : Limit);
  if (const Register Distance = Turns; std::abs(Stride) > 1)
    addToEntry("SHR64ri", Turns = Fresh())
        .addReg(Distance)
        .addImm(Log2_64(std::abs(Stride)));
  return Turns;
}

/// Moves the setb and its extensions, unless a PHI reads one.
void CarryLoop::saveCarryAfterLoop(MachineBasicBlock &Exit) {
  SmallVector<MachineInstr *> Moved{Save};
  for (size_t I = 0; I < Moved.size(); ++I)
    for (MachineInstr &Reader :
         MRI.use_nodbg_instructions(Moved[I]->getOperand(0).getReg())) {
      const bool IsInside = Reader.getParent() == &Body;
      if ((Reader.isPHI() && Reader.getParent() == &Exit) ||
          (IsInside &&
           (!isVariable(Reader.getOperand(0)) ||
            !Reader.getOperand(0).isDef() ||
            lowByteSource(Reader.getOperand(0).getReg(), MRI) != Save)))
        return;
      if (IsInside)
        Moved.push_back(&Reader);
    }
  const auto Place = Exit.SkipPHIsAndLabels(Exit.begin());
  for (MachineInstr *MI : Moved)
    Exit.splice(Place, &Body, MI->getIterator());
  Exit.addLiveIn(flagsOperand(*Save, /*IsDef=*/false)->getReg().asMCReg());
}

void CarryLoop::rewrite() {
  const Register Flags = flagsOperand(*Save, /*IsDef=*/false)->getReg();
  const Register Turns = countTurns();
  const Register Byte =
      MRI.cloneVirtualRegister(Restore->getOperand(0).getReg());
  const TargetRegisterInfo &TRI = *MRI.getTargetRegisterInfo();
  MachineInstrBuilder Copy = addToEntry("COPY", Byte).addReg(FirstCarry);
  for (const unsigned Index : seq(1U, TRI.getNumSubRegIndices()))
    if (TRI.getRegSizeInBits(FirstCarry, MRI) > 8 &&
        TRI.getSubRegIndexName(Index) == StringRef("sub_8bit")) {
      MRI.constrainRegClass(
          FirstCarry,
          TRI.getSubClassWithSubReg(MRI.getRegClass(FirstCarry), Index));
      Copy->getOperand(1).setSubReg(Index);
    }
  addToEntry("ADD8ri", MRI.cloneVirtualRegister(Byte)).addReg(Byte).addImm(-1);
  Body.addLiveIn(Flags.asMCReg());

  for (MachineInstr *Step : Steps)
    stepWithoutFlags(*Step);
  if (Compare)
    Compare->removeFromParent();
  const Register Left = MRI.cloneVirtualRegister(Turns);
  const Register Fewer = MRI.cloneVirtualRegister(Turns);
  BuildMI(Body, Body.begin(), DebugLoc(), opcodeNamed(MF, "PHI"), Left)
      .addReg(Turns)
      .addMBB(&Entry)
      .addReg(Fewer)
      .addMBB(&Body);
  BuildMI(Body, *Branch, Branch->getDebugLoc(), opcodeNamed(MF, "DEC64r"),
          Fewer)
      .addReg(Left)
      .addReg(Flags, RegState::Implicit);

  dropIfUnread(*Restore);
  for (MachineBasicBlock *Exit : Body.successors())
    if (Save->getParent() && Exit != &Body && Exit->pred_size() == 1)
      saveCarryAfterLoop(*Exit);
}

void carryRoundLoop(MachineBasicBlock &Block) {
  if (!Block.isSuccessor(&Block) || Block.pred_size() != 2 ||
      Block.succ_size() != 2)
    return;
  for (MachineBasicBlock *Entry : Block.predecessors())
    if (CarryLoop Loop(Block, *Entry); Entry->succ_size() == 1 && Loop.match())
      Loop.rewrite();
}

} // namespace optsched

//===- PairedChains.cpp - Two carries at once, in adcx and adox -----------===//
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

/// A shorter pair saves no register.
constexpr ptrdiff_t LeastSharedWords = 3;

using FlagChain = SmallVector<MachineInstr *>;

/// What follows ADCX64 or ADOX64 in the name that would do the same. A zero
/// has to come from a register there.
static std::optional<StringRef> operandsOfLink(const MachineInstr &MI) {
  StringRef Name = opcodeName(MI);
  if (!Name.consume_front("ADD64") && !Name.consume_front("ADC64"))
    return std::nullopt;
  if (Name == "ri32" && MI.getOperand(2).isImm() && !MI.getOperand(2).getImm())
    return "rr";
  return Name == "rr" || Name == "rm" ? std::optional(Name) : std::nullopt;
}

/// Every instruction that touches the flags is in one. A link that reads them
/// is in that of the link before it.
static std::vector<FlagChain> findChains(MachineBasicBlock &Block) {
  std::vector<FlagChain> Chains;
  for (MachineInstr &MI : codeOf(Block)) {
    const bool Reads = flagsOperand(MI, /*IsDef=*/false);
    if (!Reads && !flagsOperand(MI, /*IsDef=*/true) && !MI.isCall())
      continue;
    if (!Reads || Chains.empty())
      Chains.emplace_back();
    Chains.back().push_back(&MI);
  }
  return Chains;
}

static bool readsResult(const MachineInstr &Reader, const MachineInstr &Link) {
  return Reader.readsVirtualRegister(Link.getOperand(0).getReg());
}

/// For each link of the row, the instruction that it is to come before: as late
/// as its readers allow, and at the latest \p End. Empty if one cannot move.
static FlagChain placesFor(const FlagChain &Row, MachineInstr &End) {
  FlagChain Places(Row.size());
  MachineInstr *Latest = &End;
  for (const auto [Link, Place] : zip(reverse(Row), reverse(Places))) {
    Place = Link->getNextNode();
    while (Place != Latest &&
           (Place->isDebugInstr() || is_contained(Row, Place) ||
            !(readsResult(*Place, *Link) ||
              (Link->mayLoad() && (Place->mayStore() || Place->isCall() ||
                                   Place->hasUnmodeledSideEffects())))))
      Place = Place->getNextNode();
    Latest = Place;
  }
  return Places;
}

static void carryIn(StringRef Family, MachineInstr &Link, Register Zero) {
  MachineFunction &MF = *Link.getMF();
  const Register Flags = flagsOperand(Link, /*IsDef=*/true)->getReg();
  const bool ReadsFlags = flagsOperand(Link, /*IsDef=*/false);
  Link.setDesc(opcodeNamed(MF, (Family + *operandsOfLink(Link)).str()));
  if (Link.getNumExplicitOperands() == 3 && Link.getOperand(2).isImm())
    Link.getOperand(2).ChangeToRegister(Zero, /*isDef=*/false);
  if (!ReadsFlags)
    Link.addOperand(
        MachineOperand::CreateReg(Flags, /*isDef=*/false, /*isImp=*/true));
  Link.clearRegisterDeads(Flags);
}

static Register makeZero(MachineInstr &Before) {
  MachineFunction &MF = *Before.getMF();
  MachineRegisterInfo &MRI = MF.getRegInfo();
  const Register Zero = MRI.cloneVirtualRegister(Before.getOperand(0).getReg());
  MachineBasicBlock &Block = *Before.getParent();
  BuildMI(Block, Before, Before.getDebugLoc(), opcodeNamed(MF, "MOV32ri64"),
          Zero)
      .addImm(0);
  return Zero;
}

/// \p Row passes its words to \p Total, and its last carry to nothing.
static bool pairUp(const FlagChain &Row, const FlagChain &Total) {
  const auto *End = find_if(Total, [&](const MachineInstr *Link) {
    return readsResult(*Link, *Row.back());
  });
  const auto IsLink = [](const MachineInstr *MI) {
    return operandsOfLink(*MI);
  };
  if (!all_of(Row, IsLink) || End == Total.end() ||
      End - Total.begin() < LeastSharedWords ||
      !std::all_of(Total.begin(), End + 1, IsLink) ||
      flagsOperand(*Row.front(), /*IsDef=*/false))
    return false;
  // The last of these stays an adc, and so leaves all flags as they were.
  const FlagChain Places = placesFor(Row, **End);
  MachineBasicBlock &Block = *Row.front()->getParent();
  for (const auto [Link, Place] : zip(Row, Places))
    Block.splice(Place->getIterator(), &Block, Link->getIterator());
  MachineInstr &First = *find_if(Block, [&](const MachineInstr &MI) {
    return &MI == Row.front() || &MI == Total.front();
  });
  const Register Zero = makeZero(First);
  BuildMI(Block, First, First.getDebugLoc(),
          opcodeNamed(*Block.getParent(), "TEST64rr"))
      .addReg(Zero)
      .addReg(Zero);
  for (MachineInstr *Link : Row)
    carryIn("ADOX64", *Link, Zero);
  for (MachineInstr *Link : make_range(Total.begin(), End))
    carryIn("ADCX64", *Link, Zero);
  return true;
}

void pairChains(MachineBasicBlock &Block) {
  const std::vector<FlagChain> Chains = findChains(Block);
  for (size_t I = 0; I + 1 < Chains.size(); ++I)
    I += pairUp(Chains[I], Chains[I + 1]);
}

} // namespace optsched

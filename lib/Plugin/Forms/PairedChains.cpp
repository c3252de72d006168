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

static bool readsResult(const MachineInstr &Reader, const MachineInstr &Link) {
  return Reader.readsVirtualRegister(Link.getOperand(0).getReg());
}

/// For each link of the row, the instruction that it is to come before: as late
/// as its readers allow, and at the latest \p End.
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

/// Clears both flags before \p Link. Returns a variable that holds zero.
static Register clearFlags(MachineInstr &Link) {
  MachineFunction &MF = *Link.getMF();
  const Register Zero =
      MF.getRegInfo().cloneVirtualRegister(Link.getOperand(0).getReg());
  const auto Insert = [&](StringRef Name) {
    return BuildMI(*Link.getParent(), Link, Link.getDebugLoc(),
                   opcodeNamed(MF, Name));
  };
  // The allocator may turn an xor that does both into a store, which sets no
  // flag.
  Insert("MOV32ri64").addDef(Zero).addImm(0);
  Insert("TEST64rr").addReg(Zero).addReg(Zero);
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
  const Register Zero = clearFlags(First);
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

namespace {
/// A link on its own, with what restores the carry before it and saves its own.
struct LoneLink {
  MachineInstr *Restore = nullptr;
  MachineInstr *Link = nullptr;
  MachineInstr *Save = nullptr;
};
} // namespace

/// It has no Link if the chain is anything else.
static LoneLink asLoneLink(ArrayRef<MachineInstr *> Chain) {
  LoneLink Own;
  if (restoresCarry(*Chain.front()))
    Own.Restore = Chain.front();
  if (tests(*Chain.back(), "SETCCr", IfCarry))
    Own.Save = Chain.back();
  if (Chain.size() == 1U + !!Own.Restore + !!Own.Save &&
      operandsOfLink(*Chain[!!Own.Restore]))
    Own.Link = Chain[!!Own.Restore];
  return Own;
}

void pairStreams(MachineBasicBlock &Block) {
  const MachineRegisterInfo &MRI = Block.getParent()->getRegInfo();
  std::vector<LoneLink> Links;
  for (const FlagChain &Chain : findChains(Block))
    // LLVM steps a pointer as soon as it has last been used.
    if (Chain.size() == 1 && stepOf(*Chain.front()))
      stepWithoutFlags(*Chain.front());
    else
      Links.push_back(asLoneLink(Chain));
  for (size_t Begin = 0; Begin < Links.size();) {
    // Both start with no carry, and then each takes that of the last but one.
    const auto Follows = [&](size_t I) {
      const LoneLink &Own = Links[I];
      if (!Own.Link || I < Begin + 2)
        return Own.Link && !flagsOperand(*Own.Link, /*IsDef=*/false);
      return Own.Restore && Links[I - 2].Save &&
             lowByteSource(Own.Restore->getOperand(1).getReg(), MRI) ==
                 Links[I - 2].Save;
    };
    size_t End = Begin;
    while (End < Links.size() && Follows(End))
      ++End;
    if (End - Begin < 2 * LeastSharedWords) {
      ++Begin;
      continue;
    }
    const Register Zero = clearFlags(*Links[Begin].Link);
    for (const auto [I, Own] :
         enumerate(ArrayRef(Links).slice(Begin, End - Begin))) {
      carryIn(I % 2 ? "ADCX64" : "ADOX64", *Own.Link, Zero);
      if (Own.Save && I % 2 == 0)
        Own.Save->getOperand(1).setImm(IfOverflow);
      if (Own.Restore)
        dropIfUnread(*Own.Restore);
    }
    Begin = End;
  }
}

} // namespace optsched

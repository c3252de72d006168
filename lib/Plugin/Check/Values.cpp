//===- Values.cpp - Does each operand read the same? ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Puts the old code and the new into SSA form, as far as they differ, and
// compares what each operand reads. A repeated instruction counts as its
// original. That is sound by induction: it reads the same values, and is
// checked to see the same memory, modes and lanes.
//
//===----------------------------------------------------------------------===//

#include "Check/Associativity.h"
#include "Check/Comparison.h"
#include "Host/Compat.h"

#include "llvm/CodeGen/MachineDominators.h"

#include <set>

using namespace llvm;

namespace optsched {

namespace {
/// A lane of a variable, or zero and a unit of a physical register.
using Location = std::pair<unsigned, unsigned>;

/// A write, else a merge at the top of a block, else no value of the function.
struct Source {
  const Item *Writer = nullptr;
  unsigned Operand = 0;
  const MachineBasicBlock *Merge = nullptr;
  Location Where;
  /// The write is to other lanes, and leaves this one undefined.
  bool Spoils = false;
  /// The last added COPY on the value's way.
  const Item *Via = nullptr;
  /// The fewest bytes that a spill would keep of it on that way.
  unsigned Narrowest = UINT_MAX;

  bool isUndefined() const { return Where.first && (Writer ? Spoils : !Merge); }
};

/// The SSA form of one listing, as far as it is asked for.
class SsaForm {
public:
  SsaForm(const Comparison &Code, const Listing &Own,
          const DenseSet<Location> &Traced);

  /// Looks through added copies.
  Source sourceOf(Location Where, const Item &Reader);
  Source sourceAtEnd(Location Where, const MachineBasicBlock *Block) {
    return sourceOf(Where, Own.of(Block).back());
  }

private:
  struct Writes {
    /// By rising place.
    std::vector<Source> Sources;
    std::optional<SmallPtrSet<const MachineBasicBlock *, 4>> Merges;
  };

  const MachineBasicBlock *dominatorOf(const MachineBasicBlock *Block) const;
  bool mergesAt(Writes &All, const MachineBasicBlock *Block);

  const Comparison &Code;
  const Listing &Own;
  DenseMap<Location, Writes> Locations;
  /// By block number. Empty until it is needed.
  std::vector<SmallVector<const MachineBasicBlock *, 2>> Frontiers;
};

/// An item, and its operand that holds the running result.
using ChainLink = std::pair<const Item *, unsigned>;

class ValueChecker {
public:
  explicit ValueChecker(const Comparison &Code);
  Status run();

private:
  bool areSame(const Source &Old, const Source &New);
  bool isCopyOf(const Source &Old, const Source &New, const Item &Reader);
  bool readsSame(const Item &Was, unsigned OldOperand, const Item &Is,
                 unsigned NewOperand);
  Status checkChain(const Regrouping &Chain);
  Status checkLanes(const Item &Reader, const Source &Value) const;
  Status checkOperand(const Item &Own, const MachineOperand &Operand);

  const Comparison &Code;
  /// All that changed blocks name.
  const DenseSet<Location> Traced;
  SsaForm Before;
  SsaForm After;
  std::set<std::tuple<const MachineBasicBlock *, Location,
                      const MachineBasicBlock *, Location>>
      AssumedSame;
  /// In both listings, what a link's result counts as: for the last one that
  /// of the old chain, and null for a partial result.
  DenseMap<const Item *, const Item *> LinkResults;
  DenseSet<const MachineOperand *> RunningOperands;
  /// The first link of each chain, in the old code and the new.
  std::vector<std::pair<ChainLink, ChainLink>> Seeds;
};
} // namespace

static SmallVector<Location, 4> locationsOf(Register Variable,
                                            LaneBitmask Lanes) {
  SmallVector<Location, 4> Locations;
  for (uint64_t Bits = Lanes.all() ? 1 : Lanes.getAsInteger(); Bits;
       Bits &= Bits - 1)
    Locations.emplace_back(Variable.id(), countr_zero(Bits));
  return Locations;
}

/// AMDGPU's mask of lanes is left out: Placement.cpp has rules for it.
static SmallVector<Location, 4> locationsOf(const MachineOperand &Operand,
                                            const MachineRegisterInfo &MRI) {
  const Register Reg = Operand.isReg() ? Operand.getReg() : Register();
  if (Reg.isVirtual())
    return locationsOf(Reg, operandLanes(Operand, MRI));
  SmallVector<Location, 4> Locations;
  if (Reg && !MRI.isConstantPhysReg(Reg) &&
      roleOf(Reg, MRI) != FixedRole::Lanes)
    for (const MCRegUnit Unit : MRI.getTargetRegisterInfo()->regunits(Reg))
      Locations.emplace_back(0, unitNumber(Unit));
  return Locations;
}

/// The lanes of its variable that \p Operand does not name.
static SmallVector<Location, 4> restOf(const MachineOperand &Operand,
                                       const MachineRegisterInfo &MRI) {
  if (!tracksLanes(Operand, MRI))
    return {};
  return locationsOf(Operand.getReg(),
                     MRI.getMaxLaneMaskForVReg(Operand.getReg()) &
                         ~operandLanes(Operand, MRI));
}

static unsigned spillSize(Register Variable, const MachineRegisterInfo &MRI) {
  return MRI.getTargetRegisterInfo()->getSpillSize(*MRI.getRegClass(Variable));
}

SsaForm::SsaForm(const Comparison &Code, const Listing &Own,
                 const DenseSet<Location> &Traced)
    : Code(Code), Own(Own), Locations(Traced.size()) {
  for (const Item &Writer : Own.Items) {
    const auto Note = [&](const MachineOperand &Def, ArrayRef<Location> Written,
                          bool Spoils) {
      for (const Location &Where : Written)
        if (Traced.contains(Where))
          Locations[Where].Sources.push_back(
              {&Writer, Def.getOperandNo(), nullptr, Where, Spoils});
    };
    if (!Writer.MI)
      continue;
    for (const MachineOperand &Def : Writer.MI->all_defs())
      if (Def.isUndef())
        Note(Def, restOf(Def, Code.MRI), /*Spoils=*/true);
    for (const MachineOperand &Def : Writer.MI->all_defs())
      Note(Def, locationsOf(Def, Code.MRI), /*Spoils=*/false);
  }
}

const MachineBasicBlock *
SsaForm::dominatorOf(const MachineBasicBlock *Block) const {
  const MachineDomTreeNode *Node =
      Code.Context.MDT->getNode(const_cast<MachineBasicBlock *>(Block));
  return Node && Node->getIDom() ? Node->getIDom()->getBlock() : nullptr;
}

bool SsaForm::mergesAt(Writes &All, const MachineBasicBlock *Block) {
  if (Frontiers.empty()) {
    Frontiers.resize(Own.Blocks.size());
    for (const MachineBasicBlock &Join : *Code.Context.MF)
      for (const MachineBasicBlock *Pred : Join.predecessors())
        for (; Pred && Pred != dominatorOf(&Join) &&
               !is_contained(ArrayRef(Frontiers[Pred->getNumber()]).take_back(),
                             &Join);
             Pred = dominatorOf(Pred))
          Frontiers[Pred->getNumber()].push_back(&Join);
  }
  if (!All.Merges) {
    All.Merges.emplace();
    SmallVector<const MachineBasicBlock *> Open;
    for (const Source &Write : All.Sources)
      Open.push_back(Write.Writer->Block);
    while (!Open.empty())
      for (const MachineBasicBlock *Join :
           Frontiers[Open.pop_back_val()->getNumber()])
        if (All.Merges->insert(Join).second)
          Open.push_back(Join);
  }
  return All.Merges->contains(Block);
}

Source SsaForm::sourceOf(Location Where, const Item &Reader) {
  const Item *Via = nullptr;
  unsigned Narrowest = UINT_MAX;
  for (const Item *Below = &Reader;;) {
    Writes &All = Locations[Where];
    const auto It = partition_point(All.Sources, [&](const Source &Write) {
      return Write.Writer->Place < Below->Place;
    });
    if (It != All.Sources.begin() && It[-1].Writer->Block == Below->Block) {
      Source Found = It[-1];
      Found.Via = Via;
      Found.Narrowest = Narrowest;
      if (Found.Writer->Original)
        return Found;
      Below = Found.Writer;
      Via = Via ? Via : Below;
      const Register From = Below->MI->getOperand(1).getReg();
      Narrowest = std::min({Narrowest, spillSize(Where.first, Code.MRI),
                            spillSize(From, Code.MRI)});
      Where.first = From.id();
      continue;
    }
    // Unwinding gives physical registers values that no instruction wrote.
    if (All.Sources.empty() || (!Where.first && Below->Block->isEHPad()))
      return {.Where = Where};
    // Most variables are written in one block, and then the walk is needless.
    const MachineBasicBlock *Above = All.Sources.front().Writer->Block;
    if (!Where.first || Above != All.Sources.back().Writer->Block ||
        !Code.Context.MDT->properlyDominates(Above, Below->Block)) {
      if (mergesAt(All, Below->Block))
        return {.Merge = Below->Block,
                .Where = Where,
                .Via = Via,
                .Narrowest = Narrowest};
      Above = dominatorOf(Below->Block);
    }
    if (!Above)
      return {.Where = Where};
    Below = &Own.of(Above).back();
  }
}

static DenseSet<Location> locationsInChangedBlocks(const Comparison &Code) {
  DenseSet<Location> Named;
  for (const MachineBasicBlock *Block : Code.ChangedBlocks)
    for (const Listing *Version : {&Code.Old, &Code.New})
      for (const Item &Own : drop_end(Version->of(Block)))
        for (const MachineOperand &Operand : Own.MI->operands())
          for (const auto &Part :
               {locationsOf(Operand, Code.MRI), restOf(Operand, Code.MRI)})
            Named.insert(Part.begin(), Part.end());
  return Named;
}

ValueChecker::ValueChecker(const Comparison &Code)
    : Code(Code), Traced(locationsInChangedBlocks(Code)),
      Before(Code, Code.Old, Traced), After(Code, Code.New, Traced) {}

/// Two merges are the same if all that they merge is, taking them to be so.
/// Where the old value was undefined, any will do.
bool ValueChecker::areSame(const Source &Old, const Source &New) {
  const auto Identity = [&](const Source &Value) {
    const auto Link = LinkResults.find(Value.Writer);
    return Link != LinkResults.end() && !Value.Operand ? Link->second
                                                       : Value.Writer->Original;
  };
  for (SmallVector<std::pair<Source, Source>> Open{{Old, New}};
       !Open.empty();) {
    const auto [Was, Is] = Open.pop_back_val();
    if (Was.isUndefined())
      continue;
    if (Is.Via && Is.Narrowest < spillSize(Was.Where.first, Code.MRI))
      return false;
    if (!Was.Merge) {
      if (Is.Merge || Is.isUndefined() || !Was.Writer != !Is.Writer ||
          (Was.Writer && (!Identity(Was) || Identity(Was) != Identity(Is) ||
                          Was.Operand != Is.Operand)))
        return false;
      continue;
    }
    if (Is.Merge != Was.Merge && !Is.isUndefined())
      return false;
    if (AssumedSame.emplace(Was.Merge, Was.Where, Is.Merge, Is.Where).second)
      for (const MachineBasicBlock *Pred : Was.Merge->predecessors())
        Open.emplace_back(Before.sourceAtEnd(Was.Where, Pred),
                          Is.Merge ? After.sourceAtEnd(Is.Where, Pred) : Is);
  }
  return true;
}

/// Whether one of the function's own copies, in the reader's block, makes \p
/// New from \p Old.
bool ValueChecker::isCopyOf(const Source &Old, const Source &New,
                            const Item &Reader) {
  if (!New.Writer || New.Via || New.Writer->Block != Reader.Block ||
      !New.Writer->MI->isFullCopy() || actsByLane(*New.Writer->MI))
    return false;
  const MachineOperand &To = New.Writer->MI->getOperand(0);
  const MachineOperand &From = New.Writer->MI->getOperand(1);
  const Location Read{From.getReg().id(), New.Where.second};
  return isVariable(To) && isVariable(From) && From.readsReg() &&
         Traced.contains(Read) &&
         Code.MRI.getRegClass(To.getReg()) ==
             Code.MRI.getRegClass(From.getReg()) &&
         areSame(Old, After.sourceOf(Read, *New.Writer));
}

bool ValueChecker::readsSame(const Item &Was, unsigned OldOperand,
                             const Item &Is, unsigned NewOperand) {
  return std::ranges::equal(
      locationsOf(Was.MI->getOperand(OldOperand), Code.MRI),
      locationsOf(Is.MI->getOperand(NewOperand), Code.MRI),
      [&](Location Old, Location New) {
        return areSame(Before.sourceOf(Old, Was), After.sourceOf(New, Is));
      });
}

/// A chain counts as one instruction, which reads the seed and every term.
Status ValueChecker::checkChain(const Regrouping &Chain) {
  SmallVector<ChainLink> Old;
  SmallVector<ChainLink> New;
  for (const auto &[MI, Running] : Chain) {
    const Item *Own = Code.itemOf(MI);
    if (!Own || !Own->Original || Code.heirsOf(*Own->Original).size() > 1)
      return fail("a link of a chain would be lost or repeated");
    Old.emplace_back(Own->Original, Running);
    New.emplace_back(Own, Own->counterpart(Running));
  }
  std::ranges::sort(Old, {}, [](const ChainLink &L) { return L.first->Place; });

  const std::string Operation = operationOn(*Old[0].first->MI, Old[0].second);
  for (const auto &[Links, Form] : {std::pair(&Old, &Before), {&New, &After}}) {
    const Item *Above = nullptr;
    for (const auto &[Own, Running] : *Links) {
      if (Operation.empty() || operationOn(*Own->MI, Running) != Operation ||
          Own->Segment != Old[0].first->Segment ||
          !LinkResults.try_emplace(Own, nullptr).second)
        return fail(opcodeName(*Own->MI).str(), " may not be reassociated");
      for (const Location &Where :
           locationsOf(Own->MI->getOperand(Running), Code.MRI))
        if (const Source Value = Form->sourceOf(Where, *Own);
            Above && (Value.Writer != Above || Value.Operand ||
                      Value.Narrowest < spillSize(Where.first, Code.MRI)))
          return fail("a chain would not pass its result from link to link");
      Above = Own;
    }
    LinkResults[Above] = Old.back().first;
  }
  for (const auto &[Own, Running] : New) {
    if (Own->MI->getFlags() & OperandPromises)
      return fail("a link would still promise not to wrap");
    RunningOperands.insert(&Own->MI->getOperand(Running));
  }
  Seeds.push_back({Old[0], New[0]});
  return {};
}

/// On AMDGPU, what sank or was added has a value only in the lanes that ran it.
Status ValueChecker::checkLanes(const Item &Reader, const Source &Value) const {
  const Item *Writer = Value.Writer;
  const bool HasSunk =
      Writer && Code.hasSunk(*Writer) && actsByLane(*Writer->MI);
  const bool IsCopied = Value.Via && actsByLane(*Value.Via->MI);
  if ((HasSunk && (seesOtherLanes(*Reader.MI) ||
                   Code.passes(*Writer, Reader, mayAddLanes))) ||
      (IsCopied && Value.Via->Segment != Reader.Segment))
    return fail("an instruction would read lanes that were not computed");
  return {};
}

Status ValueChecker::checkOperand(const Item &Own,
                                  const MachineOperand &Operand) {
  const MachineRegisterInfo &MRI = Code.MRI;
  const auto Named = locationsOf(Operand, MRI);
  if (none_of(Named, [&](Location Where) { return Traced.contains(Where); }) ||
      !Operand.readsReg() || RunningOperands.contains(&Operand))
    return {};
  const auto HasValue = [&](Location Where) {
    return !After.sourceOf(Where, Own).isUndefined();
  };
  // LLVM's liveness fails on a variable that is read before any write.
  if (!Own.Original)
    return any_of(Named, HasValue) ? Status()
                                   : fail("a copy would read no value");
  const MachineOperand &Was =
      Own.Original->MI->getOperand(Own.counterpart(Operand.getOperandNo()));
  if (isVariable(Operand) && !readsLanes(Operand, MRI))
    return any_of(restOf(Operand, MRI), HasValue) ||
                   (!Was.isUndef() &&
                    none_of(restOf(Was, MRI),
                            [&](Location Where) {
                              return !Before.sourceOf(Where, *Own.Original)
                                          .isUndefined();
                            }))
               ? Status()
               : fail("a value would start with a write to a part of it");

  const Item *Checked = nullptr;
  for (const auto [Old, New] : zip(locationsOf(Was, MRI), Named)) {
    if (!Traced.contains(New))
      continue;
    const Source Value = After.sourceOf(New, Own);
    if (const Source Wanted = Before.sourceOf(Old, *Own.Original);
        !areSame(Wanted, Value) && !isCopyOf(Wanted, Value, Own))
      return fail(opcodeName(*Own.MI).str(), " would read another value");
    if (std::exchange(Checked, Value.Writer) != Value.Writer || Value.Via)
      if (Status Computed = checkLanes(Own, Value); !Computed)
        return Computed;
  }
  return {};
}

Status ValueChecker::run() {
  for (const Regrouping &Chain : Code.Edited.Regroupings)
    if (Status Linked = checkChain(Chain); !Linked)
      return Linked;
  for (const auto &[Old, New] : Seeds)
    if (!readsSame(*Old.first, Old.second, *New.first, New.second))
      return fail("a chain would start from another value");
  for (const Item &Own : Code.New.Items)
    for (unsigned I = 0; Own.MI && I < Own.MI->getNumOperands(); ++I)
      if (Status Same = checkOperand(Own, Own.MI->getOperand(I)); !Same)
        return Same;
  return {};
}

Status checkValues(const Comparison &Code) { return ValueChecker(Code).run(); }

} // namespace optsched

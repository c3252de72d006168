//===- RegisterPlan.cpp - Who has which register in a region --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lower/RegisterPlan.h"
#include "Host/Compat.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/CodeGen/MachineLoopInfo.h"
#include "llvm/CodeGen/RegisterClassInfo.h"

using namespace llvm;

namespace optsched {

namespace {
struct LiveVariable : PlannedVariable {
  const LiveInterval *Life = nullptr;
  /// The positions of its instructions, and how many of those have passed.
  SmallVector<uint32_t, 4> Touches;
  uint32_t Passed = 0;
  uint32_t Width = 0;
  /// It lives nowhere but in the region.
  bool IsLocal = false;
  MCRegister Home;
  /// Memory holds its value already, so evicting it needs no store.
  bool IsClean = false;
  bool IsConstant = false;
};

class Scan {
public:
  Scan(const ExtractedFunction &Function, const CodeRegion &CR, uint8_t Banks,
       Homes &Elsewhere);
  std::vector<PlannedVariable> run();

private:
  using Interference = SmallVector<LiveVariable *, 2>;

  LiveVariable *admit(Register Reg);
  SmallVector<MCPhysReg, 32> choicesFor(const LiveVariable &V) const;
  std::optional<Interference> interferenceOf(const LiveVariable &V,
                                             MCRegister Reg, SlotIndex From);
  bool holdsOnlyCopies(const LiveVariable &V, const LiveRange &Fixed) const;
  uint64_t idleness(const LiveVariable &V, uint32_t Now) const;
  void release(LiveVariable &V);
  void place(LiveVariable &V, SlotIndex From, std::optional<uint32_t> Now);
  void step(uint32_t Now);

  const ExtractedFunction &Function;
  const ArrayRef<MachineInstr *> Code;
  const uint8_t Banks;
  Homes &Elsewhere;
  LiveIntervals &LIS;
  const MachineRegisterInfo &MRI;
  const TargetRegisterInfo &TRI;
  const MachineLoop *Loop;
  const SlotIndex Entry;
  const SlotIndex Exit;
  MapVector<Register, LiveVariable> Variables;
  uint32_t Widest = 0;
  SmallSetVector<MCRegister, 2> FixedDestinations;
  /// By register unit, with the lives of their lanes in it. Those of one unit
  /// fit in each other's holes.
  std::vector<SmallVector<std::pair<LiveVariable *, const LiveRange *>, 2>>
      Holders;
};
} // namespace

static bool overlapWithin(const LiveRange &A, const LiveRange &B,
                          SlotIndex From, SlotIndex Until) {
  if (B.empty())
    return false;
  for (auto It = A.find(From); It != A.end() && It->start < Until; ++It)
    if (B.overlaps(std::max(It->start, From), std::min(It->end, Until)))
      return true;
  return false;
}

/// Visits each unit of \p Reg with the life of the lanes that would lie in it.
static void forEachUnit(const LiveInterval &Life, MCRegister Reg,
                        const TargetRegisterInfo &TRI, auto Visit) {
  for (MCRegUnitMaskIterator Units(Reg, &TRI); Units.isValid(); ++Units) {
    const auto [Unit, Lanes] = *Units;
    if (!Life.hasSubRanges())
      Visit(Unit, Life);
    for (const LiveInterval::SubRange &Part : Life.subranges())
      if ((Part.LaneMask & Lanes).any() && !Part.empty())
        Visit(Unit, Part);
  }
}

Scan::Scan(const ExtractedFunction &Function, const CodeRegion &CR,
           uint8_t Banks, Homes &Elsewhere)
    : Function(Function), Code(CR.Code), Banks(Banks), Elsewhere(Elsewhere),
      LIS(*Function.Context.LIS), MRI(Function.Context.MF->getRegInfo()),
      TRI(*MRI.getTargetRegisterInfo()),
      Loop(Function.Context.MLI->getLoopFor(CR.Block)),
      Entry(LIS.getInstructionIndex(*Code.front())),
      Exit(LIS.getInstructionIndex(*Code.back()).getDeadSlot()),
      Holders(TRI.getNumRegUnits()) {
  for (const auto [Position, MI] : enumerate(Code))
    for (const MachineOperand &Operand : MI->operands())
      if (LiveVariable *V = Operand.isReg() ? admit(Operand.getReg()) : nullptr;
          V && (V->Touches.empty() || V->Touches.back() != Position)) {
        V->Touches.push_back(Position);
        Widest = std::max(Widest, V->Width);
      }
  for (const auto [MI, Next] : zip(Code, Code.drop_front()))
    if (const Register To =
            MI->isCopy() ? MI->getOperand(0).getReg() : Register();
        To.isPhysical() && Next->readsRegister(To, &TRI))
      FixedDestinations.insert(To.asMCReg());
  for (unsigned I = 0; I < MRI.getNumVirtRegs(); ++I)
    if (const Register Reg = Register::index2VirtReg(I);
        !MRI.reg_nodbg_empty(Reg) && LIS.getInterval(Reg).liveAt(Exit))
      admit(Reg);
}

/// Null for a register that is not planned.
LiveVariable *Scan::admit(Register Reg) {
  if (!Reg.isVirtual())
    return nullptr;
  const Footprint &Print = Function.Target->Banks.footprint(Reg);
  if (Print.Pieces.empty() || !(Banks >> Print.Bank & 1) ||
      LIS.getInterval(Reg).empty())
    return nullptr;
  LiveVariable &V = Variables[Reg];
  if (V.Life)
    return &V;
  V.Reg = Reg;
  V.Life = &LIS.getInterval(Reg);
  V.Width = Print.Pieces.size();
  V.IsLocal = V.Life->beginIndex() > Entry && V.Life->endIndex() <= Exit;
  V.IsConstant = isRematerializable(Reg, MRI);
  // What a loop only reads is stored before it.
  const VNInfo *Arriving = V.Life->getVNInfoAt(Entry);
  V.IsClean =
      Loop && Arriving && !Loop->contains(LIS.getMBBFromIndex(Arriving->def));
  return &V;
}

SmallVector<MCPhysReg, 32> Scan::choicesFor(const LiveVariable &V) const {
  const RegisterClassInfo &Classes = *Function.Context.RegClassInfo;
  SmallVector<MCPhysReg, 32> Choices(Classes.getOrder(MRI.getRegClass(V.Reg)));
  // From the far end, narrow values break up the fewest aligned groups.
  if (V.Width < Widest)
    std::reverse(Choices.begin(), find_if(Choices, [&](MCPhysReg Reg) {
                   return Classes.getLastCalleeSavedAlias(Reg).isValid();
                 }));
  // What is copied to a fixed register may serve several readers, if it stays.
  for (const MCRegister Busy : FixedDestinations)
    if (auto *Same = find_if(
            Choices, [&](MCPhysReg Reg) { return TRI.regsOverlap(Reg, Busy); });
        Same != Choices.end())
      std::rotate(Same, Same + 1, Choices.end());
  const auto Prefer = [&](MCRegister There) {
    auto *Same = find_if(Choices, [&](MCPhysReg Reg) {
      return There && TRI.regsOverlap(Reg, There);
    });
    if (Same != Choices.end())
      std::rotate(Choices.begin(), Same, Same + 1);
  };
  // A copy vanishes if both its ends share a register.
  for (const uint32_t Position : V.Touches) {
    const MachineInstr &MI = *Code[Position];
    if (!MI.isCopy())
      continue;
    const Register Other =
        MI.getOperand(MI.getOperand(0).getReg() == V.Reg).getReg();
    const auto *Known = Variables.find(Other);
    if (Known != Variables.end())
      Prefer(Known->second.Home);
    else if (Other.isPhysical())
      Prefer(Other.asMCReg());
  }
  Prefer(Elsewhere.lookup(V.Reg));
  BitVector Preserved;
  if (!V.IsEvicted && !V.IsLocal &&
      LIS.checkRegMaskInterference(*V.Life, Preserved))
    erase_if(Choices, [&](MCPhysReg Reg) { return !Preserved.test(Reg); });
  return Choices;
}

/// Whether a fixed register holds nothing but the variable while that lives.
bool Scan::holdsOnlyCopies(const LiveVariable &V,
                           const LiveRange &Fixed) const {
  if (!V.IsLocal || !V.Life->containsOneValue())
    return false;
  for (auto It = Fixed.find(V.Life->beginIndex());
       It != Fixed.end() && It->start < V.Life->endIndex(); ++It)
    if (const MachineInstr *Def = LIS.getInstructionFromIndex(It->start);
        !Def || !Def->isFullCopy() || Def->getOperand(1).getReg() != V.Reg)
      return false;
  return true;
}

/// Those that would have to leave \p Reg. Unset if a fixed value is in the way.
std::optional<Scan::Interference>
Scan::interferenceOf(const LiveVariable &V, MCRegister Reg, SlotIndex From) {
  Interference Found;
  bool IsBlocked = false;
  forEachUnit(*V.Life, Reg, TRI, [&](MCRegUnit Unit, const LiveRange &Own) {
    const LiveRange &Fixed = LIS.getRegUnit(Unit);
    IsBlocked = IsBlocked || (overlapWithin(Own, Fixed, From, Exit) &&
                              !holdsOnlyCopies(V, Fixed));
    auto &Here = Holders[unitNumber(Unit)];
    erase_if(Here,
             [&](const auto &Held) { return Held.second->endIndex() <= From; });
    for (const auto &[Other, Life] : Here)
      if (!is_contained(Found, Other) && overlapWithin(Own, *Life, From, Exit))
        Found.push_back(Other);
  });
  return IsBlocked ? std::nullopt : std::optional(Found);
}

/// The distance to its next touch, over the price of evicting it.
uint64_t Scan::idleness(const LiveVariable &V, uint32_t Now) const {
  if (V.Touches.empty())
    return UINT32_MAX;
  const uint64_t Next = V.Passed < V.Touches.size()
                            ? V.Touches[V.Passed]
                            : Code.size() + (Loop ? V.Touches.front() : 0);
  return (Next - Now) * (V.IsConstant ? 8 : V.IsClean ? 4 : 2);
}

void Scan::release(LiveVariable &V) {
  for (const MCRegUnit Unit : TRI.regunits(V.Home))
    erase_if(Holders[unitNumber(Unit)],
             [&](const auto &Held) { return Held.first == &V; });
  V.Home = MCRegister();
  V.IsEvicted = V.IsClean = true;
}

/// Evicts others only for the instruction at \p Now.
void Scan::place(LiveVariable &V, SlotIndex From, std::optional<uint32_t> Now) {
  Interference Evictees;
  uint64_t MostIdle = 0;
  for (const MCPhysReg Reg : choicesFor(V)) {
    const std::optional<Interference> Found = interferenceOf(V, Reg, From);
    if (!Found)
      continue;
    uint64_t Idle = UINT64_MAX;
    for (const LiveVariable *Other : *Found)
      Idle = std::min(Idle, Now ? idleness(*Other, *Now) / Found->size() : 0);
    if (Idle > MostIdle) {
      MostIdle = Idle;
      V.Home = Reg;
      Evictees = *Found;
    }
    if (Found->empty())
      break;
  }
  if (!V.Home) {
    V.IsEvicted = V.IsClean = true;
    return;
  }
  for (LiveVariable *Evictee : Evictees)
    release(*Evictee);
  V.Assignments.push_back({V.Home, {}});
  forEachUnit(*V.Life, V.Home, TRI, [&](MCRegUnit Unit, const LiveRange &Own) {
    Holders[unitNumber(Unit)].emplace_back(&V, &Own);
  });
}

void Scan::step(uint32_t Now) {
  MachineInstr *MI = Code[Now];
  const SlotIndex At = LIS.getInstructionIndex(*MI);
  SmallVector<LiveVariable *, 4> Touched;
  for (const MachineOperand &Operand : MI->operands())
    if (auto *Known = Operand.isReg() ? Variables.find(Operand.getReg())
                                      : Variables.end();
        Known != Variables.end() && !is_contained(Touched, &Known->second))
      Touched.push_back(&Known->second);

  const auto PlaceAll = [&](SlotIndex From) {
    for (LiveVariable *V : Touched)
      if (!V->Home && V->Life->liveAt(From))
        place(*V, From, Now);
  };
  const auto Pass = [&](LiveVariable *V) {
    if (V->Home)
      V->Assignments.back().Touches.push_back(MI);
    ++V->Passed;
    return true;
  };
  PlaceAll(At);
  PlaceAll(At.getRegSlot(/*EC=*/true));
  // A result may take the register of an operand, once that has been read.
  erase_if(Touched, [&](LiveVariable *V) {
    return !MI->readsWritesVirtualRegister(V->Reg).second && Pass(V);
  });
  PlaceAll(At.getRegSlot());
  for (LiveVariable *V : Touched) {
    Pass(V);
    V->IsClean = !V->Home;
  }
}

std::vector<PlannedVariable> Scan::run() {
  for (const bool HasHome : {true, false})
    for (auto &[Reg, V] : Variables)
      if (V.Life->liveAt(Entry) &&
          (Elsewhere.contains(Reg) && !V.Touches.empty()) == HasHome)
        place(V, Entry, std::nullopt);
  for (uint32_t Now = 0; Now < Code.size(); ++Now)
    step(Now);
  std::vector<PlannedVariable> Plan;
  for (LiveVariable &V : make_second_range(Variables)) {
    if (!V.IsLocal && !V.IsEvicted)
      Elsewhere.try_emplace(V.Reg, V.Home);
    if (!V.Touches.empty())
      Plan.push_back(std::move(V));
  }
  return Plan;
}

std::vector<PlannedVariable> planRegisters(const ExtractedFunction &Function,
                                           const CodeRegion &CR, uint8_t Banks,
                                           Homes &Known) {
  return Scan(Function, CR, Banks, Known).run();
}

} // namespace optsched

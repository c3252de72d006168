//===- DataflowCheck.cpp - Does new code compute the same? ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Apply/Apply.h"
#include "Host/Compat.h"
#include "optsched/Model/Schedule.h"

#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace llvm;

namespace optsched {

/// A lane of a virtual register, or zero and a physical register unit.
using Location = std::pair<unsigned, unsigned>;

static SmallVector<Location, 4> locationsOf(const MachineOperand &Operand,
                                            const MachineRegisterInfo &MRI) {
  SmallVector<Location, 4> Locations;
  const Register Reg = Operand.getReg();
  if (Reg.isPhysical() && !MRI.isConstantPhysReg(Reg.asMCReg())) {
    for (const MCRegUnit Unit :
         MRI.getTargetRegisterInfo()->regunits(Reg.asMCReg()))
      Locations.emplace_back(0, unitNumber(Unit));
  } else if (Reg.isVirtual()) {
    const LaneBitmask Lanes = operandLanes(Operand, MRI);
    for (uint64_t Bits = Lanes.all() ? 1 : Lanes.getAsInteger(); Bits;
         Bits &= Bits - 1)
      Locations.emplace_back(Reg.id(), countr_zero(Bits));
  }
  return Locations;
}

namespace {
/// Who wrote what: for each instruction the writers of all that it reads, and
/// the final writer of each location that matters below the region.
struct Dataflow {
  std::vector<SmallVector<NodeId, 4>> Sources;
  DenseMap<Location, NodeId> Writers;
};
} // namespace

static Dataflow trace(const CodeRegion &CR, const Order &Sequence) {
  const MachineRegisterInfo &MRI = CR.Block->getParent()->getRegInfo();
  Dataflow Flow;
  Flow.Sources.resize(Sequence.size());
  for (const NodeId N : Sequence) {
    for (const MachineOperand &Operand : CR.Code[N]->operands()) {
      if (!Operand.isReg() || !Operand.readsReg() ||
          (Operand.getReg().isVirtual() && !readsLanes(Operand, MRI)))
        continue;
      for (const Location &Where : locationsOf(Operand, MRI)) {
        const auto It = Flow.Writers.find(Where);
        Flow.Sources[N].push_back(It == Flow.Writers.end() ? NoNode
                                                           : It->second);
      }
    }
    for (const MachineOperand &Def : CR.Code[N]->all_defs())
      for (const Location &Where : locationsOf(Def, MRI)) {
        // Dead writes to a physical register are all alike.
        const bool Anonymous = Where.first == 0 && Def.isDead();
        Flow.Writers[Where] = Anonymous ? NoNode - 1 : N;
      }
  }
  for (auto &[Where, Writer] : Flow.Writers)
    if (Where.first == 0 && !CR.LiveOutUnits.test(Where.second) &&
        !MRI.isReservedRegUnit(unitOf(Where.second)))
      Writer = NoNode;
  return Flow;
}

Status checkDataflow(const ExtractedFunction &Code, const Reorder &Edit) {
  if (Status Matches = checkFingerprint(Code.Model, Edit); !Matches)
    return Matches;
  const CodeRegion &CR = Code.Regions[Edit.Where];
  const Order &Sequence = Edit.Sequence;
  Order Original = Sequence;
  llvm::sort(Original);
  if (!equal(Original, seq<NodeId>(0, CR.Code.size())))
    return fail("the order does not hold each instruction once");

  const Dataflow Before = trace(CR, Original);
  const Dataflow After = trace(CR, Sequence);
  for (const NodeId N : Sequence)
    if (Before.Sources[N] != After.Sources[N])
      return fail("instruction ", N, " would read another value");
  if (Before.Writers != After.Writers)
    return fail("another value would leave the region");

  const std::vector<uint32_t> Positions = positionsIn(Sequence);
  for (const Dependence &D : Code.Model.Regions[Edit.Where].Limits.Dependences)
    if (!D.ReusesFixedRegister && Positions[D.From] > Positions[D.To])
      return fail("instruction ", D.To, " would overtake ", D.From);
  return {};
}

} // namespace optsched

//===- FixedRegisters.cpp - Freeing code from flag chains -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// LLVM orders everything that touches one physical register. So all add/adc
// pairs of a big-number kernel form one chain through the flags, all mulx
// instructions another through RDX, and no schedule can bring a product to the
// addition that needs it.
//
// If each definition stays adjacent to its readers, nothing can come between
// them and the chain is needless. Only the values that enter or leave the
// region still need edges.
//
//===----------------------------------------------------------------------===//

#include "Extract/Extract.h"
#include "Host/Compat.h"
#include "Machine/X86Instructions.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace llvm;

namespace optsched {

namespace {
/// One value of a register unit: its definition, unless it enters the region,
/// and its readers.
struct UnitValue {
  NodeId Def = NoNode;
  SmallVector<NodeId, 2> Readers;
};
} // namespace

/// For each unreserved unit, the value that enters and then each one defined.
using UnitHistories = MapVector<unsigned, std::vector<UnitValue>>;

static UnitHistories traceUnits(const CodeRegion &CR) {
  const MachineRegisterInfo &MRI = CR.Block->getParent()->getRegInfo();
  UnitHistories Histories;
  const auto ForEachUnit = [&](const MachineOperand &Operand, auto Visit) {
    if (!Operand.getReg().isPhysical())
      return;
    for (const MCRegUnit Unit :
         MRI.getTargetRegisterInfo()->regunits(Operand.getReg().asMCReg())) {
      std::vector<UnitValue> &History = Histories[unitNumber(Unit)];
      if (History.empty())
        History.emplace_back();
      Visit(History);
    }
  };
  for (NodeId N = 0; N < CR.Code.size(); ++N) {
    for (const MachineOperand &Use : CR.Code[N]->all_uses())
      ForEachUnit(Use, [&](std::vector<UnitValue> &History) {
        History.back().Readers.push_back(N);
      });
    for (const MachineOperand &Def : CR.Code[N]->all_defs())
      ForEachUnit(Def, [&](std::vector<UnitValue> &History) {
        if (History.back().Def != N)
          History.push_back({N, {}});
      });
  }
  Histories.remove_if([&](const auto &Entry) {
    return MRI.isReservedRegUnit(unitOf(Entry.first));
  });
  return Histories;
}

static void constrainUnit(const std::vector<UnitValue> &History, bool LiveOut,
                          FixedRegisterConstraints &Constraints) {
  const auto Precede = [&](NodeId First, NodeId Second) {
    if (First != Second)
      Constraints.Ordered.emplace_back(First, Second);
  };
  const UnitValue &Leaving = History.back();
  for (const UnitValue &Defined : drop_begin(History)) {
    for (const NodeId Reader : History.front().Readers)
      Precede(Reader, Defined.Def);
    if (LiveOut && &Defined == &Leaving)
      continue;
    for (const NodeId Reader : Defined.Readers) {
      if (History.size() > 2)
        Constraints.Adjacent.emplace_back(Defined.Def, Reader);
      if (LiveOut)
        Precede(Reader, Leaving.Def);
    }
    if (LiveOut)
      Precede(Defined.Def, Leaving.Def);
  }
}

std::optional<FixedRegisterConstraints>
constrainFixedRegisters(const CodeRegion &CR) {
  // A pair of chains needs its products between its links.
  if (any_of(CR.Code, [](const MachineInstr *MI) {
        return MI->isInlineAsm() || isAdox(*MI);
      }))
    return std::nullopt;
  FixedRegisterConstraints Constraints;
  for (const auto &[Unit, History] : traceUnits(CR))
    constrainUnit(History, CR.LiveOutUnits.test(Unit), Constraints);
  return Constraints;
}

} // namespace optsched

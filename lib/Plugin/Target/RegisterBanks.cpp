//===- RegisterBanks.cpp - The target's registers, by bank ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Target/RegisterBanks.h"
#include "Host/Compat.h"

#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/RegisterClassInfo.h"

using namespace llvm;

namespace optsched {

RegisterBanks::RegisterBanks(const MachineSchedContext &Context,
                             ArrayRef<BankClass> Classes)
    : MRI(Context.MF->getRegInfo()), TRI(*MRI.getTargetRegisterInfo()),
      SlotOfUnit(TRI.getNumRegUnits()) {
  for (const BankClass &B : Classes)
    addBank(Context, B.Name, B.ClassName);
  // A loop is planned before liveness is known, and holds no call.
  if (!Context.LIS)
    return;
  const ArrayRef<const uint32_t *> Masks = Context.LIS->getRegMaskBits();
  CallMasks.insert(Masks.begin(), Masks.end());
}

void RegisterBanks::addBank(const MachineSchedContext &Context, StringRef Name,
                            StringRef ClassName) {
  const auto BankId = static_cast<uint8_t>(Banks.size());
  Bank &New = Banks.emplace_back(Bank{Name.str()});
  for (const TargetRegisterClass *Class : TRI.regclasses()) {
    if (TRI.getRegClassName(Class) != ClassName)
      continue;
    for (const MCPhysReg Reg : *Class)
      for (const MCRegUnit Unit : TRI.regunits(Reg))
        SlotOfUnit[unitNumber(Unit)] = {
            BankId, static_cast<uint16_t>(TRI.getEncodingValue(Reg) & 0xff)};
    for (const MCPhysReg Reg : Context.RegClassInfo->getOrder(Class)) {
      ++New.Limit;
      New.FreeLimit += !Context.RegClassInfo->getLastCalleeSavedAlias(Reg);
    }
  }
}

std::optional<RegisterBanks::Slot> RegisterBanks::slotOf(MCRegUnit Unit) const {
  return SlotOfUnit[unitNumber(Unit)];
}

const Footprint &RegisterBanks::footprint(Register Virtual) {
  const TargetRegisterClass *Class = MRI.getRegClass(Virtual);
  auto [It, IsNew] = Footprints.try_emplace(Class);
  Footprint &Print = It->second;
  if (!IsNew)
    return Print;

  Print.IsLostInCalls = any_of(CallMasks, [&](const uint32_t *Mask) {
    return all_of(*Class, [&](MCPhysReg Reg) {
      return MachineOperand::clobbersPhysReg(Mask, Reg);
    });
  });

  // Any member that lies in a bank stands for the class.
  SmallVector<uint16_t, 4> Indices;
  for (const MCPhysReg Reg : *Class) {
    for (MCRegUnitMaskIterator Units(Reg, &TRI); Units.isValid(); ++Units) {
      const auto [Unit, Lanes] = *Units;
      const std::optional<Slot> Where = slotOf(Unit);
      if (!Where)
        continue;
      Print.Bank = Where->Bank;
      if (!is_contained(Indices, Where->Index)) {
        Indices.push_back(Where->Index);
        Print.Pieces.emplace_back();
      }
      Print.Pieces[find(Indices, Where->Index) - Indices.begin()] |= Lanes;
    }
    if (!Indices.empty())
      break;
  }
  return Print;
}

} // namespace optsched

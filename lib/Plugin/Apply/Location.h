//===- Location.h - What the checkers trace -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_APPLY_LOCATION_H
#define OPTSCHED_PLUGIN_APPLY_LOCATION_H

#include "Extract/Extract.h"
#include "Host/Compat.h"

#include "llvm/CodeGen/MachineRegisterInfo.h"

namespace optsched {

/// A lane of a virtual register, or zero and a physical register unit.
using Location = std::pair<unsigned, unsigned>;

inline llvm::SmallVector<Location, 4> locationsOf(llvm::Register Virtual,
                                                  llvm::LaneBitmask Lanes) {
  llvm::SmallVector<Location, 4> Locations;
  for (uint64_t Bits = Lanes.all() ? 1 : Lanes.getAsInteger(); Bits;
       Bits &= Bits - 1)
    Locations.emplace_back(Virtual.id(), llvm::countr_zero(Bits));
  return Locations;
}

inline llvm::SmallVector<Location, 4>
locationsOf(const llvm::MachineOperand &Operand,
            const llvm::MachineRegisterInfo &MRI) {
  const llvm::Register Reg = Operand.getReg();
  if (Reg.isVirtual())
    return locationsOf(Reg, operandLanes(Operand, MRI));
  llvm::SmallVector<Location, 4> Locations;
  if (Reg.isPhysical() && !MRI.isConstantPhysReg(Reg.asMCReg()))
    for (const llvm::MCRegUnit Unit :
         MRI.getTargetRegisterInfo()->regunits(Reg.asMCReg()))
      Locations.emplace_back(0, unitNumber(Unit));
  return Locations;
}

inline bool readsLocations(const llvm::MachineOperand &Operand,
                           const llvm::MachineRegisterInfo &MRI) {
  return Operand.isReg() && Operand.readsReg() &&
         (!Operand.getReg().isVirtual() || readsLanes(Operand, MRI));
}

} // namespace optsched

#endif // OPTSCHED_PLUGIN_APPLY_LOCATION_H

//===- RegisterBanks.h - The target's registers, by bank ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// LLVM's pressure sets overlap and count register units. A bank instead counts
// what the allocator hands out: whole registers that are not reserved.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_TARGET_REGISTERBANKS_H
#define OPTSCHED_PLUGIN_TARGET_REGISTERBANKS_H

#include "optsched/Model/Region.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/CodeGen/MachineScheduler.h"

namespace optsched {

struct BankClass {
  llvm::StringRef Name;
  /// The LLVM register class whose members are the bank's registers.
  llvm::StringRef ClassName;
};

/// How a register class occupies a bank.
struct Footprint {
  uint8_t Bank = 0;
  /// The lanes that fall in each register of the bank: several for a tuple or
  /// a vector group, none for a class outside every bank.
  llvm::SmallVector<llvm::LaneBitmask, 4> Pieces;
  /// Some call of the function keeps no register of the class whole.
  bool IsLostInCalls = false;
};

class RegisterBanks {
public:
  RegisterBanks(const llvm::MachineSchedContext &Context,
                llvm::ArrayRef<BankClass> Classes);

  const std::vector<Bank> &banks() const { return Banks; }

  /// The reference is valid until the next call.
  const Footprint &footprint(llvm::Register Virtual);

  struct Slot {
    uint8_t Bank;
    /// The register's hardware number.
    uint16_t Index;
  };
  /// The register of a bank that a register unit belongs to, if any.
  std::optional<Slot> slotOf(llvm::MCRegUnit Unit) const;

private:
  void addBank(const llvm::MachineSchedContext &Context, llvm::StringRef Name,
               llvm::StringRef ClassName);

  const llvm::MachineRegisterInfo &MRI;
  const llvm::TargetRegisterInfo &TRI;
  std::vector<Bank> Banks;
  /// What the function's calls keep.
  llvm::SmallPtrSet<const uint32_t *, 2> CallMasks;
  std::vector<std::optional<Slot>> SlotOfUnit;
  llvm::DenseMap<const llvm::TargetRegisterClass *, Footprint> Footprints;
};

} // namespace optsched

#endif // OPTSCHED_PLUGIN_TARGET_REGISTERBANKS_H

//===- AmdgpuOccupancy.h - Waves that fit on an AMD GPU -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// LLVM does not export its occupancy functions, so these restate the hardware
// limits. Tests compare them with the occupancy that LLVM prints.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_TARGET_AMDGPUOCCUPANCY_H
#define OPTSCHED_PLUGIN_TARGET_AMDGPUOCCUPANCY_H

#include "optsched/Model/Region.h"

#include "llvm/CodeGen/MachineFunction.h"

namespace optsched {

enum AmdgpuBank : uint8_t { VgprBank, SgprBank, AgprBank };

class AmdgpuOccupancy {
public:
  /// Whether this is an AMD GPU that the tables describe.
  static bool describes(const llvm::MachineFunction &MF);

  explicit AmdgpuOccupancy(const llvm::MachineFunction &MF);

  /// The most waves that LLVM would print, however few registers are in use.
  unsigned printedCeiling() const { return PrintedCeiling; }
  /// The most at any work-group size that the launch bounds allow.
  unsigned ceiling() const { return Ceiling; }
  bool isEntryPoint() const { return IsEntryPoint; }

  /// The SGPRs that are set aside for VCC, XNACK and flat scratch.
  unsigned hiddenSgprs(bool UsesVcc, bool UsesFlatScratch) const;
  /// Up to this many SGPRs cost no wave, whatever is hidden.
  unsigned freeSgprs() const;

  /// Waves on each SIMD, up to ceiling(), for code that uses \p Registers of
  /// each AmdgpuBank.
  unsigned waves(const PerBank &Registers, unsigned HiddenSgprs) const;

  /// The most registers of each bank that allow \p Waves. Where VGPRs and AGPRs
  /// share a file, the AGPRs keep the \p Agprs they need.
  PerBank limits(unsigned Waves, unsigned Agprs, unsigned HiddenSgprs) const;

private:
  void findCeilings(const llvm::MachineFunction &MF, unsigned LdsBytes);
  unsigned wavesForSgprs(unsigned Total) const;

  unsigned MaxWaves = 10;
  unsigned PrintedCeiling = 10;
  unsigned Ceiling = 10;
  unsigned VgprFileSize = 256;
  unsigned VgprGranule = 4;
  unsigned LeastHiddenSgprs = 0;
  unsigned Generation = 9;
  bool UnifiedAgprs = false;
  bool IsEntryPoint = false;
};

} // namespace optsched

#endif // OPTSCHED_PLUGIN_TARGET_AMDGPUOCCUPANCY_H

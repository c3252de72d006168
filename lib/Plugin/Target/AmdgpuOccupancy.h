//===- AmdgpuOccupancy.h - Waves that fit on an AMD GPU -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// LLVM does not export its occupancy functions, so these restate the hardware
// limits. Tests compare them with the occupancy that LLVM prints.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_AMDGPUOCCUPANCY_H
#define OPTSCHED_PLUGIN_AMDGPUOCCUPANCY_H

#include "optsched/Model/Region.h"

#include "llvm/CodeGen/MachineFunction.h"

namespace optsched {

enum AmdgpuBank : uint8_t { VgprBank, SgprBank, AgprBank };

class AmdgpuOccupancy {
public:
  /// Whether this is an AMD GPU that the tables describe.
  static bool describes(const llvm::MachineFunction &MF);

  explicit AmdgpuOccupancy(const llvm::MachineFunction &MF);

  /// The most waves that the hardware, the function's LDS and its
  /// amdgpu-waves-per-eu attribute allow, however few registers it uses.
  unsigned ceiling() const { return Ceiling; }

  /// Waves on each SIMD for code that uses \p Registers of each AmdgpuBank.
  unsigned waves(const PerBank &Registers) const;

  /// The most registers of each bank that allow \p Waves. Where VGPRs and AGPRs
  /// share a file, the AGPRs keep the \p Agprs they need.
  PerBank limits(unsigned Waves, unsigned Agprs) const;

private:
  unsigned findCeiling(const llvm::MachineFunction &MF) const;
  unsigned wavesForSgprs(unsigned Sgprs) const;

  unsigned MaxWaves = 10;
  unsigned Ceiling = 10;
  unsigned VgprFileSize = 256;
  unsigned VgprGranule = 4;
  /// Taken from the SGPR file for VCC, XNACK and flat scratch.
  unsigned HiddenSgprs = 0;
  unsigned Generation = 9;
  bool UnifiedAgprs = false;
};

} // namespace optsched

#endif // OPTSCHED_PLUGIN_AMDGPUOCCUPANCY_H

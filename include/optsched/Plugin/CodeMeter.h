//===- CodeMeter.h - Measuring allocated code -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_CODEMETER_H
#define OPTSCHED_PLUGIN_CODEMETER_H

#include "optsched/Model/Metrics.h"
#include "optsched/Plugin/AmdgpuOccupancy.h"
#include "optsched/Plugin/RegisterBanks.h"

namespace optsched {

/// Made before allocation, while blocks still have their numbers.
class CodeMeter {
public:
  CodeMeter(llvm::MachineFunction &MF, const RegisterBanks &Banks,
            const std::optional<AmdgpuOccupancy> &Occupancy);

  /// Measures all but what the allocator reports, once registers are allocated.
  CodeMetrics measure() const;

  /// Only CodeMetrics::Spills.
  uint32_t countSpills() const;

private:
  PerBank registersUsed(const llvm::MachineBasicBlock &Block) const;

  llvm::MachineFunction &MF;
  const RegisterBanks &Banks;
  const std::optional<AmdgpuOccupancy> &Occupancy;
  llvm::DenseMap<const llvm::MachineBasicBlock *, unsigned> BlockNumbers;
  unsigned BlockCount;
};

} // namespace optsched

#endif // OPTSCHED_PLUGIN_CODEMETER_H

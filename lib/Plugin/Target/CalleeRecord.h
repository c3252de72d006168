//===- CalleeRecord.h - What a function leaves for its callers ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Under interprocedural allocation, a caller keeps values in the registers that
// its callee leaves alone. Any change to that set, even a smaller one, can make
// the caller's allocation worse. So a callee may clobber only what LLVM's order
// did, and its callers are told that it still clobbers all of that. They then
// start from exactly the code that they would have had without the plugin.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_TARGET_CALLEERECORD_H
#define OPTSCHED_PLUGIN_TARGET_CALLEERECORD_H

#include "optsched/Model/Metrics.h"

#include "llvm/CodeGen/MachineScheduler.h"

namespace optsched {

struct CalleeRecord {
  /// CodeMetrics::Clobbers of LLVM's order. Empty if that order stayed.
  std::vector<uint32_t> StockClobbers;
  /// On AMDGPU, what the function and all that it calls use at the least, and
  /// whether that is exact.
  PerBank Registers{};
  uint32_t HiddenRegisters = 0;
  bool IsExact = false;

  void fields(auto &Visit) {
    Visit(StockClobbers, Registers, HiddenRegisters, IsExact);
  }
};

/// The record lives as long as the function, and emits nothing.
void leaveRecord(llvm::Function &F, const CalleeRecord &Record);

/// A blank one where the callee is unknown, or has left none.
CalleeRecord recordOfCallee(const llvm::MachineInstr &Call);

/// A bit for each register that allocated code changes and does not restore.
std::vector<uint32_t> findClobbers(const llvm::MachineFunction &MF);

/// Makes each call clobber its callee's StockClobbers too.
void restoreStockClobbers(const llvm::MachineSchedContext &Context);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_TARGET_CALLEERECORD_H

//===- Meanings.h - What each x86 instruction computes, and from what -----===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The carry flag, the overflow flag and the other flags are followed apart. So
// an addition is its two terms and the addition whose carry it takes, whether
// that comes by one flag, by the other, or through a byte.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_CHECK_MEANINGS_H
#define OPTSCHED_PLUGIN_CHECK_MEANINGS_H

#include "Machine/IrMemory.h"

#include "llvm/CodeGen/MachineFunction.h"

namespace optsched {

/// A letter for its kind, and a number or an identity.
using Symbol = std::pair<char, uint64_t>;
/// Variables stand for themselves, since each has one definition.
using Meaning = std::vector<Symbol>;

struct Meanings {
  llvm::DenseMap<const llvm::MachineInstr *, Meaning> Of;
  /// Stores, calls, branches and their like, in order.
  std::vector<const llvm::MachineInstr *> Effects;
  bool ReadsTooSoon = false;
};

Meanings readMeanings(llvm::MachineFunction &MF, IrMemory &Memory);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_CHECK_MEANINGS_H

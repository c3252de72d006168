//===- Accumulations.h - Chains of one associative operation --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_EXTRACT_ACCUMULATIONS_H
#define OPTSCHED_PLUGIN_EXTRACT_ACCUMULATIONS_H

#include "Extract/Extract.h"

namespace optsched {

/// An instruction that combines a running result with a term.
struct Accumulator {
  /// Equal for those whose terms may be taken in any order.
  std::string Family;
  /// The operands that may be the running result. Empty if it is no such
  /// instruction, or if its flags forbid reassociation.
  llvm::SmallVector<unsigned, 2> Operands;
};

Accumulator asAccumulator(const llvm::MachineInstr &MI);

/// A class that suits the running result at every link. May be null.
const llvm::TargetRegisterClass *commonClass(const Chain &Links,
                                             const CodeRegion &CR);

/// Whether every link updates the same variable, and no term is that variable.
bool isInPlace(const Chain &Links, const CodeRegion &CR);

std::vector<Accumulation> findAccumulations(const CodeRegion &CR);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_EXTRACT_ACCUMULATIONS_H

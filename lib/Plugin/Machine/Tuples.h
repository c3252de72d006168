//===- Tuples.h - Runs of consecutive registers ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_MACHINE_TUPLES_H
#define OPTSCHED_PLUGIN_MACHINE_TUPLES_H

#include "llvm/CodeGen/TargetRegisterInfo.h"

namespace optsched {

/// The registers that make up a variable of some class. A write to one leaves
/// the others alone, which does not hold for just any sub-register: a write to
/// AArch64's d0 clears the rest of q0. What is no tuple has one member.
class TupleMembers {
public:
  static constexpr unsigned Most = 8;

  TupleMembers(const llvm::TargetRegisterClass *Class,
               const llvm::TargetRegisterInfo &TRI);

  /// A bit for each member that a sub-register touches.
  uint8_t touchedBy(unsigned Index) const;
  /// Whether a sub-register is exactly the members that it touches.
  bool isWhole(unsigned Index) const;

private:
  const llvm::TargetRegisterInfo *TRI;
  llvm::SmallVector<llvm::LaneBitmask, Most> Lanes;
};

/// Whether a sub-register's name is that of one or more members of a tuple.
bool namesMembers(unsigned Index, const llvm::TargetRegisterInfo &TRI);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_MACHINE_TUPLES_H

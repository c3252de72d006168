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
  /// Whether a write to it leaves nothing of those members.
  bool replaces(unsigned Index) const { return ClearsRest || isWhole(Index); }
  /// The first member's sub-register. Zero if the class is no tuple.
  unsigned first() const { return First; }
  bool isInFirst(unsigned Index) const {
    return First && Index && touchedBy(Index) == touchedBy(First);
  }

private:
  const llvm::TargetRegisterInfo *TRI;
  llvm::SmallVector<llvm::LaneBitmask, Most> Lanes;
  unsigned First = 0;
  bool ClearsRest = false;
};

/// The place of a variable within a larger one.
struct TuplePlace {
  /// The sub-register of the larger one.
  unsigned Index = 0;
  /// If set, the variable is a tuple, and only this first member goes there.
  unsigned Member = 0;

  /// Where a sub-register of the variable then is.
  unsigned of(unsigned Own, const llvm::TargetRegisterInfo &TRI) const {
    return TRI.composeSubRegIndices(Index, Own == Member ? 0 : Own);
  }
};

} // namespace optsched

#endif // OPTSCHED_PLUGIN_MACHINE_TUPLES_H

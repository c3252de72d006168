//===- Tuples.cpp - Runs of consecutive registers -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Machine/Tuples.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace optsched {

// The names are AArch64's, Arm's and RISC-V's.

static bool namesOneMember(unsigned Index, const TargetRegisterInfo &TRI) {
  const StringRef Name = TRI.getSubRegIndexName(Index);
  return isDigit(Name.back()) &&
         is_contained<StringRef>({"dsub", "qsub", "zsub", "dsub_", "sub_vrm1_"},
                                 Name.drop_back());
}

static bool namesMembers(unsigned Index, const TargetRegisterInfo &TRI) {
  static const Regex Run("^(([dqz]sub|(d|q|qq)sub_|sub_vrm[124]_)[0-7]_?)+$");
  return Run.match(TRI.getSubRegIndexName(Index));
}

TupleMembers::TupleMembers(const TargetRegisterClass *Class,
                           const TargetRegisterInfo &TRI)
    : TRI(&TRI) {
  LaneBitmask Covered;
  for (const unsigned Index : seq(1U, TRI.getNumSubRegIndices())) {
    if (!namesOneMember(Index, TRI) ||
        TRI.getSubClassWithSubReg(Class, Index) != Class)
      continue;
    // In a tuple of q registers, dsub1 may name the low half of qsub1.
    const LaneBitmask Own = TRI.getSubRegIndexLaneMask(Index);
    auto *Known =
        find_if(Lanes, [&](LaneBitmask Other) { return (Other & Own).any(); });
    (Known == Lanes.end() ? Lanes.emplace_back() : *Known) |= Own;
    Covered |= Own;
    const StringRef Name = TRI.getSubRegIndexName(Index);
    if (Name.ends_with("0") &&
        (!First || (TRI.getSubRegIndexLaneMask(First) & ~Own).none()))
      First = Index;
    // Only AArch64's names have no underscore.
    ClearsRest = !Name.contains('_');
  }
  if (Covered != Class->getLaneMask() || Lanes.size() > Most) {
    Lanes = {LaneBitmask::getAll()};
    First = 0;
    ClearsRest = false;
  }
}

uint8_t TupleMembers::touchedBy(unsigned Index) const {
  uint8_t Touched = 0;
  for (const auto [I, Own] : enumerate(Lanes))
    if (!Index || (Own & TRI->getSubRegIndexLaneMask(Index)).any())
      Touched |= 1 << I;
  return Touched;
}

bool TupleMembers::isWhole(unsigned Index) const {
  return !Index ||
         (namesMembers(Index, *TRI) && all_of(Lanes, [&](LaneBitmask Own) {
            const LaneBitmask Shared = Own & TRI->getSubRegIndexLaneMask(Index);
            return Shared.none() || Shared == Own;
          }));
}

} // namespace optsched

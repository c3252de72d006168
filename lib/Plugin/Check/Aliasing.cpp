//===- Aliasing.cpp - Which accesses may overlap --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Check/Aliasing.h"
#include "Host/Compat.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/PseudoSourceValue.h"

using namespace llvm;

namespace optsched {

static SmallVector<const void *, 1> identifiedObjects(const MachineInstr &MI) {
  const MachineFrameInfo &Frame = MI.getMF()->getFrameInfo();
  SmallVector<const void *, 1> Objects;
  for (const MachineMemOperand *Access : MI.memoperands()) {
    SmallVector<Value *> Underlying;
    // A tail call writes its arguments over the function's own.
    if (const PseudoSourceValue *Slot = Access->getPseudoValue();
        Slot && !Frame.hasTailCall() && !Slot->isAliased(&Frame))
      Objects.push_back(Slot);
    else if (!Access->getValue() ||
             !getUnderlyingObjectsForCodeGen(Access->getValue(), Underlying))
      return {};
    append_range(Objects, Underlying);
  }
  return Objects;
}

Aliasing::Access Aliasing::describe(const MachineInstr &MI) {
  Access Own{.MI = &MI, .Objects = identifiedObjects(MI)};
  if (MI.memoperands_empty() || !MI.memoperands()[0]->getValue())
    return Own;
  // An instruction that changes memory in place names it twice.
  const MachineMemOperand &Only = *MI.memoperands()[0];
  if (any_of(MI.memoperands(), [&](const MachineMemOperand *Other) {
        return Other->getValue() != Only.getValue() ||
               Other->getOffset() != Only.getOffset() ||
               Other->getSize() != Only.getSize() ||
               Other->getAAInfo() != Only.getAAInfo();
      }))
    return Own;
  const LocationSize Size = asSize(Only.getSize());
  if (!Size.hasValue() || Size.isScalable())
    return Own;
  const Value *Base = GetPointerBaseWithConstantOffset(
      Only.getValue(), Own.Begin, MI.getMF()->getDataLayout());
  Own.Begin += Only.getOffset();
  Own.End = Own.Begin + static_cast<int64_t>(Size.getValue().getFixedValue());
  const auto [Known, IsNew] =
      BaseNumbers.try_emplace({Base, Only.getAAInfo()}, Bases.size());
  if (IsNew)
    Bases.push_back(Known->first);
  Own.Base = Known->second;
  return Own;
}

bool Aliasing::mayOverlap(const Access &Earlier, const Access &Later) {
  if (Earlier.Base && Later.Base &&
      Bases[Earlier.Base].first == Bases[Later.Base].first &&
      (Earlier.End <= Later.Begin || Later.End <= Earlier.Begin))
    return false;
  if (!Earlier.Objects.empty() && !Later.Objects.empty() &&
      none_of(Earlier.Objects, [&](const void *Object) {
        return is_contained(Later.Objects, Object);
      }))
    return false;
  if (Aliases && Earlier.Base && Later.Base) {
    const auto Anywhere = [&](const Access &Own) {
      return MemoryLocation::getBeforeOrAfter(Bases[Own.Base].first,
                                              Bases[Own.Base].second);
    };
    const auto [Known, IsNew] =
        AreApart.try_emplace({Earlier.Base, Later.Base});
    if (IsNew)
      Known->second = Aliases->isNoAlias(Anywhere(Earlier), Anywhere(Later));
    if (Known->second)
      return false;
  }
  return Earlier.MI->mayAlias(Aliases, *Later.MI, /*UseTBAA=*/true);
}

} // namespace optsched

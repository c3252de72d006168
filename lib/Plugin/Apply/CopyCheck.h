//===- CopyCheck.h - Do added copies change anything? ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_APPLY_COPYCHECK_H
#define OPTSCHED_PLUGIN_APPLY_COPYCHECK_H

#include "Extract/Extract.h"

namespace optsched {

/// What each instruction of a region reads, and what leaves it, seen through
/// any copies that lie between the instructions. It shares nothing with the
/// code that adds those.
class ValueTrace {
public:
  /// CR.Code is in the order of its block. \p Leaving are the variables that
  /// are live below it.
  ValueTrace(const CodeRegion &CR, llvm::ArrayRef<llvm::Register> Leaving);

  bool operator==(const ValueTrace &) const = default;

private:
  /// The operand that wrote a value, or else the variable that it arrived in.
  using Origin = std::pair<const llvm::MachineOperand *, unsigned>;
  std::vector<Origin> Seen;
};

} // namespace optsched

#endif // OPTSCHED_PLUGIN_APPLY_COPYCHECK_H

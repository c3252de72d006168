//===- Importance.h - How much a function matters -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_EXTRACT_IMPORTANCE_H
#define OPTSCHED_PLUGIN_EXTRACT_IMPORTANCE_H

#include "optsched/Config/Options.h"
#include "optsched/Model/Outcome.h"

#include "llvm/IR/Function.h"

namespace optsched {

struct Importance {
  bool IsHot = false;
  /// Why it is not searched, unless it is.
  std::optional<Outcome> Skipped;
  /// Replaces EFFORT.
  std::optional<EffortLevel> Level;
  /// Regions with a smaller part of the function's instructions are cold.
  double LeastShare = 0;
  /// What is wrong with its annotation.
  std::string Fault;

  bool isIn(Scope Functions) const {
    return Functions == Scope::All || (Functions == Scope::Hot && IsHot);
  }
};

/// The first of these that knows the function decides: hotfuncs.ini, an
/// "optsched=" annotation, the hot attribute, the profile, the cold attribute.
Importance importanceOf(const llvm::Function &F, const Options &Opts);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_EXTRACT_IMPORTANCE_H

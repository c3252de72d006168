//===- Forms.h - Other instructions that compute the same -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_FORMS_FORMS_H
#define OPTSCHED_PLUGIN_FORMS_FORMS_H

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/IR/Function.h"

#include <string_view>
#include <vector>

namespace optsched {

/// The width of a limb, or zero on a target that has no carry flag.
unsigned wordBitsOf(const llvm::Function &F);

/// The forms that a function's arithmetic has beside its own.
struct ArithmeticForms {
  /// The likeliest first.
  std::vector<std::string_view> Names;
  /// They change at most this share of the instructions that the function runs.
  double Share = 0;
};

ArithmeticForms formsOf(llvm::Function &F);

/// Gives \p F one of those. Nothing is proved here; see Check/FormCheck.h.
void applyForm(llvm::Function &F, std::string_view Name);

/// The rest of that, once instructions are selected. See Check/FlagCheck.h.
void finishForm(llvm::MachineFunction &MF, std::string_view Name);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_FORMS_FORMS_H

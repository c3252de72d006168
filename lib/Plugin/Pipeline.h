//===- Pipeline.h - What happens to each function -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_PIPELINE_H
#define OPTSCHED_PLUGIN_PIPELINE_H

#include "Extract/Extract.h"
#include "Session/Session.h"

namespace optsched {

/// Runs before instruction selection. A form is a version of a function that
/// computes the same with other instructions. Returns whether the IR changed.
bool addForms(Session &Shared, llvm::Function &F,
              const llvm::TargetMachine &TM);

/// Runs after instruction selection, for what a form cannot say in IR.
/// Returns whether the code changed.
bool completeForm(llvm::MachineFunction &MF);

/// Runs after LLVM has scheduled the function: extract, propose and judge,
/// check, report, apply.
void optimizeFunction(Session &Shared, const llvm::MachineSchedContext &Context,
                      const StockNotes &Notes);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_PIPELINE_H

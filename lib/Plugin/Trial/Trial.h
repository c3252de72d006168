//===- Trial.h - Really allocating a candidate ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A trial is a copy of the compiler. It applies a candidate, returns from the
// scheduler, and runs the real pipeline through register allocation and post-RA
// scheduling. There it measures the function, reports and exits. Whatever
// happens to it, crashes included, the parent's state and outputs are
// untouched.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_TRIAL_TRIAL_H
#define OPTSCHED_PLUGIN_TRIAL_TRIAL_H

#include "Extract/Extract.h"
#include "optsched/Support/Process.h"

#include "llvm/CodeGen/MachineFunction.h"

#include <optional>
#include <string>

namespace optsched {

Result<Fork> startTrial(const ExtractedFunction &Code, const Schedule &Edits);

/// All the edits that \p Chosen comes to, its register plan among them. That is
/// known only once the others are made, which a copy of the compiler does.
Result<Edits> recordEdits(const ExtractedFunction &Code, const Schedule &Chosen,
                          int64_t TimeoutMs);

/// Waits for a copy's one report. A failure says what it did instead. A copy
/// that is stuck may not be so again, so \p Restart replaces it a few times.
Result<std::string> awaitReport(Fork Process, int64_t TimeoutMs,
                                llvm::function_ref<Result<Fork>()> Restart);

/// The failure of a copy in which LLVM reports an error. A legal order may run
/// out of registers, so this is no fault.
constexpr std::string_view MetLlvmError = "met an error in LLVM";

/// The measurements in a trial's report.
Result<CodeMetrics> readTrial(const Result<std::string> &Report);

/// The size and date of the library that holds LLVM's code generator, and its
/// options. Returns nothing if those are not all known.
const std::optional<std::string> &compilerKey();

/// A digest of all that decides how this function would be allocated: its
/// machine code and frame, its attributes, the target and compilerKey(). Debug
/// instructions are left out.
std::optional<std::string> functionKey(const llvm::MachineFunction &MF);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_TRIAL_TRIAL_H

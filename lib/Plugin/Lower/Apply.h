//===- Apply.h - Checking and applying a schedule -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_LOWER_APPLY_H
#define OPTSCHED_PLUGIN_LOWER_APPLY_H

#include "Extract/Extract.h"

namespace optsched {

/// Succeeds if \p Chosen is for this code, and the checker accepts what it
/// gives. A register plan that is yet to be made is not covered.
Status checkSchedule(const ExtractedFunction &Code, const Schedule &Chosen);

/// The instructions whose operands may find no registers. Only a trial can
/// vouch for a schedule unless there are none. Fails as checkSchedule() does.
Result<std::vector<const llvm::MachineInstr *>>
findCramped(const ExtractedFunction &Code, const Schedule &Chosen);

/// Leaves out the joins whose variables would interfere.
Schedule withoutVainJoins(const ExtractedFunction &Code, Schedule Chosen);

/// Edits the function, and returns all the edits, which replay to the same
/// object. \p Code describes the old code afterwards.
///
/// Registers are planned on the edited code, and the plan is checked then. If
/// that fails, the function is left with the other edits alone.
Result<Edits> applySchedule(const ExtractedFunction &Code,
                            const Schedule &Chosen);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_LOWER_APPLY_H

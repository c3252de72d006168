//===- Check.h - The checker ----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// It compares the function with an edited copy, instruction by instruction, and
// knows nothing of graphs, plans or what the edits were for. Together, these
// show that the two behave alike:
//
//   Comparison.cpp  Each instruction is one of the function's, or a COPY.
//   Placement.cpp   Each may run where it now stands, and as often.
//   Values.cpp      Each operand reads the value that it read before.
//   Joins.cpp       Where variables then share registers, no value is lost.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_CHECK_CHECK_H
#define OPTSCHED_PLUGIN_CHECK_CHECK_H

#include "Edit/Editor.h"

namespace optsched {

/// Succeeds if \p Edited does what the function does, by the rules of "What no
/// edit may do" in docs/algorithm.md.
Status checkCode(const llvm::MachineSchedContext &Context,
                 const CodeCopy &Edited);

/// The function's instructions that \p Edited, which has passed, may leave
/// without registers for their operands. Only a trial can vouch for those.
/// An added COPY is listed as null, and so are joins.
std::vector<const llvm::MachineInstr *>
findCramped(const llvm::MachineSchedContext &Context, const CodeCopy &Edited);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_CHECK_CHECK_H

//===- CompileCommands.h - Where a function may be compiled ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TOOL_SUBJECT_COMPILECOMMANDS_H
#define OPTSCHED_TOOL_SUBJECT_COMPILECOMMANDS_H

#include "Commands.h"

namespace optsched {

struct CompileCommand {
  std::vector<std::string> Command;
  std::string Directory;
};

/// The command that was given, or else those of compile_commands.json that may
/// define the function, the likeliest first.
Result<std::vector<CompileCommand>> commandsFor(const SubjectOptions &Options);

} // namespace optsched

#endif // OPTSCHED_TOOL_SUBJECT_COMPILECOMMANDS_H

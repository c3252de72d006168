//===- Experiments.h - Advice that a compile has shown to help ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TOOL_SUBJECT_EXPERIMENTS_H
#define OPTSCHED_TOOL_SUBJECT_EXPERIMENTS_H

#include "Subject/SubjectCompile.h"

namespace optsched {

/// Compiles the function again with promises that only the user can make.
/// Returns a sentence for each that makes it clearly faster.
std::vector<std::string> adviceFromExperiments(const SubjectCompile &Compile);

} // namespace optsched

#endif // OPTSCHED_TOOL_SUBJECT_EXPERIMENTS_H

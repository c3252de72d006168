//===- Subject.h - The one function that a command is about ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// `optsched explain` and `optsched export` run the user's own compile, and have
// the plugin cut the module down.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_EXPLAIN_SUBJECT_H
#define OPTSCHED_PLUGIN_EXPLAIN_SUBJECT_H

#include "optsched/Support/Result.h"

#include "llvm/IR/Module.h"

namespace optsched {

/// Makes these \p Parameters of the functions called \p Name `restrict`.
void assumeRestrict(llvm::Module &M, const std::string &Name,
                    llvm::ArrayRef<std::string> Parameters);

/// Leaves nothing of \p M but the function \p Name. If it \p StandsAlone, what
/// no other file can supply stays too. Returns JSON:
///
///   matches, others  the symbols with that name, and the rest; the fields
///   below
///                    need exactly one match
///   pointers         its parameters that may alias, and whether it writes
///   there refusal          why it cannot stand alone needs            the
///   symbols that it takes from elsewhere features         the extensions that
///   it is compiled for digest           of its optimised IR, which no other
///   code of the file changes
std::string isolateSubject(llvm::Module &M, const std::string &Name,
                           bool StandsAlone);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_EXPLAIN_SUBJECT_H

//===- CompilerJobs.h - The steps of a compiler's command -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TOOL_COMPILERJOBS_H
#define OPTSCHED_TOOL_COMPILERJOBS_H

#include "optsched/Support/Command.h"

#include <functional>
#include <vector>

namespace optsched {

/// A step of clang's or flang's driver, which can be run by itself.
struct CompilerJob {
  std::vector<std::string> Words;

  /// The word after the first \p Flag. Empty if there is none.
  std::string valueOf(std::string_view Flag) const;
  std::string output() const { return valueOf("-o"); }
  /// Whether LLVM makes an object of source code in it.
  bool generatesCode() const;

  /// With \p From replaced by \p To, wherever that is a whole argument.
  CompilerJob with(const std::string &From, const std::string &To) const;
  /// The two halves of a clang job that generates code.
  CompilerJob frontEnd(const std::string &Bitcode) const;
  CompilerJob backEnd(const std::string &Bitcode) const;
};

/// As a driver writes a job, in its listing or in a response file.
std::vector<std::string> quotedWords(std::istream &&Text);

/// The jobs in what a driver prints for -###.
std::vector<CompilerJob> parseJobs(const std::string &Listing);

/// The same if the driver \p Name has run well, with the plugin loaded in each
/// job that has \p Action.
Result<std::vector<CompilerJob>>
jobsWithPlugin(const std::string &Name, const Result<CommandRun> &Listing,
               std::string_view Action);

/// The jobs that make a shared library of \p Command's sources, with the plugin
/// loaded. The last one links. Each writes to a path from \p NewPath.
Result<std::vector<CompilerJob>>
listJobs(const std::vector<std::string> &Command,
         const std::string &VersionScript,
         const std::function<std::string()> &NewPath);

} // namespace optsched

#endif // OPTSCHED_TOOL_COMPILERJOBS_H

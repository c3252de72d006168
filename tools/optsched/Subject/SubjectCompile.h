//===- SubjectCompile.h - Compiling one function of the user's ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TOOL_SUBJECT_SUBJECTCOMPILE_H
#define OPTSCHED_TOOL_SUBJECT_SUBJECTCOMPILE_H

#include "Commands.h"
#include "CompilerJobs.h"
#include "PluginOptions.h"

#include <nlohmann/json.hpp>

namespace optsched {

struct CompiledSubject {
  /// See isolateSubject() in the plugin.
  nlohmann::json Facts;
  /// Its `function` record in the stats.
  nlohmann::json Record;
  std::string Assembly;
};

/// The job of the user's command that defines a function. It writes nothing
/// outside a folder of its own.
struct SubjectCompile {
  struct Additions {
    Words ForDriver;
    /// For clang's own job, but not flang's.
    Words ForClang;
    Words ForLlvm;
  };
  static Result<SubjectCompile> find(const SubjectOptions &Options,
                                     const Additions &Added);

  /// The same job with \p More flags.
  Result<CompiledSubject> runWith(const Words &More) const;

  bool isClang() const { return Job.Words[1] == "-cc1"; }
  std::string source() const { return Job.Words.back(); }
  std::string statsPath() const { return Scratch->path() + "/stats"; }

  std::shared_ptr<TemporaryFolder> Scratch;
  Words Command;
  std::string Directory;
  /// What its driver says of itself.
  std::string Compiler;
  CompilerJob Job;
  CompiledSubject First;
};

} // namespace optsched

#endif // OPTSCHED_TOOL_SUBJECT_SUBJECTCOMPILE_H

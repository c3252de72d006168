//===- Compilers.cpp - Which LLVM the user's compiler has -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Commands.h"
#include "optsched/Support/Command.h"
#include "optsched/Support/Installation.h"
#include "optsched/Support/Text.h"

#include <regex>

namespace optsched {

unsigned llvmVersionIn(const std::string &Banner) {
  static const std::regex Version(
      "(?:[cf]lang(?:-new)? version|LLVM version:) ([0-9]{1,3})");
  const std::string Start = Banner.substr(0, 1000);
  std::smatch Match;
  return std::regex_search(Start, Match, Version) ? std::stoi(Match[1]) : 0;
}

/// As in a Makefile, the command may have several words.
static Result<std::string> askVersion(const std::string &Command,
                                      const char *Flag) {
  constexpr int64_t TimeoutMs = 60000;
  if (pathExists(Command) && Command.starts_with('/'))
    return runProgram({Command, Flag}, Deadline(TimeoutMs));
  return runProgram({"sh", "-c", concat(Command, " ", Flag)},
                    Deadline(TimeoutMs));
}

static Result<std::string> pluginOf(const std::string &Command,
                                    unsigned LlvmVersion) {
  Result<std::string> Plugin = findPlugin(LlvmVersion);
  if (!Plugin)
    return fail(Command, " has LLVM ", LlvmVersion, ", but ", Plugin.message());
  return Plugin;
}

Result<std::string> findPluginFor(Language Source, unsigned LlvmVersion) {
  if (LlvmVersion)
    return findPlugin(LlvmVersion);
  if (Source == Language::Rust) {
    const std::string Named = environmentVariable("RUSTC");
    const std::string Rustc = Named.empty() ? "rustc" : Named;
    const Result<std::string> Banner = askVersion(Rustc, "-vV");
    if (!Banner || !llvmVersionIn(*Banner))
      return fail(
          Rustc,
          " -vV does not tell its LLVM version; set RUSTC, or give --llvm");
    return pluginOf(Rustc, llvmVersionIn(*Banner));
  }
  for (const char *Variable : Source == Language::Fortran
                                  ? std::vector{"FC"}
                                  : std::vector{"CC", "CXX"}) {
    const std::string Command(trim(environmentVariable(Variable)));
    if (Command.empty())
      continue;
    // Any other compiler is not the one that these flags are for.
    if (const Result<std::string> Banner = askVersion(Command, "--version");
        Banner && llvmVersionIn(*Banner))
      return pluginOf(concat(Variable, "=", Command), llvmVersionIn(*Banner));
  }
  return findPlugin(0);
}

} // namespace optsched

//===- Compilers.cpp - Which LLVM the user's compiler has -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Commands.h"
#include "optsched/Support/Command.h"
#include "optsched/Support/Installation.h"
#include "optsched/Support/Text.h"
#include "optsched/Support/Version.h"

#include <regex>

namespace optsched {

unsigned llvmVersionIn(const std::string &Banner) {
  static const std::regex Version(
      "(?:[cf]lang(?:-new)? version|LLVM version:) ([0-9]{1,3})");
  const std::string Start = Banner.substr(0, 1000);
  std::smatch Match;
  return std::regex_search(Start, Match, Version) ? std::stoi(Match[1]) : 0;
}

Result<std::string> runCompiler(const std::string &Command,
                                const std::vector<std::string> &Arguments,
                                const Deadline &Limit,
                                std::vector<std::string> Environment) {
  const bool IsPath =
      Command.find('/') != std::string::npos && pathExists(Command);
  std::vector<std::string> Words = std::move(Environment);
  Words.insert(Words.begin(), "env");
  Words.insert(Words.end(),
               {"sh", "-c",
                concat(IsPath ? shellQuoted(Command) : Command, R"( "$@")"),
                "sh"});
  Words.insert(Words.end(), Arguments.begin(), Arguments.end());
  const Result<CommandRun> Run = runCommand(Words, Limit);
  if (!Run || Run->Ending.ExitStatus != 0)
    return Run ? describeFailure(Command, *Run) : Run.failure();
  return Run->Output;
}

constexpr int64_t VersionTimeoutMs = 60000;

static Result<std::string> askVersion(const std::string &Command,
                                      const char *Flag) {
  return runCompiler(Command, {Flag}, Deadline(VersionTimeoutMs));
}

std::string usualClang(int64_t TimeoutMs) {
  std::string Named(trim(environmentVariable("CC")));
  if (!Named.empty())
    if (const Result<std::string> Banner =
            runCompiler(Named, {"--version"}, Deadline(TimeoutMs));
        Banner && llvmVersionIn(*Banner))
      return Named;
  const std::string Matching = concat("clang-", pluginLlvmVersion());
  return runCompiler("command -v", {Matching}, Deadline(TimeoutMs)) ? Matching
                                                                    : "clang";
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

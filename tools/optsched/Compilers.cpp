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

static Result<unsigned> llvmVersionOf(const std::string &Command,
                                      Language Source) {
  const Result<std::string> Banner =
      runCompiler(Command, {Source == Language::Rust ? "-vV" : "--version"},
                  Deadline(VersionTimeoutMs));
  if (!Banner)
    return Banner.failure();
  if (const unsigned Version = llvmVersionIn(*Banner))
    return Version;
  constexpr std::array Expected{"clang", "flang", "rustc"};
  return fail(Command, " is not ", Expected[static_cast<int>(Source)],
              ", and cannot load the plugin",
              Banner->find("Free Software Foundation") == std::string::npos
                  ? ""
                  : "; `optsched export` writes assembly that GCC takes");
}

Result<std::string> findPluginFor(Language Source, unsigned LlvmVersion,
                                  const std::string &Compiler) {
  if (LlvmVersion)
    return findPlugin(LlvmVersion);
  if (!Compiler.empty()) {
    const Result<unsigned> Version = llvmVersionOf(Compiler, Source);
    return Version ? pluginOf(Compiler, *Version) : Version.failure();
  }
  if (Source == Language::Rust) {
    const std::string Named = environmentVariable("RUSTC");
    const std::string Rustc = Named.empty() ? "rustc" : Named;
    const Result<unsigned> Version = llvmVersionOf(Rustc, Source);
    if (!Version)
      return fail(
          Rustc,
          " -vV does not tell its LLVM version; set RUSTC, or give --llvm");
    return pluginOf(Rustc, *Version);
  }
  std::string Doubt;
  for (const char *Variable : Source == Language::Fortran
                                  ? std::vector{"FC"}
                                  : std::vector{"CC", "CXX"}) {
    const std::string Command(trim(environmentVariable(Variable)));
    if (Command.empty())
      continue;
    const Result<unsigned> Version = llvmVersionOf(Command, Source);
    if (Version)
      return pluginOf(concat(Variable, "=", Command), *Version);
    if (Doubt.empty())
      Doubt = concat(Variable, "=", Version.message());
  }
  // The variable may be left over from another build.
  if (!Doubt.empty())
    printToStandardError(
        concat("optsched: warning: taking the plugin for LLVM ",
               pluginLlvmVersion(), ", since ", Doubt, "\n"));
  return findPlugin(0);
}

} // namespace optsched

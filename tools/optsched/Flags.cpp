//===- Flags.cpp - optsched flags -----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Commands.h"
#include "optsched/Support/Hash.h"
#include "optsched/Support/Process.h"
#include "optsched/Support/Text.h"
#include "optsched/Support/Version.h"

#include <filesystem>
#include <iostream>

namespace optsched {

static std::vector<std::string> pluginOptions(const ConfigSources &Sources,
                                              const Config &C) {
  std::vector<std::string> Options;
  for (const auto &[Suffix, Path] :
       {std::pair("", &Sources.Folder),
        {"-sched", &Sources.SchedFile},
        {"-hotfuncs", &Sources.HotFunctionsFile},
        {"-machine-model", &Sources.MachineModelFile},
        {"-occupancy-limits", &Sources.OccupancyLimitsFile}})
    if (!Path->empty())
      Options.push_back(
          concat("-optsched-cfg", Suffix, "=",
                 std::filesystem::absolute(expandHome(*Path)).string()));
  for (const std::string &Assignment : Sources.Assignments)
    Options.push_back("-optsched-set=" + Assignment);
  for (const std::string &Entry : Sources.Frozen)
    Options.push_back("-optsched-frozen=" + Entry);
  Options.push_back("-optsched-fingerprint=" +
                    digest(C.Fingerprint + buildIdentity()));
  return Options;
}

/// rustc reads LLVM's options before it loads a plugin. So they travel as
/// configuration that no crate asks for, which also makes cargo notice a
/// change.
static Result<std::vector<std::string>>
rustFlags(const std::string &Plugin, const std::vector<std::string> &Passed) {
  if (Plugin.find_first_of(" \t") != std::string::npos)
    return fail("rustc cannot load a plugin whose path has spaces: ", Plugin);
  std::vector<std::string> Flags{"-Zllvm-plugins=" + Plugin};
  for (const std::string &Option : Passed)
    Flags.push_back(
        concat("--cfg=optsched=\"", percentEncode(Option, " \\*?["), "\""));
  return Flags;
}

Status runFlags(const FlagsOptions &Options) {
  const Result<std::string> Plugin =
      findPluginFor(Options.ForRust      ? Language::Rust
                    : Options.ForFortran ? Language::Fortran
                                         : Language::C,
                    Options.LlvmVersion);
  if (!Plugin)
    return Plugin.failure();
  if (Options.OnlyPlugin) {
    std::cout << *Plugin << "\n";
    return {};
  }
  ConfigSources Sources = Options.Sources;
  Result<Config> C = loadAndWarn(Sources);
  // Each compiler has a working directory of its own.
  if (C && !C->TunedFile.Path.empty() && !Options.ForLinker) {
    Sources.Assignments.push_back(
        "TUNED_FILE=" + std::filesystem::absolute(C->TunedFile.Path).string());
    C = loadConfig(Sources);
  }
  if (!C)
    return C.failure();
  const std::vector<std::string> Passed =
      pluginOptions(freeze(*C, Sources), *C);
  std::vector<std::string> Flags;
  if (Options.ForLinker) {
    if (pluginOptions(Options.Sources, *C).size() > 1)
      return fail("lld cannot pass options to a plugin; set OPTSCHED_CFG or "
                  "OPTSCHED_OPTIONS in the linker's environment");
    Flags = {"-fuse-ld=lld", "-Wl,--load-pass-plugin=" + *Plugin};
  } else if (Options.ForRust) {
    Result<std::vector<std::string>> Own = rustFlags(*Plugin, Passed);
    if (!Own)
      return Own.failure();
    Flags = std::move(*Own);
  } else if (Options.ForFortran) {
    Flags = {"-Xflang", "-load", "-Xflang", *Plugin};
    for (const std::string &Option : Passed)
      Flags.insert(Flags.end(), {"-mllvm", Option});
  } else {
    // A plain -mllvm would also reach the assembler, which loads no plugin, and
    // ccache 4.7 takes its value for -o.
    Flags = {"-fplugin=" + *Plugin, "--start-no-unused-arguments"};
    for (const std::string &Option : Passed)
      Flags.insert(Flags.end(), {"-Xclang", "-mllvm", "-Xclang", Option});
    if (!C->TunedFile.Path.empty())
      Flags.insert(Flags.end(),
                   {"-Xclang", "-fdepfile-entry=" + C->TunedFile.Path});
    Flags.emplace_back("--end-no-unused-arguments");
  }
  // No shell reads RUSTFLAGS.
  if (!Options.OnePerLine && !Options.ForRust)
    std::ranges::transform(Flags, Flags.begin(), shellQuoted);
  std::cout << join(Flags, Options.OnePerLine ? "\n" : " ") << "\n";
  return {};
}

} // namespace optsched

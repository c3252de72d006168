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

Result<std::string> findPlugin(unsigned LlvmVersion) {
  const bool IsDefault = LlvmVersion == 0 || LlvmVersion == pluginLlvmVersion();
  std::string Path = concat(installationFolder(), "/lib/OptSched",
                            IsDefault ? "" : concat("-", LlvmVersion), ".so");
  if (!pathExists(Path))
    return fail("there is no plugin at ", Path);
  return Path;
}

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

Status runFlags(const FlagsOptions &Options) {
  const Result<std::string> Plugin = findPlugin(Options.LlvmVersion);
  if (!Plugin)
    return Plugin.failure();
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
  if (!Options.OnePerLine)
    std::ranges::transform(Flags, Flags.begin(), shellQuoted);
  std::cout << join(Flags, Options.OnePerLine ? "\n" : " ") << "\n";
  return {};
}

} // namespace optsched

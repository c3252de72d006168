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

static std::string shellQuoted(const std::string &Word) {
  if (std::ranges::all_of(Word, [](unsigned char C) {
        return std::isalnum(C) ||
               std::string_view("-_=/.,+:@").find(C) != std::string_view::npos;
      }))
    return Word;
  return "'" + join(split(Word, '\''), "'\\''") + "'";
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
  const Result<Config> C = loadAndWarn(Options.Sources);
  if (!C)
    return C.failure();
  const std::vector<std::string> Passed =
      pluginOptions(freeze(*C, Options.Sources), *C);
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
    Flags.emplace_back("--end-no-unused-arguments");
  }
  if (!Options.OnePerLine)
    std::ranges::transform(Flags, Flags.begin(), shellQuoted);
  std::cout << join(Flags, Options.OnePerLine ? "\n" : " ") << "\n";
  return {};
}

} // namespace optsched

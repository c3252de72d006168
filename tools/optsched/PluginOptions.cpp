//===- PluginOptions.cpp - Settings as options of the plugin --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "PluginOptions.h"
#include "optsched/Service/SearchService.h"
#include "optsched/Support/Hash.h"
#include "optsched/Support/Text.h"
#include "optsched/Support/Version.h"

#include <filesystem>

namespace optsched {

constexpr std::pair<std::string_view, std::string ConfigSources::*>
    PathOptions[] = {
        {"-optsched-cfg=", &ConfigSources::Folder},
        {"-optsched-cfg-sched=", &ConfigSources::SchedFile},
        {"-optsched-cfg-hotfuncs=", &ConfigSources::HotFunctionsFile},
        {"-optsched-cfg-machine-model=", &ConfigSources::MachineModelFile},
        {"-optsched-cfg-occupancy-limits=",
         &ConfigSources::OccupancyLimitsFile}};
constexpr std::pair<std::string_view, Words ConfigSources::*> ListOptions[] = {
    {"-optsched-set=", &ConfigSources::Assignments},
    {"-optsched-frozen=", &ConfigSources::Frozen}};

static std::string fingerprintOf(const Config &C) {
  // EFFORT AUTO means more on a machine with a GPU.
  return digest(
      concat(C.Fingerprint, buildIdentity(), !C.Parsed.Effort && mayHaveGpu()));
}

Words pluginOptions(const ConfigSources &Sources, const Config &C) {
  Words Options;
  for (const auto &[Name, Path] : PathOptions)
    if (!(Sources.*Path).empty())
      Options.push_back(concat(
          Name, std::filesystem::absolute(expandHome(Sources.*Path)).string()));
  for (const auto &[Name, List] : ListOptions)
    for (const std::string &Entry : Sources.*List)
      Options.push_back(concat(Name, Entry));
  Options.push_back(concat(FingerprintOption, fingerprintOf(C)));
  return Options;
}

ConfigSources sourcesIn(const Words &Options) {
  ConfigSources Sources;
  for (const std::string &Option : Options) {
    for (const auto &[Name, Path] : PathOptions)
      if (Option.starts_with(Name))
        Sources.*Path = Option.substr(Name.size());
    for (const auto &[Name, List] : ListOptions)
      if (Option.starts_with(Name))
        (Sources.*List).push_back(Option.substr(Name.size()));
  }
  return Sources;
}

Words forLlvm(const Words &Options) {
  Words Flags;
  for (const std::string &Option : Options)
    Flags.insert(Flags.end(), {"-mllvm", Option});
  return Flags;
}

std::string carrierOf(const Config &C, const Words &Options) {
  return writeCarrier(fingerprintOf(C), Options);
}

} // namespace optsched

//===- Frozen.cpp - Settings that stored flags carry ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// With frozen settings an object depends only on the command line and the files
// that it names, so a compiler cache can neither return nor store one that
// other settings made.
//
//===----------------------------------------------------------------------===//

#include "Config/Key.h"
#include "optsched/Support/Text.h"

#include <algorithm>

namespace optsched {

constexpr const char *HowToThaw = "run `optsched flags` or CMake again";

static bool canChangeObject(const Settings &S, const KeyInfo &Info) {
  const Key K = Info.key();
  switch (K) {
  case Key::Threads:
  case Key::Scouts:
  case Key::Server:
  case Key::ServerIdle:
  case Key::CacheDir:
  case Key::CacheSize:
    return false;
  case Key::Device:
  case Key::OpenClPlatform:
  case Key::OpenClDevice:
  case Key::ServerTimeout:
    return S.isAuto(Key::Effort) || S.is(Key::Fallback, "LIST");
  default:
    const bool IsReport = K >= Key::StatsFile && K <= Key::AcoDbgPath;
    return !IsReport && Info.Type != KeyType::Inert;
  }
}

namespace {
struct FrozenFile {
  const char *Name;
  const ListFile &File;
  /// Null where a key names the file.
  std::string ConfigSources::*Option;
  bool IsInUse;
};
} // namespace

static std::string entryFor(const std::string &Name, const ListFile &File) {
  return Name + "=" + File.Digest;
}

static std::array<FrozenFile, 4> filesOf(const Config &C) {
  return {
      {{"hotfuncs.ini", C.HotFile, &ConfigSources::HotFunctionsFile,
        C.Values.is(Key::UseOptSched, "HOT_ONLY") ||
            (C.Parsed.Functions == Scope::All &&
             !C.HotFunctions.lines().empty())},
       {"occupancy_limits.ini", C.OccupancyFile,
        &ConfigSources::OccupancyLimitsFile,
        C.Values.flag(Key::LimitOccupancy) &&
            C.Values.is(Key::OccupancySource, "FILE")},
       {"machine_model.cfg", C.ModelFile, &ConfigSources::MachineModelFile,
        C.Parsed.Search.Core.has_value()},
       {"optsched.tuned", C.TunedFile, nullptr, !C.TunedFile.Path.empty()}}};
}

ConfigSources freeze(const Config &C, ConfigSources Sources) {
  // Even the defaults need an entry, since none means that nothing is frozen.
  Sources.Frozen = {"defaults"};
  for (const KeyInfo &Info : allKeys())
    if (const std::string &Text = C.Values.entry(Info).Text;
        Text != Info.Default && canChangeObject(C.Values, Info))
      Sources.Frozen.push_back(concat(Info.Name, "=", Text));
  for (const FrozenFile &F : filesOf(C)) {
    if (!F.File.Path.empty())
      Sources.Frozen.push_back(entryFor(F.Name, F.File));
    if (F.IsInUse && F.Option)
      Sources.*F.Option = F.File.Path;
  }
  return Sources;
}

Status restoreFrozenKeys(const ConfigSources &Sources, Config &Into) {
  if (Sources.Frozen.empty())
    return {};
  const std::string Origin = "stored flags";
  Settings Stored;
  for (const auto *List : {&Sources.Frozen, &Sources.Assignments})
    for (const std::string &Entry : *List) {
      const size_t Equals = Entry.find('=');
      if (const KeyInfo *Info = findKey(Entry.substr(0, Equals)))
        if (Status Set = Stored.set(*Info, Entry.substr(Equals + 1), Origin);
            !Set)
          return Set;
    }
  for (const KeyInfo &Info : allKeys()) {
    const Settings::Entry &Read = Into.Values.entry(Info);
    const std::string &Text = Stored.entry(Info).Text;
    if (!canChangeObject(Stored, Info))
      continue;
    if (Read.Text != Text)
      Into.Warnings.push_back(
          {Finding::Problem, "config-frozen",
           concat(Read.Origin, ": ", Info.Name, " ", quote(Read.Text),
                  " is ignored, since the flags were stored with ", quote(Text),
                  "; ", HowToThaw),
           ""});
    if (Status Set = Into.Values.set(Info, Text, Origin); !Set)
      return Set;
  }
  return {};
}

std::vector<std::string> filesInUse(const Config &C) {
  std::vector<std::string> Paths;
  for (const FrozenFile &F : filesOf(C))
    if (F.IsInUse && !F.File.Path.empty())
      Paths.push_back(F.File.Path);
  return Paths;
}

static std::string carrierStart() {
  return concat("-", FingerprintCarrier, "=optsched-");
}

std::string writeCarrier(const std::string &Fingerprint,
                         const std::vector<std::string> &Options) {
  std::string Carrier = carrierStart() + Fingerprint;
  // -Wl splits at commas.
  for (const std::string &Option : Options)
    Carrier += "+" + percentEncode(Option, "+, ");
  return Carrier;
}

std::vector<std::string>
carriedOptions(const std::vector<std::string> &Arguments) {
  std::vector<std::string> Options;
  for (const std::string &Argument : Arguments)
    if (Argument.find(carrierStart()) != std::string::npos) {
      Options = split(Argument, '+');
      Options.erase(Options.begin());
    }
  std::ranges::transform(Options, Options.begin(), percentDecode);
  return Options;
}

Status checkUnwatchedFile(const ConfigSources &Sources, const std::string &Name,
                          const ListFile &File) {
  if (Sources.Frozen.empty() ||
      std::ranges::count(Sources.Frozen, entryFor(Name, File)))
    return {};
  return fail(File.Path,
              " is ignored, since the flags were stored without it; ",
              HowToThaw);
}

} // namespace optsched

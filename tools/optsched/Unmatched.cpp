//===- Unmatched.cpp - Names in the config that a build lacks -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BuildStats.h"
#include "optsched/Support/Symbols.h"
#include "optsched/Support/Text.h"

#include <iostream>

namespace optsched {

NameSet warnOfUnmatchedNames(const BuildStats &Stats,
                             const ConfigSources &Sources) {
  const Result<Config> C = loadConfig(Sources);
  if (!C) {
    std::cerr << "optsched: warning: names are not checked: " << C.message()
              << "\n";
    return {};
  }
  const Options &Opts = C->Parsed;
  NameSet Functions;
  NameSet Regions;
  std::vector<FunctionName> Names;
  std::map<std::string, std::string> MangledNames;
  bool SkippedSome = false;
  for (const FunctionStats &F : Stats.Functions) {
    const std::string &Mangled = F.Symbol;
    for (const RegionStats &R : F.Regions)
      Regions.insert(concat(Mangled, ":", R.Number));
    const FunctionName &Name = Names.emplace_back(Mangled);
    Functions.insert(Mangled);
    for (const std::string &Form : {Name.Symbol, Name.Demangled, Name.Bare})
      MangledNames[withoutSpacing(Form)] = Mangled;
    SkippedSome |= F.Ending == "not-selected";
  }

  NameSet Unmatched;
  const auto Check = [&](const std::string &Name, std::string_view List,
                         bool IsRegion) {
    if (Name.empty() || (IsRegion ? Regions : Functions).contains(Name) ||
        !Unmatched.insert(Name).second)
      return;
    std::cerr << "optsched: warning: " << quote(Name, std::string::npos)
              << " in " << List << " matches no "
              << (IsRegion ? "region" : "function") << " of this build";
    if (const auto Meant = MangledNames.find(withoutSpacing(Name));
        Meant != MangledNames.end())
      std::cerr << "; did you mean "
                << quote(Meant->second + (IsRegion ? ":0" : ""),
                         std::string::npos)
                << "?";
    std::cerr << "\n";
  };
  // The build may have had HOT_ONLY from its flags, which are not seen here.
  const bool ReadsHot = SkippedSome || Opts.Functions == Scope::Hot ||
                        Opts.Reports.SpillCounts == Scope::Hot;
  const auto IsMatched = [&](const std::string &Given) {
    return MangledNames.contains(Given) ||
           (isGlob(Given) && std::ranges::any_of(Names, [&](const auto &Name) {
              return Name.matches(Given);
            }));
  };
  for (const auto &[Name, Line] : C->HotFunctions.lines())
    if (((Line.Wanted.IsHot && ReadsHot) || Line.Wanted.Level ||
         Line.Wanted.IsExcluded) &&
        !IsMatched(Name))
      Check(Name, C->HotFile.Path, /*IsRegion=*/false);
  for (const auto &[Name, Waves] : Opts.Occupancy.FunctionCaps)
    Check(Name, C->OccupancyFile.Path, /*IsRegion=*/false);
  for (const std::string &Name : Opts.Regions.Names)
    Check(Name, "REGIONS_TO_SCHEDULE", /*IsRegion=*/true);
  for (const std::string &Name : Opts.Reports.DrawnRegions)
    if (Name != "NONE")
      Check(Name, "ACO_DBG_REGIONS", /*IsRegion=*/true);
  return Unmatched;
}

} // namespace optsched

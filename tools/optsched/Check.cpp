//===- Check.cpp - The entries that a build left unused -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BuildStats.h"
#include "Commands.h"
#include "optsched/Support/Files.h"
#include "optsched/Support/Symbols.h"
#include "optsched/Support/Text.h"
#include "optsched/Tune/TunedFile.h"
#include <iostream>

namespace optsched {

/// Empty if it was used.
static std::string whyUnused(const TunedEntry &Entry,
                             const std::deque<BuildStats> &Builds) {
  const std::string Identity = Entry.identity();
  std::string Why = "no function has its code or its name; it was removed, "
                    "inlined, or both renamed and changed, or its file was "
                    "not compiled with this tuned file";
  for (const BuildStats &Build : Builds)
    for (const FunctionStats &F : Build.Functions) {
      if (F.Entry == Identity)
        return "";
      if (F.UnusedEntries.contains(Identity))
        Why = F.UnusedEntries.at(Identity);
    }
  return Why;
}

Status runCheck(const CheckOptions &Options) {
  Result<TunedFile> Entries = readTunedFile(Options.TunedPath);
  if (!Entries)
    return Entries.failure();
  // Apart, since a function of one build must not hide the same of another.
  std::vector<RunFiles> Runs;
  Runs.reserve(Options.StatsPaths.size());
  for (const std::string &Path : Options.StatsPaths)
    Runs.push_back({"", {Path}});
  const Result<std::deque<BuildStats>> Builds = readRuns(Runs);
  if (!Builds)
    return Builds.failure();
  for (size_t I = 0; I < Runs.size(); ++I)
    if ((*Builds)[I].Functions.empty())
      return fail(Options.StatsPaths[I], " holds no function; build everything "
                                         "again, with STATS_FILE set");
  const size_t All = Entries->size();
  const size_t Unused = std::erase_if(*Entries, [&](const TunedEntry &Entry) {
    const std::string Why = whyUnused(Entry, *Builds);
    if (!Why.empty())
      std::cout << (Options.Prunes ? "removed  " : "unused  ")
                << quoteFunction(Entry.Where.Function) << " for "
                << quote(Entry.Where.Cpu) << ": " << Why << "\n";
    return !Why.empty();
  });
  std::cout << "Entries used: " << All - Unused << " of " << All << "\n";
  if (!Unused)
    return {};
  if (Options.Prunes)
    return writeUsersFile(Options.TunedPath, formatTunedFile(*Entries));
  return fail(Options.TunedPath, " has unused entries; tune again, or remove "
                                 "them with --prune");
}

} // namespace optsched

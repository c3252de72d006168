//===- ShowConfig.cpp - optsched config -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Commands.h"

#include <algorithm>
#include <iomanip>
#include <iostream>

namespace optsched {

Result<Config> loadAndWarn(const ConfigSources &Sources) {
  Result<Config> Loaded = loadConfig(Sources);
  if (Loaded)
    for (const Finding &Warning : Loaded->Warnings)
      std::cerr << "optsched: warning: " << Warning.Text << "\n";
  return Loaded;
}

namespace {
enum class Readers : uint8_t { Users, Researchers };
} // namespace

static void printKeyTables(Readers Wanted) {
  bool IsWanted = false;
  const auto PrintSection = [&](Readers For, std::string_view Title) {
    IsWanted = For == Wanted;
    if (IsWanted)
      std::cout
          << "\n## " << Title
          << "\n\n| Key | Default | Values | Meaning |\n|---|---|---|---|\n";
  };
  const auto PrintKey = [&](const KeyInfo &Info, bool IsOwn) {
    if (IsWanted)
      std::cout << "| `" << Info.Name << "` | "
                << (Info.Default.empty() ? "unset" : Info.Default) << " | "
                << Info.describeAllowed() << " | "
                << (IsOwn && Wanted == Readers::Researchers
                        ? "(Not in the original.) "
                        : "")
                << Info.Help << " |\n";
  };
#define SECTION(For, Title) PrintSection(Readers::For, Title);
#define KEY(Id, Name, ...) PrintKey(*findKey(Name), false);
#define OWN(Id, Name, ...) PrintKey(*findKey(Name), true);
#include "optsched/Config/Keys.def"
}

static void printUserKeys() {
  std::cout << R"(# Keys

Most builds need no key, or only `EFFORT`. [Configuration](configuration.md) says where keys are set, and
[Terms](terms.md) defines the words. The constants of the search are among the
[keys for research](research-keys.md).

`optsched config --keys` prints this page, and `optsched config --research-keys` prints that one.
)";
  printKeyTables(Readers::Users);
}

static void printResearchKeys() {
  std::cout << R"(# Keys for research

These keys set the constants of the search, turn its parts off, and log its work. A build needs only
the [other keys](keys.md). `optsched config --research-keys` prints this page.

Most come from the [original OptSched](migration.md), whose keys are always accepted. A key marked so
is not one of those, and lasts only as long as the thing that it controls.
)";
  printKeyTables(Readers::Researchers);
  std::cout << "\n## Accepted, with no effect\n\n";
  for (const KeyInfo &Info : allKeys())
    if (Info.Type == KeyType::Inert)
      std::cout << "- `" << Info.Name << "`\n";
}

static void printModel(const MachineModel &Model) {
  std::cout << "machine model: issue rate " << Model.IssueRate
            << ", latencies anti " << Model.AntiLatency << " output "
            << Model.OutputLatency << " other " << Model.OtherLatency << "\n";
  for (const MachineModel::IssueType &Type : Model.IssueTypes)
    std::cout << "issue type: " << Type.Name << " " << Type.Slots << "\n";
  for (const auto &[Opcode, Entry] : Model.Instructions)
    std::cout << "instruction: " << Opcode << " "
              << Model.IssueTypes[Entry.Issue].Name << " latency "
              << Entry.Latency << (Entry.Pipelined ? "" : " unpipelined")
              << (Entry.BlocksCycle ? " blocking" : "") << "\n";
}

Status runConfig(const ConfigOptions &Options) {
  if (Options.ListKeys)
    printUserKeys();
  if (Options.ListResearchKeys)
    printResearchKeys();
  if (Options.ListKeys || Options.ListResearchKeys)
    return {};
  const Result<Config> C = loadAndWarn(Options.Sources);
  if (!C)
    return C.failure();
  for (const KeyInfo &Info : allKeys()) {
    const Settings::Entry &Entry = C->Values.entry(Info);
    const bool IsInert = Info.Type == KeyType::Inert;
    if (Entry.Origin == "default" && (IsInert || Options.ChangedOnly))
      continue;
    const bool NeedsQuotes =
        Entry.Text.empty() ||
        Entry.Text.find_first_of(" \t") != std::string::npos;
    std::cout << std::left << std::setw(36) << Info.Name << " " << std::setw(12)
              << (NeedsQuotes ? '"' + Entry.Text + '"' : Entry.Text) << " # "
              << Entry.Origin << (IsInert ? "; has no effect" : "");
    if (const std::string_view Need = unmetNeed(C->Values, Info.key());
        !Need.empty() && Entry.Origin != "default")
      std::cout << "; has no effect without " << Need;
    std::cout << "\n";
  }
  for (const auto &[Function, Line] : C->HotFunctions.lines()) {
    const auto &[IsHot, IsExcluded, Level] = Line.Wanted;
    if (IsHot || IsExcluded)
      std::cout << (IsHot ? "hot" : "excluded") << " function: " << Function
                << (Level ? concat(" ", rowOf(*Level).Name) : "") << "\n";
  }
  for (const auto &[Function, Waves] : C->OccupancyLimits)
    std::cout << "occupancy limit: " << Function << " " << Waves << "\n";
  if (const std::optional<MachineModel> &Model = C->Model)
    printModel(*Model);
  return {};
}

} // namespace optsched

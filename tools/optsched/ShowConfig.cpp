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

static void printKeyRow(const KeyInfo &Info) {
  std::cout << "| `" << Info.Name << "` | "
            << (Info.Default.empty() ? "unset" : Info.Default) << " | "
            << Info.describeAllowed() << " | " << Info.Help << " |\n";
}

static void printKeyTables(bool AreOwn) {
  std::string_view Section;
  const auto Print = [&](std::string_view Name, bool IsOwn) {
    if (IsOwn != AreOwn)
      return;
    if (!Section.empty())
      std::cout
          << "\n### " << std::exchange(Section, {})
          << "\n\n| Key | Default | Values | Meaning |\n|---|---|---|---|\n";
    printKeyRow(*findKey(Name));
  };
#define SECTION(Title) Section = Title;
#define KEY(Id, Name, ...) Print(Name, false);
#define OWN(Id, Name, ...) Print(Name, true);
#include "optsched/Config/Keys.def"
}

static void printKeys() {
  std::cout
      << "# Keys\n\n`optsched config --keys` prints this page. "
         "[Configuration](configuration.md) says where keys are set, and\n"
         "[Terms](terms.md) defines the words.\n\n"
         "## OptSched's own keys\n";
  printKeyTables(/*AreOwn=*/true);
  std::cout
      << "\n## The original's keys\n\nThese come from the "
         "[research plugin](migration.md). Few but `USE_OPT_SCHED` are of "
         "use outside research.\n";
  printKeyTables(/*AreOwn=*/false);
  std::cout << "\n### Accepted, with no effect\n\n";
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
  if (Options.ListKeys) {
    printKeys();
    return {};
  }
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
                << (Level ? concat(" ", EffortNames[static_cast<int>(*Level)])
                          : "")
                << "\n";
  }
  for (const auto &[Function, Waves] : C->OccupancyLimits)
    std::cout << "occupancy limit: " << Function << " " << Waves << "\n";
  if (const std::optional<MachineModel> &Model = C->Model)
    printModel(*Model);
  return {};
}

} // namespace optsched

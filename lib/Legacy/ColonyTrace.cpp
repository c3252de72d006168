//===- ColonyTrace.cpp - Watching a colony at work ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Nodes are named by their position in the order that the round started from.
//
//===----------------------------------------------------------------------===//

#include "optsched/Legacy/Legacy.h"
#include "optsched/Search/Solver.h"
#include "optsched/Support/Files.h"

namespace optsched {

static std::string nodeName(const Window &W, uint32_t Local) {
  const uint32_t Size = W.header().Nodes;
  return Local == Size ? "exit" : concat(W.Begin + Size - 1 - Local);
}

/// Ants work upwards, so a trail out of a node leads to the one before it.
static std::string formatTrails(const ColonySnapshot &Colony, const char *Arrow,
                                const char *Open, const char *Close) {
  std::string Text;
  for (uint32_t I = 0; I < Colony.Trails.size(); ++I)
    if (const uint32_t Strength = Colony.Trails[I] >> 8)
      Text +=
          concat("  ", nodeName(Colony.Searched, Colony.Trails[I] & 255), Arrow,
                 nodeName(Colony.Searched, I / kernel::TrailsPerNode), Open,
                 Strength, Close);
  return Text;
}

static std::string formatIteration(const std::string &Name,
                                   const ColonySnapshot &Colony) {
  const Window &W = Colony.Searched;
  const uint32_t Size = W.header().Nodes;
  std::string Text =
      concat("ACO ", Name, " window ", W.Begin, "+", Size, " iteration ",
             W.state().Iterations, " best cost ", W.cost(), "\n");
  for (size_t At = 0; At < Colony.GroupResults.size();
       At += Size + kernel::GroupCostWords) {
    const std::span<const uint32_t> Result = Colony.GroupResults.subspan(At);
    Text += concat("  cost ", uint64_t{Result[1]} << 32 | Result[0], " order");
    for (uint32_t Step = Size; Step-- > 0;)
      Text += " " + nodeName(W, Result[2 + Step]);
    Text += "\n";
  }
  return Text + "  pheromone" + formatTrails(Colony, ">", "=", "") + "\n";
}

Result<std::string> traceColony(const ReportOptions &Wanted,
                                const std::string &RegionName, const Job &J) {
  const bool Prints = Wanted.TracesColonies;
  const bool Draws = Wanted.DrawnRegions.contains(RegionName);
  std::string Text;
  if (!Prints && !Draws)
    return Text;

  const std::string &Folder = Wanted.DrawingFolder;
  Status Written = Draws ? makeFolders(Folder) : Status();
  const size_t Colon = RegionName.rfind(':');
  const std::string Stem = Folder + "/" +
                           safeFileName(RegionName.substr(0, Colon)) +
                           RegionName.substr(Colon);
  uint32_t Drawn = 0;
  solveOnCpu(J, 1, [&](const ColonySnapshot &Colony) {
    if (Prints)
      Text += formatIteration(RegionName, Colony);
    if (!Draws || !Written || (Drawn && Colony.GroupResults.empty()))
      return;
    const std::string Suffix = Drawn ? concat("@iteration", Drawn) : "@initial";
    ++Drawn;
    Written = writeFileAtomically(
        Stem + Suffix + ".dot",
        "digraph pheromone {\n" +
            formatTrails(Colony, " -> ", " [label=", "];\n") + "}\n",
        FileKind::Dump);
  });
  if (!Written)
    return Written.failure();
  return Text;
}

} // namespace optsched

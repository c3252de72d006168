//===- Solve.cpp - optsched solve -----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ClProgram.h"
#include "RegionBench.h"
#include "Table.h"
#include "optsched/Config/Lexer.h"
#include "optsched/Model/Schedule.h"
#include "optsched/Support/Archive.h"
#include "optsched/Support/Files.h"
#include "optsched/Support/Hash.h"
#include "optsched/Support/Text.h"

#include <iomanip>
#include <iostream>

namespace optsched {

/// Takes numbers as people type them, and as --json prints an order.
static Result<Order> readOrder(const std::string &Path,
                               const std::vector<RegionFile> &Files) {
  if (Files.size() != 1)
    return fail("--order needs one region, not ", Files.size());
  const Result<std::string> Bytes = readFile(Path, MaxConfigBytes);
  if (!Bytes)
    return Bytes.failure();
  // To the lexer, a line in brackets is a header, and a semicolon starts a
  // comment.
  std::string Text = *Bytes;
  std::ranges::replace_if(
      Text,
      [](char Byte) {
        return std::string_view("[],;").find(Byte) != std::string_view::npos;
      },
      ' ');
  const Result<std::vector<ConfigLine>> Lines = lexConfig(Text, Path);
  if (!Lines)
    return Lines.failure();
  const Region &Graph = Files.front().Graph;
  Order Sequence;
  for (const auto &[Place, Words] : *Lines)
    for (const std::string &Word : Words) {
      const int64_t Number = parseInteger(Word).value_or(-1);
      if (Number < 0 || Number >= Graph.size())
        return fail(Place, ": ", quote(Word),
                    " is no node; they are numbered 0 to ", Graph.size() - 1);
      Sequence.push_back(Number);
    }
  if (const Status Legal = checkOrder(Graph, Sequence); !Legal)
    return fail(Path, ": ", Legal.message());
  return Sequence;
}

static OrderedJson describeResult(const SolvedJob &Own, const Order &Given) {
  const Objective &Goal = Own.Task.goal();
  const Measures Before = Own.measured(Own.Task.Graph.incumbent());
  const Measures After = Own.measured(Own.Found.Sequence);
  OrderedJson Row{{"name", Own.File->Name},
                  {"size", Own.Task.Graph.instructionCount()},
                  {"recipe", Own.RecipeNumber},
                  {"cost_before", Before.cost(Goal)},
                  {"cost", After.cost(Goal)},
                  {"bound", Own.Found.Passes.back().Bound},
                  {"optimal", Own.Found.Passes.back().Optimal},
                  {"cycles_before", Before.cycles()},
                  {"cycles", After.cycles()}};
  if (!Given.empty()) {
    const Measures Theirs = Own.measured(Given);
    Row["given_cost"] = Theirs.cost(Goal);
    Row["given_cycles"] = Theirs.cycles();
  }
  return Row;
}

static void printTable(const OrderedJson &Report) {
  OrderedJson Lines;
  for (const OrderedJson &Row : Report["regions"]) {
    OrderedJson Line;
    for (const auto &[Title, Name] : {std::pair("size", "size"),
                                      {"recipe", "recipe"},
                                      {"LLVM's cost", "cost_before"},
                                      {"cost", "cost"},
                                      {"cycles", "cycles_before"},
                                      {"after", "cycles"},
                                      {"your cost", "given_cost"},
                                      {"your cycles", "given_cycles"}})
      if (Row.contains(Name))
        Line[Title] = Row[Name];
    Line["region"] = Row["name"].get<std::string>() +
                     (Row["optimal"] == true ? " (optimal)" : "");
    Lines.push_back(std::move(Line));
  }
  printText(Lines, {"region"});
  std::cout << "\n" << std::left;
  for (const auto &[Name, Item] : Report.items())
    if (Name != "regions")
      std::cout << std::setw(23) << Name
                << (Item.is_string()         ? Item.get<std::string>()
                    : Item.is_number_float() ? concat(Item.get<double>())
                                             : Item.dump())
                << "\n";
}

Status runSolve(const SolveOptions &Options) {
  const Result<Config> C = loadAndWarn(Options.Sources);
  if (!C)
    return C.failure();
  if (Options.Seeds || !Options.Sweeps.empty())
    return runSweep(Options, C->Parsed);
  const Result<RegionBench> Bench = RegionBench::open(Options, C->Parsed);
  if (!Bench)
    return Bench.failure();
  const Result<Order> Given = Options.OrderFile.empty()
                                  ? Order()
                                  : readOrder(Options.OrderFile, Bench->Files);
  const Result<SolvedBatch> Batch =
      Given ? Bench->search(C->Parsed) : Given.failure();
  if (!Batch)
    return Batch.failure();

  OrderedJson Rows = OrderedJson::array();
  std::vector<Solution> Solutions;
  WorkCounts Spent;
  uint64_t Cost = 0;
  for (const SolvedJob &Own : Batch->Jobs) {
    if (const Status Legal =
            Given->empty() ? Status() : checkOrder(Own.Task.Graph, *Given);
        !Legal)
      return fail(Options.OrderFile, ": ", Legal.message(),
                  ", by an edge that a key for node superiority adds");
    Rows.push_back(describeResult(Own, *Given));
    if (Options.Json)
      Rows.back()["order"] = Own.Found.Sequence;
    Solutions.push_back(Own.Found);
    Spent += Own.Found.work();
    Cost += Own.Found.Passes.back().Cost;
  }
  const Device &Target = *Bench->Target;
  const double OnDevice = std::max(Batch->DeviceSeconds, 1e-9);
  const OrderedJson Report{
      {"regions", std::move(Rows)},
      {"device", Target.kind()},
      {"device_name", Target.name()},
      {"effort", rowOf(C->Parsed.effort(Target.isGpu())).Name},
      {"total_cost", Cost},
      {"digest", digest(serialize(Solutions))},
      {"seconds", Batch->Seconds},
      {"device_seconds", Batch->DeviceSeconds},
      {"placements", Spent.Placements},
      {"moves", Spent.Moves},
      {"placements_per_second",
       static_cast<double>(Spent.Placements) / OnDevice},
      {"moves_per_second", static_cast<double>(Spent.Moves) / OnDevice},
      {"opencl_source_builds", sourceBuildCount()}};
  if (Options.Json)
    printJson(Report);
  else if (Options.Csv)
    printCsv(Report["regions"]);
  else
    printTable(Report);
  return {};
}

} // namespace optsched

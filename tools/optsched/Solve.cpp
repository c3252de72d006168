//===- Solve.cpp - optsched solve -----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ClProgram.h"
#include "Commands.h"
#include "optsched/Model/RegionFile.h"
#include "optsched/Plan/Planner.h"
#include "optsched/Search/Solver.h"
#include "optsched/Support/Archive.h"
#include "optsched/Support/Clock.h"
#include "optsched/Support/Cores.h"
#include "optsched/Support/Files.h"
#include "optsched/Support/Hash.h"

#include <cinttypes>
#include <iostream>
#include <nlohmann/json.hpp>
#include <unistd.h>

namespace optsched {

using OrderedJson = nlohmann::ordered_json;

namespace {
/// Times a device's share of the work.
class TimedDevice : public Device {
public:
  explicit TimedDevice(std::unique_ptr<Device> Inner)
      : Inner(std::move(Inner)) {}
  std::string kind() const override { return Inner->kind(); }
  std::string name() const override { return Inner->name(); }
  bool isGpu() const override { return Inner->isGpu(); }
  Status run(std::span<Window *const> Windows) override {
    const Stopwatch Watch;
    Status Outcome = Inner->run(Windows);
    Seconds += Watch.seconds();
    return Outcome;
  }

  double Seconds = 0;

private:
  std::unique_ptr<Device> Inner;
};
} // namespace

static Result<std::vector<RegionFile>>
readRegions(const SolveOptions &Options) {
  std::vector<std::string> Paths;
  for (const std::string &Path : Options.Paths) {
    if (!isFolder(Path))
      Paths.push_back(Path);
    std::ranges::copy_if(
        listFolder(Path), std::back_inserter(Paths),
        [](const std::string &Entry) { return Entry.ends_with(".json"); });
  }
  std::vector<RegionFile> Files;
  for (const std::string &Path : Paths) {
    const Result<std::string> Text = readFile(Path, MaxRegionFileBytes);
    if (!Text)
      return Text.failure();
    Result<RegionFile> File = parseRegionFile(*Text);
    if (!File)
      return fail(Path, ": ", File.message());
    const uint32_t Size = File->Graph.instructionCount();
    if (Size >= Options.MinSize && Size <= Options.MaxSize)
      Files.push_back(std::move(*File));
  }
  if (Files.empty())
    return fail("no region to solve among ", Paths.size(), " files");
  return Files;
}

/// A device that was asked for by name is never replaced: this is a
/// measurement.
static Result<std::unique_ptr<Device>>
chooseDevice(const DeviceRequest &Request, unsigned Threads) {
  if (Request.Kind == "CPU")
    return makeCpuDevice(Threads);
  Result<Devices> Opened = openDevices(Request);
  if (!Opened && Request.Kind == "AUTO")
    return makeCpuDevice(Threads);
  if (!Opened)
    return Opened.failure();
  return std::unique_ptr<Device>(std::move(*Opened));
}

static OrderedJson describeResult(const RegionFile &File, size_t RecipeNumber,
                                  const Job &J, const Solution &S) {
  const Measures Before = measure(J.Graph, J.Graph.incumbent(), J.goal());
  const Measures After = measure(J.Graph, S.Sequence, J.goal());
  return {{"name", File.Name},
          {"size", J.Graph.instructionCount()},
          {"recipe", RecipeNumber},
          {"cost_before", Before.cost(J.goal())},
          {"cost", After.cost(J.goal())},
          {"bound", S.Passes.back().Bound},
          {"optimal", S.Passes.back().Optimal},
          {"cycles_before", Before.cycles()},
          {"cycles", After.cycles()},
          {"order", S.Sequence}};
}

static void printTable(const OrderedJson &Report) {
  std::printf("%6s %6s %12s %12s %7s %7s  %s\n", "size", "recipe",
              "LLVM's cost", "cost", "cycles", "after", "region");
  for (const OrderedJson &Row : Report["regions"]) {
    const auto Number = [&](const char *Name) {
      return Row[Name].get<uint64_t>();
    };
    std::printf("%6" PRIu64 " %6" PRIu64 " %12" PRIu64 " %12" PRIu64
                " %7" PRIu64 " %7" PRIu64 "  %s%s\n",
                Number("size"), Number("recipe"), Number("cost_before"),
                Number("cost"), Number("cycles_before"), Number("cycles"),
                Row["name"].get<std::string>().c_str(),
                Row["optimal"] == true ? " (optimal)" : "");
  }
  std::printf("\n");
  for (const auto &[Name, Item] : Report.items())
    if (Name != "regions")
      std::printf("%-22s %s\n", Name.c_str(),
                  Item.is_string()         ? Item.get<std::string>().c_str()
                  : Item.is_number_float() ? concat(Item.get<double>()).c_str()
                                           : Item.dump().c_str());
}

static std::function<bool(size_t)> progressMeter(size_t Total) {
  const bool InPlace = isatty(STDERR_FILENO);
  return
      [=, Next = Deadline(2000), Watch = Stopwatch()](size_t Finished) mutable {
        if (Next.expired()) {
          std::fprintf(stderr, "%zu of %zu searches finished after %.0f s%c",
                       Finished, Total, Watch.seconds(), InPlace ? '\r' : '\n');
          Next = Deadline(InPlace ? 500 : 10000);
        }
        return true;
      };
}

Status runSolve(const SolveOptions &Options) {
  const Result<Config> C = loadAndWarn(Options.Sources);
  if (!C)
    return C.failure();
  const Result<std::vector<RegionFile>> Files = readRegions(Options);
  if (!Files)
    return Files.failure();
  const optsched::Options &Opts = C->Parsed;
  const unsigned Threads = Opts.Threads ? Opts.Threads : usableCores();
  Result<std::unique_ptr<Device>> Chosen =
      chooseDevice(Opts.Server.Device, Threads);
  if (!Chosen)
    return Chosen.failure();
  TimedDevice Target(std::move(*Chosen));

  const EffortLevel Level = Opts.effort(Target.isGpu());
  std::deque<Job> Jobs;
  std::vector<const Job *> Pointers;
  std::vector<std::pair<const RegionFile *, size_t>> Origins;
  for (const RegionFile &File : *Files) {
    size_t Number = 0;
    for (const Recipe &How :
         recipesFor(Opts, Level, File.Around.Core, File.Around.SeeksTime)) {
      Pointers.push_back(&Jobs.emplace_back(
          planJob(Opts.Search, Level, How, File.Graph, File.Around)));
      Origins.emplace_back(&File, Number++);
    }
  }
  const Stopwatch Watch;
  const Result<std::vector<Solution>> Solutions =
      solve(Pointers, Target, {Threads, progressMeter(Jobs.size())});
  const double Seconds = Watch.seconds();
  if (!Solutions)
    return fail(Target.kind(), " failed: ", Solutions.message());

  OrderedJson Rows = OrderedJson::array();
  WorkCounts Spent;
  uint64_t Cost = 0;
  for (size_t I = 0; I < Jobs.size(); ++I) {
    const Solution &S = (*Solutions)[I];
    Rows.push_back(
        describeResult(*Origins[I].first, Origins[I].second, Jobs[I], S));
    Spent += S.work();
    Cost += S.Passes.back().Cost;
  }
  const double OnDevice = std::max(Target.Seconds, 1e-9);
  const OrderedJson Report{
      {"regions", std::move(Rows)},
      {"device", Target.kind()},
      {"device_name", Target.name()},
      {"effort", rowOf(Level).Name},
      {"total_cost", Cost},
      {"digest", digest(serialize(*Solutions))},
      {"seconds", Seconds},
      {"device_seconds", Target.Seconds},
      {"placements", Spent.Placements},
      {"moves", Spent.Moves},
      {"placements_per_second",
       static_cast<double>(Spent.Placements) / OnDevice},
      {"moves_per_second", static_cast<double>(Spent.Moves) / OnDevice},
      {"opencl_source_builds", sourceBuildCount()}};
  if (Options.Json)
    std::cout << Report.dump(-1, ' ', false,
                             OrderedJson::error_handler_t::replace)
              << "\n";
  else
    printTable(Report);
  return {};
}

} // namespace optsched

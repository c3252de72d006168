//===- RegionBench.cpp - Dumped regions and a device to search them on ----===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RegionBench.h"
#include "optsched/Plan/Planner.h"
#include "optsched/Search/Solver.h"
#include "optsched/Support/Cores.h"
#include "optsched/Support/Files.h"

#include <unistd.h>

namespace optsched {

namespace {
/// Times a device's share of the work.
class TimedDevice : public Device {
public:
  explicit TimedDevice(Device &Inner) : Inner(Inner) {}
  std::string kind() const override { return Inner.kind(); }
  std::string name() const override { return Inner.name(); }
  bool isGpu() const override { return Inner.isGpu(); }
  Status run(std::span<Window *const> Windows) override {
    const Stopwatch Watch;
    Status Outcome = Inner.run(Windows);
    Seconds += Watch.seconds();
    return Outcome;
  }

  double Seconds = 0;

private:
  Device &Inner;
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

Result<RegionBench> RegionBench::open(const SolveOptions &Given,
                                      const Options &Opts) {
  Result<std::vector<RegionFile>> Files = readRegions(Given);
  if (!Files)
    return Files.failure();
  const unsigned Threads = Opts.Threads ? Opts.Threads : usableCores();
  Result<std::unique_ptr<Device>> Chosen =
      chooseDevice(Opts.Server.Device, Threads);
  if (!Chosen)
    return Chosen.failure();
  return RegionBench{std::move(*Files), std::move(*Chosen), Threads};
}

Result<SolvedBatch> RegionBench::search(const Options &Opts,
                                        size_t MaxRecipes) const {
  const EffortLevel Level = Opts.effort(Target->isGpu());
  std::vector<SolvedJob> Jobs;
  for (const RegionFile &File : Files) {
    const std::vector<Recipe> Recipes =
        recipesFor(Opts, Level, File.Around.Core, File.Around.SeeksTime);
    for (size_t I = 0; I < std::min(Recipes.size(), MaxRecipes); ++I)
      Jobs.push_back(
          {&File, I,
           planJob(Opts.Search, Level, Recipes[I], File.Graph, File.Around)});
  }
  std::vector<const Job *> Tasks;
  Tasks.reserve(Jobs.size());
  for (const SolvedJob &Own : Jobs)
    Tasks.push_back(&Own.Task);

  TimedDevice Timed(*Target);
  const Stopwatch Watch;
  Result<std::vector<Solution>> Solutions =
      solve(Tasks, Timed, {Threads, progressMeter(Jobs.size())});
  if (!Solutions)
    return fail(Target->kind(), " failed: ", Solutions.message());
  for (size_t I = 0; I < Jobs.size(); ++I)
    Jobs[I].Found = std::move((*Solutions)[I]);
  return SolvedBatch{std::move(Jobs), Watch.seconds(), Timed.Seconds};
}

} // namespace optsched

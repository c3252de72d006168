//===- EntryBench.cpp - Timing one function in libraries ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CompilerJobs.h"
#include "Timing/Race.h"
#include "Timing/SliceRuns.h"
#include "optsched/Support/Archive.h"
#include "optsched/Support/Cores.h"
#include "optsched/Support/Hash.h"
#include "optsched/Support/Text.h"

#include <mutex>
#include <regex>

namespace optsched {

namespace {
struct Library : ScratchFile {
  using ScratchFile::ScratchFile;
  /// Other libraries may share them.
  std::vector<std::shared_ptr<ScratchFile>> Objects;
};

/// A source whose object the linker takes.
struct Unit {
  CompilerJob Job;
  std::vector<SiteReply> Functions;
};

class EntryBench : public Workbench {
public:
  explicit EntryBench(const TimingOptions &Options) : Workbench(Options) {}

  Result<Shares> sample() override;
  Result<std::vector<SiteReply>>
  survey(const NameTest &IsWanted, const std::vector<std::string> &) override;
  Status warmUp() override;
  Result<std::unique_ptr<Track>>
  openSlices(std::vector<HotSite> &Sites) override;
  bool buildsCheaply() const override { return true; }
  Result<std::vector<SiteReply>> ask(const Request &Wanted,
                                     double Until) override;
  std::vector<Result<ProgramRef>>
  build(std::span<const Request> Wanted) override;
  bool coversStackPlaces() const override { return CallSeconds < 0.002; }

private:
  Status prepare() override;
  Result<std::vector<Lap>> raceOnce(std::span<const ProgramRef> Field,
                                    uint32_t StackPlace) override;
  std::vector<Lap> lapsOf(const RaceResult &Found) const;
  Status calibrate();
  /// With three rounds at a place, its median ignores a wild one.
  uint32_t roundsPerRace() const {
    return (CallSeconds < 0.007 ? 3 : 1) *
           (coversStackPlaces() ? StackPlaceCount : 1);
  }
  Result<ProgramRef> link(const Request &Wanted);
  Result<RaceResult> hold(const RaceCard &Wanted,
                          std::vector<std::string> Prefix = {});

  std::vector<Unit> Units;
  CompilerJob Linking;
  RaceCard Card;
  BenchmarkRunner Benchmark{Options.Budget, Line};
  /// Zero until it is known.
  double CallSeconds = 0;
  std::mutex Mutex;
  std::map<std::string, std::weak_ptr<ScratchFile>> Objects;
  std::optional<GeneratorPool> Generators;
};
} // namespace

static Status linkLibrary(const CompilerJob &Job) {
  const Result<std::string> Linked = runProgram(Job.Words);
  if (Linked)
    return {};
  return fail(Linked.message(), "\nThe code is linked as a shared library, for "
                                "which it may need -fPIC.");
}

Status EntryBench::prepare() {
  if (Options.Command.empty())
    return fail("--entry needs a compiler's command after --");
  if (!std::regex_match(Options.Entry, std::regex(R"([A-Za-z_][\w.$]*)")))
    return fail("--entry ", quote(Options.Entry), " is no name of a function");
  // As a pattern, or lld would take a missing entry for an error of ours.
  const std::string Script = newPath();
  if (Status Written = writeFileAtomically(
          Script, concat("{ global: [", Options.Entry.substr(0, 1), "]",
                         Options.Entry.substr(1), "; local: *; };\n"));
      !Written)
    return Written;
  Result<std::vector<CompilerJob>> Jobs =
      listJobs(Options.Command, Script, [this] { return newPath(); });
  if (!Jobs)
    return Jobs.failure();
  Linking = Jobs->back();
  Jobs->pop_back();
  for (const CompilerJob &Job : *Jobs)
    if (Job.generatesCode() && std::ranges::count(Linking.Words, Job.output()))
      Units.push_back({Job});
    else if (const auto Ran = runRequest({}, "the compiler", Job.Words); !Ran)
      return Ran.failure();
  std::vector<Status> Outcomes(Units.size());
  parallelFor(Units.size(), usableCores(), [&](size_t I) {
    if (auto Replies = runRequest({}, "the compiler", Units[I].Job.Words))
      Units[I].Functions = std::move(*Replies);
    else
      Outcomes[I] = Replies.failure();
  });
  for (const Status &Compiled : Outcomes)
    if (!Compiled)
      return Compiled;
  if (std::ranges::all_of(Units,
                          [](const Unit &U) { return U.Functions.empty(); }))
    return fail("the compiler scheduled no function; does the command hold "
                "-O2 or -O3?");
  if (Status Linked = linkLibrary(Linking); !Linked)
    return Linked;
  return withRetries([this] { return calibrate(); });
}

Result<RaceResult> EntryBench::hold(const RaceCard &Wanted,
                                    std::vector<std::string> Prefix) {
  const ScratchFile File(newPath());
  if (const Status Written = writeFileAtomically(File.Path, serialize(Wanted));
      !Written)
    return Written.failure();
  const double Expected =
      CallSeconds *
      static_cast<double>(Wanted.Libraries.size() *
                          (1 + Wanted.Repeats * Wanted.StackPlaces.size()));
  Prefix.insert(Prefix.end(), {ownModulePath(), "race", File.Path});
  const Result<CommandRun> Run =
      Benchmark.run("the workload", Prefix, Expected);
  if (!Run)
    return Run.failure();
  const Result<std::string> Bytes = readFile(File.Path, MaxRaceBytes);
  std::optional<RaceResult> Found =
      deserialize<RaceResult>(Bytes ? *Bytes : "");
  if (!Found)
    return describeFailure("the workload", *Run);
  return std::move(*Found);
}

/// A sample is long beside the clock's tick and the caches' warming, and short
/// beside a time slice.
Status EntryBench::calibrate() {
  constexpr double SampleSeconds = 0.0005;
  Card = {Options.Entry, {Linking.output(), Linking.output()}};
  for (double Sample = 0; Sample < SampleSeconds / 2;) {
    const Result<RaceResult> Found = hold(Card);
    if (!Found)
      return Found.failure();
    if (Found->Checksums[0] != Found->Checksums[1] ||
        Found->Digests[0] != Found->Digests[1])
      return fail("two copies of ", Options.Entry,
                  " returned different checksums; it must not depend on the "
                  "time, on addresses or on other libraries' state");
    CallSeconds = std::exp(std::ranges::min(Found->Rounds[0]));
    Sample = CallSeconds * static_cast<double>(Card.Repeats);
    Card.Repeats = std::llround(std::ceil(SampleSeconds / CallSeconds));
  }
  Card.Kind = Options.Kind;
  return {};
}

Status EntryBench::warmUp() {
  constexpr double StartSeconds = 0.003;
  Cost.Run =
      StartSeconds +
      CallSeconds * static_cast<double>(1 + Card.Repeats * roundsPerRace());
  return {};
}

Result<Shares> EntryBench::sample() {
  const std::string Samples = newPath();
  RaceCard Long = Card;
  Long.Libraries.resize(1);
  Long.Repeats = std::llround(
      std::ceil(std::clamp(Options.Budget / 80, 0.4, 3.0) / CallSeconds));
  const auto Prefix = samplingPrefix(Samples);
  if (!Prefix)
    return Prefix.failure();
  if (const auto Held = withRetries([&] { return hold(Long, *Prefix); }); !Held)
    return Held.failure();
  return readSamples(Samples, Linking.output());
}

/// Also cuts the front end off each unit that will be compiled again, where its
/// bitcode gives the very code that its source does.
Result<std::vector<SiteReply>>
EntryBench::survey(const NameTest &IsWanted, const std::vector<std::string> &) {
  std::vector<SiteReply> Found;
  std::erase_if(Units, [&](const Unit &U) {
    const size_t Before = Found.size();
    std::ranges::copy_if(
        U.Functions, std::back_inserter(Found),
        [&](const SiteReply &Own) { return IsWanted(Own.Where.Function); });
    return Found.size() == Before;
  });
  Line.setActivity("building");
  std::vector<double> Seconds(Units.size() + 1);
  parallelFor(Units.size(), usableCores(), [&](size_t I) {
    Unit &Own = Units[I];
    const std::string Bitcode = newPath();
    const CompilerJob Rest = Own.Job.backEnd(Bitcode);
    const Stopwatch Whole;
    const bool IsSplit(runProgram(Own.Job.frontEnd(Bitcode).Words));
    const Stopwatch Half;
    const auto Replies = runRequest({}, "the compiler",
                                    Rest.with(Rest.output(), newPath()).Words);
    const bool IsSame =
        IsSplit && Replies &&
        std::ranges::equal(*Replies, Own.Functions, {}, &SiteReply::Where,
                           &SiteReply::Where);
    Seconds[I] = (IsSame ? Half : Whole).seconds();
    if (IsSame)
      Own.Job = Rest;
  });
  Cost.Build = std::ranges::max(Seconds);
  return Found;
}

Result<std::unique_ptr<Track>>
EntryBench::openSlices(std::vector<HotSite> &Sites) {
  // With faster builds, libraries race as cheaply, and need no dispatcher.
  constexpr double SlowBuildSeconds = 0.5;
  if (Cost.Build < SlowBuildSeconds)
    return std::unique_ptr<Track>();
  Result<GeneratorPool> Pool = GeneratorPool::create(*this);
  if (!Pool)
    return Pool.failure();
  Request Wanted{.GeneratorFolder = Pool->folder()};
  for (const HotSite &Hot : Sites)
    Wanted.Offered.push_back(Hot.Where.Function);
  GeneratorPool &Own = Generators.emplace(std::move(*Pool));
  const Result<ProgramRef> Offering = link(Wanted);
  if (!Offering)
    return Offering.failure();
  const Result<std::string> Preload = preloadAssignment("OptSchedWatcher.so");
  if (!Preload)
    return Preload.failure();
  constexpr double RunSeconds = 0.3;
  const RaceCard Long{
      Options.Entry,
      {static_cast<const Library &>(**Offering).Path},
      static_cast<uint64_t>(std::ceil(RunSeconds / CallSeconds))};
  const Result<RaceResult> Stock = withRetries([&] { return hold(Long); });
  if (!Stock)
    return Stock.failure();
  const auto Start = [=, this, KeptAlive = *Offering](
                         const std::string &Assignment) -> Status {
    const Result<RaceResult> Found = hold(Long, {"env", *Preload, Assignment});
    if (!Found)
      return Found.failure();
    if (Found->Checksums != Stock->Checksums ||
        Found->Digests != Stock->Digests)
      return fail("its checksum differs from stock's");
    return {};
  };
  return openSliceRuns(
      *this, Own, Sites, Options,
      {Start, CallSeconds * static_cast<double>(Long.Repeats + 1)});
}

static Request partFor(const Unit &U, Request Wanted) {
  std::erase_if(Wanted.Tasks, [&](const Task &T) {
    return !std::ranges::count(U.Functions, T.Where, &SiteReply::Where);
  });
  return Wanted;
}

Result<std::vector<SiteReply>> EntryBench::ask(const Request &Wanted,
                                               double Until) {
  Line.setActivity("searching");
  std::vector<SiteReply> All;
  for (const Unit &U : Units) {
    const Request Part = partFor(U, Wanted);
    if (std::ranges::none_of(Part.Tasks, &Task::isQuestion))
      continue;
    const ScratchFile Unused(newPath());
    const auto Replies =
        runRequest(Part, "the compiler",
                   U.Job.with(U.Job.output(), Unused.Path).Words, Until);
    if (!Replies)
      return seconds() < Until ? Replies : All;
    All.insert(All.end(), Replies->begin(), Replies->end());
  }
  return All;
}

Result<ProgramRef> EntryBench::link(const Request &Wanted) {
  const auto Made = std::make_shared<Library>(newPath());
  CompilerJob Job = Linking.with(Linking.output(), Made->Path);
  for (const Unit &U : Units) {
    const Request Part = partFor(U, Wanted);
    const std::string Key = digest(serialize(U.Job.output(), Part));
    std::unique_lock Lock(Mutex);
    std::shared_ptr<ScratchFile> Object = Objects[Key].lock();
    Lock.unlock();
    if (!Object) {
      Object = std::make_shared<ScratchFile>(newPath() + ".o");
      const auto Replies = runRequest(
          Part, "the compiler", U.Job.with(U.Job.output(), Object->Path).Words);
      if (!Replies)
        return Replies.failure();
      if (const Status Accepted = checkAccepted(*Replies); !Accepted)
        return Accepted.failure();
      if (Replies->size() < Part.Tasks.size())
        return fail("the sources changed while they were being tuned");
      Lock.lock();
      Objects[Key] = Object;
      if (Generators)
        Generators->learn(*Replies);
    }
    Job = Job.with(U.Job.output(), Object->Path);
    Made->Objects.push_back(std::move(Object));
  }
  if (const Status Linked = linkLibrary(Job); !Linked)
    return Linked.failure();
  return ProgramRef(Made);
}

std::vector<Result<ProgramRef>>
EntryBench::build(std::span<const Request> Wanted) {
  Line.setActivity("building");
  std::vector<Result<ProgramRef>> Built(Wanted.size(), ProgramRef());
  parallelFor(Wanted.size(), usableCores(),
              [&](size_t I) { Built[I] = link(Wanted[I]); });
  return Built;
}

/// A time is the mean over the stack's places of the typical time at each.
std::vector<Lap> EntryBench::lapsOf(const RaceResult &Found) const {
  std::map<uint32_t, std::vector<std::vector<double>>> ByPlace;
  for (size_t Round = 0; Round < Found.Rounds.size(); ++Round)
    ByPlace[Card.StackPlaces[Round]].push_back(Found.Rounds[Round]);
  std::vector<std::vector<double>> Times(Card.Libraries.size());
  for (const auto &[Place, Rounds] : ByPlace) {
    const std::vector<double> Typical = typicalTimes(Rounds);
    for (size_t I = 0; I < Times.size(); ++I)
      Times[I].push_back(Typical[I]);
  }
  std::vector<Lap> Laps(Times.size());
  for (size_t I = 0; I < Laps.size(); ++I) {
    Laps[I].LogTime = meanTime(Times[I]);
    if (Found.Checksums[I] != Found.Checksums[0])
      Laps[I].Fault = concat("its checksum is ", Found.Checksums[I],
                             ", and stock's is ", Found.Checksums[0]);
    else if (Found.Digests[I] != Found.Digests[0])
      Laps[I].Fault = "its checksum differs from stock's in a later call";
  }
  return Laps;
}

Result<std::vector<Lap>> EntryBench::raceOnce(std::span<const ProgramRef> Field,
                                              uint32_t StackPlace) {
  const uint32_t Places = coversStackPlaces() ? StackPlaceCount : 1;
  Card.StackPlaces.clear();
  for (uint32_t Round = 0; Round < roundsPerRace(); ++Round)
    Card.StackPlaces.push_back((StackPlace + Round % Places) % StackPlaceCount);
  Card.Libraries.clear();
  for (const ProgramRef &Runner : Field)
    Card.Libraries.push_back(static_cast<const Library &>(*Runner).Path);
  const Result<RaceResult> Found = hold(Card);
  if (Found)
    return lapsOf(*Found);
  if (isInterrupted())
    return Found.failure();

  // One of them ended the race, so each runs alone, and then the rest again.
  std::vector<Lap> Laps(Field.size());
  std::vector<ProgramRef> Sound;
  for (size_t I = 0; I < Field.size() && Field.size() > 1; ++I) {
    const Result<std::vector<Lap>> Alone =
        raceOnce(Field.subspan(I, 1), StackPlace);
    if (!Alone)
      return Alone;
    Laps[I].Fault = Alone->front().Fault;
    if (Laps[I].Fault.empty())
      Sound.push_back(Field[I]);
  }
  // A failure that no program repeats alone counts as stock's.
  if (Field.size() == 1 || Sound.size() == Field.size())
    Laps[0].Fault = Found.message();
  if (!Laps[0].Fault.empty())
    return Laps;
  Result<std::vector<Lap>> Rest = raceOnce(Sound, StackPlace);
  if (!Rest)
    return Rest;
  auto Next = Rest->begin();
  for (Lap &Own : Laps)
    if (Own.Fault.empty())
      Own = *Next++;
  return Laps;
}

std::unique_ptr<Workbench> makeEntryBench(const TimingOptions &Options) {
  return std::make_unique<EntryBench>(Options);
}

} // namespace optsched

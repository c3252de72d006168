//===- ProjectBench.cpp - Timing a user's own build -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The project's own command builds each candidate, in place. Only the files
// that define the candidate's functions are made again.
//
//===----------------------------------------------------------------------===//

#include "Timing/Preload/Watcher.h"
#include "Timing/ProjectRuns.h"
#include "Timing/SliceRuns.h"
#include "optsched/Support/Archive.h"
#include "optsched/Support/Symbols.h"
#include "optsched/Support/Text.h"

#include <iostream>

namespace optsched {

namespace {
class ProjectBench : public Workbench {
public:
  explicit ProjectBench(const TimingOptions &Options) : Workbench(Options) {}

  Result<Shares> sample() override;
  Result<std::vector<SiteReply>>
  survey(const NameTest &IsWanted,
         const std::vector<std::string> &Offered) override;
  Status warmUp() override;
  Result<std::unique_ptr<Track>>
  openSlices(std::vector<HotSite> &Sites) override;
  bool buildsCheaply() const override { return false; }
  Status restore() override;
  Result<std::vector<SiteReply>> ask(const Request &Wanted,
                                     double Until) override;
  std::vector<Result<ProgramRef>>
  build(std::span<const Request> Wanted) override;
  bool coversStackPlaces() const override { return false; }

private:
  Status prepare() override;
  Result<std::vector<Lap>> raceOnce(std::span<const ProgramRef> Field,
                                    uint32_t StackPlace) override;
  Paths dueTargets(const NameTest &Changes) const;
  Status buildAsUsual(const std::vector<std::string> &Assignments);
  Result<std::vector<SiteReply>> runBuild(const Request &Wanted,
                                          const Paths &Due, double Until);
  Result<std::vector<SiteReply>> rebuild(const Request &Wanted,
                                         const NameTest &Changes,
                                         double Until = INFINITY);
  Status supplyPlugin();
  Result<std::vector<SiteReply>> buildFirst(const Request &Wanted,
                                            const NameTest &IsWanted);
  Status addTargets(const Paths &Files, const NameTest &IsWanted);
  Result<ProgramRef> make(const Request &Wanted);

  std::vector<Descriptor> Locks;
  std::optional<BuildWatch> Watch;
  std::optional<ProgramStore> Store;
  std::optional<ProjectRuns> Runs;
  /// Loads the watcher.
  std::string Preload;
  /// Gives the plugin to a build that lacks it.
  std::vector<std::string> PluginAssignments;
  /// The build's files that define wanted functions, with their names. One
  /// that shows no symbols, as a stripped program, has the empty name.
  std::map<std::string, NameSet> Targets;
  /// What the builds so far have done to each function.
  std::map<Site, std::string> Applied;
  /// The programs of the survey, which have stock's code and make offers.
  ProgramRef Surveyed;
  std::optional<GeneratorPool> Generators;
};
} // namespace

/// rustc's own cache would keep candidates. Without it, cargo names its outputs
/// differently, so all builds and runs but the last build go without.
constexpr const char *NoRustCache = "CARGO_INCREMENTAL=0";

Status ProjectBench::prepare() {
  Result<std::vector<Descriptor>> Held = lockWorkingFolder();
  if (!Held)
    return Held.failure();
  Locks = std::move(*Held);
  const Result<OutputReader> Reader = OutputReader::create(Options);
  if (!Reader)
    return Reader.failure();
  const Result<std::string> Watcher = preloadAssignment("OptSchedWatcher.so");
  if (!Watcher)
    return Watcher.failure();
  Preload = *Watcher;
  Watch.emplace(newPath());
  Store.emplace([this] { return newPath(); });
  Runs.emplace(Options, *Reader, *Store,
               std::vector<std::string>{"env", Preload, NoRustCache,
                                        Watch->shiftAssignment()},
               Line);
  Status Built = buildAsUsual({NoRustCache});
  FirstBuildSeconds = seconds();
  if (!Built || Watch->made().empty())
    return Built;
  // Only now can the build tool examine all of its outputs.
  return buildAsUsual({NoRustCache});
}

/// One that is not backdated is from an ordinary build.
Paths ProjectBench::dueTargets(const NameTest &Changes) const {
  Paths Due;
  for (const auto &[Path, Names] : Targets)
    if (Names.contains("") || std::ranges::any_of(Names, Changes) ||
        !isBackdated(Path))
      Due.insert(Path);
  return Due;
}

static bool anyName(const std::string &) { return true; }

Status ProjectBench::buildAsUsual(const std::vector<std::string> &Assignments) {
  if (Status Begun = Watch->begin(dueTargets(anyName)); !Begun)
    return Begun;
  std::vector<std::string> Command{"env", Preload, Watch->watchAssignment()};
  Command.insert(Command.end(), Assignments.begin(), Assignments.end());
  Command.insert(Command.end(), {"sh", "-c", Options.Build});
  const Result<CommandRun> Run = runCommand(Command);
  if (!Run)
    return Run.failure();
  if (Run->Ending.ExitStatus != 0)
    return describeFailure("--build", *Run);
  return {};
}

Result<Shares> ProjectBench::sample() {
  const std::string Samples = newPath();
  const auto Prefix = samplingPrefix(Samples);
  if (!Prefix)
    return Prefix.failure();
  for (const Stopwatch Elapsed; Elapsed.seconds() < 1;)
    if (const Status Ran = withRetries([&] { return Runs->runUnder(*Prefix); });
        !Ran)
      return Ran.failure();
  return readSamples(Samples);
}

Result<std::vector<SiteReply>>
ProjectBench::runBuild(const Request &Wanted, const Paths &Due, double Until) {
  Line.setActivity("building");
  if (const Status Begun = Watch->begin(Due); !Begun)
    return Begun.failure();
  // An sccache that is linked statically loads no watcher. It hashes the last
  // two, so it neither returns nor replaces what an ordinary build stores.
  const std::string Unique = newPath();
  std::vector<std::string> Command{Preload,
                                   Watch->watchAssignment(),
                                   Watch->shiftAssignment(),
                                   NoRustCache,
                                   "CCACHE_DISABLE=1",
                                   "SCCACHE_C_CUSTOM_CACHE_BUSTER=" + Unique,
                                   "CARGO_OPTSCHED_BUILD=" + Unique};
  if (environmentVariable("RUSTC_WRAPPER").ends_with("sccache"))
    Command.emplace_back("RUSTC_WRAPPER=");
  Command.insert(Command.end(), PluginAssignments.begin(),
                 PluginAssignments.end());
  Command.insert(Command.end(), {"sh", "-c", Options.Build});
  Result<std::vector<SiteReply>> Replies =
      runRequest(Wanted, "--build", Command, Until);
  for (const std::string &Path : Watch->made())
    Watch->backdate(Path);
  if (!Replies) {
    Applied.clear();
    Store->distrustAll();
  }
  return Replies;
}

Result<std::vector<SiteReply>> ProjectBench::rebuild(const Request &Wanted,
                                                     const NameTest &Changes,
                                                     double Until) {
  if (const Status Back = Store->install(Store->latest()); !Back)
    return Back.failure();
  std::map<std::string, std::filesystem::file_time_type> Before;
  for (const auto &[Path, Names] : Targets)
    if (!Surveyed && !Names.contains(""))
      Before[Path] = timeOf(Path);
  Paths Made;
  Result<std::vector<SiteReply>> Replies = withRetries([&] {
    if (seconds() >= Until)
      return Result(std::vector<SiteReply>());
    auto Attempt = runBuild(Wanted, dueTargets(Changes), Until);
    Made.merge(Watch->made());
    return Attempt;
  });
  if (!Replies)
    return Replies;
  for (const auto &[Path, Stamp] : Before)
    if (timeOf(Path) != Stamp && pathExists(Path) && !Made.contains(Path))
      return fail(Path, " was written by a program that optsched cannot watch, "
                        "such as a compile server or a statically linked "
                        "sccache; have --build do without it");
  for (const Task &Own : Wanted.Tasks)
    if (const auto Reply =
            std::ranges::find(*Replies, Own.Where, &SiteReply::Where);
        Reply != Replies->end())
      Applied[Own.Where] = Reply->Refusal.empty() && !Own.Wanted.Count
                               ? serialize(Own.Edits, Wanted.Layout)
                               : "";
  if (const Status Kept = Store->keep(Made, !Surveyed); !Kept)
    return Kept.failure();
  return Replies;
}

Status ProjectBench::supplyPlugin() {
  for (const Language Source : {Language::C, Language::Rust}) {
    const bool IsRust = Source == Language::Rust;
    const Result<std::string> Plugin =
        findPluginFor(Source, Options.LlvmVersion);
    // Most projects have no Rust.
    if (!Plugin && IsRust)
      continue;
    const Result<std::string> Path = Plugin ? plainPathTo(*Plugin) : Plugin;
    if (!Path)
      return Path.failure();
    const std::string Marked =
        std::string(*Path).replace(Path->rfind('/'), 1, SUPPLIED_MARK);
    PluginAssignments.push_back(
        IsRust ? RUST_PLUGIN_VARIABLE "=" + Marked
               : concat(CLANG_PLUGIN_VARIABLE "=# +--start-no-unused-arguments "
                                              "+-fplugin=",
                        Marked, " +--end-no-unused-arguments"));
  }
  PluginAssignments.emplace_back(SUPPLIED_VARIABLE "=1");
  return {};
}

Status ProjectBench::addTargets(const Paths &Files, const NameTest &IsWanted) {
  for (const std::string &Path : Files) {
    const Result<std::vector<Symbol>> Defined = listSymbols(binaryBehind(Path));
    if (!Defined)
      return Defined.failure();
    if (Defined->empty() && !isLinkable(Path))
      Targets[Path] = {""};
    for (const Symbol &Own : *Defined)
      if (IsWanted(Own.Name))
        Targets[Path].insert(Own.Name);
  }
  return {};
}

/// Makes all that holds a wanted function, and learns which files those are.
Result<std::vector<SiteReply>>
ProjectBench::buildFirst(const Request &Wanted, const NameTest &IsWanted) {
  Paths Files = Watch->examined();
  Files.merge(Watch->made());
  // An image follows from its program, and data must not be made again. Only a
  // build that knows no other output has its images due.
  Paths Images;
  std::ranges::copy_if(Files, std::inserter(Images, Images.end()), isImage);
  std::erase_if(Files, isImage);
  Result<std::vector<SiteReply>> Replies = std::vector<SiteReply>();
  for (const Paths *Due : {&Files, &Images})
    if (Replies && Store->empty()) {
      if (const Status Added = addTargets(*Due, IsWanted); !Added)
        return Added.failure();
      const Stopwatch Building;
      Replies = rebuild(Wanted, anyName);
      Cost.Build = Cost.Restore = Building.seconds();
    }
  // A rustc that may load plugins mangles names differently.
  Files = Watch->made();
  std::erase_if(Files, isImage);
  if (const Status Added = addTargets(Files, IsWanted); !Added)
    return Added.failure();
  return Replies;
}

Result<std::vector<SiteReply>>
ProjectBench::survey(const NameTest &IsWanted,
                     const std::vector<std::string> &Offered) {
  Result<GeneratorPool> Pool = GeneratorPool::create(*this);
  if (!Pool)
    return Pool.failure();
  Generators.emplace(std::move(*Pool));
  const Request Wanted{.Offered = Offered,
                       .GeneratorFolder = Generators->folder()};
  const Status CanSupply = supplyPlugin();
  Result<std::vector<SiteReply>> Replies = buildFirst(Wanted, IsWanted);
  const auto Count = [&](bool IsSupplied) {
    return Replies ? std::ranges::count(*Replies, IsSupplied,
                                        &SiteReply::IsSupplied)
                   : 0;
  };
  // A build that loads the plugin for some files means to leave out the rest.
  if (Count(false)) {
    PluginAssignments.clear();
    if (Count(true))
      Replies = rebuild(Wanted, anyName);
  } else if (Count(true)) {
    std::cerr
        << "optsched: the build does not load the plugin, so the compiler "
           "is told to; see `optsched flags` for later builds\n";
  }
  if (!Replies)
    return Replies;
  if (Store->empty())
    return fail("--build remade no program that holds a wanted function; it "
                "must run Make, Ninja, cargo or a script on this machine");
  if (Replies->empty() && !CanSupply)
    return CanSupply.failure();
  if (Replies->empty())
    return fail("the plugin never ran in --build; it needs an optimising build "
                "by a clang or rustc of the plugin's LLVM version, which "
                "--llvm names");
  Surveyed = Store->latest();
  // The others are only read by the build.
  std::erase_if(Targets,
                [](const auto &Own) { return !isBackdated(Own.first); });
  std::erase_if(*Replies, [&](const SiteReply &Answer) {
    return !IsWanted(Answer.Where.Function) ||
           Answer.Where.Function.starts_with("optsched.");
  });
  Generators->learn(*Replies);
  return Replies;
}

Status ProjectBench::warmUp() {
  const Result<double> Seconds = Runs->warmUp(Surveyed, StockMishaps);
  if (!Seconds)
    return Seconds.failure();
  Cost.Run = *Seconds;
  return {};
}

Result<std::unique_ptr<Track>>
ProjectBench::openSlices(std::vector<HotSite> &Sites) {
  Result<std::unique_ptr<Track>> Slices =
      openSliceRuns(*this, *Generators, Sites, Options,
                    {[this](const std::string &Assignment) {
                       return Runs->runWith(Assignment, Surveyed, StockMishaps);
                     },
                     Cost.Run});
  if (Slices)
    ReadyStock = Surveyed;
  return Slices;
}

Result<std::vector<SiteReply>> ProjectBench::ask(const Request &Wanted,
                                                 double Until) {
  return rebuild(
      Wanted,
      [&](const std::string &Name) {
        return std::ranges::any_of(Wanted.Tasks, [&](const Task &T) {
          return T.isQuestion() && T.Where.Function == Name;
        });
      },
      Until);
}

Result<ProgramRef> ProjectBench::make(const Request &Wanted) {
  const auto IsDue = [&](const Task &T) {
    return Applied[T.Where] != serialize(T.Edits, Wanted.Layout);
  };
  const auto Replies = rebuild(Wanted, [&](const std::string &Name) {
    return Wanted.FollowsSettings ||
           std::ranges::any_of(Wanted.Tasks, [&](const Task &T) {
             return T.Where.Function == Name && IsDue(T);
           });
  });
  if (!Replies)
    return Replies.failure();
  if (const Status Accepted = checkAccepted(*Replies); !Accepted)
    return Accepted.failure();
  if (Wanted.FollowsSettings && Replies->empty())
    return fail("--build compiled nothing again; does a cache hold its code?");
  if (const auto Missed = std::ranges::find_if(Wanted.Tasks, IsDue);
      Missed != Wanted.Tasks.end())
    return fail("--build did not compile the same ",
                quoteFunction(Missed->Where.Function),
                " again; was its source changed, or does a cache hold it?");
  return Store->latest();
}

std::vector<Result<ProgramRef>>
ProjectBench::build(std::span<const Request> Wanted) {
  std::vector<Result<ProgramRef>> Made;
  for (const Request &Own : Wanted)
    Made.push_back(make(Own));
  return Made;
}

Result<std::vector<Lap>>
ProjectBench::raceOnce(std::span<const ProgramRef> Field, uint32_t StackPlace) {
  return Runs->race(Field, StackPlace, StockMishaps);
}

Status ProjectBench::restore() {
  // This build's own watcher would take their claims for another tuning's.
  Line.setActivity("building as usual");
  Generators.reset();
  Runs.reset();
  Store.reset();
  catchInterruptions();
  return Targets.empty() ? Status()
                         : withRetries([&] { return buildAsUsual({}); });
}

std::unique_ptr<Workbench> makeProjectBench(const TimingOptions &Options) {
  return std::make_unique<ProjectBench>(Options);
}

} // namespace optsched

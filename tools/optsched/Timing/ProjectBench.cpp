//===- ProjectBench.cpp - Timing a user's own build -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The project's build makes each candidate in place. Its programs are then
// copied aside, so that the runs of different candidates can take turns.
//
//===----------------------------------------------------------------------===//

#include "Timing/BuildTree.h"
#include "Timing/RunOutput.h"
#include "Timing/Workbench.h"
#include "optsched/Support/Archive.h"
#include "optsched/Support/Symbols.h"
#include "optsched/Support/Text.h"

#include <iostream>
#include <numeric>
#include <random>

namespace optsched {

namespace {
class ProjectBench : public Workbench {
public:
  explicit ProjectBench(const TimingOptions &Options)
      : Workbench(Options), Folders(foldersOf(Options.Build)) {}

  Result<Shares> sample() override;
  Result<std::vector<Site>> survey(const NameTest &IsWanted) override;
  bool isApart() const override { return false; }
  Status restore() override;
  Result<std::vector<SiteReply>> ask(const Request &Wanted) override;
  std::vector<Result<ProgramRef>>
  build(std::span<const Request> Wanted) override;
  Result<std::vector<Lap>> race(std::span<const ProgramRef> Field) override;

private:
  Status prepare() override;
  Status buildAsUsual();
  Result<std::vector<SiteReply>> rebuild(const Request &Wanted,
                                         const NameTest &Changes);
  Result<std::vector<SiteReply>> rebuildAll();
  Result<ProgramRef> make(const Request &Wanted);
  Status keepPrograms();
  Status install(const ProgramRef &Runner);
  Result<CommandRun> run(std::vector<std::string> Prefix = {});
  Result<CommandRun> runStock(const ProgramRef &Stock);
  std::string faultOf(const CommandRun &Run) const;

  const std::vector<std::string> Folders;
  OutputReader Reader;
  /// Goes before the build's command.
  std::vector<std::string> Environment;
  /// The objects and programs that define wanted functions, with their names.
  std::map<std::string, NameSet> Targets;
  /// What a run may need of what a candidate's build writes.
  FileTimes Programs;
  /// Files with wanted functions that the build did not make again.
  FileTimes Foreign;
  /// The last build's programs, and what it did to each function.
  ProgramRef Built;
  std::map<Site, std::string> Applied;
  bool IsSwapped = false;
  /// What all of stock's runs have printed.
  std::optional<NameSet> Expected;
  double StockSeconds = 0;
  std::mt19937 Random{std::random_device{}()};
};
} // namespace

Status ProjectBench::prepare() {
  const Result<OutputReader> Made = OutputReader::create(Options);
  if (!Made)
    return Made.failure();
  Reader = *Made;
  return buildAsUsual();
}

Status ProjectBench::buildAsUsual() {
  const Result<CommandRun> Run = runCommand({"sh", "-c", Options.Build});
  if (!Run)
    return Run.failure();
  if (Run->Ending.ExitStatus != 0)
    return describeFailure("--build", *Run);
  return {};
}

Result<CommandRun> ProjectBench::run(std::vector<std::string> Prefix) {
  Prefix.insert(Prefix.end(), {"sh", "-c", Options.Run});
  return runCommand(Prefix, hangLimit(StockSeconds));
}

Result<Shares> ProjectBench::sample() {
  const std::string Samples = newPath();
  for (const Stopwatch Watch; Watch.seconds() < 1;) {
    const Result<CommandRun> Run = run(samplingPrefix(Samples));
    if (!Run)
      return Run.failure();
    if (Run->Ending.ExitStatus != 0)
      return describeFailure("--run", *Run);
  }
  return readSamples(Samples);
}

/// The copies are named by their place in Programs.
Status ProjectBench::keepPrograms() {
  const auto Copies = std::make_shared<ScratchFile>(newPath());
  if (Status Made = makeFolders(Copies->Path); !Made)
    return Made;
  size_t Number = 0;
  for (auto &[Path, Stamp] : Programs) {
    std::error_code Ignored;
    Stamp = std::filesystem::last_write_time(Path, Ignored);
    if (Status Copied =
            replaceFile(Path, concat(Copies->Path, "/", Number++), Stamp);
        !Copied)
      return Copied;
  }
  Built = Copies;
  return {};
}

/// The programs keep their times, so a --run that calls Make rebuilds nothing.
Status ProjectBench::install(const ProgramRef &Runner) {
  IsSwapped = Runner != Built;
  size_t Number = 0;
  for (const auto &[Path, Stamp] : Programs)
    if (Status Copied =
            replaceFile(concat(static_cast<const ScratchFile &>(*Runner).Path,
                               "/", Number++),
                        Path, Stamp);
        !Copied)
      return Copied;
  return {};
}

Result<std::vector<SiteReply>> ProjectBench::rebuild(const Request &Wanted,
                                                     const NameTest &Changes) {
  if (const Status Back = IsSwapped ? install(Built) : Status(); !Back)
    return Back.failure();
  for (const auto &[Path, Names] : Targets)
    if (std::ranges::any_of(Names, Changes))
      makeOld(Path);
  std::vector<std::string> Command = Environment;
  Command.insert(Command.end(), {"sh", "-c", Options.Build});
  Result<std::vector<SiteReply>> Replies =
      runRequest(Wanted, "--build", Command);
  if (!Replies) {
    Applied.clear();
    return Replies;
  }
  for (const auto &[Path, Stamp] : Foreign)
    if (std::error_code Gone;
        std::filesystem::last_write_time(Path, Gone) != Stamp && !Gone) {
      Applied.clear();
      return fail(Path, " is written by some builds only; have --build leave "
                        "out the step that copies it, and run the original");
    }
  for (const Task &Own : Wanted.Tasks)
    if (std::ranges::count(*Replies, Own.Where, &SiteReply::Where))
      Applied[Own.Where] = serialize(Own.Edits, Wanted.Layout);
  if (const Status Kept = keepPrograms(); !Kept)
    return Kept.failure();
  return Replies;
}

/// Learns which targets are this build's, and which programs they go into.
Result<std::vector<SiteReply>> ProjectBench::rebuildAll() {
  const Result<FileTimes> Before = scanFolders(Folders);
  if (!Before)
    return Before.failure();
  Programs.clear();
  auto Replies = rebuild({}, [](const std::string &) { return true; });
  std::erase_if(Targets, [&](const auto &Target) {
    const bool IsForeign = looksOld(Target.first);
    if (IsForeign && Before->contains(Target.first))
      undoAgeing(Target.first,
                 Foreign[Target.first] = Before->at(Target.first));
    return IsForeign;
  });
  const Result<FileTimes> After = scanFolders(Folders);
  if (!After)
    return After.failure();
  for (const auto &[Path, Stamp] : *After)
    if ((!Before->contains(Path) || Before->at(Path) != Stamp) &&
        isRunnable(Path))
      Programs[Path] = Stamp;
  return Replies;
}

Result<std::vector<Site>> ProjectBench::survey(const NameTest &IsWanted) {
  const Result<FileTimes> Files = scanFolders(Folders);
  if (!Files)
    return Files.failure();
  std::vector<std::string> Binaries;
  for (const auto &[Path, Stamp] : *Files)
    if (isElf(Path) || Path.ends_with(".rlib"))
      Binaries.push_back(Path);
  const auto Defined = listSymbols(Binaries);
  if (!Defined)
    return Defined.failure();
  // A program may be stripped, or be the only thing that its build remakes.
  for (const std::string &Path : Binaries)
    if (!Defined->contains(Path))
      Targets[Path] = {""};
  for (const auto &[Path, Symbols] : *Defined)
    for (const Symbol &Own : Symbols)
      if (IsWanted(Own.Name))
        for (const std::string &Target : targetsBehind(Path))
          Targets[Target].insert(Own.Name);

  auto Replies = rebuildAll();
  if (Replies && Replies->empty() && !Programs.empty()) {
    const Result<std::string> Plugin =
        findPluginFor(Language::C, Options.LlvmVersion);
    if (!Plugin)
      return Plugin.failure();
    std::cerr << "optsched: the build does not load the plugin, so clang is "
                 "told to; see `optsched flags` for later builds\n";
    // clang splits the variable at spaces.
    const std::string Link = newPath() + ".so";
    std::filesystem::create_symlink(*Plugin, Link);
    Environment = {concat("CCC_OVERRIDE_OPTIONS=# +--start-no-unused-arguments "
                          "+-fplugin=",
                          Link, " +--end-no-unused-arguments")};
    Replies = rebuildAll();
  }
  if (!Replies)
    return Replies.failure();
  if (Programs.empty())
    return fail("--build remade no program that holds a wanted function; its "
                "outputs must lie below ",
                join(Folders, " or "));
  if (Replies->empty())
    return fail("the plugin never ran in --build; it needs an optimising build "
                "by a clang of the plugin's LLVM version, which --llvm names, "
                "or by cargo with `optsched flags --rust` in RUSTFLAGS");
  if (const Status Kept = keepPrograms(); !Kept)
    return Kept.failure();
  std::set<Site> Sites;
  for (const SiteReply &Answer : *Replies)
    if (IsWanted(Answer.Where.Function))
      Sites.insert(Answer.Where);
  return std::vector(Sites.begin(), Sites.end());
}

Result<std::vector<SiteReply>> ProjectBench::ask(const Request &Wanted) {
  return rebuild(Wanted, [&](const std::string &Name) {
    return Name.empty() ||
           std::ranges::any_of(Wanted.Tasks, [&](const Task &T) {
             return T.Wanted.Count && T.Where.Function == Name;
           });
  });
}

Result<ProgramRef> ProjectBench::make(const Request &Wanted) {
  const auto IsDue = [&](const Task &T) {
    return Applied[T.Where] != serialize(T.Edits, Wanted.Layout);
  };
  const auto Replies = rebuild(Wanted, [&](const std::string &Name) {
    return Name.empty() || Wanted.FollowsSettings ||
           std::ranges::any_of(Wanted.Tasks, [&](const Task &T) {
             return T.Where.Function == Name && IsDue(T);
           });
  });
  if (!Replies)
    return Replies.failure();
  if (const auto Missed = std::ranges::find_if(Wanted.Tasks, IsDue);
      Missed != Wanted.Tasks.end())
    return fail("--build did not compile the same ",
                demangle(Missed->Where.Function),
                " again; was its source changed, or does a cache other than "
                "ccache hold it?");
  return Built;
}

std::vector<Result<ProgramRef>>
ProjectBench::build(std::span<const Request> Wanted) {
  std::vector<Result<ProgramRef>> Made;
  for (const Request &Own : Wanted)
    Made.push_back(make(Own));
  return Made;
}

Result<CommandRun> ProjectBench::runStock(const ProgramRef &Stock) {
  if (const Status Ready = install(Stock); !Ready)
    return Ready.failure();
  Result<CommandRun> Run = run();
  if (!Run)
    return Run;
  if (Run->Ending.ExitStatus != 0)
    return describeFailure("with stock's code, --run", *Run);
  StockSeconds = Run->Seconds;
  const NameSet Printed = Reader.results(Run->Output);
  if (!Options.Checksum.empty() &&
      (Printed.empty() || Printed != Expected.value_or(Printed)))
    return fail("--checksum must match the same text in each of stock's runs");
  if (!Expected && Printed.empty())
    std::cerr
        << "optsched: warning: the run prints no result, so only its exit "
           "status is checked\n";
  if (!Expected)
    Expected = Printed;
  std::erase_if(*Expected, [&](const std::string &Word) {
    return !Printed.contains(Word);
  });
  return Run;
}

std::string ProjectBench::faultOf(const CommandRun &Run) const {
  if (Run.Ending.ExitStatus != 0)
    return describeFailure("its run", Run).Message;
  const NameSet Printed = Reader.results(Run.Output);
  for (const std::string &Word : *Expected)
    if (!Printed.contains(Word))
      return concat("its checksum differs: the output lacks ", quote(Word),
                    Options.Checksum.empty()
                        ? " (if that is no result, give --checksum)"
                        : "");
  return "";
}

Result<std::vector<Lap>> ProjectBench::race(std::span<const ProgramRef> Field) {
  std::vector<size_t> Turns(Field.size());
  std::iota(Turns.begin(), Turns.end(), 0);
  std::ranges::shuffle(Turns, Random);
  // The first run of all warms caches, and shows how long one may take.
  if (!Expected)
    Turns.insert(Turns.begin(), 0);
  std::vector<CommandRun> Runs(Field.size());
  for (const size_t I : Turns) {
    const bool IsStock = Field[I] == Field[0];
    if (const Status Ready = IsStock ? Status() : install(Field[I]); !Ready)
      return Ready.failure();
    Result<CommandRun> Run = IsStock ? runStock(Field[0]) : run();
    if (!Run || isInterrupted())
      return Run ? fail("interrupted") : Run.failure();
    Runs[I] = std::move(*Run);
  }
  std::vector<Lap> Laps;
  for (const CommandRun &Run : Runs) {
    // What looks like a result may only have been the same by chance.
    for (int Left = 3;
         Left-- && Run.Ending.ExitStatus == 0 && !faultOf(Run).empty();)
      if (const Result<CommandRun> Again = runStock(Field[0]); !Again)
        return Again.failure();
    Lap &Own = Laps.emplace_back(Lap{0, faultOf(Run)});
    if (const Result<double> Time = Reader.logTime(Run))
      Own.LogTime = *Time;
    else if (Laps.size() == 1)
      return Time.failure();
    else if (Own.Fault.empty())
      Own.Fault = Time.message();
  }
  return Laps;
}

Status ProjectBench::restore() {
  for (const auto &[Path, Names] : Targets)
    makeOld(Path);
  for (const auto &[Path, Stamp] : Programs)
    makeOld(Path);
  catchInterruptions();
  if (Status Made = Targets.empty() ? Status() : buildAsUsual(); !Made)
    return Made;
  for (const auto &[Path, Stamp] : Programs)
    undoAgeing(Path, Stamp);
  return {};
}

std::unique_ptr<Workbench> makeProjectBench(const TimingOptions &Options) {
  return std::make_unique<ProjectBench>(Options);
}

} // namespace optsched

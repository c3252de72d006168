//===- Main.cpp - The command line of `optsched` --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Commands.h"
#include "optsched/Support/Version.h"

#include <CLI/CLI.hpp>
#include <csignal>
#include <filesystem>

using namespace optsched;

static void addFolderAndKeys(CLI::App &Command, ConfigSources &Sources) {
  Command.add_option("--cfg", Sources.Folder,
                     "The folder that holds sched.ini");
  Command
      .add_option_function<std::vector<std::string>>(
          "--set",
          [&Sources](const std::vector<std::string> &Given) {
            std::ranges::copy(Given, std::back_inserter(Sources.Assignments));
          },
          "Set a key, as KEY=VALUE")
      ->allow_extra_args(false);
}

static void addConfigOptions(CLI::App &Command, ConfigSources &Sources) {
  addFolderAndKeys(Command, Sources);
  Command.add_option("--cfg-sched", Sources.SchedFile, "Replaces sched.ini");
  Command.add_option("--cfg-hotfuncs", Sources.HotFunctionsFile,
                     "Replaces hotfuncs.ini");
  Command.add_option("--cfg-machine-model", Sources.MachineModelFile,
                     "Replaces machine_model.cfg");
  Command.add_option("--cfg-occupancy-limits", Sources.OccupancyLimitsFile,
                     "Replaces occupancy_limits.ini");
}

/// Adds an option that is short for --set.
static void addKeyOption(CLI::App &Command, ConfigSources &Sources,
                         const std::string &Option, const std::string &Name) {
  Command.add_option_function<std::string>(
      Option,
      [&Sources, Name](const std::string &Value) {
        Sources.Assignments.push_back(Name + "=" + Value);
      },
      concat("Sets ", Name, ": ", findKey(Name)->describeAllowed()));
}

static void addTableFormats(CLI::App &Command, auto &Options) {
  Command.add_flag("--json", Options.Json, "Print JSON")
      ->excludes(
          Command.add_flag("--csv", Options.Csv, "Print the table as CSV"));
}

static void describe(CLI::App &Command, ServeOptions &Options) {
  Command.add_flag("--status", Options.Describe,
                   "Describe this user's running servers");
  Command.add_flag("--stop", Options.Stop,
                   "Stop them once their clients have finished");
  Command
      .add_option("--idle", Options.IdleSeconds,
                  "Exit after this many seconds without a client")
      ->check(CLI::Range(1, 86400));
  // How the plugin starts a server, with a socket to it as descriptor 3.
  Command.add_flag("--private", Options.Private)->group("");
  Command.add_flag("--detach", Options.Detach)->group("");
}

static void describe(CLI::App &Command, SolveOptions &Options) {
  Command
      .add_option("regions", Options.Paths,
                  "Files from DUMP_REGIONS, or folders of them")
      ->required();
  addKeyOption(Command, Options.Sources, "--device", "DEVICE");
  addKeyOption(Command, Options.Sources, "--effort", "EFFORT");
  addKeyOption(Command, Options.Sources, "--threads", "THREADS");
  Command.add_option("--min-size", Options.MinSize,
                     "Skip regions of fewer instructions");
  Command.add_option("--max-size", Options.MaxSize,
                     "Skip regions of more instructions");
  CLI::Option *Sweep =
      Command
          .add_option(
              "--sweep", Options.Sweeps,
              "Try each value of a key, as KEY=VALUE,VALUE; may be repeated")
          ->allow_extra_args(false);
  CLI::Option *Seeds =
      Command
          .add_option("--seeds", Options.Seeds,
                      "Repeat with this many seeds; 5 in a sweep")
          ->check(CLI::Range(1, 10000));
  Command
      .add_option("--order", Options.OrderFile,
                  "Also price this file's order of one region's nodes")
      ->excludes(Sweep, Seeds);
  addTableFormats(Command, Options);
  addConfigOptions(Command, Options.Sources);
}

static void describe(CLI::App &Command, DoctorOptions &Options) {
  Command.add_option("--clang", Options.Clang, "The compiler to check");
  Command
      .add_option("--timeout", Options.TimeoutSeconds,
                  "Seconds that each check may take")
      ->check(CLI::Range(1, 86400));
  Command.add_flag("--json", Options.Json, "Print JSON");
  addConfigOptions(Command, Options.Sources);
}

static void describe(CLI::App &Command, PrecompileOptions &Options) {
  addKeyOption(Command, Options.Sources, "--platform", "OPENCL_PLATFORM");
  addKeyOption(Command, Options.Sources, "--device", "OPENCL_DEVICE");
  Command.add_option("-o,--output", Options.Folder,
                     "The folder to write to; by default the cache's");
  Command.add_flag("--offline", Options.Offline,
                   "Build for AMD's offline devices");
  Command.add_flag("--list", Options.List, "Only list the devices");
  Command.add_option(
      "--gfx", Options.Architectures,
      "Build a code object for this AMD architecture, with no driver");
  Command.add_option("--clang", Options.Clang, "The compiler for --gfx");
  Command.add_option("--device-libs", Options.DeviceLibraries,
                     "The folder of rocm-device-libs");
  addConfigOptions(Command, Options.Sources);
}

static void describe(CLI::App &Command, ConfigOptions &Options) {
  Command.add_flag("--changed", Options.ChangedOnly,
                   "Leave out what nothing sets");
  Command.add_flag("--keys", Options.ListKeys,
                   "Describe the keys for users instead, in Markdown");
  Command.add_flag("--research-keys", Options.ListResearchKeys,
                   "Describe the search's constants and the original's keys");
  addConfigOptions(Command, Options.Sources);
}

static void describe(CLI::App &Command, FlagsOptions &Options) {
  Command
      .add_option("--llvm", Options.LlvmVersion,
                  "The compiler's major version of LLVM, if not that of "
                  "$CC, $CXX, $FC or $RUSTC")
      ->excludes(Command.add_option(
          "--compiler", Options.Compiler,
          "The compiler that the flags are for; fails if it cannot take them"));
  CLI::Option *Link =
      Command.add_flag("--link", Options.ForLinker,
                       "Only those for an LTO link, which then uses lld");
  CLI::Option *Fortran =
      Command.add_flag("--fortran", Options.ForFortran, "Flags for flang");
  Command
      .add_flag("--rust", Options.ForRust,
                "Flags for rustc, as RUSTFLAGS takes them")
      ->excludes(Link, Fortran);
  Command
      .add_flag("--cargo", Options.ForCargo,
                "A file for cargo's --config, which adds those to a project's")
      ->excludes(Link, Fortran);
  Command.add_flag("--plugin", Options.OnlyPlugin, "Only the plugin's path");
  Command.add_flag("--lines", Options.OnePerLine,
                   "One flag on each line, without quoting");
  addConfigOptions(Command, Options.Sources);
}

static void describe(CLI::App &Command, StatsOptions &Options) {
  Command
      .add_option("files", Options.Paths,
                  "Files from STATS_FILE; as NAME=FILE, runs to compare")
      ->required();
  Command.add_flag("--by-file", Options.ByFile,
                   "A row for each source file, rather than each benchmark");
  if (Command.get_name() == "report") {
    Command.add_option("-o,--output", Options.Output, "The page to write");
    Command.add_option("--profile", Options.Profile,
                       "Take each function's share of the time from a profile");
    return;
  }
  addTableFormats(Command, Options);
  addConfigOptions(Command, Options.Sources);
}

static void describe(CLI::App &Command, TimingOptions &Options) {
  const bool Tunes = Command.get_name() == "tune";
  CLI::Option *Entry = Command.add_option(
      "--entry", Options.Entry,
      "A `uint64_t NAME(void)` that runs the hot code and returns a checksum");
  Command
      .add_option("command", Options.Command,
                  "After --, a compiler with its flags and sources")
      ->needs(Entry);
  CLI::Option *Build = Command.add_option(
      "--build", Options.Build, "A shell command that builds a project");
  Build->needs(
      Command.add_option("--run", Options.Run, "One that runs its benchmark")
          ->needs(Build));
  CLI::Option *Metric =
      Command
          .add_option("--metric", Options.Metric,
                      "A regular expression whose group picks the measure from "
                      "the output, instead of the run's time")
          ->needs(Build);
  Command
      .add_flag("--higher-is-better", Options.HigherIsBetter,
                "The metric is a rate")
      ->needs(Metric);
  Command
      .add_option("--checksum", Options.Checksum,
                  "A regular expression for the output that must not change")
      ->needs(Build);
  Command
      .add_option("--llvm", Options.LlvmVersion,
                  "The compiler's major version, if the build loads no plugin")
      ->needs(Build);
  Command.add_option(
      "--processor", Options.Processor,
      "What to record as the processor, if the run is elsewhere");
  Command
      .add_option("--measure", Options.Kind,
                  "time, or for a busy machine cpu or cycles")
      ->transform(
          CLI::CheckedTransformer(
              std::map<std::string, Measure>{{"time", Measure::Time},
                                             {"cpu", Measure::CpuTime},
                                             {"cycles", Measure::Cycles}},
              CLI::ignore_case)
              .description(""))
      ->type_name("TEXT")
      ->excludes(Metric);
  Options.Budget = Tunes ? 60 : 5;
  Command
      .add_option("--budget", Options.Budget,
                  "Seconds to spend, or 0 for as few as will do")
      ->capture_default_str()
      ->check(CLI::Range(0.0, 1e7))
      ->each([&Options](const std::string &) { Options.HasOwnBudget = true; });
  if (!Tunes)
    Command
        .add_option(
            "--fail-if-slower", Options.FailsAbove,
            "Fail if it is clearly slower, by more than this percentage")
        ->check(CLI::Range(0.0, 1e4));
  if (Tunes) {
    Command
        .add_flag("--whole-runs", Options.TakesWholeRuns,
                  "Build and run each candidate by itself, for a metric that "
                  "is not the functions' time")
        ->needs(Build);
    Command.add_option("-o,--output", Options.Output, "The tuned file")
        ->capture_default_str();
    CLI::Option *Named =
        Command
            .add_option("--function", Options.Functions,
                        "Tune this function, whatever is hot; may be repeated")
            ->allow_extra_args(false);
    Command
        .add_option("--profile", Options.Profile,
                    "Take the hot functions from a profile instead of sampling")
        ->excludes(Named);
    Command.add_flag("--prune", Options.Prunes,
                     "Remove the entries of the tuned functions that this "
                     "build cannot use, such as those for their older code");
    Command.add_flag("--placebo", Options.IsPlacebo,
                     "Build every candidate as stock and write nothing, to see "
                     "whether this machine's noise passes for a gain");
  }
  Command.add_flag("--json", Options.Json, "Print JSON");
  Command.add_option(
      "--stats", Options.StatsFile,
      "Append the result to a stats file, for `optsched report`");
  addFolderAndKeys(Command, Options.Sources);
}

static void describe(CLI::App &Command, CheckOptions &Options) {
  Command.add_option("tuned", Options.TunedPath, "The tuned file")->required();
  Command
      .add_option("stats", Options.StatsPaths,
                  "The STATS_FILE of a clean build, for each target")
      ->required();
  Command.add_flag("--prune", Options.Prunes,
                   "Remove the unused entries, and succeed");
}

static void addSubject(CLI::App &Command, SubjectOptions &Options) {
  Command.add_option("--function", Options.Function, "Its name or its symbol")
      ->required();
  CLI::Option *Given = Command.add_option(
      "command", Options.Command, "After --, the command that compiles it");
  Command
      .add_option("-p,--compile-commands", Options.Database,
                  "Where to find that instead: compile_commands.json or its "
                  "folder; by default . or build")
      ->excludes(Given);
  Command
      .add_option(
          "--file", Options.File,
          "The source to take there, if not one that names the function")
      ->excludes(Given);
  addFolderAndKeys(Command, Options.Sources);
}

static void describe(CLI::App &Command, ExplainOptions &Options) {
  addSubject(Command, Options);
  Command.add_flag("--json", Options.Json, "Print JSON")
      ->excludes(Command.add_option("--html", Options.Page,
                                    "Write this page, with pictures, instead"));
}

static void describe(CLI::App &Command, ExportOptions &Options) {
  addSubject(Command, Options);
  Command.add_option("-o,--output", Options.Output, "The assembly file")
      ->required();
  Command.add_flag(
      "--check", Options.OnlyChecks,
      "Write nothing, but fail unless the file matches the source");
}

static void describe(CLI::App &Command, RaceOptions &Options) {
  Command.group("");
  Command.add_option("card", Options.Path)->required();
}

template <typename Options>
static void addCommand(CLI::App &App, Status &Outcome, const char *Name,
                       const char *Help, Status (*Run)(const Options &)) {
  auto Parsed = std::make_shared<Options>();
  CLI::App &Command = *App.add_subcommand(Name, Help);
  describe(Command, *Parsed);
  Command.callback([=, &Outcome] { Outcome = Run(*Parsed); });
}

static int finish(const Status &Outcome) {
  if (!Outcome)
    std::cerr << "optsched: error: " << Outcome.message() << "\n";
  return Outcome ? 0 : 1;
}

static int run(int Count, char **Arguments) {
  if (const std::string Name = std::filesystem::path(Arguments[0]).filename();
      Name == "ld" || Name.starts_with("ld."))
    return finish(runLinker(Name, {Arguments + 1, Arguments + Count}));
  CLI::App App("The companion of the OptSched plugin for LLVM", "optsched");
  App.set_version_flag("--version", concat("optsched ", buildIdentity()));
  App.require_subcommand(1);
  Status Outcome;
  addCommand(App, Outcome, "flags",
             "Print the compiler flags that turn OptSched on", runFlags);
  addCommand(App, Outcome, "explain",
             "Show what limits a function, and what OptSched changed",
             runExplain);
  addCommand(App, Outcome, "compare",
             "Time a program with and without OptSched", runCompare);
  addCommand(App, Outcome, "tune",
             "Let the clock choose schedules, and store them in a file",
             runTune);
  addCommand(App, Outcome, "check",
             "Fail if a build left an entry of a tuned file unused", runCheck);
  addCommand(App, Outcome, "export",
             "Write a function as assembly that needs no plugin", runExport);
  addCommand(App, Outcome, "race", "", runRace);
  addCommand(App, Outcome, "doctor", "Check devices, toolchain and config",
             runDoctor);
  addCommand(App, Outcome, "config",
             "Print each setting and where it came from", runConfig);
  addCommand(App, Outcome, "stats", "Summarise a build", runStats);
  addCommand(App, Outcome, "report", "Write an HTML page about a build",
             runReport);
  addCommand(App, Outcome, "solve", "Search dumped regions, without a compiler",
             runSolve);
  addCommand(App, Outcome, "precompile",
             "Build the OpenCL kernel ahead of time", runPrecompile);
  addCommand(App, Outcome, "serve", "Run, describe or stop the GPU server",
             runServe);
  CLI11_PARSE(App, Count, Arguments);
  if (Outcome && !std::cout.flush())
    Outcome = fail("cannot write to standard output");
  return finish(Outcome);
}

int main(int Count, char **Arguments) {
  // If this is inherited as ignored, no child's exit status can be read.
  std::signal(SIGCHLD, SIG_DFL);
  try {
    return run(Count, Arguments);
  } catch (const std::bad_alloc &) {
    std::fputs("optsched: error: out of memory\n", stderr);
  } catch (const std::exception &Error) {
    std::fprintf(stderr, "optsched: error: %s\n", Error.what());
  }
  return 1;
}

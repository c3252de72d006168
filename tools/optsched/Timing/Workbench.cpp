//===- Workbench.cpp - The user's program, to be timed --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Timing/Workbench.h"
#include "Timing/Meter.h"
#include "optsched/Support/Installation.h"
#include "optsched/Support/LineFile.h"
#include "optsched/Support/Symbols.h"
#include "optsched/Support/Text.h"
#include "optsched/Support/Version.h"

#include <filesystem>
#include <iostream>

namespace optsched {

ScratchFile::~ScratchFile() {
  std::error_code Ignored;
  std::filesystem::remove_all(Path, Ignored);
}

Result<std::unique_ptr<Workbench>> Workbench::open(const TimingOptions &Options,
                                                   ConfigSources Sources) {
  if (Options.Entry.empty() == Options.Build.empty())
    return fail("give either --entry and a compiler's command after --, or "
                "--build and --run");
  if (const Result<Meter> Gauge = Meter::open(Options.Kind); !Gauge)
    return Gauge.failure();
  const Result<Config> Loaded = loadAndWarn(Sources);
  if (!Loaded)
    return Loaded.failure();
  if (const TunedOptions &Stored = Loaded->Parsed.Tuned; !Stored.Path.empty()) {
    if (const auto Parsed = parseTunedFile(Stored.Text, Stored.Path); !Parsed)
      return Parsed.failure();
    Sources.Assignments.push_back(
        "TUNED_FILE=" + std::filesystem::absolute(Stored.Path).string());
  }
  if (!Sources.Folder.empty())
    Sources.Folder = std::filesystem::absolute(expandHome(Sources.Folder));
  // Candidates do not belong in the stats of a build.
  Sources.Assignments.emplace_back("STATS_FILE=");
  Result<TemporaryFolder> Folder = TemporaryFolder::create();
  if (!Folder)
    return Folder.failure();

  std::unique_ptr<Workbench> Bench =
      (Options.Entry.empty() ? makeProjectBench : makeEntryBench)(Options);
  Bench->Scratch.emplace(std::move(*Folder));
  Bench->Settings = std::move(Sources);
  Bench->Effort = Loaded->Parsed.Effort;
  for (const Finding &Printed : Loaded->Warnings)
    Bench->Warnings.insert("optsched: warning: " + Printed.Text);
  catchInterruptions();
  Bench->Line.expectEndAt(Options.HasOwnBudget ? Options.Budget : 0);
  Bench->Line.setActivity("building");
  if (const Status Prepared = Bench->prepare(); !Prepared)
    return Prepared.failure();
  return Bench;
}

std::string Workbench::newPath() {
  return std::filesystem::absolute(concat(Scratch->path(), "/", ++PathCount));
}

Result<std::string> Workbench::plainPathTo(const std::string &File) {
  constexpr const char *Separators = " :";
  if (File.find_first_of(Separators) == std::string::npos)
    return File;
  const std::string Link = newPath() + ".so";
  if (Link.find_first_of(Separators) != std::string::npos)
    return fail("cannot load ", File,
                ": both its path and TMPDIR hold a space "
                "or a colon; set TMPDIR to a folder with neither");
  std::filesystem::create_symlink(File, Link);
  return Link;
}

Result<std::string> Workbench::preloadAssignment(const char *Library) {
  const Result<std::string> Path =
      plainPathTo(concat(installationFolder(), "/lib/", Library));
  if (!Path)
    return Path.failure();
  return concat("LD_PRELOAD=", *Path, " ", environmentVariable("LD_PRELOAD"));
}

Result<std::vector<std::string>>
Workbench::samplingPrefix(const std::string &Path) {
  const Result<std::string> Preload = preloadAssignment("OptSchedSampler.so");
  if (!Preload)
    return Preload.failure();
  return std::vector<std::string>{"env", "OPTSCHED_SAMPLES=" + Path, *Preload};
}

void Workbench::passOnWarnings(const std::string &Output) {
  const std::lock_guard Lock(WarningMutex);
  for (const std::string &Text : split(Output, '\n'))
    if (Text.starts_with("optsched: warning") && Warnings.insert(Text).second)
      std::cerr << Text << "\n";
}

Result<std::vector<SiteReply>>
Workbench::exchange(Request Wanted, const std::string &Path,
                    const std::function<Result<std::string>()> &Compile) {
  Wanted.ConfigFolder = Settings.Folder;
  Wanted.Assignments.insert(Wanted.Assignments.begin(),
                            Settings.Assignments.begin(),
                            Settings.Assignments.end());
  const auto AnyTaskHas = [&](bool OffspringRequest::*Flag) {
    return std::ranges::any_of(Wanted.Tasks,
                               [&](const Task &T) { return T.Wanted.*Flag; });
  };
  if (!Wanted.FollowsSettings &&
      !AnyTaskHas(&OffspringRequest::FollowsSelection))
    Wanted.Assignments.push_back(concat(
        "EFFORT=", Effort ? rowOf(*Effort).Name
                   : AnyTaskHas(&OffspringRequest::IsThorough) ? "DEEP"
                                                               : "AUTO"));
  const ScratchFile File(Path);
  const ScratchFile Answers(repliesPath(Path));
  if (const Status Written = writeRequest(Path, Wanted); !Written)
    return Written.failure();
  const Result<std::string> Output = Compile();
  if (!Output)
    return Output.failure();
  passOnWarnings(*Output);
  return readReplies(Path);
}

Deadline Workbench::deadlineAt(double Seconds) const {
  return std::isinf(Seconds)
             ? Deadline::never()
             : Deadline(std::llround(1000 * (Seconds - seconds())));
}

Result<std::vector<SiteReply>>
Workbench::runRequest(Request Wanted, const std::string &Name,
                      const std::vector<std::string> &Command, double Until) {
  const std::string Path = newPath();
  return exchange(std::move(Wanted), Path, [&]() -> Result<std::string> {
    std::vector<std::string> Words{"env", concat(RequestVariable, "=", Path)};
    Words.insert(Words.end(), Command.begin(), Command.end());
    Result<CommandRun> Run = runCommand(Words, deadlineAt(Until));
    if (!Run)
      return Run.failure();
    if (Run->Ending.ExitStatus != 0)
      return describeFailure(Name, *Run);
    return std::move(Run->Output);
  });
}

Status checkAccepted(const std::vector<SiteReply> &Replies) {
  for (const SiteReply &Answer : Replies)
    if (!Answer.Refusal.empty())
      return fail("the checker refused the edits of ",
                  quoteFunction(Answer.Where.Function), ": ", Answer.Refusal);
  return {};
}

std::string programArguments(const TimingOptions &Options,
                             const std::vector<std::string> &Assignments) {
  std::vector<std::string> Words;
  for (const auto *Settings : {&Options.Sources.Assignments, &Assignments})
    for (const std::string &Assignment : *Settings)
      Words.insert(Words.end(), {"--set", Assignment});
  if (Options.HigherIsBetter)
    Words.emplace_back("--higher-is-better");
  if (Options.Kind != Measure::Time)
    Words.emplace_back(Options.Kind == Measure::Cycles ? "--measure=cycles"
                                                       : "--measure=cpu");
  if (Options.LlvmVersion)
    Words.push_back(concat("--llvm=", Options.LlvmVersion));
  for (const auto &[Name, Value] : {std::pair("--entry", &Options.Entry),
                                    {"--cfg", &Options.Sources.Folder},
                                    {"--build", &Options.Build},
                                    {"--run", &Options.Run},
                                    {"--metric", &Options.Metric},
                                    {"--checksum", &Options.Checksum}})
    if (!Value->empty())
      Words.insert(Words.end(), {Name, *Value});
  if (!Options.Command.empty())
    Words.emplace_back("--");
  Words.insert(Words.end(), Options.Command.begin(), Options.Command.end());
  std::ranges::transform(Words, Words.begin(), shellQuoted);
  return join(Words, " ");
}

std::string processorName(const TimingOptions &Options) {
  if (!Options.Processor.empty())
    return Options.Processor;
  const Result<std::string> Info = readFile("/proc/cpuinfo", 64 << 20);
  for (const std::string &Line : split(Info ? *Info : "", '\n'))
    for (const char *Label : {"model name", "uarch", "CPU part"})
      if (Line.starts_with(Label))
        return std::string(trim(Line.substr(Line.find(':') + 1)));
  return "an unknown processor";
}

nlohmann::json ratiosOf(const Estimate &Found) {
  return {Found.ratio(), Found.lowRatio(), Found.highRatio()};
}

nlohmann::json timingRecord(const TimingOptions &Options, const char *Command,
                            const std::optional<Comparison> &Found) {
  const Comparison Own = Found.value_or(Comparison());
  return {{"version", StatsVersion},
          {"type", "timing"},
          {"command", Command},
          {"module", Options.Entry.empty() ? Options.Run : Options.Entry},
          {"function", Options.Entry},
          {"outcome", Own.isFaster()   ? "faster"
                      : Own.isSlower() ? "slower"
                                       : "no-difference"},
          {"time", ratiosOf(Own.Time)},
          {"noise", ratiosOf(Own.Noise)},
          {"runs", Own.Runs},
          {"layouts", Own.Layouts},
          {"processor", processorName(Options)}};
}

Status publish(const TimingOptions &Options, const nlohmann::json &Record,
               const std::string &Text) {
  const auto Dump = [&](int Indent) {
    return Record.dump(Indent, ' ', true,
                       nlohmann::json::error_handler_t::replace) +
           "\n";
  };
  std::cout << (Options.Json ? Dump(2) : Text);
  if (Options.StatsFile.empty())
    return {};
  Result<LineFile> Stats = LineFile::openStats(Options.StatsFile);
  return Stats ? Stats->append(Dump(-1)) : Stats.failure();
}

} // namespace optsched

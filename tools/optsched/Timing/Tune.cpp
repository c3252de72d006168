//===- Tune.cpp - Tuning by the clock -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Timing/Workbench.h"
#include "optsched/Config/Lexer.h"
#include "optsched/Support/Symbols.h"
#include "optsched/Support/Text.h"
#include "optsched/Tune/Tuner.h"

#include <filesystem>
#include <iomanip>
#include <iostream>
#include <random>

namespace optsched {

static Result<TunedFile> readTuned(const std::string &Path) {
  if (!pathExists(Path))
    return TunedFile();
  const Result<std::string> Bytes = readFile(Path, MaxConfigBytes);
  if (!Bytes)
    return Bytes.failure();
  return parseTunedFile(*Bytes, Path);
}

static bool isNamed(const std::string &Mangled, const std::string &Given) {
  // Fortran adds an underscore.
  return FunctionName(Mangled).matches(Given) || Given + "_" == Mangled;
}

static Result<std::vector<HotSite>> findHotSites(Workbench &Bench,
                                                 const TimingOptions &Options) {
  constexpr double LeastShare = 0.03;
  constexpr size_t MostSites = 8;
  const bool IsGiven = !Options.Functions.empty();
  const Result<Shares> Hot = IsGiven ? Shares()
                             : Options.Profile.empty()
                                 ? Bench.sample()
                                 : readProfile(Options.Profile);
  if (!Hot)
    return Hot.failure();
  Shares Unmangled;
  for (const auto &[Name, Share] : *Hot)
    if (Name.starts_with("_ZN"))
      Unmangled[FunctionName(Name).Bare] += Share;
  const auto ShareOf = [&](const std::string &Name) -> double {
    for (const std::string &Given : Options.Functions)
      if (isNamed(Name, Given))
        return 1;
    if (Hot->contains(Name))
      return Hot->at(Name);
    // rustc mangles in this way once it is given the plugin.
    const auto Legacy = Name.starts_with("_R")
                            ? Unmangled.find(FunctionName(Name).Bare)
                            : Unmangled.end();
    return Legacy == Unmangled.end() ? 0 : Legacy->second;
  };
  const auto Sites = Bench.survey(
      [&](const std::string &Name) { return ShareOf(Name) >= LeastShare; });
  if (!Sites)
    return Sites.failure();
  for (const std::string &Given : Options.Functions)
    if (std::ranges::none_of(
            *Sites, [&](const Site &S) { return isNamed(S.Function, Given); }))
      return fail("no function named ", quote(Given),
                  " was compiled; it may have been inlined");
  std::vector<HotSite> Found;
  for (const Site &Where : std::set(Sites->begin(), Sites->end()))
    Found.push_back({Where, ShareOf(Where.Function)});
  if (Found.empty())
    return fail("no function of this build takes ", LeastShare * 100,
                "% of the time; name some with --function");
  std::ranges::sort(Found, std::greater(), &HotSite::Share);
  if (!IsGiven)
    Found.resize(std::min(Found.size(), MostSites));
  return Found;
}

namespace {
/// One tuning, as the user sees it.
class Tuning {
public:
  Tuning(Workbench &Bench, const TimingOptions &Options)
      : Bench(Bench), Options(Options) {}

  Status run(const TunedFile &Earlier);

private:
  Status findStartingPoints(const TunedFile &Earlier);
  TunedEntry entryOf(const Schedule &Edits, const Estimate &Time) const;
  Result<bool> save(const Tuned &Found);
  void showRound(const Progress &Now);
  void showFault(const Variant &Edits, const std::string &Fault);
  Status report(const Tuned &Found, bool WasSaved);

  Workbench &Bench;
  const TimingOptions &Options;
  std::vector<HotSite> Sites;
  /// What the user is told of changes to the file's earlier entries.
  std::string Changes;
  std::vector<Progress> Rounds;
  double LastShown = 0;
  size_t Faults = 0;
};
} // namespace

/// Asks for each function's untuned code, and whether its entry still applies.
Status Tuning::findStartingPoints(const TunedFile &Earlier) {
  Request Wanted;
  for (const HotSite &Hot : Sites) {
    const auto Old = Earlier.find(Hot.Where);
    Wanted.Tasks.push_back(
        {Hot.Where,
         Old == Earlier.end() ? Schedule() : Old->second.Edits,
         {.Count = 1, .HasOrdinary = true, .FollowsSelection = true}});
  }
  Result<std::vector<SiteReply>> Replies = Bench.ask(Wanted);
  if (!Replies)
    return Replies.failure();
  // A compile makes one form of a function, so an entry for another form than
  // the untuned one takes a second.
  bool AsksAgain = false;
  for (size_t I = 0; I < Sites.size(); ++I) {
    Task &Own = Wanted.Tasks[I];
    if (const auto Reply =
            std::ranges::find(*Replies, Own.Where, &SiteReply::Where);
        Reply != Replies->end() && !Reply->Offspring.empty())
      Sites[I].Untuned = Reply->Offspring.front().Edits;
    Own.Wanted.Parents = {{Own.Edits}};
    AsksAgain |=
        Earlier.contains(Own.Where) && Own.Edits.Form != Sites[I].Untuned.Form;
  }
  if (AsksAgain)
    Replies = Bench.ask(Wanted);
  if (!Replies)
    return Replies.failure();
  for (HotSite &Hot : Sites) {
    const std::string Name = quote(demangle(Hot.Where.Function));
    const auto Reply =
        std::ranges::find(*Replies, Hot.Where, &SiteReply::Where);
    if (Reply == Replies->end())
      return fail("the code of ", Name, " changed while it was being tuned");
    if (Earlier.contains(Hot.Where) && Reply->Refusal.empty())
      Hot.Known = Reply->Recorded;
    std::cerr << "Tuning " << Name
              << (Options.Functions.empty()
                      ? concat(", ", std::lround(Hot.Share * 100),
                               "% of the time")
                      : "")
              << (Hot.Known ? ", from its entry" : "")
              << (Earlier.contains(Hot.Where) && !Hot.Known
                      ? ", whose entry is stale: " + Reply->Refusal
                      : "")
              << "\n";
  }
  return {};
}

TunedEntry Tuning::entryOf(const Schedule &Edits, const Estimate &Time) const {
  const auto Scaled = [](double Ratio) -> uint32_t {
    return std::lround(std::min(Ratio, 1000.0) * Measured::Unit);
  };
  return {Edits,
          {processorName(Options), Scaled(Time.ratio()),
           Scaled(Time.lowRatio()), Scaled(Time.highRatio())}};
}

/// Returns whether the file has changed. Reads it again, since another target
/// may have been tuned meanwhile.
Result<bool> Tuning::save(const Tuned &Found) {
  const Result<TunedFile> Before = readTuned(Options.Output);
  if (!Before)
    return Before.failure();
  TunedFile File = *Before;
  for (size_t I = 0; I < Sites.size(); ++I) {
    const HotSite &Hot = Sites[I];
    const std::optional<Schedule> &Edits = Found.Entries[I];
    const std::string Name = quote(demangle(Hot.Where.Function));
    if (Edits != Hot.Known && File.erase(Hot.Where))
      Changes += concat(Edits ? "Replaced" : "Removed", " the entry of ", Name,
                        Edits ? ".\n"
                              : ", which was wrong, or slower than what now "
                                "takes its place.\n");
    if (Edits && Edits != Hot.Known)
      File[Hot.Where] =
          entryOf(*Edits, Found.Measured.value_or(Gain()).OverStock.Time);

    const auto IsUnused = [&](const TunedFile::value_type &Old) {
      return (Old.first == Hot.Where && !Hot.Known && !Edits) ||
             (Old.first.differsOnlyInCode(Hot.Where) &&
              !std::ranges::count(Sites, Old.first, &HotSite::Where));
    };
    if (const size_t Unused = Options.Prunes
                                  ? std::erase_if(File, IsUnused)
                                  : std::ranges::count_if(File, IsUnused))
      Changes += concat(Options.Prunes ? "Removed" : "Kept", " the entries of ",
                        Name, " that this build cannot use: ", Unused,
                        Options.Prunes ? ".\n" : ". --prune removes them.\n");
  }
  if (File == *Before)
    return false;
  if (const Status Written =
          writeUsersFile(Options.Output, formatTunedFile(File));
      !Written)
    return Written.failure();
  return true;
}

void Tuning::showRound(const Progress &Now) {
  const bool IsNews =
      Rounds.empty() || Rounds.back().Confirmed != Now.Confirmed;
  Rounds.push_back(Now);
  if (!IsNews && Now.Seconds - LastShown < Options.Budget / 12)
    return;
  LastShown = Now.Seconds;
  std::cerr << concat(std::setw(5), std::lround(Now.Seconds), " s ",
                      std::setw(5), Now.Candidates, " candidates   leading ",
                      percentChange(Now.Leading), "   confirmed ",
                      percentChange(Now.Confirmed), "\n");
}

void Tuning::showFault(const Variant &Edits, const std::string &Fault) {
  constexpr size_t MostReproducers = 5;
  std::cerr << "optsched: WRONG CANDIDATE, not kept: " << Fault << "\n";
  if (++Faults > MostReproducers)
    return;
  TunedFile Entries;
  for (size_t I = 0; I < Sites.size(); ++I)
    Entries[Sites[I].Where] = entryOf(Edits[I], {});
  if (std::ranges::equal(Edits, Sites, {}, {}, &HotSite::Untuned))
    std::cerr << "  It is the code that the plugin gives without tuning.\n";
  std::cerr << (std::ranges::any_of(Edits, &Schedule::relinks)
                    ? "  It reassociates, which fast maths allows. No later "
                      "candidate will.\n"
                    : "  Unless the program has undefined behaviour, this is a "
                      "bug in OptSched or LLVM. Please report it.\n");
  Result<TemporaryFolder> Folder = TemporaryFolder::create();
  const std::string Path = Folder ? Folder->keep() + "/wrong.tuned" : "";
  if (Folder && writeFileAtomically(Path, formatTunedFile(Entries)))
    std::cerr << "  To reproduce it: optsched compare "
              << programArguments(Options,
                                  {"EFFORT=REPLAY", "TUNED_FILE=" + Path})
              << "\n";
}

Status Tuning::report(const Tuned &Found, bool WasSaved) {
  nlohmann::json Record = timingRecord(
      Options, "tune",
      Found.Measured ? std::optional(Found.Measured->OverStock) : std::nullopt);
  Record["time_over_untuned"] =
      ratiosOf(Found.Measured.value_or(Gain()).OverUntuned.Time);
  Record["candidates"] = Rounds.empty() ? 0 : Rounds.back().Candidates;
  Record["wrong_candidates"] = Faults;
  Record["interrupted"] = !Found.Ending;
  Record["seconds"] = Bench.seconds();
  Record["progress"] = nlohmann::json::array();
  for (const Progress &Step : Rounds)
    Record["progress"].push_back(
        {Step.Seconds, Step.Candidates, Step.Leading, Step.Confirmed});
  std::string Text = Found.Ending ? "" : "Interrupted.\n";
  if (const std::optional<Gain> &Own = Found.Measured)
    Text += concat("Time against stock    ", describe(Own->OverStock.Time),
                   "\nAgainst no tuning     ", describe(Own->OverUntuned.Time),
                   "\nStock against itself  ", describe(Own->OverStock.Noise),
                   "\n");
  else
    Text += "No candidate was clearly faster than the code without tuning.\n";
  for (size_t I = 0; I < Sites.size(); ++I) {
    const bool HasEntry = Found.Entries[I].has_value();
    Record["functions"].push_back({{"function", Sites[I].Where.Function},
                                   {"share", Sites[I].Share},
                                   {"changed", HasEntry}});
    Text += concat(HasEntry ? "  tuned  " : "  untuned  ",
                   quote(demangle(Sites[I].Where.Function)), "\n");
  }
  if (Faults)
    Text += concat(Faults, " candidates were WRONG; see above.\n");
  if (WasSaved)
    Text += concat("Wrote ", Options.Output,
                   ". Build with the flags of: optsched "
                   "flags --set ",
                   shellQuoted("TUNED_FILE=" + Options.Output), "\n");
  else
    Text += "Wrote nothing.\n";
  return publish(Options, Record, Text);
}

Status Tuning::run(const TunedFile &Earlier) {
  Result<std::vector<HotSite>> Hot = findHotSites(Bench, Options);
  if (!Hot)
    return Hot.failure();
  Sites = std::move(*Hot);
  if (Status Begun = findStartingPoints(Earlier); !Begun)
    return Begun;
  const Tuned Found = tune(
      Bench, {Sites, Options.Budget, std::random_device{}(), Options.IsPlacebo,
              [this](const Progress &Now) { showRound(Now); },
              [this](const Variant &Edits, const std::string &Fault) {
                showFault(Edits, Fault);
              }});
  const bool HasFailed = !Found.Ending && !Bench.isInterrupted();
  const Result<bool> Saved = Options.IsPlacebo ? false : save(Found);
  if (!Saved)
    return Saved.failure();
  std::cerr << Changes;
  if (HasFailed && !*Saved)
    return Found.Ending;
  Status Told = report(Found, *Saved);
  return HasFailed ? Found.Ending : Told;
}

Status runTune(const TimingOptions &Options) {
  const Result<TunedFile> Earlier = readTuned(Options.Output);
  if (!Earlier)
    return Earlier.failure();
  const std::string Target = std::filesystem::weakly_canonical(Options.Output);
  if (access(parentFolder(Target).c_str(), W_OK) != 0)
    return fail("cannot write ", Options.Output, ": ", systemError());
  ConfigSources Sources = Options.Sources;
  // Candidates come from requests alone, and the file may not exist yet.
  Sources.Assignments.emplace_back("TUNED_FILE=");
  const auto Bench = Workbench::open(Options, Sources);
  if (!Bench)
    return Bench.failure();
  Status Ended = Tuning(**Bench, Options).run(*Earlier);
  Status Restored = (*Bench)->restore();
  return Ended ? Restored : Ended;
}

} // namespace optsched

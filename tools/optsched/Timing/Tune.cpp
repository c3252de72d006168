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
  const auto ShareOf = [&](const std::string &Name) -> double {
    for (const std::string &Given : Options.Functions)
      if (isNamed(Name, Given))
        return 1;
    return Hot->contains(Name) ? Hot->at(Name) : 0;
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
  TunedFile entriesOf(const Variant &Edits, const Estimate &Gain) const;
  Status save(const Variant &Edits, const Estimate &Gain);
  Status takeBack(const TunedFile &Earlier);
  void showRound(const Progress &Now);
  void showFault(const Variant &Edits, const std::string &Fault);
  Status report(const Tuned &Found, bool WasSaved);

  Workbench &Bench;
  const TimingOptions &Options;
  std::vector<HotSite> Sites;
  /// What the file holds of this tuning.
  Variant LastSaved;
  std::vector<Progress> Rounds;
  double LastShown = 0;
  size_t Faults = 0;
};
} // namespace

TunedFile Tuning::entriesOf(const Variant &Edits, const Estimate &Gain) const {
  const auto Scaled = [](double Ratio) -> uint32_t {
    return std::lround(std::min(Ratio, 1000.0) * Measured::Unit);
  };
  TunedFile Entries;
  for (size_t I = 0; I < Sites.size(); ++I) {
    const Estimate Own = Edits[I].empty() ? Estimate() : Gain;
    Entries[Sites[I].Where] = {Edits[I],
                               {processorName(Options), Scaled(Own.ratio()),
                                Scaled(Own.lowRatio()),
                                Scaled(Own.highRatio())}};
  }
  return Entries;
}

/// Reads the file again, since another target may be tuned at the same time.
Status Tuning::save(const Variant &Edits, const Estimate &Gain) {
  Result<TunedFile> File = readTuned(Options.Output);
  if (!File)
    return File.failure();
  TunedFile New = entriesOf(Edits, Gain);
  // An entry that is no better than before keeps its text.
  for (const HotSite &Hot : Sites)
    if (const auto Old = File->find(Hot.Where);
        Old != File->end() && Old->second.Edits == Hot.Known &&
        New[Hot.Where].Edits == Hot.Known)
      New[Hot.Where] = Old->second;
  mergeEntries(*File, New);
  LastSaved = Edits;
  const std::string Text = formatTunedFile(*File);
  if (const auto Old = readFile(Options.Output, MaxConfigBytes);
      Old && *Old == Text)
    return {};
  return writeUsersFile(Options.Output, Text);
}

Status Tuning::takeBack(const TunedFile &Earlier) {
  Result<TunedFile> File = readTuned(Options.Output);
  if (!File)
    return File.failure();
  for (const HotSite &Hot : Sites) {
    File->erase(Hot.Where);
    if (const auto Old = Earlier.find(Hot.Where); Old != Earlier.end())
      File->insert(*Old);
  }
  return writeUsersFile(Options.Output, formatTunedFile(*File));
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
  std::cerr << (std::ranges::any_of(Edits, &Schedule::relinks)
                    ? "  It reassociates, which fast maths allows. No later "
                      "candidate will.\n"
                    : "  Unless the program has undefined behaviour, this is a "
                      "bug in OptSched or LLVM. Please report it.\n");
  Result<TemporaryFolder> Folder = TemporaryFolder::create();
  const std::string Path = Folder ? Folder->keep() + "/wrong.tuned" : "";
  if (Folder &&
      writeFileAtomically(Path, formatTunedFile(entriesOf(Edits, {}))))
    std::cerr << "  To reproduce it: optsched compare "
              << programArguments(Options,
                                  {"EFFORT=REPLAY", "TUNED_FILE=" + Path})
              << "\n";
}

Status Tuning::report(const Tuned &Found, bool WasSaved) {
  nlohmann::json Record = timingRecord(Options, "tune", Found.Gain);
  Record["candidates"] = Rounds.empty() ? 0 : Rounds.back().Candidates;
  Record["wrong_candidates"] = Faults;
  Record["interrupted"] = !Found.IsComplete;
  Record["seconds"] = Bench.seconds();
  Record["progress"] = nlohmann::json::array();
  for (const Progress &Step : Rounds)
    Record["progress"].push_back(
        {Step.Seconds, Step.Candidates, Step.Leading, Step.Confirmed});
  std::string Text = Found.IsComplete ? "" : "Interrupted.\n";
  if (Found.Gain)
    Text +=
        concat("Time against stock    ", describe(Found.Gain->AgainstStock),
               "\nStock against itself  ", describe(Found.Gain->Noise), "\n");
  else
    Text += "No candidate was clearly faster than stock.\n";
  for (size_t I = 0; I < Sites.size(); ++I) {
    const bool IsStock = Found.Winner[I].empty();
    Record["functions"].push_back({{"function", Sites[I].Where.Function},
                                   {"share", Sites[I].Share},
                                   {"changed", !IsStock}});
    Text += concat(IsStock ? "  stock  " : "  tuned  ",
                   quote(demangle(Sites[I].Where.Function)), "\n");
  }
  if (Faults)
    Text += concat(Faults, " candidates were WRONG; see above.\n");
  if (WasSaved)
    Text += concat("Wrote ", Options.Output,
                   ". Build with the flags of: optsched "
                   "flags --set ",
                   shellQuoted("TUNED_FILE=" + Options.Output), "\n");
  return publish(Options, Record, Text);
}

Status Tuning::run(const TunedFile &Earlier) {
  Result<std::vector<HotSite>> Hot = findHotSites(Bench, Options);
  if (!Hot)
    return Hot.failure();
  Sites = std::move(*Hot);
  for (HotSite &Own : Sites) {
    if (const auto It = Earlier.find(Own.Where); It != Earlier.end())
      Own.Known = It->second.Edits;
    const bool Replaces = std::ranges::any_of(Earlier, [&](const auto &Old) {
      return Old.first != Own.Where && Own.Where.supersedes(Old.first);
    });
    std::cerr << "Tuning " << quote(demangle(Own.Where.Function))
              << (Options.Functions.empty()
                      ? concat(", ", std::lround(Own.Share * 100),
                               "% of the time")
                      : "")
              << (Own.Known.empty() ? "" : ", from its entry")
              << (Replaces ? ", in place of a stale entry\n" : "\n");
  }
  const Result<Tuned> Found = tune(
      Bench, {Sites, Options.Budget, std::random_device{}(), Options.IsPlacebo,
              [this](const Progress &Now) { showRound(Now); },
              [this](const Variant &Edits, const Comparison &Gain) {
                // The last save reports a failure.
                if (Bench.isApart() && !Options.IsPlacebo)
                  std::ignore = save(Edits, Gain.AgainstStock);
              },
              [&](const Variant &Edits, const std::string &Fault) {
                showFault(Edits, Fault);
                if (const Status Undone =
                        Edits == LastSaved ? takeBack(Earlier) : Status();
                    !Undone)
                  std::cerr << "optsched: the tuned file still holds it: "
                            << Undone.message() << "\n";
              }});
  if (!Found)
    return Found.failure();
  const bool Saves = !Options.IsPlacebo && (Found->IsComplete || Found->Gain);
  if (Saves)
    if (Status Saved = save(Found->Winner,
                            Found->Gain.value_or(Comparison()).AgainstStock);
        !Saved)
      return Saved;
  return report(*Found, Saves);
}

Status runTune(const TimingOptions &Options) {
  const Result<TunedFile> Earlier = readTuned(Options.Output);
  if (!Earlier)
    return Earlier.failure();
  if (access(parentFolder(Options.Output).c_str(), W_OK) != 0)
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

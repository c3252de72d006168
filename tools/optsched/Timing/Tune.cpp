//===- Tune.cpp - optsched tune -------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Timing/HotSites.h"
#include "optsched/Support/Symbols.h"
#include "optsched/Support/Text.h"
#include "optsched/Tune/EntryUpdate.h"
#include "optsched/Tune/Tuner.h"
#include <filesystem>
#include <iostream>

namespace optsched {

static Result<TunedFile> readIfPresent(const std::string &Path) {
  return pathExists(Path) ? readTunedFile(Path) : TunedFile();
}

namespace {
/// One tuning, as the user sees it.
class Tuning {
public:
  Tuning(Workbench &Bench, const TimingOptions &Options)
      : Bench(Bench), Options(Options) {}

  Status run(const TunedFile &Earlier);

private:
  Result<double> budgetFor(double Needed);
  void chooseTrack();
  void showSites() const;
  Measured measuredAs(const Estimate &Time) const;
  Result<bool> save(const Tuned &Found, const KnownEntries &Known);
  void showRound(const Progress &Now);
  void showFault(const Variant &Edits, const std::string &Fault);
  Status report(const Tuned &Found, bool WasSaved);

  Workbench &Bench;
  const TimingOptions &Options;
  std::vector<HotSite> Sites;
  std::unique_ptr<Track> Slices;
  std::vector<Progress> Rounds;
  size_t Faults = 0;
};
} // namespace

/// \p Needed is the least that the rest takes.
Result<double> Tuning::budgetFor(double Needed) {
  // The first build counts only if it leaves enough time.
  if (Bench.seconds() + Needed > Options.Budget)
    Bench.Line.restartAt(Bench.seconds() -
                         std::exchange(Bench.FirstBuildSeconds, 0));
  const double Least = Bench.seconds() + Needed;
  if (Options.Budget == 0 || Least <= Options.Budget)
    return Options.Budget;
  if (!Options.HasOwnBudget)
    return 2 * Least;
  // With a margin, since the next try measures everything anew.
  return fail("--budget ", Options.Budget,
              " is too small; the least that will do is ",
              std::ceil(1.15 * Least), ", since a build takes ",
              std::round(10 * Bench.Cost.Build) / 10, " s and a run ",
              std::round(1000 * Bench.Cost.Run) / 1000, " s");
}

void Tuning::chooseTrack() {
  Result<std::unique_ptr<Track>> Opened = Options.TakesWholeRuns
                                              ? std::unique_ptr<Track>()
                                              : Bench.openSlices(Sites);
  if (Opened)
    Slices = std::move(*Opened);
  else
    std::cerr << "optsched: each candidate takes a build and whole runs, since "
              << Opened.message() << "\n";
  // Each function's proof then needs builds and runs of its own.
  const double ProofSeconds =
      2 * LayoutCount * Bench.Cost.Build + 4 * LeastRuns * Bench.Cost.Run;
  while (!Slices && Options.Functions.empty() && Options.Budget > 0 &&
         Sites.size() > 1 &&
         ProofSeconds * static_cast<double>(Sites.size()) >
             Options.Budget / 3) {
    std::cerr << "optsched: the budget leaves no time for "
              << quoteFunction(Sites.back().Where.Function) << "\n";
    Sites.pop_back();
  }
}

void Tuning::showSites() const {
  for (const HotSite &Hot : Sites)
    std::cerr << "Tuning " << quoteFunction(Hot.Where.Function)
              << (Options.Functions.empty()
                      ? concat(", ", std::lround(Hot.Share * 100),
                               "% of the time")
                      : "")
              << (!Hot.Known.empty() ? ", from its entry"
                  : Hot.Precursor    ? ", from the entry for its earlier code"
                                     : "")
              << "\n";
}

Measured Tuning::measuredAs(const Estimate &Time) const {
  const auto Scaled = [](double Ratio) -> uint32_t {
    return std::lround(std::min(Ratio, 1000.0) * Measured::Unit);
  };
  return {processorName(Options), Scaled(Time.ratio()), Scaled(Time.lowRatio()),
          Scaled(Time.highRatio())};
}

/// Returns whether the file has changed. Reads it again, since another target
/// may have been tuned meanwhile.
Result<bool> Tuning::save(const Tuned &Found, const KnownEntries &Known) {
  Result<TunedFile> File = readIfPresent(Options.Output);
  if (!File)
    return File.failure();
  const std::string Before = formatTunedFile(*File);
  EntryUpdate Update{
      *File, measuredAs(Found.Measured.value_or(Gain()).OverStock.Time)};
  for (size_t I = 0; I < Sites.size(); ++I) {
    Update.apply(Sites[I].Where, Known[I], Found.Rulings[I]);
    Update.sweep(Sites[I].Where, Sites, Options.Prunes);
  }
  const std::string After = formatTunedFile(*File);
  if (const Status Written =
          After == Before ? Status() : writeUsersFile(Options.Output, After);
      !Written)
    return Written.failure();
  std::cerr << Update.Changes;
  return After != Before;
}

void Tuning::showRound(const Progress &Now) {
  Bench.Line.setStanding(concat(Now.Candidates, " candidates, leading ",
                                percentChange(Now.Leading), ", confirmed ",
                                percentChange(Now.Confirmed)),
                         /*IsNews=*/Rounds.empty() ||
                             Rounds.back().Confirmed != Now.Confirmed);
  Rounds.push_back(Now);
}

void Tuning::showFault(const Variant &Edits, const std::string &Fault) {
  constexpr size_t MostReproducers = 5;
  std::cerr << "optsched: WRONG CANDIDATE, not kept: " << Fault << "\n";
  if (++Faults > MostReproducers)
    return;
  TunedFile Entries;
  for (size_t I = 0; I < Sites.size(); ++I)
    Entries.push_back({Sites[I].Where, Edits[I], measuredAs({})});
  if (std::ranges::equal(Edits, Sites,
                         [](const Schedule &Own, const HotSite &Hot) {
                           return Own.empty() || Own == Hot.Untuned;
                         }))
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
      ratiosOf(Found.Measured.value_or(Gain()).OverUntuned);
  Record["candidates"] = Rounds.empty() ? 0 : Rounds.back().Candidates;
  Record["in_slices"] = Slices != nullptr;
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
                   "\nAgainst no tuning     ", describe(Own->OverUntuned),
                   Own->IsSummed ? ", summed from slices" : "",
                   "\nStock against itself  ", describe(Own->OverStock.Noise),
                   "\n");
  else if (std::ranges::none_of(Found.Rulings, [](const Ruling &Each) {
             return Each.New.has_value();
           }))
    Text += "No candidate was clearly faster than the code without tuning.\n";
  for (size_t I = 0; I < Sites.size(); ++I) {
    const bool HasEntry =
        Found.Rulings[I].New || !Found.Rulings[I].Standing.empty();
    Record["functions"].push_back({{"function", Sites[I].Where.Function},
                                   {"share", Sites[I].Share},
                                   {"changed", HasEntry}});
    Text += concat(HasEntry ? "  tuned  " : "  untuned  ",
                   quoteFunction(Sites[I].Where.Function), "\n");
    if (Slices && Found.Rulings[I].New)
      Text += concat("    against no tuning, in slices: ",
                     describe(Found.Rulings[I].OverUntuned), "\n");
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
  if (Status Ran = Bench.warmUp(); !Ran)
    return Ran;
  // A hopeless budget is refused before any more runs.
  const Costs &Cost = Bench.Cost;
  if (Options.Budget < 3 * LeastRuns * Cost.Run)
    if (const auto Enough =
            budgetFor(5 * LeastRuns * Cost.Run + 4 * Cost.Build);
        !Enough)
      return Enough.failure();

  chooseTrack();
  std::vector<Site> Places(Sites.size());
  std::ranges::transform(Sites, Places.begin(), &HotSite::Where);
  WholeRuns Whole(Bench, std::move(Places), Options.IsPlacebo);
  Track &Trials = Slices ? *Slices : Whole;
  const double Began = Bench.seconds();
  const Result<KnownEntries> Known = findStartingPoints(Trials, Sites, Earlier);
  if (!Known)
    return Known.failure();
  TuningPlan Plan{Sites, 0, std::random_device{}(),
                  std::bind_front(&Tuning::showRound, this),
                  std::bind_front(&Tuning::showFault, this)};
  const double SearchSeconds = Bench.seconds() - Began;
  const Result<double> Budget =
      budgetFor(SearchSeconds + leastSeconds(Bench, Trials, Whole, Plan));
  if (!Budget)
    return Budget.failure();
  Plan.Budget = *Budget;
  Bench.Line.expectEndAt(Plan.Budget);
  showSites();

  const Tuned Found = tune(Bench, Trials, Whole, Plan);
  const bool HasFailed = !Found.Ending && !Bench.isInterrupted();
  const Result<bool> Saved = Options.IsPlacebo ? false : save(Found, *Known);
  if (!Saved)
    return Saved.failure();
  if (HasFailed && !*Saved)
    return Found.Ending;
  Status Told = report(Found, *Saved);
  return HasFailed ? Found.Ending : Told;
}

Status runTune(const TimingOptions &Options) {
  const Result<TunedFile> Earlier = readIfPresent(Options.Output);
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

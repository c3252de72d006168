//===- Compare.cpp - Is it faster with OptSched? --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Timing/Workbench.h"

namespace optsched {

namespace {
struct Baselines {
  Comparison OverStock;
  /// Only with a tuned file.
  std::optional<Comparison> OverUntuned;
};
} // namespace

static Result<Baselines> measureAll(Workbench &Bench, double Budget) {
  constexpr size_t MostRuns = 200;
  const auto Functions =
      Bench.survey([](const std::string &) { return true; }, {});
  if (!Functions)
    return Functions.failure();
  if (const Status Ran = Bench.warmUp(); !Ran)
    return Ran.failure();
  std::vector<Request> Requests{
      {.FollowsSettings = true, .Assignments = {"USE_OPT_SCHED=NO"}},
      {.FollowsSettings = true}};
  if (std::ranges::any_of(*Functions, &SiteReply::HasEntries))
    Requests.push_back(
        {.FollowsSettings = true, .Assignments = {"TUNED_FILE="}});
  const auto Count = static_cast<double>(Requests.size());
  const double RunSeconds =
      std::max(LeastRuns * (Count + 1) * Bench.Cost.Run, Budget / 4);
  const auto EndAfter = [&](double Seconds) {
    return std::max(Budget - Bench.Cost.Restore,
                    Bench.seconds() + Seconds + RunSeconds);
  };

  std::vector<std::vector<ProgramRef>> Layouts;
  double BuildSeconds = Count * Bench.Cost.Build;
  do {
    Bench.Line.expectEndAt(EndAfter(BuildSeconds) + Bench.Cost.Restore);
    const double Began = Bench.seconds();
    Layouts.emplace_back();
    for (const Result<ProgramRef> &Built : Bench.build(Requests)) {
      if (!Built)
        return Built.failure();
      Layouts.back().push_back(*Built);
    }
    BuildSeconds = Bench.seconds() - Began;
    for (Request &Own : Requests)
      ++Own.Layout;
  } while (Layouts.size() < LayoutCount &&
           (Bench.buildsCheaply() ||
            Bench.seconds() + BuildSeconds + RunSeconds + Bench.Cost.Restore <
                Budget));
  Bench.Line.expectEndAt(EndAfter(0) + Bench.Cost.Restore);
  const Result<Meeting> Held =
      compareFreshly(Bench, Layouts, EndAfter(0), MostRuns);
  if (!Held)
    return Held.failure();
  if (Held->Faulty)
    return fail("WRONG RESULT with OptSched: ", Held->Fault,
                "\nUnder -ffast-math, try --set REASSOCIATE=NO. Otherwise, "
                "please report it.");
  return Baselines{Held->compare(1, 0), Requests.size() > 2
                                            ? std::optional(Held->compare(1, 2))
                                            : std::nullopt};
}

static Status report(const TimingOptions &Options, const Baselines &Found) {
  const auto &[Stock, Untuned] = Found;
  nlohmann::json Record = timingRecord(Options, "compare", Stock);
  if (Untuned)
    Record["time_over_untuned"] = ratiosOf(Untuned->Time);
  return publish(
      Options, Record,
      concat(Stock.isFaster()   ? "Faster with OptSched"
             : Stock.isSlower() ? "Slower with OptSched"
                                : "No clear difference",
             "\nTime against stock    ", describe(Stock.Time),
             Untuned ? "\nAgainst no tuning     " + describe(Untuned->Time)
                     : "",
             "\nStock against itself  ", describe(Stock.Noise),
             "\nThe intervals are 99% ones, from ", Stock.Runs, " runs in ",
             Stock.Layouts, " of ", LayoutCount, " code layouts.\n"));
}

Status runCompare(const TimingOptions &Options) {
  const auto Bench = Workbench::open(Options, Options.Sources);
  if (!Bench)
    return Bench.failure();
  const Result<Baselines> Found = measureAll(**Bench, Options.Budget);
  Status Restored = (*Bench)->restore();
  if (!Found)
    return Found.failure();
  if (Status Told = report(Options, *Found); !Told)
    return Told;
  for (const auto &[Name, Own] :
       {std::pair("stock", std::optional(Found->OverStock)),
        {"the untuned code", Found->OverUntuned}})
    if (Options.FailsAbove && Own && Own->isSlower() &&
        Own->Time.ratio() > 1 + *Options.FailsAbove / 100)
      return fail("the time against ", Name, " is ", describe(Own->Time),
                  ", and --fail-if-slower is ", *Options.FailsAbove);
  return Restored;
}

} // namespace optsched

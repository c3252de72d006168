//===- Tuner.cpp - The search that the clock leads ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Tune/Tuner.h"
#include <numeric>

namespace optsched {

/// The parts of the budget for the two steps of the last confirmation.
constexpr double ProofShare = 0.03;
constexpr double ConclusionShare = 0.15;

namespace {
class Tuner {
public:
  Tuner(Subject &On, Track &Trials, WholeRuns &Whole, const TuningPlan &Plan);

  Status run();
  double secondsForFirstRound() const;
  /// For the last confirmation and what follows it.
  double secondsToEnd(double Budget) const;

  Subject &On;
  Track &Trials;
  WholeRuns &Whole;
  const TuningPlan &Plan;
  Confirmation Judge;

private:
  void onFault(const Variant &Edits, const std::string &Fault);
  std::vector<Individual> leaders() const;
  std::vector<Individual> strangers() const;
  std::vector<size_t> pickSites(size_t Count, double Seconds) const;
  Status searchThoroughly();
  Status runRound(std::span<const size_t> Sites, size_t Count, double Until);
  Status confirmIfDue(double SearchUntil);

  std::mt19937 Random;
  std::vector<Population> Populations;
  size_t Candidates = 0;
  std::optional<double> LastConfirmed;
  bool MayReassociate = true;
};
} // namespace

/// A track of slices has tried every layout, and the untuned code. So whole
/// programs get only those that are cheap.
static Finale afford(const Costs &Cost, double Budget) {
  Finale Afforded;
  while (Afforded.Layouts > 1 &&
         3 * Afforded.Layouts * Cost.Build > ConclusionShare * Budget)
    Afforded.Layouts /= 2;
  Afforded.HasUntuned =
      Budget == 0 || Cost.Build + LeastRuns * Cost.Run < Budget / 10;
  return Afforded;
}

Tuner::Tuner(Subject &On, Track &Trials, WholeRuns &Whole,
             const TuningPlan &Plan)
    : On(On), Trials(Trials), Whole(Whole), Plan(Plan),
      Judge(Plan.Sites, Trials, Whole,
            &Trials == &Whole ? Finale() : afford(On.Cost, Plan.Budget),
            std::bind_front(&Tuner::onFault, this)),
      Random(Plan.Seed) {
  Populations.reserve(Plan.Sites.size());
  for (size_t I = 0; I < Plan.Sites.size(); ++I)
    Populations.emplace_back(I, Plan.Sites[I], Trials.scaleOf(I));
}

void Tuner::onFault(const Variant &Edits, const std::string &Fault) {
  // Fast maths allows another rounding, but this user's checksum does not.
  MayReassociate &= std::ranges::none_of(Edits, &Schedule::relinks);
  Plan.OnFault(Edits, Fault);
  for (size_t I = 0; I < Edits.size(); ++I)
    if (!Edits[I].empty())
      Populations[I].drop(Edits[I]);
}

std::vector<Individual> Tuner::leaders() const {
  std::vector<Individual> Best;
  Best.reserve(Populations.size());
  for (const Population &Own : Populations)
    Best.push_back(Own.leader());
  return Best;
}

/// Leaders for which nothing has been built, as the last ones may be.
std::vector<Individual> Tuner::strangers() const {
  return {Populations.size(), Individual{{.Form = "unknown"}}};
}

/// Each function gets time in proportion to what it can still gain. One may
/// come several times.
std::vector<size_t> Tuner::pickSites(size_t Count, double Seconds) const {
  std::vector<size_t> Sites;
  const auto Due = [&](const Population &Own) {
    const auto Turns = std::ranges::count(Sites, &Own - Populations.data()) + 1;
    return Own.promise() /
           (Own.SecondsSpent +
            Seconds * static_cast<double>(Turns) / static_cast<double>(Count));
  };
  while (Sites.size() < Count) {
    const auto Next = std::ranges::max_element(Populations, {}, Due);
    if (Next->promise() == 0)
      break;
    Sites.push_back(Next - Populations.begin());
  }
  return Sites;
}

/// That gives a good parent, but may take too long for a large function.
Status Tuner::searchThoroughly() {
  const double Seconds = Plan.Budget > 0 ? Plan.Budget / 20 : INFINITY;
  if (&Trials == &Whole && Seconds < 2 * On.Cost.Build)
    return {};
  std::vector<Task> Tasks;
  Tasks.reserve(Plan.Sites.size());
  for (const HotSite &Hot : Plan.Sites)
    Tasks.push_back(
        {Hot.Where, {}, {.Count = 1, .HasOrdinary = true, .IsThorough = true}});
  auto Replies = Trials.ask(Tasks, On.seconds() + Seconds);
  if (!Replies)
    return Replies.failure();
  for (size_t I = 0; I < Tasks.size(); ++I)
    if (std::optional<SiteReply> &Reply = (*Replies)[I])
      Candidates += Populations[I].adopt(std::move(Reply->Offspring));
  return {};
}

Status Tuner::runRound(std::span<const size_t> Sites, size_t Count,
                       double Until) {
  const double Began = On.seconds();
  std::vector<Task> Tasks;
  for (const size_t I : Sites) {
    Tasks.push_back(Populations[I].nextTask(
        std::max<size_t>(Count / Sites.size(), 1), Random));
    Tasks.back().Wanted.MayReassociate = MayReassociate;
  }
  auto Replies = Trials.ask(Tasks, Until);
  if (!Replies)
    return Replies.failure();
  for (size_t I = 0; I < Sites.size(); ++I)
    if (std::optional<SiteReply> &Reply = (*Replies)[I])
      Candidates += Populations[Sites[I]].adopt(std::move(Reply->Offspring));

  std::vector<Heat> Heats;
  for (const Population &Own : Populations)
    if (Own.hasNewcomers() || Own.SecondsSpent == 0)
      Heats.push_back(Own.heat());
  const auto Ranked = Trials.rank(Heats, Until);
  if (!Ranked)
    return Ranked.failure();
  for (size_t I = 0; I < Heats.size(); ++I) {
    const auto &[Site, Versions, Seeded] = Heats[I];
    Populations[Site].record(Heats[I], (*Ranked)[I]);
    for (size_t Place = 0; Place < Versions.size(); ++Place)
      if (const std::string &Fault = (*Ranked)[I][Place].Fault;
          !Fault.empty()) {
        Variant Edits(Populations.size());
        Edits[Site] = Versions[Place];
        Judge.reject(Edits, Fault);
      }
  }
  for (const size_t I : Sites)
    Populations[I].SecondsSpent +=
        (On.seconds() - Began) / static_cast<double>(Sites.size());
  return {};
}

double Tuner::secondsToEnd(double Budget) const {
  const std::vector<Individual> Last = strangers();
  const double Least = Judge.secondsToConclude(Last, LeastRuns);
  return std::max(Judge.secondsToProve(Last), ProofShare * Budget) +
         std::clamp(Judge.secondsToConclude(Last, 0) + ConclusionShare * Budget,
                    Least, Judge.secondsToConclude(Last, Whole.mostRuns())) +
         On.Cost.Restore;
}

double Tuner::secondsForFirstRound() const {
  // It takes one layout, and fewer runs.
  return Judge.secondsToProve(strangers()) / 2;
}

/// What is confirmed survives an interruption. It may take an eighth of the
/// time.
Status Tuner::confirmIfDue(double SearchUntil) {
  const double Now = On.seconds();
  const std::vector<Individual> Best = leaders();
  const double Proof = std::max(Judge.secondsToProve(Best), Plan.Budget / 200);
  const double Needed = Proof + Judge.secondsToConclude(Best, 2 * LeastRuns);
  if (Now + 3 * Needed > SearchUntil ||
      8 * Needed > (LastConfirmed ? Now - *LastConfirmed : Plan.Budget))
    return {};
  Status Confirmed =
      Judge.run(Best, Now + Proof, Now + Needed, /*IsLast=*/false);
  for (size_t I = 0; I < Populations.size(); ++I)
    if (const std::optional<Individual> &Proven = Judge.Rulings[I].New)
      Populations[I].keep(*Proven);
  LastConfirmed = On.seconds();
  return Confirmed;
}

Status Tuner::run() {
  const auto SearchEnd = [&] {
    return Plan.Budget - secondsToEnd(Plan.Budget);
  };
  if (Status Searched = searchThoroughly(); !Searched)
    return Searched;
  std::vector<size_t> Sites(Populations.size());
  std::iota(Sites.begin(), Sites.end(), 0);
  size_t Count = Sites.size();
  while (!Sites.empty()) {
    const double Began = On.seconds();
    // The races come last.
    const double Until =
        Plan.Budget > 0 ? std::lerp(Began, SearchEnd(), 0.8) : INFINITY;
    if (Status Ran = runRound(Sites, Count, Until); !Ran)
      return Ran;
    const double Took = std::max(On.seconds() - Began, 1e-6);
    if (Status Confirmed = confirmIfDue(SearchEnd()); !Confirmed)
      return Confirmed;
    double Saved = 0;
    for (const Population &Own : Populations)
      Saved += Own.gain();
    Plan.OnRound({On.seconds(), Candidates, 1 - Saved,
                  Judge.Measured ? Judge.Measured->OverStock.Time.ratio() : 1});

    // A round's fixed costs count as a few candidates more.
    constexpr double Overhead = 3;
    const double Each = Took / (static_cast<double>(Count) + Overhead);
    const double Left = SearchEnd() - On.seconds();
    const double Seconds =
        std::min(Left, std::max({Plan.Budget / 20, 6 * On.Cost.Run, 8 * Each}));
    if (Seconds / Each < 1 + Overhead || Seconds < On.Cost.Run)
      break;
    Count = std::min(static_cast<size_t>(Seconds / Each - Overhead),
                     Trials.candidatesPerRound());
    Sites = pickSites(std::min(Trials.tasksPerRound(), Count), Seconds);
  }
  const std::vector<Individual> Best = leaders();
  return Judge.run(Best,
                   On.seconds() + std::max(Judge.secondsToProve(Best),
                                           ProofShare * Plan.Budget),
                   Plan.Budget - On.Cost.Restore, /*IsLast=*/true);
}

Tuned tune(Subject &On, Track &Trials, WholeRuns &Whole,
           const TuningPlan &Plan) {
  Tuner Search(On, Trials, Whole, Plan);
  Status Ending = Search.run();
  return {Search.Judge.Rulings, Search.Judge.Measured, std::move(Ending)};
}

double leastSeconds(Subject &On, Track &Trials, WholeRuns &Whole,
                    const TuningPlan &Plan) {
  TuningPlan Least = Plan;
  Least.Budget = std::numeric_limits<double>::min();
  const Tuner Search(On, Trials, Whole, Least);
  return Search.secondsForFirstRound() + Search.secondsToEnd(0);
}

} // namespace optsched

//===- Tuner.cpp - Letting the clock choose -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Tune/Tuner.h"
#include "optsched/Support/Archive.h"
#include "optsched/Support/Hash.h"

#include <numeric>
#include <random>

namespace optsched {

constexpr size_t LeaderCount = 3;
constexpr uint32_t MostOffspring = 20;
/// A function is left alone after so many rounds with no new candidate.
constexpr unsigned BarrenRounds = 4;

namespace {
struct Contender {
  /// One for each site.
  std::vector<Specimen> Parts;
  std::array<ProgramRef, LayoutCount> Programs;
  /// Its changes from stock in the races of this round.
  std::vector<double> Changes;
  bool IsFaulty = false;

  Variant variant() const {
    Variant Edits;
    for (const Specimen &Part : Parts)
      Edits.push_back(Part.Edits);
    return Edits;
  }
  double change() const { return Changes.empty() ? 0 : trimmedMean(Changes); }
};
using Entrant = std::shared_ptr<Contender>;
using Entrants = std::vector<Entrant>;

class Tuner {
public:
  Tuner(Subject &On, const TuningPlan &Plan);
  Status run();
  Tuned result(bool IsComplete) const {
    return {Champion->variant(), Gain, IsComplete};
  }

private:
  Entrant enter(std::vector<Specimen> Parts);
  Request requestFor(const Contender &C, uint32_t Layout) const;
  void disqualify(Contender &C, const std::string &Fault);
  Status build(const Entrants &Field, uint32_t Layout);
  std::optional<size_t> pickSite();
  Result<Entrants> propose(const std::vector<size_t> &Sites, uint32_t Count);
  Status runHeat(const Entrants &Field, uint32_t Layout);
  Status narrow(Entrants Field);
  Result<std::vector<Comparison>> meet(Entrants &Field, double Seconds);
  Status confirm();
  Status conclude();
  /// In every layout. Runs get as long, lest a real gain be lost in the noise.
  double secondsToBuild() const { return LayoutCount * BuildSeconds; }
  double secondsToMeet() const;

  Subject &On;
  const TuningPlan &Plan;
  std::mt19937 Random;
  std::set<uint64_t> Seen;
  Entrant Stock;
  Entrant Start;
  Entrant Champion;
  std::optional<Comparison> Gain;
  /// Best first.
  Entrants Leaders;
  /// For each site.
  std::vector<double> SecondsSpent;
  std::vector<unsigned> Barren;
  uint32_t Round = 0;
  bool MayReassociate = true;
  /// The latest costs of one build, and of one program in one race.
  double BuildSeconds = 0;
  double LapSeconds = 0;
};
} // namespace

Tuner::Tuner(Subject &On, const TuningPlan &Plan)
    : On(On), Plan(Plan), Random(Plan.Seed), SecondsSpent(Plan.Sites.size()),
      Barren(Plan.Sites.size()) {
  std::vector<Specimen> Known;
  Known.reserve(Plan.Sites.size());
  for (const HotSite &Hot : Plan.Sites)
    Known.push_back({Hot.Known});
  Stock = enter(std::vector<Specimen>(Known.size()));
  const Entrant Earlier = enter(Known);
  Champion = Start = Earlier ? Earlier : Stock;
  Leaders = {Start};
}

/// Null if the same edits were entered before.
Entrant Tuner::enter(std::vector<Specimen> Parts) {
  const auto C = std::make_shared<Contender>(Contender{std::move(Parts)});
  return Seen.insert(hash64(serialize(C->variant()))).second ? C : nullptr;
}

Request Tuner::requestFor(const Contender &C, uint32_t Layout) const {
  Request Wanted{.Layout = Layout};
  for (size_t I = 0; I < C.Parts.size(); ++I)
    Wanted.Tasks.push_back(
        {Plan.Sites[I].Where, Plan.IsPlacebo ? Schedule() : C.Parts[I].Edits});
  return Wanted;
}

void Tuner::disqualify(Contender &C, const std::string &Fault) {
  C.IsFaulty = true;
  const Variant Edits = C.variant();
  // Fast maths allows another rounding, but this user's checksum does not.
  MayReassociate &= std::ranges::none_of(Edits, &Schedule::relinks);
  Plan.OnFault(Edits, Fault);
  std::erase_if(Leaders, [](const Entrant &E) { return E->IsFaulty; });
  if (Leaders.empty())
    Leaders = {Stock};
  if (Start->IsFaulty)
    Start = Stock;
  if (Champion->IsFaulty) {
    Champion = Start;
    Gain.reset();
  }
}

Status Tuner::build(const Entrants &Field, uint32_t Layout) {
  Entrants Missing;
  std::vector<Request> Requests;
  for (const Entrant &C : Field)
    if (!C->Programs[Layout] && !C->IsFaulty) {
      Missing.push_back(C);
      Requests.push_back(requestFor(*C, Layout));
    }
  if (Missing.empty())
    return {};
  const double Began = On.seconds();
  const std::vector<Result<ProgramRef>> Built = On.build(Requests);
  BuildSeconds = (On.seconds() - Began) / static_cast<double>(Built.size());
  for (size_t I = 0; I < Built.size(); ++I) {
    if (Built[I])
      Missing[I]->Programs[Layout] = *Built[I];
    else if (Missing[I] == Stock || On.isInterrupted())
      return Built[I].failure();
    else if (Missing[I] == Start)
      return fail("the tuned file's entries cannot be built: ",
                  Built[I].message());
    else
      disqualify(*Missing[I], Built[I].message());
  }
  return {};
}

/// Each gets time in proportion to its share.
std::optional<size_t> Tuner::pickSite() {
  std::optional<size_t> Best;
  const auto Due = [&](size_t I) {
    return Plan.Sites[I].Share / (SecondsSpent[I] + Plan.Budget / 50);
  };
  for (size_t I = 0; I < Plan.Sites.size(); ++I)
    if (Barren[I] < BarrenRounds && (!Best || Due(I) > Due(*Best)))
      Best = I;
  return Best;
}

/// Offspring of each site are joined to the best leader, and so is stock's
/// code. In the first round, the ordinary choices also enter together.
Result<Entrants> Tuner::propose(const std::vector<size_t> &Sites,
                                uint32_t Count) {
  const std::vector<Specimen> Base = Leaders.front()->Parts;
  Request Wanted = requestFor(*Stock, 0);
  for (const size_t I : Sites) {
    Brood &Own = Wanted.Tasks[I].Wanted;
    Own = {Count, static_cast<uint32_t>(Random()), !Round, MayReassociate};
    for (const Entrant &Leader : Leaders)
      Own.Parents.push_back(Leader->Parts[I]);
  }
  const Result<std::vector<SiteReply>> Replies = On.ask(Wanted);
  if (!Replies)
    return Replies.failure();
  Entrants Field;
  std::vector<Specimen> Ordinary = Base;
  for (const size_t I : Sites) {
    const auto Reply =
        std::ranges::find(*Replies, Plan.Sites[I].Where, &SiteReply::Where);
    if (Reply == Replies->end())
      return fail("the code of ", Plan.Sites[I].Where.Function,
                  " changed while it was being tuned");
    std::vector<Specimen> Offspring = Reply->Offspring;
    Offspring.emplace_back();
    Ordinary[I] = Offspring.front();
    ++Barren[I];
    for (Specimen &Child : Offspring) {
      std::vector<Specimen> Parts = Base;
      Parts[I] = std::move(Child);
      if (const Entrant C = enter(std::move(Parts))) {
        Field.push_back(C);
        Barren[I] = 0;
      }
    }
  }
  if (const Entrant C = enter(std::move(Ordinary)))
    Field.push_back(C);
  return Field;
}

Status Tuner::runHeat(const Entrants &Field, uint32_t Layout) {
  Entrants Running{Stock};
  std::ranges::copy_if(
      Field, std::back_inserter(Running),
      [&](const Entrant &C) { return C != Stock && !C->IsFaulty; });
  if (Status Built = build(Running, Layout); !Built)
    return Built;
  std::erase_if(Running, [](const Entrant &C) { return C->IsFaulty; });
  std::vector<ProgramRef> Programs;
  for (const Entrant &C : Running)
    Programs.push_back(C->Programs[Layout]);
  const double Began = On.seconds();
  const Result<std::vector<Lap>> Laps = On.race(Programs);
  if (!Laps)
    return Laps.failure();
  LapSeconds = (On.seconds() - Began) / static_cast<double>(Programs.size());
  for (size_t I = 1; I < Running.size(); ++I)
    if (const Lap &Own = (*Laps)[I]; Own.Fault.empty())
      Running[I]->Changes.push_back(Own.LogTime - Laps->front().LogTime);
    else
      disqualify(*Running[I], Own.Fault);
  return {};
}

/// Halves the field until only leaders are left. The last few also meet in a
/// second layout, so that none leads by its alignment alone.
Status Tuner::narrow(Entrants Field) {
  Field.insert(Field.end(), Leaders.begin(), Leaders.end());
  std::erase(Field, Stock);
  for (const Entrant &C : Field)
    C->Changes.clear();
  for (size_t Stage = 0; !Field.empty(); ++Stage) {
    const bool IsLast = Field.size() <= LeaderCount + 2;
    const bool IsCheap = LapSeconds * 200 < Plan.Budget / 10;
    const size_t Heats = IsLast ? 2 + 2 * IsCheap : 1 + (Stage && IsCheap);
    for (size_t Heat = 0; Heat < Heats; ++Heat)
      if (Status Ran =
              runHeat(Field, (Round + (IsLast && IsCheap && Heat ? 1 : 0)) %
                                 LayoutCount);
          !Ran)
        return Ran;
    std::erase_if(Field, [](const Entrant &C) { return C->IsFaulty; });
    std::ranges::sort(Field, {}, &Contender::change);
    if (IsLast)
      break;
    if (Field.size() > LeaderCount + 2)
      Field.resize(std::max((Field.size() + 1) / 2, LeaderCount + 2));
  }
  Field.push_back(Stock);
  std::ranges::sort(Field, {}, &Contender::change);
  Field.resize(std::min(Field.size(), LeaderCount));
  Leaders = std::move(Field);
  return {};
}

/// Times \p Field against stock in every layout. Takes the faulty out of it,
/// and returns a result for each that is left.
Result<std::vector<Comparison>> Tuner::meet(Entrants &Field, double Seconds) {
  constexpr size_t MostRuns = 64;
  while (true) {
    Entrants All{Stock};
    All.insert(All.end(), Field.begin(), Field.end());
    for (uint32_t Layout = 0; Layout < LayoutCount; ++Layout)
      if (const Status Built = build(All, Layout); !Built)
        return Built.failure();
    if (std::erase_if(Field, [](const Entrant &C) { return C->IsFaulty; }))
      continue;
    if (Field.empty())
      return std::vector<Comparison>();
    std::array<std::vector<ProgramRef>, LayoutCount> Layouts;
    for (uint32_t Layout = 0; Layout < LayoutCount; ++Layout)
      for (const Entrant &C : All)
        Layouts[Layout].push_back(C->Programs[Layout]);
    const Result<Meeting> Held = compareFreshly(
        On, Layouts, On.seconds() + std::max(Seconds, secondsToBuild()),
        MostRuns);
    if (!Held)
      return Held.failure();
    if (!Held->Results.empty())
      return Held->Results;
    for (size_t I = 0; I < Field.size(); ++I)
      if (!Held->Faults[I].empty())
        disqualify(*Field[I], Held->Faults[I]);
  }
}

static void addOnce(Entrants &Field, const Entrant &C, const Entrant &Stock) {
  if (C != Stock && !std::ranges::count(Field, C))
    Field.push_back(C);
}

Status Tuner::confirm() {
  if (Leaders.front() == Champion || Leaders.front()->change() > -LeastChange)
    return {};
  Entrants Field;
  for (const Entrant &C : {Champion, Leaders.front()})
    addOnce(Field, C, Stock);
  const auto Results = meet(Field, Plan.Budget / 80);
  if (!Results)
    return Results.failure();
  for (size_t I = 0; I < Field.size(); ++I) {
    const Comparison &Own = (*Results)[I];
    if (Field[I] == Champion || !Own.isFasterAnywhere() ||
        (I && Own.AgainstStock.Change >= Results->front().AgainstStock.Change))
      continue;
    Champion = Field[I];
    Gain = Own;
    Plan.OnConfirmed(Champion->variant(), Own);
  }
  // One that was only lucky must not push the champion out for good.
  if (!std::ranges::count(Leaders, Champion))
    Leaders.back() = Champion;
  return {};
}

/// No choice is made among these runs but between the champion and where it
/// started, so they carry no luck of the search.
Status Tuner::conclude() {
  Entrants Field;
  for (const Entrant &C : {Start, Champion})
    addOnce(Field, C, Stock);
  const auto Results =
      meet(Field, std::max(Plan.Budget - On.seconds(), Plan.Budget / 25));
  if (!Results)
    return Results.failure();
  Champion = Stock;
  Gain.reset();
  for (size_t I = 0; I < Field.size(); ++I) {
    const Comparison &Own = (*Results)[I];
    // What an earlier tuning proved stays until the clock speaks against it.
    if ((Field[I] == Start ? !Own.isSlower() : Own.isFasterAnywhere()) &&
        (!Gain || Own.AgainstStock.Change < Gain->AgainstStock.Change)) {
      Champion = Field[I];
      Gain = Own;
    }
  }
  return {};
}

double Tuner::secondsToMeet() const {
  return secondsToBuild() +
         std::max(secondsToBuild(), 4 * LeastRuns * LapSeconds);
}

Status Tuner::run() {
  std::vector<size_t> All(Plan.Sites.size());
  std::iota(All.begin(), All.end(), 0);
  // What a candidate costs, with its share of the search and of the races.
  double Cost = 0;
  double LastConfirmed = 0;
  for (std::optional<size_t> Next = 0; Next; Next = pickSite()) {
    const double Began = On.seconds();
    const double Left =
        Plan.Budget * 0.95 - Began - 2 * secondsToMeet() - LeaderCount * Cost;
    if (Round && Left < 2 * Cost)
      break;
    const auto Count = static_cast<uint32_t>(
        Round ? std::clamp<double>(std::min(Left, Plan.Budget / 10) / Cost, 2,
                                   MostOffspring)
              : 1);
    const Result<Entrants> Field =
        propose(Round ? std::vector{*Next} : All, Count);
    if (!Field)
      return Field.failure();
    if (Status Raced = Field->empty() && Round ? Status() : narrow(*Field);
        !Raced)
      return Raced;
    const double Took = On.seconds() - Began;
    SecondsSpent[*Next] += Round ? Took : 0;
    Cost = Round ? Took / (Count + LeaderCount) : BuildSeconds + 4 * LapSeconds;
    Cost = std::max(Cost, 1e-6);
    if (!Round++ || On.seconds() - LastConfirmed > 8 * secondsToMeet()) {
      if (Status Confirmed = confirm(); !Confirmed)
        return Confirmed;
      LastConfirmed = On.seconds();
    }
    Plan.OnRound({On.seconds(), Seen.size() - 1,
                  std::exp(Leaders.front()->change()),
                  Gain ? Gain->AgainstStock.ratio() : 1});
  }
  if (Status Confirmed = confirm(); !Confirmed)
    return Confirmed;
  return conclude();
}

Result<Tuned> tune(Subject &On, const TuningPlan &Plan) {
  Tuner Search(On, Plan);
  const Status Ended = Search.run();
  if (!Ended && !On.isInterrupted())
    return Ended.failure();
  return Search.result(static_cast<bool>(Ended));
}

} // namespace optsched

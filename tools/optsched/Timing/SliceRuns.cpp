//===- SliceRuns.cpp - Candidates inside the user's own workload ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Timing/SliceRuns.h"
#include "optsched/Support/Archive.h"
#include "optsched/Support/Cores.h"
#include "optsched/Support/Hash.h"
#include "optsched/Support/Symbols.h"
#include "optsched/Support/Text.h"
#include "optsched/Tune/Slices.h"
#include <iostream>
#include <numeric>

namespace optsched {

namespace {
struct TimedSite {
  Site Where;
  SliceTimer Timer;
  /// By the digest of their edits.
  std::map<uint64_t, std::shared_ptr<ScratchFile>> Objects;
};

/// A version in a race.
struct Entrant {
  size_t Heat = 0;
  size_t Version = 0;
  std::string Object;
  bool Relinks = false;
};

class SliceRuns : public Track {
public:
  SliceRuns(Workbench &Bench, GeneratorPool &Generators, bool IsPlacebo,
            WorkloadRun Run)
      : Bench(Bench), Generators(Generators), IsPlacebo(IsPlacebo),
        Run(std::move(Run)) {}

  Result<std::vector<std::optional<SiteReply>>> ask(std::span<const Task> Tasks,
                                                    double Until) override;
  Result<std::vector<std::vector<Lap>>> rank(std::span<const Heat> Heats,
                                             double Latest) override;
  Result<std::vector<Meeting>> meet(std::span<const Heat> Heats,
                                    double Until) override;
  double secondsToMeet(std::span<const Heat> Heats) const override;
  size_t tasksPerRound() const override {
    return std::max<size_t>(usableCores(), (Sites.size() + 1) / 2 * 2);
  }
  size_t candidatesPerRound() const override { return 40 * tasksPerRound(); }
  double scaleOf(size_t Site) const override {
    return std::min(Sites[Site].Timer.secondsInSlices() / Run.Seconds, 1.0);
  }

  /// Times stock's version of each site.
  Status calibrate();

  std::vector<TimedSite> Sites;

private:
  using Laps = std::vector<std::vector<Lap>>;

  std::vector<Entrant> generate(std::span<const Heat> Heats, Laps &Outcome,
                                double Until = INFINITY);
  Status runOnce(std::span<const Heat> Heats, std::span<const Entrant> Field,
                 bool IsTimed);
  std::optional<Entrant> findCulprit(std::span<const Heat> Heats,
                                     std::span<const Entrant> Field);
  Status race(std::span<const Heat> Heats, std::vector<Entrant> &Field,
              Laps &Outcome, const std::function<bool(size_t Runs)> &IsDone);
  Status rankOnce(std::span<const Heat> Heats, std::vector<Entrant> &Field,
                  Laps &Outcome, double Until);

  Workbench &Bench;
  GeneratorPool &Generators;
  const bool IsPlacebo;
  const WorkloadRun Run;
  std::mt19937 Random{std::random_device{}()};
};
} // namespace

Result<std::vector<std::optional<SiteReply>>>
SliceRuns::ask(std::span<const Task> Tasks, double Until) {
  Bench.Line.setActivity("searching");
  std::vector<std::optional<SiteReply>> Answers;
  for (Result<Generated> &Made : Generators.run(Tasks, Until)) {
    if (!Made && (Bench.seconds() < Until || Bench.isInterrupted()))
      return Made.failure();
    Answers.push_back(Made ? std::optional(std::move(Made->Reply))
                           : std::nullopt);
  }
  return Answers;
}

static uint64_t digestOf(const Schedule &Edits) {
  return hash64(serialize(Edits));
}

/// Returns those that were built in time. One that cannot be gets its fault.
std::vector<Entrant> SliceRuns::generate(std::span<const Heat> Heats,
                                         Laps &Outcome, double Until) {
  Bench.Line.setActivity("generating code");
  std::vector<Task> Tasks;
  std::vector<std::pair<size_t, size_t>> Missing;
  const auto ObjectOf = [&](size_t H, size_t V) -> auto & {
    return Sites[Heats[H].Site].Objects[digestOf(Heats[H].Versions[V])];
  };
  for (size_t H = 0; H < Heats.size(); ++H) {
    Outcome.emplace_back(Heats[H].Versions.size(), Lap{INFINITY});
    for (size_t V = 0; V < Heats[H].Versions.size(); ++V)
      if (!ObjectOf(H, V)) {
        Tasks.push_back({Sites[Heats[H].Site].Where,
                         IsPlacebo ? Schedule() : Heats[H].Versions[V]});
        Missing.emplace_back(H, V);
      }
  }
  const std::vector<Result<Generated>> Made = Generators.run(Tasks, Until);
  for (size_t I = 0; I < Made.size(); ++I) {
    const auto [H, V] = Missing[I];
    const Status Built =
        Made[I] ? checkAccepted({Made[I]->Reply}) : Made[I].failure();
    if (Built)
      ObjectOf(H, V) = Made[I]->Object;
    else if (Made[I] || Bench.seconds() < Until)
      Outcome[H][V].Fault = Built.message();
  }
  std::vector<Entrant> Field;
  for (size_t H = 0; H < Heats.size(); ++H)
    for (size_t V = 0; V < Heats[H].Versions.size(); ++V)
      if (ObjectOf(H, V))
        Field.push_back(
            {H, V, ObjectOf(H, V)->Path, Heats[H].Versions[V].relinks()});
  return Field;
}

static std::vector<std::string> objectsOf(std::span<const Entrant> Field,
                                          size_t Heat) {
  std::vector<std::string> Objects;
  for (const Entrant &Own : Field)
    if (Own.Heat == Heat)
      Objects.push_back(Own.Object);
  return Objects;
}

template <typename T>
static std::string_view bytesOf(std::span<const T> Items) {
  return {reinterpret_cast<const char *>(Items.data()), Items.size_bytes()};
}

/// The slices that a run has taken.
static Result<std::vector<Slice>> readCard(const std::string &Path) {
  const Result<std::string> Bytes = readFile(Path, SIZE_MAX);
  if (!Bytes)
    return Bytes.failure();
  SlicePlan Played{};
  Bytes->copy(reinterpret_cast<char *>(&Played), sizeof(SlicePlan));
  std::vector<Slice> Slices(
      std::min<size_t>(Played.SlicesTaken, Bytes->size() / sizeof(Slice) - 1));
  Bytes->copy(reinterpret_cast<char *>(Slices.data()),
              Slices.size() * sizeof(Slice), sizeof(SlicePlan));
  return Slices;
}

/// A site that has no entrant runs as it was built.
Status SliceRuns::runOnce(std::span<const Heat> Heats,
                          std::span<const Entrant> Field, bool IsTimed) {
  std::map<size_t, ScratchFile> Cards;
  for (size_t H = 0; H < Heats.size(); ++H) {
    const TimedSite &Own = Sites[Heats[H].Site];
    const std::vector<std::string> Objects = objectsOf(Field, H);
    if (Objects.empty())
      continue;
    SliceTimer Timer = Own.Timer;
    if (!IsTimed)
      Timer.beginRace(Objects.size());
    const std::string Start = Generators.pathOf(Own.Where);
    Cards.emplace(Heats[H].Site, Start + CARD_SUFFIX);
    for (const auto &[Suffix, Bytes] :
         {std::pair(OBJECTS_SUFFIX, join(Objects, std::string(1, '\0'))),
          {CARD_SUFFIX, concat(bytesOf<SlicePlan>({&Timer.card(), 1}),
                               bytesOf<Slice>(Timer.deal(Random)))}})
      if (Status Written =
              writeFileAtomically(Start + Suffix, Bytes, FileKind::Dump);
          !Written)
        return Written;
  }
  if (Status Ran = Run.Start(VERSIONS_VARIABLE "=" + Generators.folder());
      !Ran || !IsTimed)
    return Ran;
  for (const auto &[Site, File] : Cards) {
    const Result<std::vector<Slice>> Slices = readCard(File.Path);
    if (!Slices)
      return Slices.failure();
    Sites[Site].Timer.read(*Slices);
  }
  return {};
}

/// By halving. Nothing if none fails again and again by itself.
std::optional<Entrant> SliceRuns::findCulprit(std::span<const Heat> Heats,
                                              std::span<const Entrant> Field) {
  std::vector<Entrant> Others;
  std::ranges::copy_if(Field, std::back_inserter(Others), &Entrant::Version);
  const auto Fails = [&](std::span<const Entrant> Few) {
    return !runOnce(Heats, Few, /*IsTimed=*/false) && !Bench.isInterrupted();
  };
  std::span<const Entrant> Suspects = Others;
  while (Suspects.size() > 1) {
    const size_t Half = Suspects.size() / 2;
    Suspects = Fails(Suspects.first(Half)) ? Suspects.first(Half)
                                           : Suspects.subspan(Half);
  }
  if (!Suspects.empty() && Fails(Suspects) && !Fails({}) && Fails(Suspects))
    return Suspects.front();
  return std::nullopt;
}

/// A wrong version gets its fault in \p Outcome, and the race starts anew.
Status SliceRuns::race(std::span<const Heat> Heats, std::vector<Entrant> &Field,
                       Laps &Outcome,
                       const std::function<bool(size_t Runs)> &IsDone) {
  constexpr unsigned Patience = 6;
  for (size_t H = 0; H < Heats.size(); ++H)
    Sites[Heats[H].Site].Timer.beginRace(objectsOf(Field, H).size());
  unsigned Failures = 0;
  for (size_t Runs = 0; !IsDone(Runs);) {
    const Status Ran = runOnce(Heats, Field, /*IsTimed=*/true);
    if (Bench.isInterrupted())
      return fail("interrupted");
    Runs += static_cast<bool>(Ran);
    Failures = Ran ? 0 : Failures + 1;
    if (Failures == Patience)
      return fail("with many versions in one program, ", Ran.message(),
                  "; try --whole-runs");
    // A benchmark may fail once for reasons of its own.
    const std::optional<Entrant> Culprit =
        Failures > 1 ? findCulprit(Heats, Field) : std::nullopt;
    if (!Culprit)
      continue;
    Outcome[Culprit->Heat][Culprit->Version].Fault = Ran.message();
    std::erase_if(Field, [&](const Entrant &Own) {
      return Own.Object == Culprit->Object || (Own.Relinks && Culprit->Relinks);
    });
    return race(Heats, Field, Outcome, IsDone);
  }
  return {};
}

/// A function that the workload has ceased to call must not hold up the rest.
constexpr size_t MostRunsInRace = 100;

/// Those that are not in \p Field drop out.
Status SliceRuns::rankOnce(std::span<const Heat> Heats,
                           std::vector<Entrant> &Field, Laps &Outcome,
                           double Until) {
  const auto IsDone = [&](size_t Runs) {
    return Runs == MostRunsInRace ||
           (Bench.seconds() + Run.Seconds > Until &&
            std::ranges::all_of(Heats, [&](const Heat &Own) {
              return Sites[Own.Site].Timer.hasRanked();
            }));
  };
  if (Status Raced = race(Heats, Field, Outcome, IsDone); !Raced)
    return Raced;
  auto Next = Field.begin();
  for (size_t H = 0; H < Heats.size(); ++H) {
    for (Lap &Own : Outcome[H])
      Own.LogTime = INFINITY;
    for (const double Change : Sites[Heats[H].Site].Timer.changes())
      Outcome[H][Next++->Version].LogTime = Change;
  }
  return {};
}

Result<SliceRuns::Laps> SliceRuns::rank(std::span<const Heat> Heats,
                                        double Latest) {
  for (const Heat &Own : Heats)
    std::erase_if(Sites[Own.Site].Objects, [&](const auto &Old) {
      return std::ranges::count(Own.Versions, Old.first, digestOf) == 0;
    });
  Laps Outcome;
  const double Began = Bench.seconds();
  std::vector<Entrant> Field = generate(Heats, Outcome, Latest);
  // Versions that were dear to make are worth timing well.
  const double Until =
      std::min(Bench.seconds() + (Bench.seconds() - Began) / 2, Latest);
  Status Raced =
      rankOnce(Heats, Field, Outcome, std::midpoint(Bench.seconds(), Until));
  // The best of many is mostly lucky, so the best few meet the leaders again.
  constexpr ptrdiff_t Few = 5;
  const Laps First = Outcome;
  const auto IsOut = [&](const Entrant &Own) {
    const size_t Seeded = Heats[Own.Heat].Seeded;
    return Own.Version >= Seeded &&
           std::ranges::count_if(std::span(First[Own.Heat]).subspan(Seeded),
                                 [&](const Lap &Other) {
                                   return Other.LogTime <
                                          First[Own.Heat][Own.Version].LogTime;
                                 }) >= Few;
  };
  if (Raced && std::erase_if(Field, IsOut))
    Raced = rankOnce(Heats, Field, Outcome, Until);
  if (!Raced)
    return Raced.failure();
  return Outcome;
}

Result<std::vector<Meeting>> SliceRuns::meet(std::span<const Heat> Heats,
                                             double Until) {
  // Each process has its data in other places.
  constexpr size_t LeastProcesses = 2;
  constexpr size_t MostProcesses = 8;
  std::vector<Heat> Doubled(Heats.begin(), Heats.end());
  for (Heat &Own : Doubled)
    Own.Versions.emplace_back();
  Laps Outcome;
  std::vector<Entrant> Field = generate(Doubled, Outcome);
  const auto HaveMet = [&] {
    return std::ranges::all_of(
        Heats, [&](const Heat &Own) { return Sites[Own.Site].Timer.hasMet(); });
  };
  if (const Status Raced =
          race(Doubled, Field, Outcome,
               [&](size_t Runs) {
                 return Heats.empty() || Runs == MostRunsInRace ||
                        (Runs >= LeastProcesses && HaveMet() &&
                         (Runs >= MostProcesses ||
                          Bench.seconds() + Run.Seconds > Until));
               });
      !Raced)
    return Raced.failure();
  if (!HaveMet())
    return fail("the workload has ceased to call a function that it called at "
                "first; try --whole-runs");
  std::vector<Meeting> All;
  for (size_t H = 0; H < Heats.size(); ++H) {
    Meeting &Held = All.emplace_back(Sites[Heats[H].Site].Timer.meeting());
    for (size_t V = 0; V < Heats[H].Versions.size(); ++V)
      if (std::ranges::none_of(Field, [&](const Entrant &Own) {
            return Own.Heat == H && Own.Version == V;
          }))
        Held = {.Faulty = V,
                .Fault = Outcome[H][V].Fault.empty()
                             ? "it reassociates, as one did that was wrong"
                             : Outcome[H][V].Fault};
  }
  return All;
}

double SliceRuns::secondsToMeet(std::span<const Heat> Heats) const {
  size_t Runs = 0;
  for (const Heat &Own : Heats)
    Runs =
        std::max({Runs, size_t{2},
                  Sites[Own.Site].Timer.runsToMeet(Own.Versions.size() + 1)});
  return static_cast<double>(Runs) * Run.Seconds;
}

Status SliceRuns::calibrate() {
  std::vector<Heat> Heats(Sites.size());
  for (size_t I = 0; I < Heats.size(); ++I)
    Heats[I].Site = I;
  Laps Outcome;
  const std::vector<Entrant> Field = generate(Heats, Outcome);
  const auto IsUncalled = [](const TimedSite &Own) {
    return Own.Timer.secondsInside() == 0;
  };
  for (unsigned Runs = 0; Runs < SliceTimer::CalibrationRuns; ++Runs) {
    if (Field.empty())
      return fail(Outcome[0][0].Fault);
    if (const Status Ran = withRetries(
            [&] { return runOnce(Heats, Field, /*IsTimed=*/true); });
        !Ran)
      return fail("with stock's code loaded anew, ", Ran.message());
    bool TriesAnother = false;
    for (const TimedSite &Own : Sites)
      TriesAnother |= IsUncalled(Own) && Generators.takeNext(Own.Where);
    if (TriesAnother) {
      for (TimedSite &Own : Sites)
        Own = {Own.Where, SliceTimer(Run.Seconds)};
      return calibrate();
    }
    if (std::ranges::all_of(Sites, IsUncalled))
      return fail("the run calls none of the functions on this machine, or its "
                  "programs are linked statically");
  }
  return {};
}

Result<std::unique_ptr<Track>> openSliceRuns(Workbench &Bench,
                                             GeneratorPool &Generators,
                                             std::vector<HotSite> &Sites,
                                             const TimingOptions &Options,
                                             const WorkloadRun &Run) {
  auto Made =
      std::make_unique<SliceRuns>(Bench, Generators, Options.IsPlacebo, Run);
  for (const HotSite &Hot : Sites)
    if (!Generators.pathOf(Hot.Where).empty())
      Made->Sites.push_back({Hot.Where, SliceTimer(Run.Seconds)});
  if (Made->Sites.empty())
    return fail("only x86-64 code without thread-local variables can be loaded "
                "into a running program");
  if (const Status Timed = Made->calibrate(); !Timed)
    return Timed.failure();
  std::erase_if(Made->Sites, [&](const TimedSite &Own) {
    return Own.Timer.secondsInside() < std::max(2e-3, 0.01 * Run.Seconds);
  });

  const bool AreGiven = !Options.Functions.empty();
  std::vector<HotSite> Kept;
  std::string Others;
  double Balance = 0;
  for (const HotSite &Hot : Sites) {
    const bool IsTimed =
        std::ranges::count(Made->Sites, Hot.Where, &TimedSite::Where);
    Balance += IsTimed ? Hot.Share : -Hot.Share;
    if (!IsTimed) {
      Others += " " + quoteFunction(Hot.Where.Function);
      continue;
    }
    Kept.push_back(Hot);
    if (AreGiven)
      Kept.back().Share = Made->scaleOf(Kept.size() - 1);
  }
  if (!Others.empty() && (AreGiven || Balance <= 0))
    return fail("these take next to no time, or cannot be loaded into the "
                "running program:",
                Others);
  if (!Others.empty())
    std::cerr << "optsched: only --whole-runs can tune these:" << Others
              << "\n";
  Sites = std::move(Kept);
  return std::unique_ptr<Track>(std::move(Made));
}

} // namespace optsched

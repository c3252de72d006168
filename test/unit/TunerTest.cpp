//===- TunerTest.cpp - The tuner, on a fake clock -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Tune/Tuner.h"
#include "Helpers.h"

using namespace optsched;

/// A candidate is told by the one node of its order. Stock is zero.
static uint32_t numberOf(const Schedule &Edits) {
  return Edits.empty() ? 0 : Edits.Reorders[0].Sequence[0];
}

static Schedule numbered(uint32_t Number) {
  return Number ? Schedule{{{0, 0, {Number}}}} : Schedule();
}

using Entry = std::optional<Schedule>;

namespace {
struct Outcome : Tuned {
  /// For each site, the one that a replay would use.
  std::vector<Entry> Entries;
};

struct FakeProgram : Program {
  uint32_t Number = 0;
  /// That of the second function, if there is one.
  uint32_t Second = 0;
  uint32_t Layout = 0;
};

/// Proposes the numbers in turn, and times them on a noisy machine.
class FakeSubject : public Subject {
public:
  explicit FakeSubject(uint32_t Seed) : Random(Seed) {}

  Result<std::vector<SiteReply>> ask(const Request &Wanted, double) override {
    Now += 0.5;
    std::vector<SiteReply> Replies;
    for (const Task &Own : Wanted.Tasks) {
      SiteReply &Answer = Replies.emplace_back(SiteReply{Own.Where});
      while (Answer.Offspring.size() < Own.Wanted.Count)
        Answer.Offspring.push_back({numbered(++Proposed)});
      Asked[Own.Where.Function] += Own.Wanted.Count;
      if (Own.Wanted.Count)
        Forms.insert(Own.Wanted.Form.value_or(""));
    }
    return Replies;
  }

  std::vector<Result<ProgramRef>>
  build(std::span<const Request> Wanted) override {
    std::vector<Result<ProgramRef>> Built;
    for (const Request &Own : Wanted) {
      Now += 0.1;
      const auto Made = std::make_shared<FakeProgram>();
      Made->Number = numberOf(Own.Tasks[0].Edits);
      Made->Second = Own.Tasks.size() > 1 ? numberOf(Own.Tasks[1].Edits) : 0;
      Made->Layout = Own.Layout;
      Built.emplace_back(ProgramRef(Made));
    }
    return Built;
  }

  Result<std::vector<Lap>> raceOnce(std::span<const ProgramRef> Field,
                                    uint32_t) override {
    std::normal_distribution<double> Noise(0, IsQuiet ? 0.001 : 0.02);
    const double Drift = 10 * Noise(Random);
    std::vector<Lap> Laps;
    for (const ProgramRef &Runner : Field) {
      Now += 0.005;
      const auto &Own = static_cast<const FakeProgram &>(*Runner);
      const double Preempted = Random() % 20 || IsQuiet ? 0 : 0.7;
      const bool Fails =
          (Own.Number && Own.Number <= WrongUpTo) || FailsByChance(Own.Number);
      Laps.push_back({std::log(TimeOf(Own.Number, Own.Layout)) +
                          (Own.Second ? SecondChange : 0) + Drift +
                          Noise(Random) + Preempted,
                      Fails ? "another checksum" : ""});
    }
    return Laps;
  }

  double seconds() const override { return Now; }
  bool isInterrupted() const override { return Now > InterruptedAt; }

  bool coversStackPlaces() const override { return true; }

  Outcome run(Entry Known = {}) {
    if (Known)
      Sites[0].Known = {*Known};
    std::vector<Site> Places(Sites.size());
    std::ranges::transform(Sites, Places.begin(), &HotSite::Where);
    WholeRuns Whole(*this, Places, /*IsPlacebo=*/false);
    Outcome Found{
        tune(*this, Whole, Whole,
             {Sites, /*Budget=*/60, /*Seed=*/1, [](const Progress &) {},
              [this](const Variant &Edits, const std::string &) {
                Reported.push_back(numberOf(Edits[0]));
              }})};
    for (const Ruling &Own : Found.Rulings)
      Found.Entries.push_back(Own.New                ? Own.New->Edits
                              : Own.Standing.empty() ? Entry()
                                                     : Known);
    return Found;
  }

  std::vector<HotSite> Sites{{{"f"}, 1}};
  /// What any edit of the second function does to the time.
  double SecondChange = 0;
  std::function<bool(uint32_t Number)> FailsByChance = [](uint32_t) {
    return false;
  };
  std::function<double(uint32_t Number, uint32_t Layout)> TimeOf =
      [](uint32_t, uint32_t) { return 1; };
  bool IsQuiet = false;
  uint32_t WrongUpTo = 0;
  double InterruptedAt = 1e9;
  std::vector<uint32_t> Reported;
  /// How many candidates for each function, and of which forms.
  std::map<std::string, size_t> Asked;
  std::set<std::string> Forms;

private:
  std::mt19937 Random;
  double Now = 0;
  uint32_t Proposed = 0;
};
} // namespace

static auto planted(std::map<uint32_t, double> Times) {
  return [Times = std::move(Times)](uint32_t Number, uint32_t) {
    return Times.contains(Number) ? Times.at(Number) : 1;
  };
}

// A newcomer whose first lap is preempted is lost.
TEST(Tuner, MostlyFindsAPlantedGainWithinItsBudget) {
  unsigned Finds = 0;
  for (uint32_t Seed = 0; Seed < 50; ++Seed) {
    FakeSubject Fake(Seed);
    Fake.TimeOf = planted({{9, 0.95}, {120, 0.85}, {121, 1.3}});
    const Outcome Found = Fake.run();
    EXPECT_TRUE(Found.Ending);
    EXPECT_NEAR(Fake.seconds(), 60, 6);
    if (Found.Entries[0] != numbered(120))
      continue;
    ++Finds;
    EXPECT_NEAR(Found.Measured.value_or(Gain()).OverStock.Time.ratio(), 0.85,
                0.02);
  }
  EXPECT_GE(Finds, 40U);
}

TEST(Tuner, SeldomTakesLuckForGain) {
  unsigned Claims = 0;
  for (uint32_t Seed = 0; Seed < 100; ++Seed)
    Claims += FakeSubject(Seed).run().Entries[0].has_value();
  EXPECT_LE(Claims, 1U);
}

TEST(Tuner, AGainInOneLayoutAloneIsNone) {
  FakeSubject Fake(1);
  Fake.TimeOf = [](uint32_t Number, uint32_t Layout) {
    return !Number ? 1 : Number % LayoutCount == Layout ? 0.8 : 1.03;
  };
  EXPECT_EQ(Fake.run().Entries[0], Entry());
}

TEST(Tuner, ALossInOneLayoutUndoesTheGainsInOthers) {
  FakeSubject Fake(1);
  Fake.TimeOf = [](uint32_t Number, uint32_t Layout) {
    return !Number ? 1 : Layout ? 0.85 : 1.2;
  };
  EXPECT_EQ(Fake.run().Entries[0], Entry());
}

TEST(Tuner, ReportsWrongCandidatesAndNeverKeepsThem) {
  FakeSubject Fake(1);
  Fake.TimeOf = planted({{5, 0.5}, {70, 0.9}});
  Fake.WrongUpTo = 60;
  EXPECT_EQ(Fake.run().Entries[0], numbered(70));
  EXPECT_EQ(Fake.Reported.size(), 60U);
}

TEST(Tuner, AnInterruptionKeepsWhatIsConfirmed) {
  FakeSubject Fake(1);
  Fake.TimeOf = planted({{1, 0.9}, {200, 0.5}});
  Fake.InterruptedAt = 10;
  const Outcome Found = Fake.run();
  EXPECT_EQ(Found.Entries[0], numbered(1));
  EXPECT_FALSE(Found.Ending);
}

TEST(Tuner, AnEarlierWinnerStaysUntilTheClockSpeaksAgainstIt) {
  for (const auto &[Time, Kept] :
       {std::pair(0.8, 9999U), {0.95, 40U}, {1.2, 40U}}) {
    FakeSubject Fake(1);
    Fake.TimeOf = planted({{9999, Time}, {40, 0.88}});
    EXPECT_EQ(Fake.run(numbered(9999)).Entries[0], numbered(Kept));
  }
  FakeSubject Fake(1);
  Fake.TimeOf = planted({{9999, 1.2}});
  EXPECT_EQ(Fake.run(numbered(9999)).Entries[0], Entry());
}

TEST(Tuner, AnEntryMustBeatTheUntunedCode) {
  for (const auto &[Untuned, Expected] :
       {std::pair(0.8, Entry()), {0.9, Entry()}, {0.98, numbered(40)}}) {
    FakeSubject Fake(1);
    Fake.Sites[0].Untuned = numbered(9999);
    Fake.TimeOf = planted({{9999, Untuned}, {40, 0.9}});
    EXPECT_EQ(Fake.run().Entries[0], Expected) << Untuned;
  }
}

TEST(Tuner, KeepsStockWhereThatBeatsTheUntunedCode) {
  FakeSubject Fake(1);
  Fake.Sites[0].Untuned = numbered(9999);
  Fake.TimeOf = [](uint32_t Number, uint32_t) { return Number ? 1.2 : 1; };
  EXPECT_EQ(Fake.run().Entries[0], Schedule());
}

TEST(Tuner, NoEntryRidesOnAnotherFunctionsGain) {
  for (const double Change : {0.0, -0.1}) {
    FakeSubject Fake(1);
    Fake.Sites.push_back({{"g"}, 1});
    Fake.SecondChange = Change;
    Fake.TimeOf = planted({{1, 0.8}});
    const Outcome Found = Fake.run();
    EXPECT_EQ(Found.Entries[0], numbered(1));
    EXPECT_EQ(Found.Entries[1].has_value(), Change < 0);
  }
}

TEST(Tuner, BlamesNoCandidateForAFlakyBenchmark) {
  for (const unsigned OneIn : {30, 5}) {
    FakeSubject Fake(1);
    std::mt19937 Random(1);
    Fake.FailsByChance = [&](uint32_t) { return Random() % OneIn == 0; };
    Fake.TimeOf = planted({{9999, 0.8}});
    const Outcome Found = Fake.run(numbered(9999));
    EXPECT_TRUE(succeeds(Found.Ending));
    EXPECT_EQ(Found.Entries[0], numbered(9999));
    EXPECT_EQ(Fake.Reported.size(), 0U);
  }
}

TEST(Tuner, BlamesACandidateThatAloneFailsNowAndThen) {
  FakeSubject Fake(1);
  unsigned Runs = 0;
  Fake.FailsByChance = [&](uint32_t Number) {
    return Number == 9 && ++Runs % 3 == 0;
  };
  Fake.TimeOf = planted({{9, 0.8}});
  EXPECT_EQ(Fake.run().Entries[0], Entry());
  EXPECT_EQ(Fake.Reported, std::vector{9U});
}

TEST(Tuner, ABenchmarkThatBreaksForGoodKeepsWhatIsConfirmed) {
  FakeSubject Fake(1);
  Fake.FailsByChance = [&](uint32_t) { return Fake.seconds() > 10; };
  Fake.TimeOf = planted({{1, 0.9}});
  const Outcome Found = Fake.run();
  EXPECT_TRUE(failsWith(Found.Ending, "with stock's code"));
  EXPECT_EQ(Found.Entries[0], numbered(1));
  EXPECT_EQ(Fake.Reported.size(), 0U);
}

TEST(Tuner, GivesTimeToWhatCanStillGain) {
  FakeSubject Fake(1);
  Fake.Sites = {{.Where = {"tight"}, .Share = 0.6, .Headroom = 0},
                {.Where = {"loose"}, .Share = 0.4, .Headroom = 0.5}};
  Fake.run();
  EXPECT_GT(Fake.Asked["loose"], 2 * Fake.Asked["tight"]);
  EXPECT_GT(Fake.Asked["tight"], 0U);
}

TEST(Tuner, BreedsInEveryForm) {
  FakeSubject Fake(1);
  Fake.Sites[0].Forms = {"rows", "columns"};
  Fake.run();
  EXPECT_EQ(Fake.Forms, (std::set<std::string>{"", "rows", "columns"}));
}

/// The first candidate is 10% faster on a track of its own, and takes \p Time
/// in whole runs.
static Tuned tuneOnTwoTracks(double Time, double Budget) {
  FakeSubject Sliced(1);
  FakeSubject Built(2);
  Sliced.TimeOf = planted({{1, 0.9}});
  Built.TimeOf = planted({{1, Time}});
  Sliced.IsQuiet = Built.IsQuiet = true;
  Built.Cost.Build = 1;
  WholeRuns Trials(Sliced, {{"f"}}, /*IsPlacebo=*/false);
  WholeRuns Whole(Built, {{"f"}}, /*IsPlacebo=*/false);
  Built.Sites[0].Untuned = numbered(9999);
  return tune(Built, Trials, Whole,
              {Built.Sites, Budget, /*Seed=*/1, [](const Progress &) {}});
}

TEST(Tuner, WholeRunsRefuseAGainThatOnlySlicesShow) {
  for (const double Budget : {0.0, 0.1}) {
    EXPECT_FALSE(tuneOnTwoTracks(1.02, Budget).Rulings[0].New);
    const Gain Found = tuneOnTwoTracks(0.95, Budget).Measured.value_or(Gain());
    EXPECT_NEAR(Found.OverStock.Time.ratio(), 0.95, 0.005);
    // The small budget cannot pay for the untuned program.
    EXPECT_EQ(Found.IsSummed, Budget > 0);
    EXPECT_NEAR(Found.OverUntuned.ratio(), Budget > 0 ? 0.9 : 0.95, 0.005);
  }
}

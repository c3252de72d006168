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

static Schedule numbered(uint32_t Number) { return {{{0, 0, {Number}}}}; }

namespace {
struct FakeProgram : Program {
  uint32_t Number = 0;
  uint32_t Layout = 0;
};

/// Proposes the numbers in turn, and times them on a noisy machine.
class FakeSubject : public Subject {
public:
  explicit FakeSubject(uint32_t Seed) : Random(Seed) {}

  Result<std::vector<SiteReply>> ask(const Request &Wanted) override {
    Now += 0.5;
    SiteReply Answer{Wanted.Tasks[0].Where};
    while (Answer.Offspring.size() < Wanted.Tasks[0].Wanted.Count)
      Answer.Offspring.push_back({numbered(++Proposed)});
    return std::vector{Answer};
  }

  std::vector<Result<ProgramRef>>
  build(std::span<const Request> Wanted) override {
    std::vector<Result<ProgramRef>> Built;
    for (const Request &Own : Wanted) {
      Now += 0.1;
      const auto Made = std::make_shared<FakeProgram>();
      Made->Number = numberOf(Own.Tasks[0].Edits);
      Made->Layout = Own.Layout;
      Built.emplace_back(ProgramRef(Made));
    }
    return Built;
  }

  Result<std::vector<Lap>> race(std::span<const ProgramRef> Field) override {
    if (isInterrupted())
      return fail("interrupted");
    std::normal_distribution<double> Noise(0, 0.02);
    const double Drift = 10 * Noise(Random);
    std::vector<Lap> Laps;
    for (const ProgramRef &Runner : Field) {
      Now += 0.005;
      const auto &Own = static_cast<const FakeProgram &>(*Runner);
      const double Preempted = Random() % 20 ? 0 : 0.7;
      Laps.push_back(
          {std::log(TimeOf(Own.Number, Own.Layout)) + Drift + Noise(Random) +
               Preempted,
           Own.Number && Own.Number <= WrongUpTo ? "another checksum" : ""});
    }
    return Laps;
  }

  double seconds() const override { return Now; }
  bool isInterrupted() const override { return Now > InterruptedAt; }

  Tuned run(Schedule Known = {}) {
    return *tune(*this, {{{{"f"}, 1, std::move(Known)}},
                         /*Budget=*/60,
                         /*Seed=*/1,
                         /*IsPlacebo=*/false,
                         [](const Progress &) {},
                         [](const Variant &, const Comparison &) {},
                         [this](const Variant &Edits, const std::string &) {
                           Reported.push_back(numberOf(Edits[0]));
                         }});
  }

  std::function<double(uint32_t Number, uint32_t Layout)> TimeOf =
      [](uint32_t, uint32_t) { return 1; };
  uint32_t WrongUpTo = 0;
  double InterruptedAt = 1e9;
  std::vector<uint32_t> Reported;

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

TEST(Tuner, FindsAPlantedGainWithinItsBudget) {
  FakeSubject Fake(1);
  Fake.TimeOf = planted({{9, 0.95}, {120, 0.85}, {121, 1.3}});
  const Tuned Found = Fake.run();
  EXPECT_EQ(numberOf(Found.Winner[0]), 120U);
  const Estimate Gain = Found.Gain.value_or(Comparison()).AgainstStock;
  EXPECT_LT(Gain.lowRatio(), 0.85);
  EXPECT_GT(Gain.highRatio(), 0.85);
  EXPECT_LT(Gain.highRatio(), 0.88);
  EXPECT_TRUE(Found.IsComplete);
  EXPECT_NEAR(Fake.seconds(), 57, 3.5);
}

TEST(Tuner, SeldomTakesLuckForGain) {
  unsigned Claims = 0;
  for (uint32_t Seed = 0; Seed < 100; ++Seed)
    Claims += !FakeSubject(Seed).run().Winner[0].empty();
  EXPECT_LE(Claims, 1U);
}

TEST(Tuner, AGainInOneLayoutAloneIsNone) {
  FakeSubject Fake(1);
  Fake.TimeOf = [](uint32_t Number, uint32_t Layout) {
    return !Number ? 1 : Number % LayoutCount == Layout ? 0.8 : 1.03;
  };
  EXPECT_TRUE(Fake.run().Winner[0].empty());
}

TEST(Tuner, ALossInOneLayoutUndoesTheGainsInOthers) {
  FakeSubject Fake(1);
  Fake.TimeOf = [](uint32_t Number, uint32_t Layout) {
    return !Number ? 1 : Layout ? 0.85 : 1.2;
  };
  EXPECT_TRUE(Fake.run().Winner[0].empty());
}

TEST(Tuner, ReportsWrongCandidatesAndNeverKeepsThem) {
  FakeSubject Fake(1);
  Fake.TimeOf = planted({{5, 0.5}, {70, 0.9}});
  Fake.WrongUpTo = 60;
  EXPECT_EQ(numberOf(Fake.run().Winner[0]), 70U);
  EXPECT_EQ(Fake.Reported.size(), 60U);
}

TEST(Tuner, AnInterruptionKeepsWhatIsConfirmed) {
  FakeSubject Fake(1);
  Fake.TimeOf = planted({{1, 0.9}, {200, 0.5}});
  Fake.InterruptedAt = 10;
  const Tuned Found = Fake.run();
  EXPECT_EQ(numberOf(Found.Winner[0]), 1U);
  EXPECT_FALSE(Found.IsComplete);
}

TEST(Tuner, AnEarlierWinnerStaysUntilTheClockSpeaksAgainstIt) {
  for (const auto &[Time, Kept] :
       {std::pair(0.8, 9999U), {0.95, 40U}, {1.2, 40U}}) {
    FakeSubject Fake(1);
    Fake.TimeOf = planted({{9999, Time}, {40, 0.88}});
    EXPECT_EQ(numberOf(Fake.run(numbered(9999)).Winner[0]), Kept);
  }
  FakeSubject Fake(1);
  Fake.TimeOf = planted({{9999, 1.2}});
  EXPECT_TRUE(Fake.run(numbered(9999)).Winner[0].empty());
}

TEST(Statistics, AnIntervalHoldsTheTruth99TimesIn100) {
  std::mt19937 Random(1);
  // Its tails are as heavy as a busy machine's.
  std::student_t_distribution<double> Noise(2);
  for (const size_t Runs : {LeastRuns, size_t{64}}) {
    unsigned Misses = 0;
    for (unsigned Trial = 0; Trial < 10000; ++Trial) {
      std::vector<double> Changes(Runs);
      std::ranges::generate(Changes, [&] { return 3 + Noise(Random); });
      const Estimate Found = estimate(Changes);
      Misses += std::abs(Found.Change - 3) > Found.Margin;
    }
    EXPECT_NEAR(Misses, 100, 60) << Runs << " runs";
  }
}

TEST(Statistics, WhatSlowsAWholeRoundCancelsOut) {
  const std::vector<double> Times =
      typicalTimes({{1, 2, 4}, {51, 52, 54}, {1, 2, 90}, {2, 3, 5}, {1, 2, 4}});
  EXPECT_EQ(Times, (std::vector<double>{1, 2, 4}));
}

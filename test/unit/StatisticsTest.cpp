//===- StatisticsTest.cpp - Comparisons, on a fake clock ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Helpers.h"
#include "optsched/Tune/Subject.h"

using namespace optsched;

namespace {
/// Times stock and one other program, at one place of the stack in each race.
class FakeClock : public Subject {
public:
  using Timer = std::function<double(bool IsStock, uint32_t StackPlace)>;
  explicit FakeClock(Timer TimeOf) : TimeOf(std::move(TimeOf)) {}

  Comparison compare(size_t Runs) {
    const std::vector<std::vector<ProgramRef>> Layouts(
        LayoutCount,
        {std::make_shared<Program>(), std::make_shared<Program>()});
    return compareFreshly(*this, Layouts, /*Until=*/1, Runs)->compare(1, 0);
  }

private:
  Result<std::vector<Lap>> raceOnce(std::span<const ProgramRef> Field,
                                    uint32_t StackPlace) override {
    std::vector<Lap> Laps;
    for (const ProgramRef &Runner : Field)
      Laps.push_back({std::log(TimeOf(Runner == Field[0], StackPlace))});
    return Laps;
  }
  Result<std::vector<SiteReply>> ask(const Request &, double) override {
    return fail("a comparison asks for no candidates");
  }
  std::vector<Result<ProgramRef>> build(std::span<const Request>) override {
    return {fail("a comparison builds nothing")};
  }
  bool coversStackPlaces() const override { return false; }
  double seconds() const override { return 0; }
  bool isInterrupted() const override { return false; }

  Timer TimeOf;
};
} // namespace

/// Unlike the standard's distributions, it is the same in every library.
static double uniform(std::mt19937 &Random) {
  return (static_cast<double>(Random()) + 0.5) / 0x1p32;
}

static double spiky(std::mt19937 &Random) {
  const double Base = 100 + uniform(Random);
  return Base + (uniform(Random) < 0.2 ? 15 : 0);
}

static double exponential(std::mt19937 &Random) {
  return 100 - 10 * std::log(uniform(Random));
}

static double pareto(std::mt19937 &Random) { return 100 + 1 / uniform(Random); }

/// docs/tuning-internals.md has the table that this prints.
TEST(Statistics, TheErrorRateHoldsForSkewedNoise) {
  constexpr unsigned Trials = 2000;
  for (const auto &[Name, Noise] : {std::pair("spiky", &spiky),
                                    {"exponential", &exponential},
                                    {"Pareto", &pareto}})
    for (const size_t Runs : {8, 24, 64, 200}) {
      std::mt19937 Random(1);
      FakeClock Clock(
          [&, Draw = Noise](bool, uint32_t) { return Draw(Random); });
      unsigned Misses = 0;
      unsigned Claims = 0;
      for (unsigned Trial = 0; Trial < Trials; ++Trial) {
        const Comparison Found = Clock.compare(Runs);
        Misses += Found.Time.Low > 0 || Found.Time.High < 0;
        Claims += Found.isFaster() || Found.isSlower();
      }
      std::cout << Name << " noise, " << Runs << " runs: " << Misses
                << " misses and " << Claims << " claims in " << Trials << "\n";
      // 1% is 20, and chance adds up to three standard deviations.
      EXPECT_LE(Misses, 33U);
      EXPECT_LE(Claims, Misses);
    }
}

TEST(Statistics, FindsATrueGainInSkewedNoise) {
  std::mt19937 Random(1);
  FakeClock Clock([&](bool IsStock, uint32_t) {
    return spiky(Random) * (IsStock ? 1 : 0.95);
  });
  unsigned Claims = 0;
  for (unsigned Trial = 0; Trial < 100; ++Trial)
    Claims += Clock.compare(200).isFaster();
  EXPECT_GE(Claims, 98U);
}

TEST(Statistics, TheIntervalIsThatOfTheSignedRankTables) {
  // For 10 values, the tables cut 3 midpoints off each end.
  const Estimate Found = estimate(
      std::array<double, 10>{0, 2, 6, 14, 30, 62, 126, 254, 510, 1022});
  EXPECT_EQ(Found.Low, 3);
  EXPECT_EQ(Found.High, 574);
}

TEST(Statistics, ATimeIsTheMeanOverTheStacksPlaces) {
  for (uint32_t Slow = 0; Slow < StackPlaceCount; ++Slow)
    for (const size_t Runs : {8, 64}) {
      FakeClock Clock([&](bool IsStock, uint32_t StackPlace) {
        return IsStock && StackPlace == Slow ? 2 : 1;
      });
      EXPECT_NEAR(Clock.compare(Runs).Time.ratio(), 0.8, 1e-9);
    }
}

TEST(Statistics, WhatSlowsAWholeRoundCancelsOut) {
  const std::vector<double> Times =
      typicalTimes({{1, 2, 4}, {51, 52, 54}, {1, 2, 90}, {2, 3, 5}, {1, 2, 4}});
  EXPECT_EQ(Times, (std::vector<double>{1, 2, 4}));
}

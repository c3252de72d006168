//===- SlicesTest.cpp - Slices of a run, on a fake clock ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Tune/Slices.h"
#include "Helpers.h"

using namespace optsched;

namespace {

/// Makes calls whose work differs a hundredfold, on a machine that drifts.
struct FakeWorkload {
  explicit FakeWorkload(uint32_t Seed) : Random(Seed) {
    for (unsigned Run = 0; Run < SliceTimer::CalibrationRuns; ++Run)
      run({1});
  }

  void run(const std::vector<double> &Speeds) {
    std::vector<Slice> Slices = Timer.deal(Random);
    std::mt19937 Work(RepeatsItself ? 1 : Random());
    std::normal_distribution<double> Noise(0, 0.03);
    double Drift = 0;
    size_t Next = 0;
    for (unsigned Call = 0; Call < 8000; ++Call) {
      Drift += Noise(Random) / 10;
      Slice &Now = Slices[Next];
      Now.Inside += static_cast<uint64_t>((Work() % 4 ? 2e3 : 2e5) *
                                          Speeds[Now.Code / LayoutCount] *
                                          std::exp(Drift + Noise(Random)));
      ++Now.Calls;
      if (Now.Length ? Now.Calls == Now.Length
                     : Now.Inside >= Timer.card().SliceNanoseconds) {
        Now.Wall = Now.Inside;
        ++Next;
      }
    }
    Timer.read(std::span(Slices).first(Next + (Slices[Next].Calls > 0)));
  }

  Comparison meet(double Speed) {
    Timer.beginRace(3);
    while (!Timer.hasMet())
      run({1, Speed, 1});
    return Timer.meeting().compare(1, 0);
  }

  bool RepeatsItself = true;
  std::mt19937 Random;
  SliceTimer Timer{1};
};

} // namespace

TEST(Slices, RankVersionsWhoseCallsDiffer) {
  FakeWorkload Fake(1);
  std::vector<double> Speeds(40, 1);
  Speeds[7] = 0.9;
  Speeds[20] = 1.2;
  Fake.Timer.beginRace(Speeds.size());
  while (!Fake.Timer.hasRanked())
    Fake.run(Speeds);
  const std::vector<double> Changes = Fake.Timer.changes();
  for (size_t I = 0; I < Speeds.size(); ++I)
    EXPECT_NEAR(Changes[I], std::log(Speeds[I]), 0.04) << I;
}

TEST(Slices, ProveASmallGain) {
  const Comparison Found = FakeWorkload(1).meet(0.98);
  EXPECT_TRUE(Found.isFasterAnywhere());
  EXPECT_NEAR(Found.Time.ratio(), 0.98, 0.005);
}

TEST(Slices, SeldomTakeLuckForGain) {
  for (const bool RepeatsItself : {true, false}) {
    unsigned Claims = 0;
    for (uint32_t Seed = 0; Seed < 100; ++Seed) {
      FakeWorkload Fake(Seed);
      Fake.RepeatsItself = RepeatsItself;
      Claims += Fake.meet(1).isFasterAnywhere();
    }
    EXPECT_LE(Claims, 1U) << RepeatsItself;
  }
}

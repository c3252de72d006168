//===- Helpers.h - What the unit tests share --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TEST_UNIT_HELPERS_H
#define OPTSCHED_TEST_UNIT_HELPERS_H

#include "optsched/Config/Config.h"
#include "optsched/Model/RandomRegion.h"
#include "optsched/Model/Schedule.h"
#include "optsched/Plan/Planner.h"
#include "optsched/Support/Files.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <random>

namespace optsched {

template <typename T> testing::AssertionResult succeeds(const T &Outcome) {
  return Outcome ? testing::AssertionSuccess()
                 : testing::AssertionFailure() << Outcome.message();
}

template <typename T>
testing::AssertionResult failsWith(const T &Outcome,
                                   std::string_view Expected) {
  if (Outcome)
    return testing::AssertionFailure() << "it succeeded";
  if (Outcome.message().find(Expected) == std::string::npos)
    return testing::AssertionFailure()
           << "the message is: " << Outcome.message();
  return testing::AssertionSuccess();
}

/// Some seeds leave each measure out, and some price it.
inline Objective randomObjective(uint32_t Seed) {
  std::mt19937 Engine(Seed);
  const auto Below = [&](uint32_t Count) -> uint32_t {
    return Engine() % Count;
  };
  const auto Weight = [&] { return Below(3) ? 1 + Below(200) : 0; };
  return {.Limits = {Below(8), Below(5), Below(5)},
          .ScarceBanks = saturateToByte(Below(8)),
          .SkipRematerializable = Below(2) == 0,
          .GapCap = saturateToByte(1 + Below(20)),
          .PeakExcessWeight = Weight(),
          .BankPeaksWeight = Weight(),
          .ExcessWeight = Weight(),
          .PressureWeight = Weight(),
          .GapWeight = Weight(),
          .CycleWeight = Weight(),
          .RelaxedQuarters = saturateToByte(Below(5))};
}

/// Half of the seeds price nothing but spills and cycles.
inline Objective randomSpillObjective(uint32_t Seed) {
  Objective Goal =
      Seed / 2 % 2 ? randomObjective(Seed) : Objective{.CycleWeight = 100};
  Goal.PeakExcessWeight = Goal.BankPeaksWeight = 0;
  Goal.SpillBank = Seed % 5 == 0;
  Goal.Registers = 2 + Seed % (Seed % 3 ? 7 : 31);
  Goal.MissPrices = {200, 100, 75};
  Goal.Idle = Seed % 3;
  Goal.IdlePrice = 50;
  return Goal;
}

/// Without groups, a narrow register file will do.
inline Region withoutGroups(Region R) {
  for (LiveValue &V : R.Values)
    V.Weight = 1;
  return R;
}

/// Adds carried edges, which lead up or down, two accumulations, and copies
/// that depend on the order.
inline Region withLoopAndAccumulators(Region R) {
  std::mt19937 Engine(R.size() + R.Values.size());
  const auto AnyNode = [&]() -> NodeId { return Engine() % R.size(); };
  for (uint32_t I = 0; I <= R.size() / 8; ++I) {
    R.Carried.push_back({AnyNode(), AnyNode(), saturateToByte(AnyNode() % 9)});
    R.Nodes[AnyNode()].Accumulator = 1;
    if (!R.Core.ReorderWindow)
      R.Nodes[AnyNode()].IssueRules = I % 16;
    R.Nodes[AnyNode()].Accumulator = 2 * (I % 2);
    if (const NodeId N = AnyNode(); !R.Uses[N].empty())
      R.Nodes[N].Fixes = R.Uses[N].front();
    if (const NodeId N = AnyNode(); !R.Uses[N].empty())
      R.Nodes[AnyNode()].Replaces = R.Uses[N].back();
  }
  return R;
}

/// Tries every permutation, so only for up to about eight nodes.
inline uint64_t bruteForceCost(const Region &R, const Objective &Goal) {
  uint64_t Best = UINT64_MAX;
  Order Sequence = R.incumbent();
  do {
    const std::vector<uint32_t> Positions = positionsIn(Sequence);
    bool Legal = true;
    for (NodeId N = 0; N < R.size(); ++N)
      for (const Edge &E : R.Preds[N])
        Legal &= Positions[E.Other] < Positions[N];
    if (Legal)
      Best = std::min(Best, costOf(R, Sequence, Goal));
  } while (std::ranges::next_permutation(Sequence).found);
  return Best;
}

inline Options optionsIn(const std::string &SchedIni) {
  Config C;
  EXPECT_TRUE(succeeds(parseSchedIni(SchedIni, "test", C)));
  EXPECT_TRUE(C.Warnings.empty()) << SchedIni;
  return *optionsOf(C);
}

inline Job sampleJob(uint32_t Size, uint32_t Seed,
                     const std::string &SchedIni = "",
                     EffortLevel Level = EffortLevel::Fast) {
  const Options Opts = optionsIn(SchedIni);
  const std::vector<Recipe> Recipes =
      recipesFor(Opts, Level, CoreKind::InOrder);
  return planJob(Opts.Search, Level, Recipes[Seed % Recipes.size()],
                 randomRegion(Size, Seed), {CoreKind::InOrder, {6, 6, 6}});
}

inline std::vector<const Job *> pointersTo(const std::vector<Job> &Jobs) {
  std::vector<const Job *> Pointers(Jobs.size());
  std::ranges::transform(Jobs, Pointers.begin(),
                         [](const Job &J) { return &J; });
  return Pointers;
}

/// Gives a test an empty folder, which is also its home and runtime folder.
class InFolder : public testing::Test {
protected:
  InFolder() {
    setenv("HOME", path("").c_str(), 1);
    setenv("OPTSCHED_RUNTIME_DIR", path("run").c_str(), 1);
    for (const char *Name :
         {"OPTSCHED_CFG", "OPTSCHED_OPTIONS", "XDG_CACHE_HOME"})
      unsetenv(Name);
  }

  std::string path(const std::string &Name) const {
    return Folder->path() + "/" + Name;
  }

  void write(const std::string &Name, std::string_view Bytes) const {
    ASSERT_TRUE(succeeds(makeFolders(parentFolder(path(Name)))));
    ASSERT_TRUE(succeeds(writeFileAtomically(path(Name), Bytes)));
  }

private:
  Result<TemporaryFolder> Folder = TemporaryFolder::create();
};

} // namespace optsched

#endif // OPTSCHED_TEST_UNIT_HELPERS_H

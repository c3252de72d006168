//===- DeviceTest.cpp - Back ends against the CPU -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Cuda.h"
#include "Helpers.h"
#include "OpenCl.h"
#include "optsched/Search/Solver.h"

using namespace optsched;

/// Every measure, sizes from one window to many, and counts that fill no group.
static void expectTheCpusBits(Device &Target) {
  std::vector<Job> Jobs{sampleJob(3000, 1),
                        sampleJob(120, 2, {}, EffortLevel::Deep)};
  for (uint16_t Seed = 0; Seed < 30; ++Seed) {
    const Stage S{.Window = 256,
                  .Rounds = 2,
                  .Iterations = 20,
                  .Patience = 1,
                  .Groups = 3,
                  .AntsPerGroup = static_cast<uint16_t>(2 * Seed),
                  .Chains = static_cast<uint16_t>(1 + Seed * 7 % 40),
                  .Steps = 2,
                  .MovesPerStep = 3,
                  .Temperature = 40,
                  .CoolsOnce = Seed % 4 == 1,
                  .StretchScales = saturateToByte(1 + Seed % 5)};
    const AntSettings Ants{.Tournament = Seed % 3 == 0,
                           .UseHeuristic = Seed % 5 != 0};
    const Region R = randomRegion(2 + 13 * Seed, Seed);
    Objective Goal =
        Seed % 2 ? randomSpillObjective(Seed) : randomObjective(Seed);
    Goal.TimesLoops = true;
    Jobs.push_back({Seed % 3 == 1 ? withLoopAndAccumulators(R) : R,
                    {{.Goal = Goal, .Ants = Ants, .Stages = {S}}}});
  }
  const auto Solutions = solve(pointersTo(Jobs), Target);
  ASSERT_TRUE(succeeds(Solutions));
  for (size_t I = 0; I < Jobs.size(); ++I)
    EXPECT_TRUE((*Solutions)[I] == solveOnCpu(Jobs[I], 2))
        << Target.name() << ", job " << I;
}

TEST(Backends, CudaGivesTheCpusBits) {
  const Finding First = explainCuda(probeCuda()).front();
  if (First.Severity != Finding::Fine)
    GTEST_SKIP() << First.Text;
  for (const bool ShortLaunches : {false, true}) {
    const auto Opened = openCudaDevice(0, ShortLaunches);
    ASSERT_TRUE(succeeds(Opened));
    // One that comes and goes must leave this one its context.
    ASSERT_TRUE(succeeds(openCudaDevice(0)));
    expectTheCpusBits(**Opened);
  }
}

TEST(Backends, OpenClGivesTheCpusBits) {
  const Result<std::vector<ClDevice>> Found = selectClDevices({});
  ASSERT_TRUE(succeeds(Found)) << "install pocl-opencl-icd";
  for (ClDevice Target : *Found) {
    // Short launches are long ones in pieces, so a CPU is spared the long ones.
    for (const bool HasWatchdog : {true, false}) {
      if (!HasWatchdog && !Target.IsGpu)
        continue;
      Target.MayHaveWatchdog = HasWatchdog;
      const auto Opened = openClDevice(Target, "");
      ASSERT_TRUE(succeeds(Opened));
      expectTheCpusBits(**Opened);
    }
  }
}

TEST(CudaDiagnosis, NamesAToolkitThatKnowsTheGpu) {
  const auto NamesOlder = [](int Toolkit, int Capability) {
    const Findings Found = explainCuda(
        {true, 13000, Toolkit, "", {}, "", {{"GPU", Capability, true}}});
    return Found.at(0).Remedy.find("install CUDA 12") != std::string::npos;
  };
  EXPECT_TRUE(NamesOlder(13000, 70));
  EXPECT_FALSE(NamesOlder(13000, 75));
  EXPECT_FALSE(NamesOlder(12040, 70));
}

TEST(CudaDiagnosis, EachCauseHasItsOwnFindingAndARemedy) {
  const std::pair<CudaFacts, const char *> Cases[] = {
      {{}, "cuda-not-built"},
      {{true, 0, 13000}, "cuda-no-driver"},
      {{true, 12040, 13000}, "cuda-old-driver"},
      {{true, 13000, 13000, "none"}, "cuda-no-device"},
      {{true, 13000, 13000, "none", ""}, "cuda-hidden"},
      {{true, 13000, 13000, "none", {}, "/dev/nvidiactl"},
       "cuda-no-permission"},
      {{true, 13000, 13000, "", {}, "", {{"Old", 50, true, false}}},
       "cuda-unsupported-architecture"},
      {{true, 13000, 13000, "", {}, "", {{"Odd", 75, false, true}}},
       "cuda-no-cooperative-launch"}};
  for (const auto &[Facts, Id] : Cases) {
    const Findings Found = explainCuda(Facts);
    ASSERT_EQ(Found.size(), 1U);
    EXPECT_EQ(Found[0].Id, Id);
    EXPECT_NE(Found[0].Remedy, "");
  }
}

//===- Options.cpp - The product's own keys, as options -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Config/Key.h"
#include "optsched/Support/Files.h"
#include "optsched/Support/Installation.h"
#include "optsched/Support/Text.h"

#include <filesystem>

namespace optsched {

static std::string cacheFolder(const Settings &S) {
  if (S.is(Key::CacheDir, "NONE"))
    return "";
  return S.isAuto(Key::CacheDir) ? defaultCacheFolder()
                                 : expandHome(S.text(Key::CacheDir));
}

Result<Options> optionsOf(const Config &C) {
  const Settings &S = C.Values;
  Options O;
  O.BisectLimit = S.integer(Key::BisectLimit);
  O.Effort = parseEffort(S.text(Key::Effort));
  O.HotFunctions = C.HotFunctions;
  O.Search.MinDeviceSize = S.integer(Key::RegionMinSize);
  O.Search.RunsLocalSearch = S.flag(Key::LocalSearch);
  O.Search.FreesFixedRegisters = S.flag(Key::FreeFixedRegisters);
  O.OrdersOnly = S.flag(Key::OrdersOnly);
  const auto Allows = [&](Key Kind) { return !O.OrdersOnly && S.flag(Kind); };
  O.Search.OrdersMemoryExactly = Allows(Key::ExactMemory);
  O.Search.Reassociates = Allows(Key::Reassociate);
  O.TriesForms = Allows(Key::Forms);
  O.TestForm = S.text(Key::TestForm);
  O.MovesInstructions = Allows(Key::MoveInstructions);
  O.RecomputesValues = Allows(Key::RecomputeValues);
  O.JoinsVariables = Allows(Key::JoinVariables);
  const auto SetPrice = [&](Key Name, auto &Into) {
    if (!S.isAuto(Name))
      Into = S.integer(Name);
  };
  SetPrice(Key::SpillPrice, O.Search.Prices.Spill);
  SetPrice(Key::GapPrice, O.Search.Prices.Gap);
  SetPrice(Key::PressurePrice, O.Search.Prices.Pressure);
  SetPrice(Key::Lookahead, O.Search.Prices.Lookahead);
  SetPrice(Key::SpareRegisters, O.Search.Prices.Margin);

  // The shared server has another working directory.
  std::error_code Ignored;
  O.Server = {{S.text(Key::Device), S.text(Key::OpenClPlatform),
               S.text(Key::OpenClDevice),
               std::filesystem::absolute(cacheFolder(S), Ignored)},
              S.is(Key::Server, "PRIVATE"),
              S.integer(Key::ServerTimeout),
              S.integer(Key::ServerIdle)};
  O.OnFailure = S.is(Key::Fallback, "CPU")     ? Fallback::Cpu
                : S.is(Key::Fallback, "ERROR") ? Fallback::Error
                                               : Fallback::List;
  O.CacheBytes = S.integer(Key::CacheSize) << 20;
  O.Threads = S.integer(Key::Threads);
  if (!S.isAuto(Key::Scouts))
    O.Scouts = S.integer(Key::Scouts);

  O.RunsTrials = S.flag(Key::Trials);
  O.AlwaysApplies = O.RunsTrials && S.flag(Key::AlwaysApply);
  O.GuidesAllocator = Allows(Key::GuideAllocator);
  O.TrialTimeoutMs = S.integer(Key::TrialTimeout);
  O.Trade = {.Cycles = S.number(Key::TradeCycles) / 100,
             .JudgesByTime = S.isAuto(Key::TradeSpills)};
  if (!O.Trade.JudgesByTime)
    O.Trade.Spills = S.number(Key::TradeSpills) / 100;

  for (const std::string &Name : split(S.text(Key::Debug), ','))
    for (size_t I = 0; I < PipelineStageNames.size(); ++I)
      if (Name == "ALL" || Name == PipelineStageNames[I])
        O.Reports.DebuggedStages.insert(static_cast<PipelineStage>(I));
  O.Reports.StatsFile = expandHome(S.text(Key::StatsFile));
  O.Reports.Benchmark = S.text(Key::Benchmark);
  O.Reports.Explained = S.text(Key::Explain);
  O.Reports.MeasuresRegions = !S.is(Key::MeasureForStats, "NO");
  O.Reports.MeasuresFunctions =
      S.flag(Key::MeasureForStats) ||
      (S.isAuto(Key::MeasureForStats) &&
       (S.is(Key::UseOptSched, "NO") || O.AlwaysApplies));
  O.Reports.RegionFolder = expandHome(S.text(Key::DumpRegions));
  O.Reports.LogsInfo = S.is(Key::Log, "INFO") || S.is(Key::Log, "ALL");
  O.Reports.LogsEvents = S.is(Key::Log, "EVENTS") || S.is(Key::Log, "ALL");

  O.TestsRandomOrders = S.flag(Key::RandomOrders);
  for (const std::string &Word : split(S.text(Key::TestOrder), ',')) {
    const int64_t N = parseInteger(Word).value_or(-1);
    if (N < 0 || N >= MaxRegionNodes)
      return fail(S.entry(Key::TestOrder).Origin, ": TEST_ORDER holds ",
                  quote(Word), ", which is no instruction's number");
    O.TestOrder.push_back(N);
  }
  if (const Status Translated = translateOriginalKeys(C, O); !Translated)
    return Translated.failure();
  if (!S.is(Key::UseOptSched, "NO"))
    O.Tuned = {expandHome(S.text(Key::TunedFile)), "",
               S.is(Key::TunedStale, "ERROR")};
  if (S.is(Key::Effort, "REPLAY"))
    O.Functions = Scope::None;
  return O;
}

} // namespace optsched

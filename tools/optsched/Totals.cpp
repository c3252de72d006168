//===- Totals.cpp - Adding up stats ---------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BuildStats.h"

#include <cmath>

namespace optsched {

static double logCycleRatio(const CodeStats &After, const CodeStats &Before) {
  return std::log(std::max(After.Cycles, 1.0) / std::max(Before.Cycles, 1.0));
}

/// What the orders gave, and what the other edits added to that.
static nlohmann::json splitOfGain(const BuildStats &Stats) {
  int64_t Count = 0;
  CodeStats Orders;
  CodeStats Others;
  for (const FunctionStats &F : Stats.Functions) {
    if (!F.Before || !F.OrdersAlone || !F.After)
      continue;
    ++Count;
    Orders.Spills += F.OrdersAlone->Spills - F.Before->Spills;
    Orders.Cycles += logCycleRatio(*F.OrdersAlone, *F.Before);
    Others.Spills += F.After->Spills - F.OrdersAlone->Spills;
    Others.Cycles += logCycleRatio(*F.After, *F.OrdersAlone);
  }
  const auto Describe = [&](const CodeStats &Change) -> nlohmann::json {
    return {
        {"spills", std::llround(Change.Spills)},
        {"cycle_ratio",
         std::exp(Change.Cycles / std::max(static_cast<double>(Count), 1.0))}};
  };
  return {{"functions", Count},
          {"orders", Describe(Orders)},
          {"other_edits", Describe(Others)}};
}

nlohmann::json totalsOf(const BuildStats &Stats) {
  std::map<std::string, int64_t> Counts;
  std::map<std::string, int64_t> Endings;
  std::map<std::string, int64_t> Devices;
  std::map<std::string, std::map<std::string, double>> Gains;
  double Seconds = 0;
  double LogCycles = 0;
  for (const FunctionStats &F : Stats.Functions) {
    Seconds += F.Seconds;
    Counts["trials"] += std::llround(F.Trials);
    Counts["changed"] += F.isChanged();
    Counts["internal_errors"] += F.Ending == "internal-error";
    Counts["unverified"] += F.isChanged() && F.Judge != "trial" &&
                            F.Judge != "clock" && F.Judge != "search";
    Counts["replayed"] += F.Judge == "clock";
    Counts["stale"] += F.Stale.has_value();
    Counts["regions"] += std::ssize(F.Regions);
    if (F.Before && F.After) {
      Counts["spills_before"] += std::llround(F.Before->Spills);
      Counts["spills_after"] += std::llround(F.After->Spills);
      Counts["occupancy_raised"] += F.After->Occupancy > F.Before->Occupancy;
      Counts["estimated"] += F.isChanged();
      LogCycles += logCycleRatio(*F.After, *F.Before);
    }
    for (const RegionStats &R : F.Regions) {
      ++Endings[R.Ending];
      if (!R.Device.empty())
        ++Devices[R.Device];
      for (const auto &[Pass, Name, Gain] : R.Gains)
        Gains[concat("pass ", Pass)][Name] += Gain;
    }
  }
  nlohmann::json Totals{
      {"functions", Stats.Functions.size()},
      {"superseded", Stats.Superseded},
      {"seconds", Seconds},
      {"cycle_ratio",
       std::exp(LogCycles /
                std::max(static_cast<double>(Counts["estimated"]), 1.0))},
      {"change_by_edit", splitOfGain(Stats)},
      {"gain_by_stage", Gains},
      {"outcomes", Endings},
      {"devices", Devices}};
  for (const char *Name :
       {"trials", "changed", "unverified", "spills_before", "spills_after",
        "occupancy_raised", "regions", "internal_errors", "replayed", "stale"})
    Totals[Name] = Counts[Name];
  return Totals;
}

} // namespace optsched

//===- Sweep.cpp - optsched solve, over keys and seeds --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RegionBench.h"
#include "Table.h"
#include "optsched/Support/Archive.h"
#include "optsched/Support/Hash.h"
#include "optsched/Support/Text.h"

#include <cmath>
#include <iostream>
#include <numeric>

namespace optsched {

constexpr uint32_t UsualSeeds = 5;
constexpr size_t MaxSettings = 1000;
constexpr std::array Metrics{"cost_percent", "ants_gain_percent", "cycles",
                             "pressure", "seconds"};

namespace {
struct SweptKey {
  const KeyInfo *Info;
  std::vector<std::string> Values;
};

/// One value of each swept key, and what it gave.
struct Setting {
  std::vector<std::string> Values;
  /// For each of the Metrics, one figure for each seed.
  std::array<std::vector<double>, Metrics.size()> Samples;
  /// Of the orders that were found.
  std::string Digest;
};
} // namespace

static Result<std::vector<SweptKey>>
parseSweeps(const std::vector<std::string> &Sweeps) {
  constexpr std::array OfTheDevice{"DEVICE", "DEV_ACO", "OPENCL_PLATFORM",
                                   "OPENCL_DEVICE", "THREADS"};
  std::vector<SweptKey> Keys;
  for (const std::string &Sweep : Sweeps) {
    const size_t Equals = Sweep.find('=');
    if (Equals == std::string::npos || Equals + 1 == Sweep.size())
      return fail("--sweep ", quote(Sweep), " is not KEY=VALUE,VALUE");
    const std::string_view Name =
        trim(std::string_view(Sweep).substr(0, Equals));
    const KeyInfo *Info = findKey(Name);
    if (!Info)
      return fail("--sweep: unknown key ", quote(Name), "; did you mean ",
                  nearestKey(Name).Name, "?");
    if (std::ranges::count(OfTheDevice, Info->Name))
      return fail("--sweep: ", Info->Name,
                  " changes no result, and a sweep opens its device once");
    const auto Known = std::ranges::find(Keys, Info, &SweptKey::Info);
    SweptKey &Own =
        Known == Keys.end() ? Keys.emplace_back(SweptKey{Info}) : *Known;
    // A value that is a list takes a --sweep of its own.
    for (const std::string &Value :
         split(Sweep.substr(Equals + 1),
               Info->Type == KeyType::Choices ? '\0' : ','))
      Own.Values.emplace_back(trim(Value));
  }
  return Keys;
}

static Result<std::vector<Setting>> combine(const std::vector<SweptKey> &Keys) {
  std::vector<Setting> Settings(1);
  for (const SweptKey &Swept : Keys) {
    if (Settings.size() * Swept.Values.size() > MaxSettings)
      return fail("--sweep gives more than ", MaxSettings, " settings");
    for (const Setting &Partial : std::exchange(Settings, {}))
      for (const std::string &Value : Swept.Values)
        Settings.emplace_back(Partial).Values.push_back(Value);
  }
  return Settings;
}

static Result<Config> configOf(ConfigSources Sources,
                               const std::vector<SweptKey> &Keys,
                               const Setting &Own) {
  for (size_t I = 0; I < Keys.size(); ++I)
    Sources.Assignments.push_back(
        concat(Keys[I].Info->Name, "=", Own.Values[I]));
  return loadConfig(Sources);
}

static void addSample(Setting &Into, const SolvedBatch &Batch) {
  const auto Percent = [&](uint64_t Part, uint64_t Whole) {
    return 100.0 * static_cast<double>(Part) /
           static_cast<double>(std::max<uint64_t>(Whole, 1) *
                               Batch.Jobs.size());
  };
  double Cost = 0;
  double AntsGain = 0;
  double Cycles = 0;
  double Pressure = 0;
  for (const SolvedJob &Own : Batch.Jobs) {
    const Region &Graph = Own.Task.Graph;
    const uint64_t Before = costOf(Graph, Graph.incumbent(), Own.Task.goal());
    Cost +=
        Before ? Percent(Own.Found.Passes.back().Cost, Before) : Percent(1, 1);
    for (const PassRecord &Pass : Own.Found.Passes)
      for (const StageRecord &Ran : Pass.Stages)
        AntsGain += Ran.By == Method::Ants
                        ? Percent(Ran.gain(), Pass.Costs.front())
                        : 0;
    // One yardstick, whatever the keys do to the search's own.
    const Measures Plain = measure(Own.File->Graph, Own.Found.Sequence, {});
    Cycles += static_cast<double>(Plain.cycles());
    for (const uint32_t Peak : Plain.Peak)
      Pressure += Peak;
    Into.Digest = digest(serialize(Into.Digest, Own.Found.Sequence));
  }
  size_t Metric = 0;
  for (const double Sample : {Cost, AntsGain, Cycles, Pressure, Batch.Seconds})
    Into.Samples[Metric++].push_back(Sample);
}

static void warnIfFlat(const std::vector<Setting> &Settings,
                       const std::vector<SweptKey> &Keys, const Config &Last) {
  for (size_t I = 0; I < Keys.size(); ++I) {
    std::map<std::vector<std::string>, std::string> ByOtherKeys;
    const auto MatchesItsPeers = [&](Setting Own) {
      Own.Values[I].clear();
      return ByOtherKeys.emplace(Own.Values, Own.Digest).first->second ==
             Own.Digest;
    };
    if (Keys[I].Values.size() < 2 ||
        !std::ranges::all_of(Settings, MatchesItsPeers))
      continue;
    const std::string_view Need = unmetNeed(Last.Values, Keys[I].Info->key());
    std::cerr << "optsched: warning: every value of " << Keys[I].Info->Name
              << " gave the same orders"
              << (Need.empty() ? "" : "; it has no effect without ") << Need
              << "\n";
  }
}

/// The half width of Student's 95% interval, in standard errors.
static double studentFactor(size_t Freedom) {
  constexpr std::array Few{12.706, 4.303, 3.182, 2.776, 2.571, 2.447};
  if (Freedom <= Few.size())
    return Few[Freedom - 1];
  // Fisher's expansion about the normal distribution's.
  const double Share = 1 / static_cast<double>(Freedom);
  return 1.960 + Share * (2.372 + Share * (2.822 + Share * 2.556));
}

/// One sample gives no margin.
static std::pair<double, std::optional<double>>
meanWithMargin(const std::vector<double> &Samples) {
  const auto Count = static_cast<double>(Samples.size());
  const double Mean = std::reduce(Samples.begin(), Samples.end()) / Count;
  if (Samples.size() < 2)
    return {Mean, std::nullopt};
  double Squares = 0;
  for (const double Sample : Samples)
    Squares += (Sample - Mean) * (Sample - Mean);
  return {Mean, studentFactor(Samples.size() - 1) *
                    std::sqrt(Squares / (Count - 1) / Count)};
}

static OrderedJson describeSetting(const Setting &Own,
                                   const std::vector<SweptKey> &Keys,
                                   const SolveOptions &Given) {
  OrderedJson Row;
  for (size_t I = 0; I < Keys.size(); ++I)
    Row[std::string(Keys[I].Info->Name)] = Own.Values[I];
  Row["seeds"] = Own.Samples.front().size();
  for (size_t I = 0; I < Metrics.size(); ++I) {
    const std::string Name = Metrics[I];
    const auto [Mean, Margin] = meanWithMargin(Own.Samples[I]);
    if (!Given.Json && !Given.Csv) {
      Row[Name] =
          decimal(Mean, 2) + (Margin ? " +- " + decimal(*Margin, 2) : "");
      continue;
    }
    Row[Name] = Mean;
    Row[Name + "_margin"] = Margin ? OrderedJson(*Margin) : OrderedJson();
    if (Given.Json)
      Row[Name + "_samples"] = Own.Samples[I];
  }
  return Row;
}

Status runSweep(const SolveOptions &Given, const Options &Base) {
  const Result<std::vector<SweptKey>> Keys = parseSweeps(Given.Sweeps);
  Result<std::vector<Setting>> Settings =
      Keys ? combine(*Keys) : Keys.failure();
  if (!Settings)
    return Settings.failure();
  // A wrong value ends the sweep before any time is spent.
  std::vector<Config> Configs;
  for (const Setting &Own : *Settings) {
    Result<Config> Loaded = configOf(Given.Sources, *Keys, Own);
    if (!Loaded)
      return Loaded.failure();
    Configs.push_back(std::move(*Loaded));
  }
  const Result<RegionBench> Bench = RegionBench::open(Given, Base);
  if (!Bench)
    return Bench.failure();

  OrderedJson Rows;
  for (Setting &Own : *Settings) {
    Options &Opts = Configs[Rows.size()].Parsed;
    for (uint32_t Left = Given.Seeds ? Given.Seeds : UsualSeeds; Left;
         --Left, ++Opts.Search.Seed) {
      // Levels differ in their recipes, but all have the first.
      const Result<SolvedBatch> Batch = Bench->search(Opts, /*MaxRecipes=*/1);
      if (!Batch)
        return Batch.failure();
      addSample(Own, *Batch);
    }
    Rows.push_back(describeSetting(Own, *Keys, Given));
  }
  warnIfFlat(*Settings, *Keys, Configs.back());

  const Device &Target = *Bench->Target;
  if (Given.Json) {
    printJson({{"rows", Rows},
               {"regions", Bench->Files.size()},
               {"device", Target.kind()},
               {"device_name", Target.name()}});
  } else if (Given.Csv) {
    printCsv(Rows);
  } else {
    printText(Rows, {});
    std::cout << "\nMeans over the seeds, with 95% intervals, of "
              << Bench->Files.size() << " regions on " << Target.name()
              << ".\n";
  }
  return {};
}

} // namespace optsched

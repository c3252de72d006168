//===- Slices.cpp - Times of versions, from slices of a run ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Tune/Slices.h"
#include <numeric>

namespace optsched {

constexpr double Nanoseconds = 1e9;
constexpr uint64_t MostSlices = 1 << 15;

SliceTimer::SliceTimer(double RunSeconds)
    : Plan{.TimedCalls = 1,
           .SliceNanoseconds = static_cast<uint64_t>(
               Nanoseconds * std::max(200e-6, 2 * RunSeconds / MostSlices)),
           .SliceCount = MostSlices} {}

void SliceTimer::beginRace(size_t Count) {
  constexpr size_t RememberedRuns = 5;
  const std::vector<double> Changes = changes();
  for (const auto &Round : Rounds)
    for (const std::optional<Sample> &Own : Round)
      if (Own && Own->Place < History.size() &&
          std::isfinite(Changes[Own->Version])) {
        std::vector<double> &Times = History[Own->Place];
        if (Times.size() == RememberedRuns)
          Times.erase(Times.begin());
        Times.push_back(Own->LogTime - Changes[Own->Version]);
      }
  Versions = Count;
  Rounds.clear();
  Served.clear();
}

std::vector<Slice> SliceTimer::deal(std::mt19937 &Random) const {
  std::vector<Slice> Slices;
  // A short run ends within a round, and the next one goes on from there.
  const size_t Resumed = Rounds.size() - !Served.empty();
  for (uint32_t Round = Resumed; Slices.size() < Plan.SliceCount; ++Round) {
    std::vector<uint32_t> Turns(Versions);
    std::iota(Turns.begin(), Turns.end(), 0);
    if (Round == Resumed)
      std::erase_if(Turns,
                    [&](uint32_t V) { return std::ranges::count(Served, V); });
    std::ranges::shuffle(Turns, Random);
    for (const uint32_t Version : Turns)
      Slices.push_back(
          {Version * LayoutCount + Round % LayoutCount,
           (Round + Round / LayoutCount) % StackPlaceCount * StackPlaceStep,
           Slices.size() < Lengths.size() ? Lengths[Slices.size()] : 0});
  }
  Slices.resize(Plan.SliceCount);
  return Slices;
}

uint64_t SliceTimer::nanosecondsOf(const Slice &Own) const {
  return std::max<uint64_t>(Plan.TimedCalls ? Own.Inside : Own.Wall, 1);
}

void SliceTimer::calibrate(std::span<const Slice> Slices) {
  uint64_t Calls = 0;
  double Seconds = 0;
  for (const Slice &Own : Slices) {
    Calls += Own.Calls;
    Seconds += static_cast<double>(Runs ? nanosecondsOf(Own)
                                        : Own.Inside * Own.Calls) /
               Nanoseconds;
  }
  SecondsInSlices = Seconds;
  if (Runs) {
    if (Calls == FirstCalls)
      for (const Slice &Own : Slices)
        Lengths.push_back(Own.Calls);
    History.resize(Lengths.size());
    return;
  }
  FirstCalls = Calls;
  SecondsInside = Seconds;
  // The clock would swamp short calls, and keep them from overlapping.
  Plan.TimedCalls =
      Seconds > 1e-6 * static_cast<double>(Calls) ? UINT64_MAX : 0;
  // Long enough for a version to warm the caches, and yet many in a run.
  Plan.SliceNanoseconds = static_cast<uint64_t>(
      Nanoseconds * std::max(std::clamp(Seconds / 2000, 50e-6, 300e-6),
                             2 * Seconds / MostSlices));
}

static double roughness(std::span<const double> Values) {
  std::vector<double> Steps{0};
  for (size_t I = 1; I < Values.size(); ++I)
    Steps.push_back(std::abs(Values[I] - Values[I - 1]));
  return trimmedMean(std::move(Steps));
}

void SliceTimer::read(std::span<const Slice> Slices) {
  if (Runs < CalibrationRuns)
    calibrate(Slices);
  SlicesPerRun = std::ranges::count_if(Slices, &Slice::Wall);
  if (!Runs++)
    return;
  std::vector<double> Times;
  std::vector<double> Excesses;
  for (size_t I = 0; I < Slices.size(); ++I) {
    const Slice &Own = Slices[I];
    Times.push_back(std::log(static_cast<double>(nanosecondsOf(Own)) /
                             std::max(static_cast<double>(Own.Calls), 1.0)));
    Excesses.push_back(I < History.size() && !History[I].empty()
                           ? Times.back() - median(History[I])
                           : NAN);
  }
  // Threads take their slices in another order each time.
  std::vector<double> Known = Excesses;
  std::erase_if(Known, [](double Excess) { return std::isnan(Excess); });
  if (Known.empty() || roughness(Known) > roughness(Times))
    Excesses = Times;
  for (uint32_t I = 0; I < Slices.size(); ++I) {
    const uint32_t Version = Slices[I].Code / LayoutCount;
    if (Served.empty())
      Rounds.emplace_back(Versions);
    if (Slices[I].Wall)
      Rounds.back()[Version] = {Version, I, Times[I], Excesses[I]};
    Served.push_back(Version);
    if (Served.size() == Versions)
      Served.clear();
  }
}

std::vector<std::vector<double>> SliceTimer::rounds() const {
  std::vector<std::vector<double>> All;
  for (const auto &Round : Rounds) {
    std::vector<double> &Times = All.emplace_back();
    for (const std::optional<Sample> &Own : Round)
      if (Own && !std::isnan(Own->Excess))
        Times.push_back(Own->Excess);
    if (Times.size() < Versions) {
      Times.clear();
      continue;
    }
    const double Centre = median(Times);
    for (double &Time : Times)
      Time -= Centre;
  }
  return All;
}

/// A long slice is as good as several short ones.
size_t SliceTimer::roundsToRank() const {
  return std::clamp<size_t>(
      std::lround(8e-3 * static_cast<double>(SlicesPerRun) /
                  std::max(SecondsInSlices, 1e-9)),
      2, size_t{LayoutCount} * StackPlaceCount);
}

static size_t countWhole(std::span<const std::vector<double>> Rounds) {
  return std::ranges::count_if(
      Rounds, [](const auto &Times) { return !Times.empty(); });
}

bool SliceTimer::hasRanked() const {
  return countWhole(rounds()) >= roundsToRank();
}

size_t SliceTimer::roundsToMeet() const {
  return std::max(LeastRuns, 4 * roundsToRank());
}

size_t SliceTimer::runsToMeet(size_t Count) const {
  return roundsToMeet() * Count / std::max<size_t>(SlicesPerRun, 1) + 1;
}

bool SliceTimer::hasMet() const {
  return countWhole(rounds()) >= roundsToMeet() &&
         meeting().Times[0].size() >= LeastRuns;
}

std::vector<double> SliceTimer::changes() const {
  std::vector<std::vector<double>> ByVersion(Versions);
  for (const std::vector<double> &Times : rounds())
    for (size_t V = 0; V < Times.size(); ++V)
      ByVersion[V].push_back(Times[V]);
  std::vector<double> Changes(Versions, INFINITY);
  for (size_t V = 0; V < Versions && !ByVersion[V].empty(); ++V)
    Changes[V] = trimmedMean(ByVersion[V]) - trimmedMean(ByVersion[0]);
  return Changes;
}

/// Neighbouring rounds share their noise, so many of one layout make a sample.
Meeting SliceTimer::meeting() const {
  constexpr size_t MostGroups = 16;
  const std::vector<std::vector<double>> All = rounds();
  std::array<std::vector<const std::vector<double> *>, LayoutCount> ByLayout;
  for (size_t Round = 0; Round < All.size(); ++Round)
    if (!All[Round].empty())
      ByLayout[Round % LayoutCount].push_back(&All[Round]);
  size_t Fewest = SIZE_MAX;
  for (const auto &Own : ByLayout)
    Fewest = std::min(Fewest, Own.size());
  const size_t Groups = std::min(Fewest, MostGroups);
  Meeting Held{std::vector<std::vector<double>>(Versions), LayoutCount};
  for (size_t Group = 0; Group < Groups; ++Group)
    for (const auto &Own : ByLayout)
      for (size_t V = 0; V < Versions; ++V) {
        std::vector<double> Times;
        for (size_t I = Group * Own.size() / Groups;
             I < (Group + 1) * Own.size() / Groups; ++I)
          Times.push_back((*Own[I])[V]);
        Held.Times[V].push_back(trimmedMean(std::move(Times)));
      }
  return Held;
}

} // namespace optsched

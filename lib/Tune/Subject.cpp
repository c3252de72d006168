//===- Subject.cpp - What is built and timed ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Tune/Subject.h"

#include <numeric>
#include <utility>

namespace optsched {

/// A program is blamed after this many failed runs, and two more for each
/// mishap of stock's.
constexpr unsigned FailuresToBlame = 3;
constexpr unsigned MostPatience = 20;

Result<std::vector<Lap>> Subject::race(std::span<const ProgramRef> Field,
                                       uint32_t StackPlace) {
  std::vector<Lap> Laps(Field.size());
  std::vector<unsigned> Attempts(Field.size());
  std::vector<size_t> Pending(Field.size());
  std::iota(Pending.begin(), Pending.end(), 0);
  while (Pending.size() > 1) {
    std::vector<ProgramRef> Running;
    Running.reserve(Pending.size());
    for (const size_t I : Pending)
      Running.push_back(Field[I]);
    const double Began = seconds();
    const Result<std::vector<Lap>> Ran = raceOnce(Running, StackPlace);
    Cost.Run = std::midpoint(Cost.Run, (seconds() - Began) /
                                           static_cast<double>(Running.size()));
    if (isInterrupted())
      return fail("interrupted");
    if (!Ran)
      return Ran.failure();
    std::string StockFault;
    for (size_t I = 0; I < Running.size() && StockFault.empty(); ++I)
      if (Running[I] == Field[0])
        StockFault = (*Ran)[I].Fault;
    if (!StockFault.empty()) {
      ++StockMishaps;
      if (++Attempts[0] == Patience)
        return fail("with stock's code, ", StockFault);
      continue;
    }
    Patience = std::min(Patience + std::exchange(Attempts[0], 0), MostPatience);
    if (Running.size() == Field.size())
      Laps[0] = Ran->front();
    std::vector<size_t> Again{0};
    for (size_t I = 1; I < Running.size(); ++I) {
      Lap &Own = Laps[Pending[I]] = (*Ran)[I];
      Own.LogTime += Laps[0].LogTime - Ran->front().LogTime;
      if (!Own.Fault.empty() && ++Attempts[Pending[I]] < Patience &&
          ++Running[I]->FailedRuns < FailuresToBlame + 2 * StockMishaps)
        Again.push_back(Pending[I]);
    }
    Pending = std::move(Again);
  }
  return Laps;
}

/// One for each \p Group of runs.
static std::vector<double> changes(std::span<const double> Own,
                                   std::span<const double> Other,
                                   size_t Group) {
  std::vector<double> Changes;
  for (size_t Run = 0; Run < Own.size(); Run += Group)
    Changes.push_back(meanTime(Own.subspan(Run, Group)) -
                      meanTime(Other.subspan(Run, Group)));
  return Changes;
}

static Estimate estimateChange(std::span<const double> Own,
                               std::span<const double> Other,
                               size_t RunsPerSample) {
  const std::vector<double> Samples = changes(Own, Other, RunsPerSample);
  if (Samples.size() >= LeastRuns)
    return estimate(Samples);
  // Too few for an interval, which then comes from the single runs.
  const Estimate Single = estimate(changes(Own, Other, 1));
  const double Change = trimmedMean(Samples);
  return {Change, std::min(Single.Low, Change), std::max(Single.High, Change)};
}

/// The runs take the layouts in turn.
static double worstChange(const std::vector<double> &Changes, size_t Layouts) {
  std::vector<std::vector<double>> ByLayout(Layouts);
  for (size_t Run = 0; Run < Changes.size(); ++Run)
    ByLayout[Run % Layouts].push_back(Changes[Run]);
  return median(std::ranges::max(ByLayout, {}, median));
}

Comparison Meeting::compare(size_t Own, size_t Other) const {
  return {estimateChange(Times[Own], Times[Other], RunsPerSample),
          estimateChange(Times.back(), Times.front(), RunsPerSample),
          Times[Own].size(), Layouts,
          worstChange(changes(Times[Own], Times[Other], 1), Layouts)};
}

Result<Meeting> compareFreshly(Subject &On,
                               std::span<const std::vector<ProgramRef>> Layouts,
                               double Until, size_t MostRuns) {
  Meeting Held{std::vector<std::vector<double>>(Layouts.front().size() + 1),
               Layouts.size(), On.coversStackPlaces() ? 1 : StackPlaceCount};
  const size_t Cycle = std::lcm(Held.Layouts, Held.RunsPerSample);
  const double Began = On.seconds();
  const auto HasTimeAfter = [&](size_t Runs) {
    const double Now = On.seconds();
    return Runs < MostRuns && Now + (Now - Began) * static_cast<double>(Cycle) /
                                          static_cast<double>(Runs) <
                                  Until;
  };
  for (size_t Run = 0; Run < LeastRuns || Run % Cycle || HasTimeAfter(Run);
       ++Run) {
    std::vector<ProgramRef> Field = Layouts[Run % Layouts.size()];
    Field.push_back(Field.front());
    // Each layout comes to each place of the stack.
    const Result<std::vector<Lap>> Laps =
        On.race(Field, (Run + Run / Cycle) % StackPlaceCount);
    if (!Laps)
      return Laps.failure();
    for (size_t I = 0; I < Field.size(); ++I) {
      if (!(*Laps)[I].Fault.empty())
        return Meeting{.Faulty = I, .Fault = (*Laps)[I].Fault};
      Held.Times[I].push_back((*Laps)[I].LogTime);
    }
  }
  return Held;
}

} // namespace optsched

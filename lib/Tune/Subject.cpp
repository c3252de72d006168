//===- Subject.cpp - What is built and timed ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Tune/Subject.h"

namespace optsched {

/// The runs take the layouts in turn.
static double worstChange(const std::vector<double> &Changes, size_t Layouts) {
  std::vector<std::vector<double>> ByLayout(Layouts);
  for (size_t Run = 0; Run < Changes.size(); ++Run)
    ByLayout[Run % Layouts].push_back(Changes[Run]);
  return trimmedMean(std::ranges::max(ByLayout, {}, trimmedMean));
}

Result<Meeting> compareFreshly(Subject &On,
                               std::span<const std::vector<ProgramRef>> Layouts,
                               double Until, size_t MostRuns) {
  const size_t Others = Layouts.front().size() - 1;
  Meeting Held{.Faults = std::vector<std::string>(Others)};
  // Stock's second run comes last.
  std::vector<std::vector<double>> Changes(Others + 1);
  size_t Runs = 0;
  while (Runs < LeastRuns || (Runs < MostRuns && On.seconds() < Until))
    for (std::vector<ProgramRef> Field : Layouts) {
      Field.push_back(Field.front());
      const Result<std::vector<Lap>> Laps = On.race(Field);
      if (!Laps)
        return Laps.failure();
      if (!Laps->back().Fault.empty())
        return fail("two runs of stock's code disagree: ", Laps->back().Fault);
      for (size_t I = 0; I < Others; ++I)
        if (!(*Laps)[I + 1].Fault.empty()) {
          Held.Faults[I] = (*Laps)[I + 1].Fault;
          return Held;
        }
      ++Runs;
      const double Stock = (Laps->front().LogTime + Laps->back().LogTime) / 2;
      for (size_t I = 0; I < Others; ++I)
        Changes[I].push_back((*Laps)[I + 1].LogTime - Stock);
      Changes.back().push_back(Laps->back().LogTime - Laps->front().LogTime);
    }
  for (size_t I = 0; I < Others; ++I)
    Held.Results.push_back({estimate(Changes[I]), estimate(Changes.back()),
                            Runs, Layouts.size(),
                            worstChange(Changes[I], Layouts.size())});
  return Held;
}

} // namespace optsched

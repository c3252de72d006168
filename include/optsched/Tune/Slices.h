//===- Slices.h - Times of versions, from slices of a run -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A round gives each version one slice, in random order, and all in one layout
// and at one place of the stack. Calls may differ widely in their work. If each
// run makes the same ones, a slice is compared with the same slice of earlier
// runs. Otherwise only with its neighbours.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TUNE_SLICES_H
#define OPTSCHED_TUNE_SLICES_H

#include "optsched/Tune/Subject.h"
#include "optsched/Tune/Versions.h"
#include <random>

namespace optsched {

/// For one function.
class SliceTimer {
public:
  /// So many runs with stock's code come first.
  static constexpr unsigned CalibrationRuns = 2;

  /// \p RunSeconds is what a whole run takes.
  explicit SliceTimer(double RunSeconds);

  /// Forgets the times so far. The first version is stock's.
  void beginRace(size_t Versions);
  /// For the next run.
  const SlicePlan &card() const { return Plan; }
  std::vector<Slice> deal(std::mt19937 &Random) const;
  /// \p Slices are those that the run took.
  void read(std::span<const Slice> Slices);

  /// What a run spends in the function, and in its slices.
  double secondsInside() const { return SecondsInside; }
  double secondsInSlices() const { return SecondsInSlices; }
  /// Whether there are enough rounds for changes(), and for meeting().
  bool hasRanked() const;
  bool hasMet() const;
  size_t runsToMeet(size_t Count) const;

  /// For each version, its change from stock.
  std::vector<double> changes() const;
  /// The last version must be stock's again.
  Meeting meeting() const;

private:
  struct Sample {
    uint32_t Version = 0;
    /// Among the slices of its run.
    uint32_t Place = 0;
    /// Of one call, and that less what is usual for the place.
    double LogTime = 0;
    double Excess = 0;
  };

  void calibrate(std::span<const Slice> Slices);
  uint64_t nanosecondsOf(const Slice &Own) const;
  size_t roundsToRank() const;
  size_t roundsToMeet() const;
  /// For each round and version, less the round's median. Empty for a round
  /// that lacks one.
  std::vector<std::vector<double>> rounds() const;

  SlicePlan Plan{};
  unsigned Runs = 0;
  uint64_t FirstCalls = 0;
  size_t SlicesPerRun = 0;
  double SecondsInside = 0;
  double SecondsInSlices = 0;
  /// Empty unless every run makes the same calls. For each place: the calls of
  /// its slice, and its latest times, as stock would have had them.
  std::vector<uint64_t> Lengths;
  std::vector<std::vector<double>> History;

  size_t Versions = 1;
  /// For each round and version. A slice that never ended leaves none.
  std::vector<std::vector<std::optional<Sample>>> Rounds;
  /// The versions that have had their turn in the last round.
  std::vector<uint32_t> Served;
};

} // namespace optsched

#endif // OPTSCHED_TUNE_SLICES_H

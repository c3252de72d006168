//===- Population.h - One function's leading candidates -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TUNE_POPULATION_H
#define OPTSCHED_TUNE_POPULATION_H

#include "optsched/Tune/Track.h"
#include <random>

namespace optsched {

struct HotSite {
  Site Where;
  /// Of the run time.
  double Share = 0;
  /// What the plugin gives without an entry.
  Schedule Untuned;
  /// What earlier tunings kept for this code, and for its last state before.
  std::vector<Schedule> Known;
  std::optional<Individual> Precursor;
  /// As in SiteReply.
  std::vector<std::string> Forms;
  double Headroom = 1;
};

class Population {
public:
  /// \p Scale is the track's for the site.
  Population(size_t Place, const HotSite &Hot, double Scale);

  /// The part of the run time that more tuning might yet save. Zero once
  /// breeding finds nothing new.
  double promise() const;

  Task nextTask(uint32_t Count, std::mt19937 &Random);
  /// Returns how many of them are new.
  size_t adopt(std::vector<Individual> Offspring);
  bool hasNewcomers() const { return !Newcomers.empty(); }

  /// Of the leaders and the newcomers.
  Heat heat() const;
  void record(const Heat &Own, std::span<const Lap> Laps);
  /// One that was only lucky must not push \p Proven out for good.
  void keep(const Individual &Proven);
  void drop(const Schedule &Edits);

  const Individual &leader() const { return Leaders.front().Own; }
  /// The part of the run time that the earlier leader saved in the last
  /// heat. A newcomer that wins one has mostly been lucky too.
  double gain() const { return -Scale * std::expm1(Retested); }

  double SecondsSpent = 0;

private:
  struct Contender {
    Individual Own;
    /// From stock.
    double Change = 0;
  };

  std::string pickForm(std::mt19937 &Random);

  const size_t Place;
  const HotSite &Hot;
  const double Scale;
  /// Best first.
  std::vector<Contender> Leaders;
  std::vector<Individual> Newcomers;
  std::set<uint64_t> Seen;
  /// The forms that have had no offspring, the likeliest last.
  std::vector<std::string> Untried;
  double Retested = 0;
  unsigned Tasks = 0;
  /// Since the last new candidate, and since the last clear step forward.
  unsigned IdleTasks = 0;
  unsigned BarrenHeats = 0;
};

} // namespace optsched

#endif // OPTSCHED_TUNE_POPULATION_H

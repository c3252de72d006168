//===- Selector.h - Choosing among measured schedules ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Says which schedules to measure and which one wins, but measures none itself.
//
// The first round is stock and the candidates. Metrics come block by block, so
// later rounds are mixes that take each block from the entry that did best
// there. Nothing depends on timing or on how many are measured at once.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SELECT_SELECTOR_H
#define OPTSCHED_SELECT_SELECTOR_H

#include "optsched/Model/Schedule.h"
#include "optsched/Select/Policy.h"

#include <functional>

namespace optsched {

enum class Judge : uint8_t { None, Trial, Model, Random, Clock, Search };
inline constexpr std::array JudgeNames{"",       "trial", "model",
                                       "random", "clock", "search"};

struct Verdict {
  Judge DecidedBy = Judge::None;
  Schedule Winner;
  /// Stock's code and the winner's, where they were measured.
  std::optional<CodeMetrics> Before;
  std::optional<CodeMetrics> After;
  /// All that were measured, stock first.
  std::vector<CodeMetrics> Tried;
  /// The best candidate that a rule refused, unless the winner ranks higher.
  std::optional<std::pair<CodeMetrics, Refusal>> Refused;
  /// The winner's orders without its other edits, if stats measured them.
  std::optional<CodeMetrics> OrdersAlone;
};

class Selector {
public:
  struct Rules {
    Tolerance Trade;
    /// Rounds after the first, and the most entries in each.
    uint32_t MixingRounds = 0;
    uint32_t EntriesPerRound = 0;
    /// A round follows only one that brought the most promising entry so far.
    bool NeedsProgress = false;
  };

  /// \p Stock is LLVM's code, if that is measured already.
  Selector(const FunctionModel &F, const std::vector<Schedule> &Candidates,
           const Rules &Setup, const std::optional<CodeMetrics> &Stock = {});

  /// What to measure next. Empty once the verdict is ready.
  std::span<const Schedule> pending() const {
    return std::span(Entries).subspan(Metrics.size());
  }
  /// One for each pending schedule, unset where measuring failed.
  void record(std::vector<std::optional<CodeMetrics>> Measured);
  /// Adds entries that are measured as they are. No mix follows them. They
  /// replace spills by other work, so one that is slower than the winner before
  /// the first offer loses, however few its spills.
  void offer(std::vector<Schedule> More);
  Verdict finish() const;

private:
  void enter(Schedule Edits);
  void addRound();
  /// With \p MustBeatStock, zero if no entry does.
  size_t bestEntry(bool MustBeatStock) const;
  Schedule combine(const std::function<size_t(RegionId)> &SourceOf) const;
  Schedule mix(size_t Base, double SpillWeight, double Inertia) const;
  Schedule cross(size_t Base, uint32_t Stream) const;

  const FunctionModel &F;
  const Rules Setup;
  /// Entry zero is stock.
  std::vector<Schedule> Entries;
  std::vector<std::optional<CodeMetrics>> Metrics;
  uint32_t Round = 0;
  size_t LastRoundBegin = 0;
  size_t FirstOffered = SIZE_MAX;
  /// The winner before that.
  size_t Incumbent = 0;
};

} // namespace optsched

#endif // OPTSCHED_SELECT_SELECTOR_H

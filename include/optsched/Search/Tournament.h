//===- Tournament.h - Choosing among really allocated code ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Decides which candidates to try and which one wins. It runs no trial itself.
//
// The first round tries each recipe's orders for the whole function. Trials
// report block by block, so later rounds try mixes that take each block from
// the recipe that did best there. Nothing depends on timing or on how many
// trials run at once.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SEARCH_TOURNAMENT_H
#define OPTSCHED_SEARCH_TOURNAMENT_H

#include "optsched/Model/Metrics.h"

#include <optional>

namespace optsched {

/// For each region, which of its orders to use. Zero is LLVM's.
using Choice = std::vector<uint8_t>;

struct Tolerance {
  /// The shares by which spills, or cycles, may rise in exchange for the other.
  double Spills = 0;
  double Cycles = 0;
};

/// Whether \p Candidate beats \p Stock on one count and loses on none.
bool beats(const CodeMetrics &Candidate, const CodeMetrics &Stock,
           const Tolerance &Trade);

class Tournament {
public:
  struct Rules {
    Tolerance Trade;
    /// Rounds after the first, and the most trials in each.
    uint32_t Rematches = 0;
    uint32_t TrialsPerRematch = 0;
    /// A round follows only one that brought the most promising entry so far.
    bool NeedsProgress = false;
  };
  struct Entry {
    Choice Orders;
    /// Empty until its trial succeeds.
    std::optional<CodeMetrics> Metrics;
  };

  /// \p BlockOfRegion gives each region's block number.
  Tournament(std::vector<uint32_t> BlockOfRegion,
             const std::vector<Choice> &Candidates, const Rules &Setup);

  /// Entry zero is stock. The caller fills in the metrics of those that are
  /// new.
  std::vector<Entry> Entries;

  /// Adds the entries of another round, or returns false.
  bool addRound();

  /// The best entry that beats stock, else zero.
  size_t winner() const;

private:
  void enter(Choice Orders);
  double score(const CodeMetrics &Metrics) const;
  size_t bestScored() const;
  Choice mix(size_t Base, double SpillWeight, double Inertia) const;
  Choice mutate(size_t Base, uint32_t Stream) const;

  std::vector<uint32_t> BlockOfRegion;
  Rules Setup;
  uint32_t Round = 0;
  size_t LastRoundBegin = 0;
};

} // namespace optsched

#endif // OPTSCHED_SEARCH_TOURNAMENT_H

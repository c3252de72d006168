//===- Job.h - A region and how to search it ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A job says everything that its result depends on. Budgets count work, never
// time, so any device, batch or cache gives the same order for the same job.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SEARCH_JOB_H
#define OPTSCHED_SEARCH_JOB_H

#include "optsched/Cost/Cost.h"

namespace optsched {

/// What a list scheduler or the exact search tries first.
enum class Priority : uint8_t {
  CriticalPath,
  LastUses,
  Uses,
  Successors,
  LatencySum,
  Position
};

/// Compared left to right.
using Priorities = std::vector<Priority>;

enum class ListMode : uint8_t {
  /// The best node whose operands are ready, if there is one.
  Greedy,
  /// The best node, even if it has to wait.
  Stalling
};

struct ListSettings {
  Priorities Keys;
  ListMode Mode = ListMode::Greedy;

  void fields(auto &Visit) { Visit(Keys, Mode); }
  bool operator==(const ListSettings &) const = default;
};

struct AntSettings {
  /// Chances in 65536 that a pick is random. Ignored if RandomPicks is set.
  uint32_t Exploration = 0;
  /// About how many picks of each ant are random.
  uint16_t RandomPicks = 2;
  bool Tournament = false;
  bool UseHeuristic = true;
  /// The share in 256 of its pheromone that a trail loses in each iteration.
  uint16_t Evaporation = 51;

  void fields(auto &Visit) {
    Visit(Exploration, RandomPicks, Tournament, UseHeuristic, Evaporation);
  }
  bool operator==(const AntSettings &) const = default;
};

/// What a pass's gain is credited to.
enum class Method : uint8_t {
  List,
  /// The colony alone, on whole windows.
  Ants,
  /// Ants that rebuild stretches of the best order; local search; and both.
  StretchAnts,
  LocalSearch,
  Hybrid,
  Exact
};
inline constexpr std::array MethodNames{
    "list", "ants", "stretch-ants", "local-search", "hybrid", "exact"};

/// Cuts the order into windows and runs a colony on each, Rounds times over,
/// with the cuts in other places each time.
struct Stage {
  uint16_t Window = 64;
  uint16_t Rounds = 1;
  uint16_t Iterations = 1;
  /// Iterations without a gain that a colony tolerates.
  uint16_t Patience = 0;
  uint16_t Groups = 1;
  uint16_t AntsPerGroup = 0;
  /// Local search: in each of Steps, all Chains make MovesPerStep moves from
  /// the same order, and the best of them carries on.
  uint16_t Chains = 1;
  uint16_t Steps = 0;
  uint16_t MovesPerStep = 0;
  /// The typical rise in cost that local search accepts at first.
  uint16_t Temperature = 0;
  /// Rounds take turns with this many widths, each half the one before.
  uint16_t Scales = 1;
  /// Over all rounds, rather than within each.
  bool CoolsOnce = false;
  /// Likewise for the part of a window that a group of ants rebuilds.
  uint16_t StretchScales = 1;

  Method method() const {
    if (Steps)
      return AntsPerGroup ? Method::Hybrid : Method::LocalSearch;
    return StretchScales > 1 ? Method::StretchAnts : Method::Ants;
  }
  /// A GPU is slow at the work of a few lanes, so the host keeps that.
  bool needsDevice() const {
    return Groups * std::max(AntsPerGroup, Chains) > 4;
  }

  void fields(auto &Visit) {
    Visit(Window, Rounds, Iterations, Patience, Groups, AntsPerGroup, Chains,
          Steps, MovesPerStep, Temperature, Scales, CoolsOnce, StretchScales);
  }
  bool operator==(const Stage &) const = default;
};

struct ExactSettings {
  /// Partial orders that may be examined. Zero turns exact search off.
  uint32_t Budget = 0;
  Priorities Keys;
  bool PruneByLength = true;
  bool PruneBySpillCost = true;
  bool PruneByDominance = true;
  /// Run before the colony instead of after it.
  bool BeforeColony = false;

  void fields(auto &Visit) {
    Visit(Budget, Keys, PruneByLength, PruneBySpillCost, PruneByDominance,
          BeforeColony);
  }
  bool operator==(const ExactSettings &) const = default;
};

/// Improves the order left by the pass before, by its own objective.
struct SearchPass {
  Objective Goal;
  std::vector<ListSettings> Lists;
  /// Also try the order that computes each value just before it is needed.
  /// Where spills are simulated, try the source's order and tightened forms
  /// too.
  bool TryDemandOrder = false;
  AntSettings Ants;
  std::vector<Stage> Stages;
  ExactSettings Exact;

  void fields(auto &Visit) {
    Visit(Goal, Lists, TryDemandOrder, Ants, Stages, Exact);
  }
  bool operator==(const SearchPass &) const = default;
};

struct Job {
  Region Graph;
  std::vector<SearchPass> Passes;
  uint32_t Seed = 0;
  /// The order to improve. Empty for LLVM's.
  Order Start;

  /// The objective that the result is reported by.
  const Objective &goal() const { return Passes.back().Goal; }

  void fields(auto &Visit) { Visit(Graph, Passes, Seed, Start); }
  bool operator==(const Job &) const = default;
};

/// Checks a job from outside this process before any search sees it.
Status validate(const Job &J);

/// The same job without its colonies and exact search.
Job listSchedulingOnly(Job J);

/// What a search did. Like its result, the same on every device.
struct WorkCounts {
  /// Nodes placed by ants.
  uint64_t Placements = 0;
  /// Moves priced by local search.
  uint64_t Moves = 0;
  uint64_t Iterations = 0;
  /// Partial orders examined by exact search.
  uint64_t Examined = 0;

  WorkCounts &operator+=(const WorkCounts &Other);
  void fields(auto &Visit) { Visit(Placements, Moves, Iterations, Examined); }
  bool operator==(const WorkCounts &) const = default;
};

/// Costs of the whole region. Where it has several windows, they are estimates
/// that add up the windows' changes.
struct IterationRecord {
  /// The best order that the iteration made, and the mean of its ants' orders.
  int64_t Best = 0;
  int64_t Mean = 0;

  void fields(auto &Visit) { Visit(Best, Mean); }
  bool operator==(const IterationRecord &) const = default;
};

struct StageRecord {
  Method By = Method::List;
  /// The pass's best cost when the stage began, and when it ended.
  uint64_t Before = 0;
  uint64_t After = 0;
  /// Those of all its rounds.
  std::vector<IterationRecord> Iterations;

  const char *name() const { return MethodNames[static_cast<int>(By)]; }
  uint64_t gain() const { return Before - After; }
  void fields(auto &Visit) { Visit(By, Before, After, Iterations); }
  bool operator==(const StageRecord &) const = default;
};

/// How one pass went.
struct PassRecord {
  /// The best cost at the start, after list scheduling, and after each round.
  std::vector<uint64_t> Costs;
  /// The order after list scheduling and the final one: cycles and spill cost.
  uint64_t ListCycles = 0;
  uint64_t ListSpillCost = 0;
  uint64_t Cycles = 0;
  uint64_t SpillCost = 0;
  uint64_t Cost = 0;
  uint64_t Bound = 0;
  /// Shown optimal, by the bound or by exact search.
  bool Optimal = false;
  WorkCounts Spent;
  /// Those that ran. Their gains add up to the pass's.
  std::vector<StageRecord> Stages;

  void fields(auto &Visit) {
    Visit(Costs, ListCycles, ListSpillCost, Cycles, SpillCost, Cost, Bound,
          Optimal, Spent, Stages);
  }
  bool operator==(const PassRecord &) const = default;
};

struct Solution {
  Order Sequence;
  std::vector<PassRecord> Passes;

  WorkCounts work() const;
  void fields(auto &Visit) { Visit(Sequence, Passes); }
  bool operator==(const Solution &) const = default;
};

struct Answer {
  Solution Found;
  /// CUDA, OPENCL or CPU; HOST below REGION_MIN_SIZE; LIST after a fallback.
  std::string Device;
  bool Cached = false;

  void fields(auto &Visit) { Visit(Found, Device); }
};

/// Checks a solution from a server or the cache: its order and its shape.
Status checkSolution(const Job &J, const Solution &S);

} // namespace optsched

#endif // OPTSCHED_SEARCH_JOB_H

//===- SearchPlan.cpp - The searches within one pass ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Service/SearchPlan.h"
#include "optsched/Model/Bounds.h"
#include "optsched/Support/Text.h"

namespace optsched {

namespace {
struct Budget {
  /// Ants alone on wide windows, to find a better overall shape.
  Stage Survey;
  /// Ants and local search on narrow windows.
  Stage Polish;
  /// Replaces both below REGION_MIN_SIZE, where a single lane does the work.
  Stage Small;
  /// Partial orders for exact search, for each node.
  uint32_t ExactPerNode;
};
} // namespace

// clang-format off
// Columns: window, rounds, iterations, patience, groups, ants in a group,
// chains, steps, moves in a step, temperature.
constexpr Budget Budgets[] = {
    {{160,  1,  2, 1, 1,  8,  1,  0,  0,  0},
     { 48,  5,  1, 0, 1,  4,  1,  6, 24, 30},
     { 64,  1,  1, 0, 1,  8,  1,  8, 64, 12}, 8},
    {{160,  2,  3, 1, 2, 32,  1,  0,  0,  0},
     { 48,  8,  1, 0, 1, 32, 32,  8,  4, 60},
     { 64,  1,  6, 3, 2, 16,  1, 16, 64, 12}, 100},
    {{256,  4, 12, 3, 4, 32,  1,  0,  0,  0},
     { 80, 16,  3, 1, 2, 32, 32, 12,  6, 60},
     { 64,  1, 12, 4, 2, 32,  1, 32, 64, 15}, 2000}};
// clang-format on

/// What the original OptSched's time limits are worth.
constexpr int64_t PartialOrdersPerMillisecond = 2000;

static Priorities prioritiesOf(const std::string &Text) {
  Priorities Keys;
  for (const std::string &Name : split(Text, '_'))
    Keys.push_back(Name.starts_with("CP") ? Priority::CriticalPath
                   : Name == "LUC"        ? Priority::LastUses
                   : Name == "UC"         ? Priority::Uses
                   : Name == "SC"         ? Priority::Successors
                   : Name == "LS"         ? Priority::LatencySum
                                          : Priority::Position);
  return Keys;
}

namespace {
class SearchPlanner {
public:
  SearchPlanner(Pass &P, PassRole Role, const Settings &Values, const Region &R)
      : P(P), Role(Role), Values(Values), R(R) {}

  void planLists();
  void planAnts();
  void planStages(const Budget &Work, const Surroundings &Around);
  void planExact(const Budget &Work);

private:
  Key forPass(Key First, Key Later) const {
    return Role == PassRole::Later ? Values.orElse(Later, First) : First;
  }
  bool skipsColony(const Surroundings &Around) const;
  void applyAntKeys(Stage &S) const;

  Pass &P;
  PassRole Role;
  const Settings &Values;
  const Region &R;
};
} // namespace

void SearchPlanner::planLists() {
  if (!Values.flag(Key::HeurEnabled) || Values.is(Key::ListType, "SEQ"))
    return;
  const ListMode Mode = Values.is(Key::ListType, "STALLING_LIST")
                            ? ListMode::Stalling
                            : ListMode::Greedy;
  const Key Named = Values.orElse(Key::ListHeuristic, Key::Heuristic);
  if (!Values.isAuto(Named)) {
    P.Lists.push_back({prioritiesOf(Values.text(Named)), Mode});
    return;
  }
  if (P.Goal.CycleWeight)
    P.Lists.push_back({{Priority::Position}, Mode});
  if (Role != PassRole::Later) {
    P.Lists.push_back({{Priority::LastUses}, ListMode::Stalling});
    P.TryDemandOrder = true;
  }
}

void SearchPlanner::planAnts() {
  P.Ants.RandomPicks = 0;
  if (Values.flag(Key::UseFixedBias))
    P.Ants.RandomPicks =
        Values.integer(forPass(Key::FixedBias, Key::FixedBias2));
  else
    P.Ants.Exploration =
        static_cast<uint32_t>((1 - Values.number(Key::BiasRatio)) * 65536);
  P.Ants.Tournament = Values.flag(Key::Tournament);
  P.Ants.UseHeuristic = Values.integer(forPass(Key::HeuristicImportance,
                                               Key::HeuristicImportance2)) != 0;
  P.Ants.Evaporation = static_cast<uint16_t>(
      Values.number(forPass(Key::Decay, Key::Decay2)) * 256);
}

bool SearchPlanner::skipsColony(const Surroundings &Around) const {
  if (Role != PassRole::Later)
    return false;
  const uint64_t Slack = Values.integer(Key::CyclesFromOptimal);
  return Values.integer(Key::LoopDepth) == Around.LoopDepth ||
         (Slack && measure(R, R.incumbent(), P.Goal).cycles() <=
                       lowerBounds(R, P.Goal).cycles() + Slack);
}

void SearchPlanner::applyAntKeys(Stage &S) const {
  int64_t Ants = Values.integer(forPass(Key::Ants, Key::Ants2));
  if (!Ants)
    Ants = 64 * Values.integer(Key::AntBlocks);
  if (!Ants)
    Ants = Values.integer(Key::HostAnts);
  if (Values.flag(Key::ManyAnts) && R.size() > 100)
    Ants = 64 * Values.integer(Key::ManyAntBlocks);
  if (Ants) {
    S.AntsPerGroup = std::min<int64_t>(Ants, Ants > 32768 ? 256 : 32);
    S.Groups = (Ants + S.AntsPerGroup - 1) / S.AntsPerGroup;
  }

  const int Range = (R.size() >= 50) + (R.size() >= 100) + (R.size() >= 1000);
  const auto InRange = [&](Key Range1) {
    return static_cast<Key>(static_cast<int>(Range1) + Range);
  };
  Key Stop = Values.orElse(InRange(Key::StopRange1), Key::Stop);
  if (Role == PassRole::Later)
    Stop = Values.orElse(InRange(Key::Stop2Range1),
                         Values.orElse(Key::Stop2, Stop));
  if (!Values.isAuto(Stop)) {
    S.Patience = Values.integer(Stop);
    S.Iterations = std::min(8 * (S.Patience + 1), 1024);
  }
}

void SearchPlanner::planStages(const Budget &Work, const Surroundings &Around) {
  if (skipsColony(Around))
    return;
  const bool Small = staysOnHost(Values, R);
  const bool Ants =
      Values.flag(Key::AcoEnabled) &&
      (Values.flag(Key::AcoBeforeEnum) || Values.flag(Key::AcoAfterEnum));
  if (Ants && !Small) {
    Stage &Survey = P.Stages.emplace_back(Work.Survey);
    applyAntKeys(Survey);
  }

  Stage Polish = Small ? Work.Small : Work.Polish;
  if (!Ants)
    Polish.AntsPerGroup = 0;
  if (!Values.flag(Key::LocalSearch))
    Polish.Steps = 0;
  if (!Around.IsHot)
    Polish.Rounds = (Polish.Rounds * 3 + 3) / 4;
  if (Polish.AntsPerGroup || Polish.Steps)
    P.Stages.push_back(Polish);
}

void SearchPlanner::planExact(const Budget &Work) {
  if (!Values.flag(Key::EnumEnabled))
    return;
  const Key Timeout =
      Role == PassRole::Only
          ? Values.orElse(Key::RegionTimeout, Key::LengthTimeout)
      : Role == PassRole::First
          ? Values.orElse(Key::RegionTimeout1, Key::LengthTimeout1)
          : Values.orElse(Key::RegionTimeout2, Key::LengthTimeout2);
  int64_t Orders = int64_t{Work.ExactPerNode} * R.size();
  if (!Values.isAuto(Timeout))
    Orders = Values.integer(Timeout) * PartialOrdersPerMillisecond *
             (Values.is(Key::TimeoutPer, "INSTR") ? R.size() : 1);
  P.Exact = {.Budget = static_cast<uint32_t>(
                 std::clamp<int64_t>(Orders, 0, UINT32_MAX)),
             .Keys = prioritiesOf(
                 Values.text(forPass(Key::EnumHeuristic, Key::EnumHeuristic2))),
             .PruneByLength = Values.flag(Key::PruneByLength),
             .PruneBySpillCost = Values.flag(Key::PruneBySpillCost),
             .PruneByDominance = Values.flag(Key::PruneByDominance),
             .BeforeColony = !Values.flag(Key::AcoBeforeEnum)};
}

void planSearches(Pass &P, PassRole Role, const Settings &Values,
                  EffortLevel Level, const Region &R,
                  const Surroundings &Around) {
  const Budget &Work = Budgets[static_cast<int>(Level)];
  SearchPlanner Planner(P, Role, Values, R);
  Planner.planLists();
  Planner.planAnts();
  Planner.planStages(Work, Around);
  Planner.planExact(Work);
}

} // namespace optsched

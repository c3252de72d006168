//===- ListScheduler.cpp - One quick order --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Search/ListScheduler.h"
#include "optsched/Cost/Timing.h"
#include "optsched/Search/Kernel/Dialect.h"

#include <queue>

namespace optsched {

/// Only the earliest ready nodes compete, so huge flat regions stay linear.
constexpr size_t MaxCandidates = 64;

static std::vector<uint64_t> scoreNodes(const Region &R, const Objective &Goal,
                                        Priority Key) {
  std::vector<uint64_t> Scores(R.size());
  for (NodeId N = R.size(); N-- > 0;) {
    if (Key == Priority::Position)
      Scores[N] = R.size() - N;
    if (Key == Priority::Uses)
      Scores[N] = R.Uses[N].size();
    if (Key == Priority::CriticalPath)
      Scores[N] =
          std::max<uint64_t>(Scores[N], Goal.latency(R.Nodes[N].Latency));
    for (const Edge &E : R.Preds[N]) {
      uint64_t &Score = Scores[E.Other];
      if (Key == Priority::CriticalPath)
        Score = std::max(Score, Scores[N] + Goal.latency(E.Latency));
      if (Key == Priority::Successors)
        ++Score;
      if (Key == Priority::LatencySum)
        Score += Goal.latency(E.Latency);
    }
  }
  return Scores;
}

NodeRanking::NodeRanking(const Region &R, const Objective &Goal,
                         Priorities Keys)
    : Keys(std::move(Keys)) {
  for (const Priority Key : this->Keys)
    Scores.push_back(scoreNodes(R, Goal, Key));
}

bool NodeRanking::outranks(NodeId A, NodeId B,
                           const std::vector<uint32_t> &LastUses) const {
  for (size_t I = 0; I < Keys.size(); ++I) {
    const auto Score = [&](NodeId N) -> uint64_t {
      return Keys[I] == Priority::LastUses ? LastUses[N] : Scores[I][N];
    };
    if (Score(A) != Score(B))
      return Score(A) > Score(B);
  }
  return A < B;
}

namespace {
/// Counts, for each node, the values of which it is the only reader left.
class LastUseCounter {
public:
  explicit LastUseCounter(const Region &R)
      : Counts(R.size()), R(R), Left(R.Values.size()), Sum(R.Values.size()) {
    for (NodeId N = 0; N < R.size(); ++N)
      for (const ValueId V : R.Uses[N]) {
        ++Left[V];
        Sum[V] += N;
      }
    for (ValueId V = 0; V < R.Values.size(); ++V)
      credit(V);
  }

  void place(NodeId N) {
    for (const ValueId V : R.Uses[N]) {
      --Left[V];
      Sum[V] -= N;
      credit(V);
    }
  }

  NodeId lastReader(ValueId V) const { return Left[V] == 1 ? Sum[V] : NoNode; }

  std::vector<uint32_t> Counts;

private:
  void credit(ValueId V) {
    if (Left[V] == 1 && !R.Values[V].LiveOut)
      ++Counts[Sum[V]];
  }

  const Region &R;
  /// Each value's unplaced readers, and their sum, which names the last one.
  std::vector<uint32_t> Left;
  std::vector<NodeId> Sum;
};
} // namespace

Order listSchedule(const Region &R, const Objective &Goal,
                   const ListSettings &Settings) {
  const NodeRanking Ranking(R, Goal, Settings.Keys);
  const FlatLists<Edge> Succs = R.successors();
  const TimedRegion Code(R, Goal);
  // The cycles of latency that the core is trusted to hide.
  const int32_t Hidden =
      Code.Core.Window ? Code.Core.SchedulerSize / R.Core.IssueWidth : 0;
  LastUseCounter LastUses(R);
  std::vector<uint32_t> Waiting(R.size());
  std::vector<int32_t> ReadyAt(R.size());
  // Sorted, with the earliest node last.
  Order Ready;
  for (NodeId N = R.size(); N-- > 0;) {
    Waiting[N] = R.Preds[N].size();
    if (!Waiting[N])
      Ready.push_back(N);
  }

  Simulation Core(Code, std::vector<uint8_t>(R.size()));
  const auto Stall = [&](NodeId N) {
    return Settings.Mode == ListMode::Stalling
               ? 0
               : std::max(ReadyAt[N], Core.nextCycle() + Hidden);
  };
  Order Sequence;
  while (!Ready.empty()) {
    const auto Count =
        static_cast<ptrdiff_t>(std::min(Ready.size(), MaxCandidates));
    const auto Best = std::min_element(
        Ready.end() - Count, Ready.end(), [&](NodeId A, NodeId B) {
          return Stall(A) != Stall(B) ? Stall(A) < Stall(B)
                                      : Ranking.outranks(A, B, LastUses.Counts);
        });
    const NodeId N = Sequence.emplace_back(*Best);
    Ready.erase(Best);
    LastUses.place(N);
    Core.run({&N, 1});
    for (const Edge &E : Succs[N]) {
      if (E.Waits)
        ReadyAt[E.Other] = std::max<int32_t>(
            ReadyAt[E.Other],
            Core.Start[N] + saturateToByte(Goal.latency(E.Latency)));
      if (--Waiting[E.Other] == 0)
        Ready.insert(std::ranges::upper_bound(Ready, E.Other, std::greater()),
                     E.Other);
    }
  }
  return Sequence;
}

Order sourceOrder(const Region &R) {
  if (R.SourcePlaces.empty())
    return R.incumbent();
  std::vector<uint32_t> Waiting(R.size());
  for (const Edge &E : R.Preds.Items)
    ++Waiting[E.Other];
  std::priority_queue<std::pair<uint32_t, NodeId>> Ready;
  for (NodeId N = 0; N < R.size(); ++N)
    if (!Waiting[N])
      Ready.emplace(R.SourcePlaces[N], N);
  Order Sequence(R.size());
  for (uint32_t At = R.size(); At-- > 0;) {
    Sequence[At] = Ready.top().second;
    Ready.pop();
    for (const Edge &E : R.Preds[Sequence[At]])
      if (--Waiting[E.Other] == 0)
        Ready.emplace(R.SourcePlaces[E.Other], E.Other);
  }
  return Sequence;
}

Order tighten(const Region &R, const Order &Sequence) {
  const FlatLists<Edge> Succs = R.successors();
  LastUseCounter LastUses(R);
  std::vector<uint32_t> Waiting(R.size());
  for (NodeId N = 0; N < R.size(); ++N)
    Waiting[N] = R.Preds[N].size();
  std::vector<bool> IsPlaced(R.size());
  Order Tight;
  Order Woken;
  const auto IsFree = [&](NodeId N) {
    return LastUses.Counts[N] >= R.Defs[N].size();
  };
  const auto Place = [&](NodeId N) {
    IsPlaced[N] = true;
    Tight.push_back(N);
    LastUses.place(N);
    for (const ValueId V : R.Uses[N])
      if (const NodeId Last = LastUses.lastReader(V); Last != NoNode)
        Woken.push_back(Last);
    for (const Edge &E : Succs[N])
      if (--Waiting[E.Other] == 0)
        Woken.push_back(E.Other);
  };
  for (const NodeId Next : Sequence) {
    if (!LastUses.Counts[Next] && !R.Defs[Next].empty() && !Succs[Next].empty())
      continue;
    for (Order Needed{Next}; !Needed.empty();) {
      const NodeId N = Needed.back();
      if (!Waiting[N])
        Needed.pop_back();
      if (!Waiting[N] && !IsPlaced[N])
        Place(N);
      for (const Edge &E : Waiting[N] ? R.Preds[N] : std::span<const Edge>())
        if (!IsPlaced[E.Other])
          Needed.push_back(E.Other);
    }
    while (!Woken.empty()) {
      const NodeId N = Woken.back();
      Woken.pop_back();
      if (!IsPlaced[N] && !Waiting[N] && IsFree(N))
        Place(N);
    }
  }
  return Tight;
}

Order randomOrder(const Region &R, uint32_t Seed) {
  const FlatLists<Edge> Succs = R.successors();
  std::vector<uint32_t> Waiting(R.size());
  // The ready nodes follow the placed ones.
  Order Sequence;
  for (NodeId N = 0; N < R.size(); ++N) {
    Waiting[N] = R.Preds[N].size();
    if (!Waiting[N])
      Sequence.push_back(N);
  }
  for (size_t Placed = 0; Placed < Sequence.size(); ++Placed) {
    std::swap(Sequence[Placed],
              Sequence[Placed +
                       kernel::nextRandom(&Seed) % (Sequence.size() - Placed)]);
    for (const Edge &E : Succs[Sequence[Placed]])
      if (--Waiting[E.Other] == 0)
        Sequence.push_back(E.Other);
  }
  return Sequence;
}

Order demandOrder(const Region &R) {
  // The longest chain goes first, so that short operands are made last.
  std::vector<uint32_t> Chain(R.size());
  std::vector<bool> IsNeeded(R.size());
  for (NodeId N = 0; N < R.size(); ++N)
    for (const Edge &E : R.Preds[N]) {
      Chain[N] = std::max(Chain[N], Chain[E.Other] + 1);
      IsNeeded[E.Other] = true;
    }

  Order Sequence;
  enum : uint8_t { Untouched, Expanded, Emitted };
  std::vector<uint8_t> State(R.size(), Untouched);
  Order Stack;
  for (NodeId N = R.size(); N-- > 0;)
    if (!IsNeeded[N])
      Stack.push_back(N);
  while (!Stack.empty()) {
    const NodeId N = Stack.back();
    if (State[N] != Untouched) {
      Stack.pop_back();
      if (std::exchange(State[N], Emitted) == Expanded)
        Sequence.push_back(N);
      continue;
    }
    State[N] = Expanded;
    const auto First = static_cast<ptrdiff_t>(Stack.size());
    for (const Edge &E : R.Preds[N])
      if (State[E.Other] == Untouched)
        Stack.push_back(E.Other);
    std::sort(Stack.begin() + First, Stack.end(), [&](NodeId A, NodeId B) {
      return Chain[A] != Chain[B] ? Chain[A] < Chain[B] : A > B;
    });
  }
  return Sequence;
}

} // namespace optsched

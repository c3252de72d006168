//===- GraphTransforms.cpp - Fewer or more edges --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Model/GraphTransforms.h"

#include <bitset>

namespace optsched {

void pruneImpliedEdges(Region &R) {
  const std::vector<NodeId> Definers = R.definers();
  // For each node, the longest detour found to the node being pruned, plus one.
  std::vector<uint32_t> Detour(R.size());
  std::vector<NodeId> Feeds(R.size(), NoNode);
  FlatLists<Edge> Kept;
  std::vector<Edge> Edges;
  for (NodeId N = 0; N < R.size(); ++N) {
    for (const ValueId V : R.Uses[N])
      if (Definers[V] != NoNode)
        Feeds[Definers[V]] = N;
    std::vector<Edge> Nearest(R.Preds[N].begin(), R.Preds[N].end());
    std::ranges::sort(Nearest, std::greater(), &Edge::Other);
    for (const Edge &E : Nearest)
      Detour[E.Other] = 0;
    for (const Edge &E : Nearest) {
      // Out of order, a detour need not be waited for.
      const bool Implied = Detour[E.Other] > E.Latency && Feeds[E.Other] != N &&
                           !(E.Waits && R.Core.ReorderWindow);
      if (!Implied)
        Edges.push_back(E);
      // An implied edge still stands for a path, and covers the edges behind
      // it.
      const uint32_t Length =
          std::max<uint32_t>(Detour[E.Other], E.Latency + 1);
      for (const Edge &Far : Implied ? Kept[E.Other] : R.Preds[E.Other])
        Detour[Far.Other] = std::max(Detour[Far.Other], Length + Far.Latency);
    }
    appendEdges(Kept, Edges);
  }
  R.Preds = std::move(Kept);
}

namespace {

constexpr uint32_t MaxSuperiorityNodes = 2000;
using NodeSet = std::bitset<MaxSuperiorityNodes>;

class SuperiorityFinder {
public:
  SuperiorityFinder(const Region &R, Superiority Rule);

  /// Whether nothing is lost by placing \p A before \p B.
  bool isSuperior(NodeId A, NodeId B) const;

private:
  bool keepsPressure(NodeId A, NodeId B) const;
  bool keepsLatency(NodeId A, NodeId B) const;

  const Region &R;
  const Superiority Rule;
  const FlatLists<Edge> Succs = R.successors();
  const FlatLists<NodeId> Readers = R.readers();
  std::vector<NodeSet> Ancestors;
  std::vector<NodeSet> Descendants;
};

} // namespace

SuperiorityFinder::SuperiorityFinder(const Region &R, Superiority Rule)
    : R(R), Rule(Rule), Ancestors(R.size()), Descendants(R.size()) {
  for (NodeId N = 0; N < R.size(); ++N)
    for (const Edge &E : R.Preds[N])
      (Ancestors[N] |= Ancestors[E.Other]).set(E.Other);
  for (NodeId N = R.size(); N-- > 0;)
    for (const Edge &E : Succs[N])
      (Descendants[N] |= Descendants[E.Other]).set(E.Other);
}

bool SuperiorityFinder::keepsPressure(NodeId A, NodeId B) const {
  // Swapping them makes A's results live earlier and may keep B's operands
  // alive longer. B's results, which now come later, must make up for both.
  PerBank Gained{};
  PerBank Lost{};
  for (const ValueId V : R.Defs[A])
    Lost[R.Values[V].Bank] += R.Values[V].Weight;
  for (const ValueId V : R.Defs[B]) {
    // An unread result would take its register at A's place, which may be
    // fuller.
    if (!R.Values[V].LiveOut && Readers[V].empty())
      return false;
    Gained[R.Values[V].Bank] += R.Values[V].Weight;
  }
  for (const ValueId V : R.Uses[B])
    if (!R.Values[V].LiveOut &&
        std::ranges::none_of(Readers[V], [&](NodeId Reader) {
          return Reader == A || Descendants[B][Reader];
        }))
      Lost[R.Values[V].Bank] += R.Values[V].Weight;
  return std::ranges::equal(Lost, Gained, std::less_equal());
}

bool SuperiorityFinder::keepsLatency(NodeId A, NodeId B) const {
  const auto Covers = [](std::span<const Edge> Long,
                         std::span<const Edge> Short) {
    return std::ranges::all_of(Short, [&](const Edge &S) {
      return std::ranges::any_of(Long, [&](const Edge &L) {
        return L.Other == S.Other && L.Latency >= S.Latency;
      });
    });
  };
  return R.Nodes[A] == R.Nodes[B] &&
         std::ranges::equal(R.MicroOps[A], R.MicroOps[B]) &&
         Covers(R.Preds[B], R.Preds[A]) && Covers(Succs[A], Succs[B]);
}

bool SuperiorityFinder::isSuperior(NodeId A, NodeId B) const {
  return !Ancestors[B][A] && (Ancestors[A] & ~Ancestors[B]).none() &&
         (Descendants[B] & ~Descendants[A]).none() &&
         (!Rule.Pressure || keepsPressure(A, B)) &&
         (!Rule.Latency || keepsLatency(A, B));
}

static uint32_t addSuperiorityEdgesOnce(Region &R, Superiority Rule) {
  const SuperiorityFinder Finder(R, Rule);
  FlatLists<Edge> Preds;
  uint32_t Added = 0;
  for (NodeId B = 0; B < R.size(); ++B) {
    std::vector<Edge> Edges(R.Preds[B].begin(), R.Preds[B].end());
    for (NodeId A = B; A-- > 0;)
      if (Finder.isSuperior(A, B)) {
        Edges.push_back({A, 0, false});
        ++Added;
        break;
      }
    appendEdges(Preds, Edges);
  }
  R.Preds = std::move(Preds);
  return Added;
}

uint32_t addSuperiorityEdges(Region &R, Superiority Rule) {
  if (R.size() > MaxSuperiorityNodes || (!Rule.Pressure && !Rule.Latency))
    return 0;
  uint32_t Total = 0;
  while (const uint32_t Added = addSuperiorityEdgesOnce(R, Rule)) {
    Total += Added;
    if (!Rule.Repeat)
      break;
  }
  return Total;
}

} // namespace optsched

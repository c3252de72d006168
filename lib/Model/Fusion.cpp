//===- Fusion.cpp - Keeping instructions adjacent -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Model/Fusion.h"

#include <array>
#include <queue>

namespace optsched {

Order FusedRegion::expand(const Order &Sequence) const {
  Order Expanded;
  for (const NodeId N : Sequence)
    Expanded.insert(Expanded.end(), Members[N].begin(), Members[N].end());
  return Expanded;
}

/// Lists nodes in the order a depth-first walk from \p Root leaves them.
static void walk(const FlatLists<NodeId> &Arcs, NodeId Root,
                 std::vector<bool> &Seen, Order &Left) {
  if (Seen[Root])
    return;
  Seen[Root] = true;
  std::vector<std::pair<NodeId, uint32_t>> Path{{Root, 0}};
  while (!Path.empty()) {
    auto &[N, NextArc] = Path.back();
    if (NextArc == Arcs[N].size()) {
      Left.push_back(N);
      Path.pop_back();
    } else if (const NodeId To = Arcs[N][NextArc++]; !Seen[To]) {
      Seen[To] = true;
      Path.emplace_back(To, 0);
    }
  }
}

/// With each pair joined both ways, the groups are the strongly connected
/// components. Each comes back sorted.
static FlatLists<NodeId> findGroups(const Region &R,
                                    const std::vector<NodePair> &Pairs) {
  std::vector<NodePair> Arcs = Pairs;
  for (const auto &[A, B] : Pairs)
    Arcs.emplace_back(B, A);
  for (NodeId N = 0; N < R.size(); ++N)
    for (const Edge &E : R.Preds[N])
      Arcs.emplace_back(E.Other, N);
  const auto Forward = FlatLists<NodeId>::group(R.size(), Arcs);
  for (auto &[From, To] : Arcs)
    std::swap(From, To);
  const auto Backward = FlatLists<NodeId>::group(R.size(), Arcs);

  Order Finished;
  std::vector<bool> Seen(R.size());
  for (NodeId N = 0; N < R.size(); ++N)
    walk(Forward, N, Seen, Finished);
  Seen.assign(R.size(), false);
  FlatLists<NodeId> Groups;
  for (auto It = Finished.rbegin(); It != Finished.rend(); ++It) {
    if (Seen[*It])
      continue;
    walk(Backward, *It, Seen, Groups.Items);
    std::sort(Groups.Items.begin() + Groups.Starts.back(), Groups.Items.end());
    Groups.close();
  }
  return Groups;
}

static std::vector<NodeId> groupOfEachNode(const FlatLists<NodeId> &Groups) {
  std::vector<NodeId> GroupOf(Groups.Items.size());
  for (NodeId G = 0; G < Groups.size(); ++G)
    for (const NodeId N : Groups[G])
      GroupOf[N] = G;
  return GroupOf;
}

/// Sorts the groups topologically, each as near its last member as it can be.
static FlatLists<NodeId> sortGroups(const Region &R,
                                    const FlatLists<NodeId> &Groups) {
  const std::vector<NodeId> GroupOf = groupOfEachNode(Groups);
  std::vector<uint32_t> Waiting(Groups.size());
  for (NodeId N = 0; N < R.size(); ++N)
    for (const Edge &E : R.Preds[N])
      Waiting[GroupOf[E.Other]] += GroupOf[E.Other] != GroupOf[N];
  std::priority_queue<NodeId> LastMembers;
  for (NodeId G = 0; G < Groups.size(); ++G)
    if (!Waiting[G])
      LastMembers.push(Groups[G].back());
  Order BottomUp;
  while (!LastMembers.empty()) {
    const NodeId G = GroupOf[LastMembers.top()];
    LastMembers.pop();
    BottomUp.push_back(G);
    for (const NodeId N : Groups[G])
      for (const Edge &E : R.Preds[N])
        if (const NodeId P = GroupOf[E.Other]; P != G && --Waiting[P] == 0)
          LastMembers.push(Groups[P].back());
  }
  FlatLists<NodeId> Sorted;
  for (auto It = BottomUp.rbegin(); It != BottomUp.rend(); ++It)
    Sorted.append(Groups[*It]);
  return Sorted;
}

/// Adds the nodes and edges. \p Delay is how long after the start of its group
/// each member issues, which shifts the latencies of the group's edges.
static void fuseGraph(const Region &R, const std::vector<NodeId> &GroupOf,
                      FusedRegion &Fused) {
  std::vector<int64_t> Delay(R.size());
  std::vector<Edge> Edges;
  for (NodeId G = 0; G < Fused.Members.size(); ++G) {
    Node Whole{.Instructions = 0, .Slots = 0, .Latency = 0};
    int64_t Slots = 0;
    int64_t FirstResult = INT32_MAX;
    for (const NodeId N : Fused.Members[G]) {
      const Node &Member = R.Nodes[N];
      Delay[N] = Slots / R.Core.IssueWidth;
      for (const Edge &E : R.Preds[N])
        if (GroupOf[E.Other] == G && E.Waits)
          Delay[N] = std::max(Delay[N], Delay[E.Other] + E.Latency);
      for (const Edge &E : R.Preds[N])
        if (GroupOf[E.Other] != G)
          Edges.push_back(
              {GroupOf[E.Other],
               saturateToByte(Delay[E.Other] + E.Latency - Delay[N]), E.Waits});
      Whole.IssueRules |=
          Member.IssueRules & (FinishesInOrder | (Slots ? 0 : BeginsCycle));
      if (Member.IssueRules & FinishesInOrder)
        FirstResult =
            std::min(FirstResult, Delay[N] + Member.Latency -
                                      Member.IssueRules / WritesEarly);
      if (R.Core.ReorderWindow == 0)
        Slots = std::max(Slots, Delay[N] * R.Core.IssueWidth);
      Slots += Member.Slots;
      Whole.Instructions += Member.Instructions;
      Whole.Latency =
          std::max(Whole.Latency, saturateToByte(Delay[N] + Member.Latency));
      Whole.Accumulator = Member.Accumulator;
      Whole.IsCopy = Member.IsCopy && Whole.Instructions == 1;
      for (MicroOp Op : R.MicroOps[N]) {
        Op.Delay = static_cast<int8_t>(
            std::min<int64_t>(Op.Delay + Delay[N], INT8_MAX));
        Fused.Graph.MicroOps.Items.push_back(Op);
      }
    }
    Whole.Slots = saturateToByte(Slots);
    Whole.IssueRules +=
        WritesEarly *
        std::clamp<int64_t>(Whole.Latency - FirstResult, 0, MaxEarlyCycles);
    Fused.Graph.MicroOps.close();
    Fused.Graph.Nodes.push_back(Whole);
    appendEdges(Fused.Graph.Preds, Edges);
    if (!R.SourcePlaces.empty())
      Fused.Graph.SourcePlaces.push_back(
          R.SourcePlaces[Fused.Members[G].back()]);
  }
  for (const CarriedEdge &E : R.Carried)
    Fused.Graph.Carried.push_back(
        {GroupOf[E.From], GroupOf[E.To],
         saturateToByte(Delay[E.From] + E.Latency - Delay[E.To])});
}

static void fuseValues(const Region &R, const std::vector<NodeId> &GroupOf,
                       FusedRegion &Fused) {
  const std::vector<NodeId> Definers = R.definers();
  const FlatLists<NodeId> Readers = R.readers();
  std::vector<std::pair<uint32_t, ValueId>> Defs;
  std::vector<std::pair<uint32_t, ValueId>> Uses;
  std::vector<ValueId> Numbers(R.Values.size(), NoValue);
  std::vector<ValueId> LastRead(Fused.Members.size(), UINT32_MAX);
  for (ValueId V = 0; V < R.Values.size(); ++V) {
    const ValueId Id = Fused.Graph.Values.size();
    const NodeId Home = Definers[V] == NoNode ? NoNode : GroupOf[Definers[V]];
    bool Escapes = R.Values[V].LiveOut || Readers[V].empty();
    for (const NodeId N : Readers[V])
      if (GroupOf[N] != Home && std::exchange(LastRead[GroupOf[N]], V) != V) {
        Uses.emplace_back(GroupOf[N], Id);
        Escapes = true;
      }
    if (!Escapes)
      continue;
    Numbers[V] = Id;
    Fused.Graph.Values.push_back(R.Values[V]);
    if (Home != NoNode)
      Defs.emplace_back(Home, Id);
  }
  for (NodeId N = 0; N < R.size(); ++N) {
    const Node &Member = R.Nodes[N];
    Node &Whole = Fused.Graph.Nodes[GroupOf[N]];
    if (Member.Replaces != NoValue)
      Whole.Replaces = Numbers[Member.Replaces];
    if (Member.Fixes != NoValue &&
        (Definers[Member.Fixes] == NoNode ||
         GroupOf[Definers[Member.Fixes]] != GroupOf[N]))
      Whole.Fixes = Numbers[Member.Fixes];
  }
  Fused.Graph.Defs = FlatLists<ValueId>::group(Fused.Members.size(), Defs);
  Fused.Graph.Uses = FlatLists<ValueId>::group(Fused.Members.size(), Uses);
}

FusedRegion fuse(const Region &R, const std::vector<NodePair> &Pairs) {
  FusedRegion Fused;
  Fused.Members = sortGroups(R, findGroups(R, Pairs));
  Fused.Graph.Core = R.Core;
  Fused.Graph.Banks = R.Banks;
  const std::vector<NodeId> GroupOf = groupOfEachNode(Fused.Members);
  fuseGraph(R, GroupOf, Fused);
  fuseValues(R, GroupOf, Fused);
  return Fused;
}

} // namespace optsched

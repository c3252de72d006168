//===- Region.cpp - A scheduling region as plain data ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Model/Region.h"

#include <limits>
#include <numeric>
#include <tuple>

namespace optsched {

uint32_t Region::instructionCount() const {
  uint32_t Count = 0;
  for (const Node &N : Nodes)
    Count += N.Instructions;
  return Count;
}

Order Region::incumbent() const {
  Order Identity(size());
  std::iota(Identity.begin(), Identity.end(), 0);
  return Identity;
}

FlatLists<Edge> Region::successors() const {
  std::vector<std::pair<uint32_t, Edge>> Pairs;
  Pairs.reserve(Preds.Items.size());
  for (NodeId N = 0; N < size(); ++N)
    for (const Edge &E : Preds[N])
      Pairs.push_back({E.Other, {N, E.Latency, E.Waits}});
  return FlatLists<Edge>::group(size(), Pairs);
}

FlatLists<NodeId> Region::readers() const {
  std::vector<std::pair<uint32_t, NodeId>> Pairs;
  Pairs.reserve(Uses.Items.size());
  for (NodeId N = 0; N < size(); ++N)
    for (const ValueId V : Uses[N])
      Pairs.emplace_back(V, N);
  return FlatLists<NodeId>::group(Values.size(), Pairs);
}

std::vector<NodeId> Region::definers() const {
  std::vector<NodeId> Definers(Values.size(), NoNode);
  for (NodeId N = 0; N < size(); ++N)
    for (const ValueId V : Defs[N])
      Definers[V] = N;
  return Definers;
}

static Status validateSizes(const Region &R) {
  if (R.Nodes.empty() || R.size() > MaxRegionNodes)
    return fail("a region has 1 to ", MaxRegionNodes, " nodes, not ", R.size());
  if (std::ranges::count(R.Nodes, 0, &Node::Instructions))
    return fail("a node has no instruction");
  if (R.Values.size() > MaxRegionValues)
    return fail("more than ", MaxRegionValues, " values");
  if (R.Preds.Items.size() > MaxRegionEdges ||
      R.Uses.Items.size() > MaxRegionEdges)
    return fail("more than ", MaxRegionEdges, " edges or operands");
  if (!R.Preds.isWellFormed(R.size()) || !R.Defs.isWellFormed(R.size()) ||
      !R.Uses.isWellFormed(R.size()) || !R.MicroOps.isWellFormed(R.size()))
    return fail("edge, operand and micro-op lists do not match the nodes");
  if (R.MicroOps.Items.size() > MaxRegionMicroOps)
    return fail("more than ", MaxRegionMicroOps, " micro-ops");
  if (!R.SourcePlaces.empty() && R.SourcePlaces.size() != R.size())
    return fail("the source order does not match the nodes");
  for (const CarriedEdge &E : R.Carried)
    if (std::max(E.From, E.To) >= R.size())
      return fail("a carried dependence names an unknown node");
  return {};
}

static Status validateMachine(const Region &R) {
  const Machine &Core = R.Core;
  if (Core.IssueWidth < 1 || Core.IssueWidth > MaxIssueWidth)
    return fail("the issue width must be 1 to ", MaxIssueWidth);
  if (Core.ReorderWindow > MaxReorderWindow)
    return fail("the reorder window must be at most ", MaxReorderWindow);
  if (Core.ReorderWindow && !Core.SchedulerSize)
    return fail("a core with a reorder window needs a scheduler");
  if (Core.FoldedReloads > 100)
    return fail("at most 100 reloads in a hundred can fold");
  if (R.Banks.size() > MaxBanks)
    return fail("more than ", MaxBanks, " register banks");
  for (const Bank &B : R.Banks)
    if (B.Limit > MaxBankRegisters || B.FreeLimit > B.Limit)
      return fail("a bank needs free limit <= limit <= ", MaxBankRegisters);
  for (const MicroOp &Op : R.MicroOps.Items)
    if (Op.Cycles < 1 || Op.Cycles > MaxPortCycles)
      return fail("a micro-op keeps its port for 1 to ", MaxPortCycles,
                  " cycles");
  return {};
}

static Status validateEdges(const Region &R) {
  std::vector<NodeId> SeenBy(R.size(), NoNode);
  for (NodeId N = 0; N < R.size(); ++N)
    for (const Edge &E : R.Preds[N]) {
      if (E.Other >= N)
        return fail("node ", N, " depends on node ", E.Other,
                    ", which does not come before it");
      if (std::exchange(SeenBy[E.Other], N) == N)
        return fail("node ", N, " lists node ", E.Other, " twice");
    }
  return {};
}

static Status validateValues(const Region &R) {
  for (const LiveValue &V : R.Values)
    if (V.Bank >= R.Banks.size() || V.Weight > MaxValueWeight)
      return fail("value ", &V - R.Values.data(),
                  " has an unknown bank or a weight above ", MaxValueWeight);
  std::vector<NodeId> TouchedBy(R.Values.size(), NoNode);
  for (NodeId N = 0; N < R.size(); ++N) {
    if (const ValueId V = R.Nodes[N].Replaces;
        V != NoValue && V >= R.Values.size())
      return fail("node ", N, " replaces an unknown value, ", V);
    if (const ValueId V = R.Nodes[N].Fixes;
        V != NoValue && !std::ranges::count(R.Uses[N], V))
      return fail("node ", N, " fixes a value that it does not read, ", V);
    for (const ValueId V : R.Uses[N])
      if (V >= R.Values.size() || std::exchange(TouchedBy[V], N) == N)
        return fail("node ", N, " reads an unknown or repeated value, ", V);
    for (const ValueId V : R.Defs[N])
      if (V >= R.Values.size() || std::exchange(TouchedBy[V], N) != NoNode)
        return fail("node ", N, " defines value ", V,
                    ", which is unknown or was read or defined before");
  }
  if (const auto It = std::ranges::find(TouchedBy, NoNode);
      It != TouchedBy.end())
    return fail("no node reads or defines value ", It - TouchedBy.begin());
  return {};
}

/// Costs assume that every legal order defines a value before reading it.
static Status validateDataEdges(const Region &R) {
  const std::vector<NodeId> Definers = R.definers();
  std::vector<NodeId> PredOf(R.size(), NoNode);
  for (NodeId N = 0; N < R.size(); ++N) {
    for (const Edge &E : R.Preds[N])
      PredOf[E.Other] = N;
    for (const ValueId V : R.Uses[N])
      if (Definers[V] != NoNode && PredOf[Definers[V]] != N)
        return fail("node ", N, " reads value ", V,
                    " without an edge from its definition");
  }
  return {};
}

Status validate(const Region &R) {
  for (const auto Check : {validateSizes, validateMachine, validateEdges,
                           validateValues, validateDataEdges})
    if (Status Valid = Check(R); !Valid)
      return Valid;
  return {};
}

void appendEdges(FlatLists<Edge> &Lists, std::vector<Edge> &Edges) {
  std::ranges::sort(Edges, [](const Edge &A, const Edge &B) {
    return std::tie(A.Other, B.Waits, B.Latency) <
           std::tie(B.Other, A.Waits, A.Latency);
  });
  const auto Repeats = std::ranges::unique(Edges, {}, &Edge::Other);
  Edges.erase(Repeats.begin(), Repeats.end());
  Lists.append(Edges);
  Edges.clear();
}

std::vector<PortSet> portsOfResources(std::span<const uint8_t> Units,
                                      uint32_t IssueWidth) {
  std::vector<PortSet> Ports;
  uint32_t Taken = 0;
  for (const uint32_t Count : Units) {
    const bool Limits = (Count < IssueWidth || Count == 1) &&
                        Taken + Count <= std::numeric_limits<PortSet>::digits;
    Ports.push_back(Limits ? ((1U << Count) - 1) << Taken : 0);
    Taken += Limits ? Count : 0;
  }
  return Ports;
}

std::vector<uint32_t> positionsIn(const Order &Sequence) {
  std::vector<uint32_t> Positions(Sequence.size());
  for (uint32_t I = 0; I < Sequence.size(); ++I)
    Positions[Sequence[I]] = I;
  return Positions;
}

} // namespace optsched

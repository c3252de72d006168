//===- SearchGraph.cpp - From constraints to edges ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Model/FunctionModel.h"
#include "optsched/Model/GraphTransforms.h"

namespace optsched {

using EdgeLists = std::vector<std::vector<Edge>>;

/// Keeps the nodes above \p Top, and from \p Bottom on, where they are.
static void pinEnds(NodeId Top, NodeId Bottom, EdgeLists &Preds) {
  std::vector<bool> HasSuccessor(Preds.size());
  for (NodeId N = 1; N < Preds.size(); ++N) {
    const auto IsBelowTop = [&](const Edge &E) { return E.Other >= Top; };
    if (N < Top || N > Bottom)
      Preds[N].push_back({N - 1, 0, false});
    else if (Top > 0 && std::ranges::none_of(Preds[N], IsBelowTop))
      Preds[N].push_back({Top - 1, 0, false});
    for (NodeId Above = 0; N == Bottom && Above < N; ++Above)
      if (!HasSuccessor[Above])
        Preds[N].push_back({Above, 0, false});
    for (const Edge &E : Preds[N])
      HasSuccessor[E.Other] = true;
  }
}

static EdgeLists collectEdges(const RegionModel &R, bool KeepFixed) {
  EdgeLists Preds(R.Code.size());
  for (const Dependence &D : R.Limits.Dependences)
    if (KeepFixed || !D.ReusesFixedRegister)
      Preds[D.To].push_back({D.From, saturateToByte(D.Latency),
                             D.Kind == DependenceKind::Data ||
                                 (D.Latency && !R.Code.Core.ReorderWindow)});

  // LLVM leaves out the data edge to a read of lanes that it knows to be
  // undefined. Costs rely on every one.
  const std::vector<NodeId> Definers = R.Code.definers();
  for (NodeId N = 0; N < R.Code.size(); ++N)
    for (const ValueId V : R.Code.Uses[N])
      if (Definers[V] != NoNode)
        Preds[N].push_back({Definers[V], 0});
  return Preds;
}

static void setEdges(Region &R, EdgeLists Preds) {
  R.Preds = {};
  for (std::vector<Edge> &Edges : Preds)
    appendEdges(R.Preds, Edges);
}

void addValueEdges(RegionModel &R) {
  setEdges(R.Code, collectEdges(R, /*KeepFixed=*/false));
}

FusedRegion buildSearchGraph(const RegionModel &R, bool FreesFixedRegisters,
                             bool KeepsClusters) {
  const Constraints &Limits = R.Limits;
  FreesFixedRegisters &= Limits.Fixed.has_value();
  EdgeLists Preds = collectEdges(R, /*KeepFixed=*/!FreesFixedRegisters);
  std::vector<NodePair> Adjacent;
  if (FreesFixedRegisters) {
    Adjacent = Limits.Fixed->Adjacent;
    for (const auto &[First, Second] : Limits.Fixed->Ordered)
      Preds[Second].push_back({First, 0, false});
  }
  if (KeepsClusters)
    std::ranges::copy(Limits.Clusters, std::back_inserter(Adjacent));
  pinEnds(Limits.Top, KeepsClusters ? Limits.ClusteredBottom : Limits.Bottom,
          Preds);

  Region Whole = R.Code;
  setEdges(Whole, std::move(Preds));
  FusedRegion Fused = fuse(Whole, Adjacent);
  pruneImpliedEdges(Fused.Graph);
  return Fused;
}

} // namespace optsched

//===- RegionBuilder.cpp - From machine code to search graphs -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Plugin/RegionBuilder.h"
#include "optsched/Model/GraphTransforms.h"
#include "optsched/Plugin/FixedRegisters.h"

using namespace llvm;

namespace optsched {

using EdgeLists = std::vector<std::vector<Edge>>;

static bool areClustered(const ClusterPairs &Clusters, const MachineInstr *A,
                         const MachineInstr *B) {
  return Clusters.contains({A, B}) || Clusters.contains({B, A});
}

/// Keeps the ends of the region in place where LLVM had a reason for them:
/// copies that free or fill a physical register, and a fused branch's compare.
static void pinEnds(const CodeRegion &Site, const ClusterPairs &Clusters,
                    EdgeLists &Preds) {
  const auto CopiesPhysical = [&](NodeId N, unsigned Operand) {
    return Site.Code[N]->isCopy() &&
           Site.Code[N]->getOperand(Operand).getReg().isPhysical();
  };
  const NodeId Count = Site.Code.size();
  NodeId Top = 0;
  while (Top < Count && CopiesPhysical(Top, 1))
    ++Top;
  NodeId Bottom = Count;
  if (Site.End != Site.Block->end() &&
      areClustered(Clusters, Site.Code.back(), &*Site.End))
    --Bottom;
  while (Bottom > Top && CopiesPhysical(Bottom - 1, 0))
    --Bottom;

  std::vector<bool> HasSuccessor(Count);
  for (NodeId N = 1; N < Count; ++N) {
    const auto IsBelowTop = [&](const Edge &E) { return E.Other >= Top; };
    if (N < Top || N > Bottom)
      Preds[N].push_back({N - 1, 0});
    else if (Top > 0 && none_of(Preds[N], IsBelowTop))
      Preds[N].push_back({Top - 1, 0});
    for (NodeId Above = 0; N == Bottom && Above < N; ++Above)
      if (!HasSuccessor[Above])
        Preds[N].push_back({Above, 0});
    for (const Edge &E : Preds[N])
      HasSuccessor[E.Other] = true;
  }
}

static EdgeLists collectEdges(const Region &R, const DependenceGraph &Graph,
                              bool KeepFixed) {
  EdgeLists Preds(R.size());
  for (const Dependence &D : Graph.Edges)
    if (KeepFixed || !D.ReusesFixedRegister)
      Preds[D.To].push_back({D.From, saturateToByte(D.Latency)});

  // LLVM leaves out the data edge to a read of lanes that it knows to be
  // undefined. Costs rely on every one.
  const std::vector<NodeId> Definers = R.definers();
  for (NodeId N = 0; N < R.size(); ++N)
    for (const ValueId V : R.Uses[N])
      if (Definers[V] != NoNode)
        Preds[N].push_back({Definers[V], 0});
  return Preds;
}

static void setEdges(Region &R, EdgeLists Preds) {
  R.Preds = {};
  for (std::vector<Edge> &Edges : Preds)
    appendEdges(R.Preds, Edges);
}

void addValueEdges(Region &R, const DependenceGraph &Graph) {
  setEdges(R, collectEdges(R, Graph, /*KeepFixed=*/false));
}

FusedRegion buildSearchGraph(Region R, const CodeRegion &Site,
                             const DependenceGraph &Graph,
                             const ClusterPairs &Clusters,
                             bool FreeFixedRegisters) {
  const std::optional<FixedRegisterConstraints> Fixed =
      FreeFixedRegisters ? constrainFixedRegisters(Site) : std::nullopt;
  EdgeLists Preds = collectEdges(R, Graph, /*KeepFixed=*/!Fixed);
  std::vector<NodePair> Adjacent;
  if (Fixed) {
    Adjacent = Fixed->Adjacent;
    for (const auto &[First, Second] : Fixed->Ordered)
      Preds[Second].push_back({First, 0});
  }
  for (NodeId N = 1; N < R.size(); ++N)
    if (areClustered(Clusters, Site.Code[N - 1], Site.Code[N]))
      Adjacent.emplace_back(N - 1, N);
  pinEnds(Site, Clusters, Preds);

  setEdges(R, std::move(Preds));
  FusedRegion Fused = fuse(R, Adjacent);
  pruneImpliedEdges(Fused.Graph);
  return Fused;
}

} // namespace optsched

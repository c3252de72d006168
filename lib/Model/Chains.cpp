//===- Chains.cpp - Accumulations in any order ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Model/FunctionModel.h"

#include <numeric>

namespace optsched {

constexpr uint32_t NoChain = UINT32_MAX;

static void relaxDependences(RegionModel &R,
                             const std::vector<Accumulation> &Sums,
                             const std::vector<uint32_t> &ChainOf) {
  std::vector<Dependence> Kept;
  for (const Dependence &D : R.Limits.Dependences) {
    const bool IsOfVariables =
        D.Kind != DependenceKind::Other && !D.ReusesFixedRegister;
    const uint32_t Above = IsOfVariables ? ChainOf[D.From] : NoChain;
    const uint32_t Below = IsOfVariables ? ChainOf[D.To] : NoChain;
    if (Above != NoChain && Above == Below)
      continue;
    // Any link may become the first, or the last.
    std::vector<NodeId> Froms{D.From};
    std::vector<NodeId> Tos{D.To};
    if (Above != NoChain && D.From == Sums[Above].Links.back().Node &&
        D.Kind != DependenceKind::Anti)
      std::ranges::transform(Sums[Above].Links, std::back_inserter(Froms),
                             &Link::Node);
    if (Below != NoChain && D.To == Sums[Below].Links.front().Node &&
        (D.From == Sums[Below].Seed ||
         (Sums[Below].IsInPlace && D.Kind != DependenceKind::Data)))
      std::ranges::transform(Sums[Below].Links, std::back_inserter(Tos),
                             &Link::Node);
    for (const NodeId From : Froms)
      for (const NodeId To : Tos)
        Kept.push_back({From, To, D.Latency, D.Kind, D.ReusesFixedRegister});
  }
  std::sort(Kept.begin(), Kept.end());
  R.Limits.Dependences = std::move(Kept);
}

/// The running sum is one value, from its seed to the last use of its result.
static void mergeValues(Region &R, const std::vector<Accumulation> &Sums,
                        const std::vector<uint32_t> &ChainOf) {
  std::vector<NodeId> Definers = R.definers();
  const FlatLists<NodeId> Readers = R.readers();
  std::vector<std::vector<NodeId>> MoreReaders(R.Values.size());
  std::vector<ValueId> MergedInto(R.Values.size());
  std::iota(MergedInto.begin(), MergedInto.end(), 0);
  const auto Whole = [&](ValueId V) {
    while (MergedInto[V] != V)
      V = MergedInto[V];
    return V;
  };
  for (const Accumulation &Sum : Sums) {
    const NodeId First = Sum.Links.front().Node;
    const ValueId Result = R.Defs[Sum.Links.back().Node].front();
    for (const Link &L : Sum.Links) {
      MergedInto[R.Defs[L.Node].front()] = Result;
      MoreReaders[Result].push_back(L.Node);
    }
    const auto Seed = std::ranges::find_if(R.Uses[First], [&](ValueId V) {
      return (Sum.Seed == NoNode ? Definers[V] == NoNode
                                 : R.Defs[Sum.Seed].front() == V) &&
             R.Values[V].Bank == R.Values[Result].Bank &&
             Readers[V].size() == 1 && !R.Values[V].LiveOut;
    });
    const bool TakesOver = Seed != R.Uses[First].end();
    Definers[Result] = TakesOver ? Definers[*Seed] : Sum.Seed;
    if (TakesOver)
      MergedInto[*Seed] = Result;
  }

  std::vector<LiveValue> Values;
  std::vector<ValueId> Numbers(R.Values.size());
  std::vector<std::pair<uint32_t, ValueId>> Defs;
  std::vector<std::pair<uint32_t, ValueId>> Uses;
  for (ValueId V = 0; V < R.Values.size(); ++V) {
    if (MergedInto[V] != V)
      continue;
    Numbers[V] = Values.size();
    Values.push_back(R.Values[V]);
    if (Definers[V] != NoNode)
      Defs.emplace_back(Definers[V], Numbers[V]);
  }
  for (ValueId V = 0; V < R.Values.size(); ++V)
    for (const std::span<const NodeId> Nodes : {Readers[V], {MoreReaders[V]}})
      for (const NodeId N : Nodes)
        Uses.emplace_back(N, Numbers[Whole(V)]);
  for (Node &Own : R.Nodes)
    for (ValueId *V : {&Own.Replaces, &Own.Fixes})
      *V = *V == NoValue ? NoValue : Numbers[Whole(*V)];
  std::ranges::sort(Uses);
  Uses.erase(std::unique(Uses.begin(), Uses.end()), Uses.end());
  R.Values = std::move(Values);
  R.Defs = FlatLists<ValueId>::group(R.size(), Defs);
  R.Uses = FlatLists<ValueId>::group(R.size(), Uses);
  std::erase_if(R.Carried, [&](const CarriedEdge &E) {
    return ChainOf[E.From] != NoChain || ChainOf[E.To] != NoChain;
  });
}

void addAccumulations(RegionModel &R, const std::vector<Accumulation> &Sums) {
  if (Sums.empty())
    return;
  RegionModel Free = R;
  std::vector<uint32_t> ChainOf(R.Code.size(), NoChain);
  for (const Accumulation &Sum : Sums) {
    for (const Link &L : Sum.Links) {
      ChainOf[L.Node] = R.Chains.size();
      Free.Code.Nodes[L.Node].Accumulator = R.Chains.size() + 1;
    }
    R.Chains.push_back(Sum.Links);
  }
  relaxDependences(Free, Sums, ChainOf);
  mergeValues(Free.Code, Sums, ChainOf);
  Free.Crossings.clear();
  addValueEdges(Free);
  R.Unchained = std::make_shared<RegionModel>(std::move(Free));
}

} // namespace optsched

//===- Outline.cpp - An order that outlives its code ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Tune/Outline.h"
#include "optsched/Search/ListScheduler.h"

namespace optsched {

Outline outlineOf(const Region &R, std::span<const uint32_t> Marks,
                  const Order &Sequence) {
  const std::vector<uint32_t> Positions = positionsIn(Sequence);
  Outline Made;
  for (const NodeId N : sourceOrder(R)) {
    Made.Marks.push_back(Marks[N]);
    Made.Places.push_back(Positions[N]);
  }
  return Made;
}

/// Pairs of indices, for a longest common subsequence.
static std::vector<std::pair<size_t, size_t>>
align(std::span<const uint32_t> Old, std::span<const uint32_t> New) {
  constexpr size_t MostCells = 100000000;
  const size_t Width = New.size() + 1;
  if (Old.size() * Width > MostCells)
    return {};
  std::vector<uint16_t> Longest((Old.size() + 1) * Width);
  const auto At = [&](size_t I, size_t J) -> uint16_t & {
    return Longest[I * Width + J];
  };
  for (size_t I = Old.size(); I--;)
    for (size_t J = New.size(); J--;)
      At(I, J) = Old[I] == New[J] ? At(I + 1, J + 1) + 1
                                  : std::max(At(I + 1, J), At(I, J + 1));
  std::vector<std::pair<size_t, size_t>> Pairs;
  for (size_t I = 0, J = 0; At(I, J);)
    if (Old[I] == New[J])
      Pairs.emplace_back(I++, J++);
    else
      ++(At(I + 1, J) >= At(I, J + 1) ? I : J);
  return Pairs;
}

std::vector<uint32_t> placesIn(std::span<const Outline> Known, const Region &R,
                               std::span<const uint32_t> Marks) {
  // With LLVM's order, an outline's places are its nodes.
  const Outline Own = outlineOf(R, Marks, R.incumbent());
  double BestLikeness = 0.6;
  std::vector<uint32_t> Places;
  for (const Outline &Old : Known) {
    const auto Pairs = align(Old.Marks, Own.Marks);
    const double Likeness =
        static_cast<double>(Pairs.size()) /
        static_cast<double>(std::max(Old.Marks.size(), Own.Marks.size()));
    if (Likeness <= BestLikeness)
      continue;
    BestLikeness = Likeness;
    Places.assign(R.size(), NoNode);
    for (const auto &[Then, Now] : Pairs)
      Places[Own.Places[Now]] = Old.Places[Then];
  }
  return Places;
}

Order followPlaces(const Region &R, std::span<const uint32_t> Places) {
  // A node is due as soon as any that needs it.
  std::vector<uint32_t> Due(Places.begin(), Places.end());
  for (NodeId N = R.size(); N--;)
    for (const Edge &E : R.Preds[N])
      Due[E.Other] = std::min(Due[E.Other], Due[N]);
  Order Sequence = R.incumbent();
  std::ranges::sort(Sequence, {},
                    [&](NodeId N) { return std::pair(Due[N], N); });
  return Sequence;
}

} // namespace optsched

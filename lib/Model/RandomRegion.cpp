//===- RandomRegion.cpp - Regions to test with ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Model/RandomRegion.h"

#include <random>

namespace optsched {

Region randomRegion(uint32_t Size, uint32_t Seed) {
  // The engine's output is standard; that of distributions is not.
  std::mt19937 Engine(Seed);
  const auto Below = [&](size_t Count) {
    return static_cast<uint32_t>(Engine() % Count);
  };
  const auto Byte = [&](size_t Count) {
    return static_cast<uint8_t>(Below(Count));
  };

  Region R;
  const auto Window = static_cast<uint16_t>(Below(2) * 24);
  R.Core = {saturateToByte(1 + Below(4)),
            Window,
            static_cast<uint16_t>(Window / 4),
            0b110,
            0b100,
            {2, 3},
            {3, 5},
            50};
  for (const char *Name : {"A", "B", "C"})
    R.Banks.push_back({Name, 8, 4, Byte(3)});
  std::vector<NodeId> Definers;
  const auto NewValue = [&](NodeId Definer) {
    R.Values.push_back({Below(2) ? uint8_t{0} : Byte(MaxBanks),
                        saturateToByte(1 + (Below(6) == 0)), Below(8) == 0,
                        Below(10) == 0});
    Definers.push_back(Definer);
    return static_cast<ValueId>(R.Values.size() - 1);
  };

  std::vector<Edge> Edges;
  for (NodeId N = 0; N < Size; ++N) {
    R.Nodes.push_back({1, Byte(3), saturateToByte(1 + Below(5)), Below(8) == 0,
                       !Window && Below(2) == 0});
    for (uint32_t Left = Below(3); Left > 0; --Left)
      R.MicroOps.Items.push_back(
          {saturateToByte(1 + Below(7)), saturateToByte(1 + Below(2)),
           static_cast<int8_t>(Below(4) ? 0 : Byte(5) - 2)});
    R.MicroOps.close();
    std::vector<ValueId> Uses;
    for (uint32_t Left = Below(4); Left > 0; --Left) {
      const size_t Reach =
          std::min<size_t>(R.Values.size(), Below(4) ? 12 : 200);
      const ValueId V = !Reach || Below(10) == 0
                            ? NewValue(NoNode)
                            : R.Values.size() - 1 - Below(Reach);
      if (std::ranges::count(Uses, V))
        continue;
      Uses.push_back(V);
      if (Definers[V] != NoNode)
        Edges.push_back({Definers[V], R.Nodes[Definers[V]].Latency});
    }
    R.Uses.append(Uses);
    if (N > 0 && Below(8) == 0)
      Edges.push_back({Below(N), Byte(2), false});
    appendEdges(R.Preds, Edges);
    for (uint32_t Left = Below(8) ? 1 : 2 * Below(2); Left > 0; --Left)
      R.Defs.Items.push_back(NewValue(N));
    R.Defs.close();
  }
  return R;
}

} // namespace optsched

//===- Checker.cpp - Is an order legal? -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Model/Schedule.h"
#include "optsched/Support/Hash.h"

namespace optsched {

Status checkOrder(const Region &R, const Order &Sequence) {
  if (Sequence.size() != R.size())
    return fail("the order has ", Sequence.size(), " nodes, not ", R.size());
  std::vector<bool> Placed(R.size());
  for (const NodeId N : Sequence) {
    if (N >= R.size() || Placed[N])
      return fail("node ", N, " is unknown or placed twice");
    for (const Edge &E : R.Preds[N])
      if (!Placed[E.Other])
        return fail("node ", N, " comes before its predecessor ", E.Other);
    Placed[N] = true;
  }
  return {};
}

namespace {
/// Sums of the accesses' hashes, which tell sets apart.
struct Passed {
  uint64_t Loads = 0;
  uint64_t Stores = 0;
};
} // namespace

/// For each access, the set of earlier ones that it may conflict with.
static std::vector<uint64_t> conflictsAbove(const MemoryMap &Map,
                                            const Order &Sequence) {
  std::vector<uint64_t> Sets(Map.Accesses.size());
  std::vector<Passed> Cells(Map.CellCount);
  std::vector<Passed> Bases(Map.Rivals.size());
  for (const NodeId N : Sequence)
    for (const MemoryAccess &A :
         std::ranges::equal_range(Map.Accesses, N, {}, &MemoryAccess::Node)) {
      const size_t Number = &A - Map.Accesses.data();
      const uint64_t Own = hash64(concat(Number));
      const auto Meet = [&](const Passed &Others) {
        Sets[Number] += Others.Stores + (A.IsStore ? Others.Loads : 0);
      };
      const auto Join = [&](Passed &Others) {
        (A.IsStore ? Others.Stores : Others.Loads) += Own;
      };
      for (const uint32_t Rival : Map.Rivals[A.Base])
        Meet(Bases[Rival]);
      for (uint32_t Cell = A.FirstCell; Cell < A.EndCell; ++Cell) {
        Meet(Cells[Cell]);
        Join(Cells[Cell]);
      }
      Join(Bases[A.Base]);
    }
  return Sets;
}

Status checkMemoryOrder(const MemoryMap &Map, const Order &Sequence) {
  Order Original = Sequence;
  std::ranges::sort(Original);
  if (conflictsAbove(Map, Original) != conflictsAbove(Map, Sequence))
    return fail("two accesses to the same memory would change places");
  return {};
}

Status checkFingerprint(const FunctionModel &F, const Reorder &Edit) {
  if (Edit.Where >= F.Regions.size() || F.Regions[Edit.Where].Opcodes.empty() ||
      F.Regions[Edit.Where].Fingerprint != Edit.Fingerprint)
    return fail("the order was made for other code");
  return {};
}

} // namespace optsched

//===- Pheromone.h - How trails change ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Pheromone lies on the step from one node to the next. Only the strongest
// trails out of each node are kept, as follower | strength << 8.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SEARCH_KERNEL_PHEROMONE_H
#define OPTSCHED_SEARCH_KERNEL_PHEROMONE_H

#include "optsched/Search/Kernel/Layout.h"

KERNEL_BEGIN

/// Whether iteration \p Number, from 1 up, reinforces the colony's best order,
/// rather than its own best.
KERNEL_FN bool reinforcesColonyBest(uint32_t Number) { return Number & 1; }

/// Evaporates the trails out of one node, then strengthens the one to
/// \p Follower, which replaces the weakest if it is new.
KERNEL_FN void layTrail(KERNEL_GLOBAL uint32_t *Trails, uint32_t Follower,
                        uint32_t Evaporation) {
  uint32_t Chosen = 0;
  for (uint32_t I = 0; I < TrailsPerNode; ++I) {
    const uint32_t Strength = (Trails[I] >> 8) * (256 - Evaporation) >> 8;
    Trails[I] = (Trails[I] & 255) | Strength << 8;
    if ((Trails[Chosen] & 255) != Follower &&
        ((Trails[I] & 255) == Follower || Strength < Trails[Chosen] >> 8))
      Chosen = I;
  }
  const uint32_t Left =
      (Trails[Chosen] & 255) == Follower ? Trails[Chosen] >> 8 : 0;
  const uint32_t Deposit = MaxTrailStrength / 2;
  Trails[Chosen] =
      Follower | (uint32_t)smaller((int32_t)(Left + Deposit), MaxTrailStrength)
                     << 8;
}

KERNEL_END

#endif // OPTSCHED_SEARCH_KERNEL_PHEROMONE_H

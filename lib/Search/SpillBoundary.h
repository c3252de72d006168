//===- SpillBoundary.h - The spills around a window -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What is kept outside a window stays as it is. So a gap that reaches outside
// can be kept only if it is kept now, or has room all along its part out there.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SEARCH_SPILLBOUNDARY_H
#define OPTSCHED_SEARCH_SPILLBOUNDARY_H

#include "optsched/Cost/Spills.h"
#include "optsched/Search/Kernel/Layout.h"

namespace optsched {

class SpillBoundary {
public:
  SpillBoundary(const Region &R, const Order &Sequence, const Objective &Goal);

  /// The units that a value has in an image.
  uint32_t unitsOf(ValueId V) const {
    return Plan.FirstUnit[V + 1] - Plan.FirstUnit[V];
  }

  /// Windows must come from the top down. Each takes a call of begin(), then of
  /// addTouches() for each list of each node, then of finish().
  void begin(uint32_t First, uint32_t Last);
  void addTouches(std::span<const ValueId> Values,
                  std::vector<uint32_t> &Image);
  void finish(kernel::WindowHeader &Header, std::vector<uint32_t> &Image);

private:
  bool canKeep(const Gap &G) const;
  uint32_t touchOf(uint32_t Unit, uint8_t BankId) const {
    return LocalUnit[Unit] | Slots[BankId] * TokenWords << 16;
  }
  void addSparePrices(uint8_t BankId, std::vector<uint32_t> &Image) const;

  const Region &R;
  const Order &Sequence;
  const Objective &Goal;
  const SpillPlan Plan;
  /// Each simulated bank's place among those.
  PerBank Slots{};
  /// For each bank and time, how often it was full before.
  std::array<std::vector<uint32_t>, MaxBanks> TimesFull;
  size_t Unseen;

  // The window being cut: its times, and the gaps that reach into it.
  uint32_t Top = 0;
  uint32_t Bottom = 0;
  uint32_t TokenWords = 0;
  std::vector<const Gap *> Open;
  std::vector<uint32_t> LocalUnit;
  std::vector<uint32_t> Admitted;
};

} // namespace optsched

#endif // OPTSCHED_SEARCH_SPILLBOUNDARY_H

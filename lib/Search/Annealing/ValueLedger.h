//===- ValueLedger.h - What moves do to pressure and spills ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each value has a row of slots with the steps of its touches, in rising order.
// A move only deals out anew the slots within its range, so pressure and gaps
// change nowhere else. Spills may change further up, and are simulated until
// the register file is as it was.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SEARCH_ANNEALING_VALUELEDGER_H
#define OPTSCHED_SEARCH_ANNEALING_VALUELEDGER_H

#include "Search/Annealing/Move.h"
#include "optsched/Cost/Spills.h"
#include "optsched/Search/Kernel/RegisterFile.h"

namespace optsched {

class ValueLedger {
public:
  /// \p Nodes is the order, which the caller goes on to change.
  ValueLedger(const Region &R, const Objective &Goal, const Order &Nodes);

  /// Takes in the whole order anew.
  void reset();
  /// These return the change in cost. The first comes first, and keep() or
  /// undo() follows.
  int64_t pricePressure(const Move &M);
  /// Gives up once the change is above \p Limit.
  int64_t priceSpills(const Move &M, int64_t Limit);
  void keep(const Move &M);
  void undo();

private:
  struct Touch {
    ValueId Value;
    uint32_t Slot;
    /// What it adds to the live registers, going up, if it is the value's
    /// first.
    uint64_t Opens;
    uint8_t GapCap;
    uint8_t Registers;
    bool IsResult;
  };
  struct NodeValues {
    uint64_t Results = 0;
    uint64_t DeadResults = 0;
  };
  /// The state below a position, and the cost of the pressure at it.
  struct Level {
    uint64_t Live = 0;
    int64_t Cost = 0;
  };
  struct Dealt {
    Touch *Holder;
    uint32_t Slot;
    int32_t Step;
  };
  using Ages = std::array<kernel::AgeVector, kernel::WideFile>;

  void addTouches(NodeId N, const FlatLists<NodeId> &Readers);
  std::span<Touch> touchesOf(NodeId N);
  int64_t pressureCost(uint64_t Live) const;
  int64_t deal(uint32_t Begin, uint32_t End);
  int64_t flip(ValueId V, uint32_t Slot);
  template <uint32_t Width, bool Keeps>
  int64_t simulate(const Move &M, int64_t Limit);
  template <uint32_t Width>
  int64_t closeAtEntry(kernel::RegisterFile &File, bool Keeps);
  void unflip();

  const Region &R;
  const Objective &Goal;
  const Order &Nodes;
  const bool IsFileWide = needsWideFile(R, Goal);
  FlatLists<Touch> Touches;
  std::vector<NodeValues> Written;
  /// The first slot of a row is for the exit, and the last for the entry.
  std::vector<uint32_t> RowStarts;
  std::vector<int32_t> Steps;
  std::vector<uint32_t> NextSlot;
  std::vector<Level> Levels;
  uint64_t LiveAtExit = 0;

  std::vector<ValueId> Arriving;
  std::vector<MissKind> Kinds;
  /// For each slot, whether the gap below it is missed, and each row's count.
  std::vector<uint8_t> IsMissed;
  std::vector<uint32_t> Misses;
  /// The register file below each position.
  std::vector<Ages> Files;
  uint32_t Spare = 0;

  // The move being priced.
  std::vector<Level> NewLevels;
  std::vector<Dealt> Before;
  size_t DealtCount = 0;
  std::vector<std::pair<ValueId, uint32_t>> Flipped;
};

} // namespace optsched

#endif // OPTSCHED_SEARCH_ANNEALING_VALUELEDGER_H

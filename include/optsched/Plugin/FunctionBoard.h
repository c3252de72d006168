//===- FunctionBoard.h - Who works on which function ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_FUNCTIONBOARD_H
#define OPTSCHED_PLUGIN_FUNCTIONBOARD_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/CodeGen/MachineFunction.h"

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

namespace optsched {

/// Tells scouts apart. See Scouts.h.
using ScoutId = uint32_t;

/// A module's functions, in the order in which the code generator takes them.
/// Each can be claimed once, in memory that forked copies share.
class FunctionBoard {
public:
  /// Opens for claims the functions after \p Current that \p IsWorthIt accepts.
  /// Returns null if there is no shared memory to be had.
  static std::unique_ptr<FunctionBoard>
  create(llvm::MachineFunction &Current,
         llvm::function_ref<bool(const llvm::Function &)> IsWorthIt);

  FunctionBoard(const FunctionBoard &) = delete;
  FunctionBoard &operator=(const FunctionBoard &) = delete;
  ~FunctionBoard();

  /// Callees come first, in an order that a copy cannot change.
  bool followsCalls() const { return FollowsCalls; }
  llvm::Function &function(size_t Place) const { return *Functions[Place]; }
  std::optional<size_t> placeOf(const llvm::Function &F) const;

  /// Counts the unclaimed functions after \p Place, up to \p Most.
  unsigned countOpen(size_t Place, unsigned Most) const;
  /// Whether no scout can have a use after \p Place.
  bool endsAt(size_t Place) const { return Place >= LastOpened; }

  /// For a scout: claims the first open function after \p Place.
  std::optional<size_t> claimNext(size_t Place, ScoutId Scout);
  /// For a scout that has come to the scheduler. Fails if the compiler got
  /// there first.
  bool beginSearch(size_t Place, ScoutId Scout);
  /// For the compiler: takes the function, unless a scout has begun to search
  /// it. Returns that scout.
  std::optional<ScoutId> close(size_t Place);

private:
  FunctionBoard() = default;

  std::vector<llvm::Function *> Functions;
  llvm::DenseMap<const llvm::Function *, size_t> Places;
  std::atomic<uint32_t> *States = nullptr;
  size_t LastOpened = 0;
  bool FollowsCalls = false;
};

} // namespace optsched

#endif // OPTSCHED_PLUGIN_FUNCTIONBOARD_H

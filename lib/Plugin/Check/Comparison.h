//===- Comparison.h - The old code beside the new -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_CHECK_COMPARISON_H
#define OPTSCHED_PLUGIN_CHECK_COMPARISON_H

#include "Check/Check.h"
#include "Machine/Effects.h"
#include "Machine/Operands.h"

#include "llvm/ADT/TinyPtrVector.h"

#include <span>

namespace optsched {

struct Item {
  /// Null for the end of a block.
  const llvm::MachineInstr *MI = nullptr;
  /// The function's own block, in the new code too.
  const llvm::MachineBasicBlock *Block = nullptr;
  /// What it stands for in the old code: there, itself. Null for an added COPY.
  const Item *Original = nullptr;
  /// Rises through the function.
  uint32_t Place = 0;
  /// Rises at each boundary of a scheduling region, and again after it.
  uint32_t Segment = 0;
  bool IsCopy = false;
  std::optional<std::pair<unsigned, unsigned>> Swapped;

  /// The operand of the original that \p Operand stands for, and back.
  unsigned counterpart(unsigned Operand) const {
    return !Swapped                     ? Operand
           : Operand == Swapped->first  ? Swapped->second
           : Operand == Swapped->second ? Swapped->first
                                        : Operand;
  }
  bool hasLeftItsRegion() const { return Segment != Original->Segment; }
};

struct Listing {
  std::vector<Item> Items;
  /// By block number. The last item of each is its end.
  std::vector<std::span<const Item>> Blocks;

  std::span<const Item> of(const llvm::MachineBasicBlock *Block) const {
    return Blocks[Block->getNumber()];
  }
};

/// A folded load is listed as the two instructions that it replaces.
class Comparison {
public:
  Comparison(const llvm::MachineSchedContext &Context, const CodeCopy &Edited);
  Comparison(const Comparison &) = delete;

  Status checkInstructions() const;

  /// The items of the new code that stand for \p Original.
  llvm::ArrayRef<const Item *> heirsOf(const Item &Original) const {
    return Heirs[Original.Place];
  }
  /// In either listing. Null if it is in neither.
  const Item *itemOf(const llvm::MachineInstr *MI) const {
    return Items.lookup(MI);
  }
  /// Whether it has left its region for a place that its original dominates.
  bool hasSunk(const Item &Own) const {
    return Own.Block == Own.Original->Block
               ? Own.Segment > Own.Original->Segment
               : dominates(*Own.Original, Own);
  }
  bool dominates(const Item &Above, const Item &Below) const;
  /// Whether an instruction that is not free-standing, and meets \p Test, can
  /// run in the new code between the last \p From and \p To, both left out.
  bool passes(const Item &From, const Item &To,
              llvm::function_ref<bool(const llvm::MachineInstr &)> Test) const;

  const llvm::MachineSchedContext &Context;
  const llvm::MachineRegisterInfo &MRI;
  const CodeCopy &Edited;
  Listing Old;
  Listing New;
  std::vector<const llvm::MachineBasicBlock *> ChangedBlocks;
  /// For each variable of the new code, the items that name it.
  llvm::DenseMap<llvm::Register, llvm::SmallVector<const Item *, 2>> Mentions;

private:
  void listOld();
  void listNew();
  Status checkInstruction(const Item &Own) const;
  Status checkFold(const llvm::MachineInstr &Both, const Lineage &Claim) const;

  std::vector<llvm::TinyPtrVector<const Item *>> Heirs;
  llvm::DenseMap<const llvm::MachineInstr *, const Item *> Items;
  std::vector<bool> IsBoundary;
  /// By block number, the new items that passes() looks at, once it has.
  mutable std::vector<std::vector<const Item *>> Anchors;
};

Status checkPlacement(const Comparison &Code);
Status checkValues(const Comparison &Code);
/// Compares \p Edited, which has passed the rest, with its joined copy.
Status checkJoins(const llvm::MachineSchedContext &Context,
                  const CodeCopy &Edited);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_CHECK_COMPARISON_H

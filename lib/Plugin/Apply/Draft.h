//===- Draft.h - The code as a schedule would leave it --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Holds the code before and after the rewrites side by side, both in the
// schedule's order, and changes no instruction.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_APPLY_DRAFT_H
#define OPTSCHED_PLUGIN_APPLY_DRAFT_H

#include "Extract/Extract.h"
#include "optsched/Model/Schedule.h"

#include "llvm/ADT/SetVector.h"

#include <list>

namespace optsched {

struct DraftItem {
  llvm::MachineBasicBlock *Block = nullptr;
  /// Null for the end of a block, and for a COPY that a rewrite adds.
  llvm::MachineInstr *MI = nullptr;
  /// The item of that instruction in the old code.
  const DraftItem *Origin = nullptr;
  bool IsInOld = false;
  bool IsInNew = true;
  /// Rises through the function.
  uint32_t Place = 0;
  /// Each operand's register in the new code. Empty if none changes.
  llvm::SmallVector<llvm::Register, 0> Renamed;

  bool isAddedCopy() const { return !MI && !IsInOld; }
  llvm::Register newRegister(unsigned Operand) const {
    return Renamed.empty() ? MI->getOperand(Operand).getReg()
                           : Renamed[Operand];
  }
};

class Draft {
public:
  using Items = std::list<DraftItem>;

  /// \p Reorders must have passed checkDataflow().
  Draft(const ExtractedFunction &Code, llvm::ArrayRef<Reorder> Reorders);
  Draft(const Draft &) = delete;

  /// Fails on rewrites that name no such steps. Whether the rest are right is
  /// for checkRewrites() to say.
  Status rewrite(const Schedule &Edits);
  uint64_t fingerprint() const;

  /// For a fresh register, the existing one that it is like.
  llvm::Register modelOf(llvm::Register Reg) const;

  const ExtractedFunction &Code;
  /// By block number.
  std::vector<Items> Blocks;
  std::vector<Items::iterator> Steps;
  /// The models of the fresh registers, which are numbered after all others.
  std::vector<llvm::Register> Fresh;

private:
  Items::iterator insert(DraftItem Item, StepId Before);
  bool startsValue(const DraftItem &Writer) const;
  Status rewrite(const Rewrite &Edit);
};

/// \p Code must not be rewritten yet, and must outlive the result.
Flow extractFlow(const Draft &Code);

/// Makes the rewrites, once the reorders are made. Adds the registers whose
/// liveness that outdates to \p Touched.
void commitRewrites(Draft &Code, llvm::SetVector<llvm::Register> &Touched);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_APPLY_DRAFT_H

//===- Editor.h - Making edits --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The only code that changes instructions. It makes each list of edits twice:
// on a copy for the checker, and then, if that has passed, on the function.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_EDIT_EDITOR_H
#define OPTSCHED_PLUGIN_EDIT_EDITOR_H

#include "Edit/Liveness.h"
#include "Machine/Tuples.h"
#include "optsched/Model/Edit.h"
#include "optsched/Support/Result.h"

#include "llvm/ADT/MapVector.h"

#include <optional>

namespace optsched {

/// Where an instruction of a copy came from. The checker verifies this claim.
struct Lineage {
  /// The function's instruction that it stands for. Null for an added COPY.
  const llvm::MachineInstr *Original = nullptr;
  /// An edit made it, so it is not that very instruction.
  bool IsCopy = false;
  /// The two operands that have changed places.
  std::optional<std::pair<unsigned, unsigned>> Swapped;
  /// For one with a folded load, the two that it replaces.
  llvm::MachineInstr *Load = nullptr;
  llvm::MachineInstr *Reader = nullptr;
};

/// The links of an accumulation in their new order, each with the operand of
/// its original that holds the running result.
using Regrouping = std::vector<std::pair<const llvm::MachineInstr *, unsigned>>;

/// Where a variable now lives: in another, or in a sub-register of it.
struct Joining {
  llvm::Register Into;
  TuplePlace Place;
};

/// A function's instructions, cloned into blocks that are no part of it.
struct CodeCopy {
  struct BlockDeleter {
    void operator()(llvm::MachineBasicBlock *Block) const {
      Block->getParent()->deleteMachineBasicBlock(Block);
    }
  };
  using LooseBlock = std::unique_ptr<llvm::MachineBasicBlock, BlockDeleter>;

  /// By the numbers of the function's blocks.
  std::vector<LooseBlock> Blocks;
  /// Keeps what edits removed or replaced.
  LooseBlock Spares;
  llvm::DenseMap<const llvm::MachineInstr *, Lineage> Lineages;
  std::vector<Regrouping> Regroupings;
  bool AlignsFrame = false;
  bool IsFrozen = false;
  /// By the numbers that edits use. Null for a block's end, or if removed.
  std::vector<const llvm::MachineInstr *> Instructions;
  std::vector<llvm::Register> Variables;

  /// From the first join on, edits go to a copy of this copy.
  std::unique_ptr<CodeCopy> Joined;
  /// There, what each variable is claimed to have become.
  llvm::MapVector<llvm::Register, Joining> Joinings;
};

class Editor {
public:
  explicit Editor(const llvm::MachineSchedContext &Context);

  /// What \p List would make of the function, which stays as it is. Fails on an
  /// edit that names nothing. Whether the rest are right is for the checker to
  /// say. While the copy exists, LLVM's lists of uses hold its operands too.
  Result<CodeCopy> tryOnCopy(llvm::ArrayRef<Edit> List) const;

  /// Changes the function, by edits that have passed on a copy.
  void make(llvm::ArrayRef<Edit> List);
  void updateLiveIntervals() { Lives->recompute(); }
  /// Leaves the function as LLVM's next passes expect it.
  void finish();

  InstructionId idOf(const llvm::MachineInstr &MI) const { return Ids.at(&MI); }
  VariableId idOf(llvm::Register Reg) const { return VariableIds.at(Reg); }
  size_t instructionCount() const { return Instructions.size(); }
  size_t variableCount() const { return Variables.size(); }

private:
  struct Instruction {
    /// Null once it is removed.
    llvm::MachineBasicBlock *Block = nullptr;
    /// Null for the end of the block.
    llvm::MachineInstr *MI = nullptr;
    std::optional<InstructionId> FirstCopy;

    llvm::MachineBasicBlock::iterator position() const {
      return MI ? llvm::MachineBasicBlock::iterator(MI) : Block->end();
    }
  };
  struct Variable {
    llvm::Register Reg;
    /// In LLVM's code.
    unsigned Writers = 0;
  };

  Editor(const Editor &Source, CodeCopy &Copy);

  Status tryAll(llvm::ArrayRef<Edit> List);
  bool namesWhatExists(const Edit &E) const;
  bool apply(const Edit &E);
  bool order(llvm::ArrayRef<InstructionId> Sequence);
  void copy(InstructionId Id, const Instruction &Before);
  void remove(Instruction &Gone);
  bool declare(llvm::StringRef ClassName);
  void link(llvm::MachineOperand &Operand, llvm::Register To);
  bool transfer(llvm::Register To, llvm::Register From,
                const Instruction &Place, bool IsAfter);
  bool commute(llvm::MachineInstr &MI, unsigned First, unsigned Second);
  void fold(InstructionId Id, Instruction &Load);
  void regroup(llvm::ArrayRef<uint32_t> Links);
  bool markUndef(llvm::MachineOperand &Def, bool IsUndef);
  void hint(llvm::Register Reg, llvm::StringRef RegisterName);
  bool join(llvm::Register From, llvm::Register Into, bool OnlyFirst,
            llvm::StringRef PartName);

  void insert(llvm::MachineInstr *MI, llvm::MachineBasicBlock &Block,
              llvm::MachineBasicBlock::iterator Before);
  void discard(llvm::MachineInstr &MI);
  void noteLostWrite(const llvm::MachineOperand &Def);

  llvm::MachineFunction &MF;
  llvm::MachineRegisterInfo &MRI;
  std::vector<Instruction> Instructions;
  std::vector<Variable> Variables;
  llvm::DenseMap<const llvm::MachineInstr *, InstructionId> Ids;
  llvm::DenseMap<llvm::Register, VariableId> VariableIds;
  /// Exactly one of these two is set.
  CodeCopy *Copy = nullptr;
  std::optional<Liveness> Lives;
  bool HasJoined = false;
  /// A debugger would find wrong values in these.
  llvm::SetVector<llvm::Register> Misleading;
  llvm::StringMap<llvm::MCRegister> RegistersByName;
};

/// Inserts a version of \p Reader that does the work of \p Load, and returns
/// it. Null if the target has none. Leaves both as they are.
llvm::MachineInstr *foldLoad(llvm::MachineInstr &Reader,
                             llvm::MachineInstr &Load);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_EDIT_EDITOR_H

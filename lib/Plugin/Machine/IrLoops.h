//===- IrLoops.h - What LLVM knows of loops in its IR ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_MACHINE_IRLOOPS_H
#define OPTSCHED_PLUGIN_MACHINE_IRLOOPS_H

#include "Machine/IrMemory.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/CodeGen/MachineBasicBlock.h"

namespace optsched {

/// The most turns by which an instruction of a pipelined loop may lag.
constexpr uint32_t MaxLag = 3;

/// What the IR of a loop tells the machine code.
struct LoopMark {
  /// The place that its block had in LLVM's own form.
  uint32_t Number = 0;
  bool IsTwin = false;
  /// No load reads what a store wrote in the same turn, or in the MaxLag
  /// before.
  bool LoadsPassStores = false;

  void fields(auto &Visit) { Visit(Number, IsTwin, LoadsPassStores); }
};

void markLoop(llvm::BasicBlock &Body, const LoopMark &Mark);
std::optional<LoopMark> markOf(const llvm::BasicBlock &Body);
/// Nothing unless the block loops on itself.
std::optional<LoopMark> markOf(const llvm::MachineBasicBlock &Body);

/// Whether a mark speaks of it. Instruction selection adds accesses of its own.
bool isAccessOfIr(const llvm::MachineInstr &MI);

struct LoopAccess {
  llvm::Instruction *Inst;
  llvm::Use *Pointer;
  bool IsStore;
  int64_t Bytes = 0;
  /// Its address in the first turn, as an integer. Null unless that advances by
  /// a constant stride.
  const llvm::SCEV *Start = nullptr;
  int64_t Stride = 0;
};

class IrLoops : IrMemory {
public:
  explicit IrLoops(llvm::Function &F)
      : IrMemory(F), Loops(Dominators),
        Evolution(F, Known, Assumptions, Dominators, Loops) {}

  /// In order. Nothing if the loop has any other effect, or may trap in another
  /// way.
  std::optional<std::vector<LoopAccess>> accessesOf(const llvm::Loop &L);

  /// Whether the two lie in different objects, whatever their turns.
  bool areApart(const LoopAccess &Store, const LoopAccess &Load);

  /// The turns after the first, if the loop ends. Null if it is not counted.
  const llvm::SCEV *repeatsOf(const llvm::Loop &L);

  /// The bytes from the first turn to the last, at \p Stride.
  const llvm::SCEV *travel(const llvm::Loop &L, int64_t Stride,
                           llvm::Type *Address);

  using IrMemory::Dominators;
  llvm::LoopInfo Loops;
  llvm::ScalarEvolution Evolution;

private:
  void findStride(LoopAccess &Access, const llvm::Loop &L);
};

} // namespace optsched

#endif // OPTSCHED_PLUGIN_MACHINE_IRLOOPS_H

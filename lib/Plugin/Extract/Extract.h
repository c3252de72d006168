//===- Extract.h - From machine code to a model ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Nothing here changes the code.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_EXTRACT_EXTRACT_H
#define OPTSCHED_PLUGIN_EXTRACT_EXTRACT_H

#include "Host/Hooks.h"
#include "Machine/Effects.h"
#include "Machine/Operands.h"
#include "Target/CodeTarget.h"
#include "optsched/Model/Schedule.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/CodeGen/MachineBasicBlock.h"
#include "llvm/CodeGen/MachineScheduler.h"

#include <vector>

namespace optsched {

struct LiveLanes {
  llvm::Register Reg;
  llvm::LaneBitmask Lanes;
};

/// The instructions between two scheduling boundaries, as LLVM left them.
struct CodeRegion {
  llvm::MachineBasicBlock *Block = nullptr;
  /// The boundary below the region, which never moves.
  llvm::MachineBasicBlock::iterator End;
  /// Everything but debug instructions. Node I of a graph is Code[I].
  std::vector<llvm::MachineInstr *> Code;
  /// The virtual registers that it names, and that are live below it.
  std::vector<LiveLanes> LiveOut;
  /// The units of physical registers that are live below it.
  llvm::BitVector LiveOutUnits;
  /// The registers that other variables hold throughout. A list of those for
  /// each region would take quadratic memory.
  PerBank PassingThrough{};
};

/// Finds the regions of two or more instructions: blocks in layout order, and
/// each block's regions last to first. An index here is a region's number.
std::vector<CodeRegion> findRegions(const llvm::MachineSchedContext &Context,
                                    RegisterBanks &Banks);

struct ExtractedFunction {
  const llvm::MachineSchedContext &Context;
  const StockNotes &Notes;
  std::shared_ptr<CodeTarget> Target;
  FunctionModel Model;
  /// The code of each of the model's regions.
  std::vector<CodeRegion> Regions;
};

/// Finds regions, values and frequencies, but builds no dependence graph.
ExtractedFunction extractFunction(const llvm::MachineSchedContext &Context,
                                  const StockNotes &Notes,
                                  std::shared_ptr<CodeTarget> Target,
                                  bool WithRegions);

/// Completes the model of one region, unless that is done already.
void extractGraph(ExtractedFunction &Code, RegionId Id,
                  const SearchOptions &Search);

/// The function's instructions with its regions in the given orders, by StepId.
/// The end of a block is null.
std::vector<llvm::MachineInstr *> stepsOf(const ExtractedFunction &Code,
                                          llvm::ArrayRef<Reorder> Reorders);
uint64_t fingerprintOfSteps(std::vector<llvm::MachineInstr *> Steps);

Flow extractFlow(const ExtractedFunction &Code,
                 std::vector<llvm::MachineInstr *> Steps);

// The parts of extractFunction() and extractGraph().

/// One register's worth of a virtual register (its number and a part of its
/// footprint), or one physical register (zero and a bank slot).
using Cell = std::pair<unsigned, unsigned>;

/// Gives \p R a default node for each instruction, its values and its banks.
/// Each definition starts a new value, so a tied operand ends one value and
/// starts another. Lanes of a tuple that live and die together are one value.
void addValues(RegionModel &R, const CodeRegion &CR, RegisterBanks &Banks,
               llvm::DenseMap<Cell, CrossingId> &Known);

/// Returns nothing where LLVM's edges are exact already, or ours too many.
std::optional<MemoryMap> mapMemory(const CodeRegion &CR,
                                   llvm::AAResults *Aliases);

/// Runs LLVM's own builder, but takes the edges through memory from R's map if
/// it has one. Also gives the nodes their timing.
void addDependences(RegionModel &R, const CodeRegion &CR,
                    const llvm::MachineSchedContext &Context);

/// Returns nothing if LLVM's edges must stay: around inline assembly, whose
/// effects the operands do not fully tell.
std::optional<FixedRegisterConstraints>
constrainFixedRegisters(const CodeRegion &CR);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_EXTRACT_EXTRACT_H

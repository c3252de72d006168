//===- Flow.h - A whole function's data flow ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Regions say how instructions may be ordered. This says where else they could
// run: across calls, in other blocks, or a second time.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_MODEL_FLOW_H
#define OPTSCHED_MODEL_FLOW_H

#include "optsched/Model/Edit.h"
#include "optsched/Model/Region.h"

#include <functional>
#include <map>

namespace optsched {

/// Instructions in layout order, with one more step for the end of each block.
/// Those that rewrites add are numbered on from there.
using StepId = uint32_t;

constexpr StepId NoStep = UINT32_MAX;

/// State besides variables, a bit for each.
namespace effect {
/// Modes, traps and sticky status bits.
constexpr uint8_t Environment = 1;
constexpr uint8_t Memory = 2;
/// On AMDGPU, the lanes that run. MoreLanes: some may join them.
constexpr uint8_t Lanes = 4;
constexpr uint8_t MoreLanes = 8;
constexpr uint8_t Count = 4;
} // namespace effect

struct Variable {
  uint8_t Bank = 0;
  /// Zero outside every bank.
  uint8_t Registers = 0;
  /// The allocator can recompute it unaided.
  bool IsRematerializable = false;
  /// A call keeps no register of its class whole, though it may keep others of
  /// its bank: AArch64's keep doubles, but no vectors.
  bool IsLostInCalls = false;

  uint32_t allParts() const { return (uint64_t{1} << Registers) - 1; }
};

/// A bit for each register of the variable.
struct Touch {
  VariableId Of = 0;
  uint32_t Reads = 0;
  uint32_t Writes = 0;
};

struct Step {
  /// One for each variable. A movable step's result comes first.
  std::vector<Touch> Touches;
  uint32_t Block = 0;
  /// Hundredths of a simple instruction.
  uint16_t Price = 0;
  uint8_t Needs = 0;
  uint8_t Changes = 0;
  /// It has one result, and no effect but a dead write to the flags.
  bool IsMovable = false;
  /// Even a load from memory that never changes must not run where it did not.
  bool IsLoad = false;
  /// It may run where the program would not have run it.
  bool IsSpeculatable = false;
  /// False for a load of what another thread may write.
  bool IsRepeatable = false;
  bool IsCopy = false;
  bool IsCall = false;
  bool EndsRegion = false;
  bool SeesOtherLanes = false;
  /// Whether another step may be put directly before it.
  bool IsOpen = false;
};

struct FlowBlock {
  StepId First = 0;
  /// The step that stands for its end.
  StepId Last = 0;
  std::vector<uint32_t> Preds;
  std::vector<uint32_t> Succs;
  /// The entry is its own.
  uint32_t Dominator = 0;
  /// When a walk of the dominator tree enters and leaves it.
  uint32_t Entered = 0;
  uint32_t Left = 0;
  /// The innermost.
  uint32_t Loop = 0;
  double Frequency = 0;
};

struct FlowLoop {
  uint32_t Parent = 0;
  uint32_t Header = 0;
};

struct Flow {
  std::vector<Step> Steps;
  std::vector<Variable> Variables;
  std::vector<FlowBlock> Blocks;
  /// Loop zero is the function, and each loop comes after those around it.
  std::vector<FlowLoop> Loops;
  std::function<bool(StepId Passed, StepId Load)> MayInvalidate;
  /// For some steps that add lanes: each such lane ran one of these steps.
  std::map<StepId, std::vector<StepId>> SavesOfLanes;

  bool dominates(uint32_t Above, uint32_t Below) const {
    return Blocks[Above].Entered <= Blocks[Below].Entered &&
           Blocks[Below].Left <= Blocks[Above].Left;
  }
  bool isInLoop(uint32_t Block, uint32_t Loop) const {
    uint32_t Around = Blocks[Block].Loop;
    while (Around > Loop)
      Around = Loops[Around].Parent;
    return Around == Loop;
  }
};

} // namespace optsched

#endif // OPTSCHED_MODEL_FLOW_H

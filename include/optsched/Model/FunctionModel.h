//===- FunctionModel.h - A function as plain data -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Everything that plans, proposes or selects works on this, and needs no LLVM.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_MODEL_FUNCTIONMODEL_H
#define OPTSCHED_MODEL_FUNCTIONMODEL_H

#include "optsched/Model/CoreKind.h"
#include "optsched/Model/MemoryOrder.h"

#include <memory>
#include <string_view>

namespace optsched {

/// Blocks in layout order, and each block's regions last to first.
using RegionId = uint32_t;
/// Numbers each register's worth of a variable that crosses a region's end.
using CrossingId = uint32_t;

constexpr CrossingId NotCrossing = UINT32_MAX;

enum class DependenceKind : uint8_t { Data, Anti, Output, Other };

struct Dependence {
  NodeId From;
  NodeId To;
  uint32_t Latency;
  DependenceKind Kind;
  /// It exists only because both ends use the same unreserved physical
  /// register, for unrelated values.
  bool ReusesFixedRegister;

  bool operator<(const Dependence &Other) const {
    return std::tie(To, From, Kind, Latency, ReusesFixedRegister) <
           std::tie(Other.To, Other.From, Other.Kind, Other.Latency,
                    Other.ReusesFixedRegister);
  }
};

/// What can replace the dependences marked ReusesFixedRegister.
struct FixedRegisterConstraints {
  std::vector<NodePair> Adjacent;
  /// The first node of each pair stays before the second.
  std::vector<NodePair> Ordered;
};

/// What limits the orders of a region.
struct Constraints {
  /// Sorted by To.
  std::vector<Dependence> Dependences;
  /// Unset where the dependences must stay as they are.
  std::optional<FixedRegisterConstraints> Fixed;
  /// Set where the dependences through memory are ours rather than LLVM's.
  std::optional<MemoryMap> Memory;
  /// Neighbours that the target wants adjacent.
  std::vector<NodePair> Clusters;
  /// The nodes above Top and from Bottom on copy physical registers, and stay
  /// at their end of the region. ClusteredBottom includes a branch's compare.
  NodeId Top = 0;
  NodeId Bottom = 0;
  NodeId ClusteredBottom = 0;
};

/// One step of an accumulation, and its operand that is the running result.
struct Link {
  NodeId Node = 0;
  uint32_t Operand = 0;

  void fields(auto &Visit) { Visit(Node, Operand); }
  bool operator==(const Link &) const = default;
};

/// In LLVM's order.
using Chain = std::vector<Link>;

struct Accumulation {
  Chain Links;
  /// What writes the first running result, unless that enters the region.
  NodeId Seed = NoNode;
  /// Every link updates the seed's own variable.
  bool IsInPlace = false;
};

struct RegionModel {
  uint32_t Block = 0;
  /// Its part of the instructions that the function runs.
  double Share = 0;
  /// It holds something whose placement only LLVM understands.
  bool IsPinned = false;
  /// It is a loop that copies values for its next turn.
  bool HasLoopCopies = false;
  /// It is a pipelined loop, whose order was searched before LLVM's scheduler
  /// had it.
  bool IsPipelined = false;
  /// A node for each instruction.
  Region Code;
  PerBank Peak{};
  /// For each value of Code that enters or leaves, which one it is.
  std::vector<CrossingId> Crossings;

  // The rest costs more, so like Code's edges and timing it is extracted only
  // for regions that may change.

  /// Of the instructions, whatever their registers' numbers and their place.
  uint64_t Fingerprint = 0;
  std::vector<std::string_view> Opcodes;
  Constraints Limits;
  std::vector<Chain> Chains;
  /// The same region with their links in any order. Null if there are none.
  std::shared_ptr<const RegionModel> Unchained;
};

struct BlockModel {
  /// Runs for each run of the function.
  double Frequency = 0;
  uint32_t LoopDepth = 0;
  /// The spill instructions in it for every two registers that the function
  /// saves for its caller.
  uint32_t SavesPerPair = 0;
  bool HasCall = false;
  /// The variables that live across a call in it, though calls keep none of
  /// their kind.
  uint32_t LostInCalls = 0;
};

struct FunctionModel {
  std::string Name;
  CoreKind Core = CoreKind::OutOfOrder;
  /// Spills count only by the time that they take.
  bool SeeksTime = false;
  /// The bank whose spill slots split cache lines unless the frame is aligned.
  std::optional<uint8_t> UnalignedBank;
  std::vector<Bank> Banks;
  /// The highest pressure of any region.
  PerBank Peak{};
  std::vector<BlockModel> Blocks;
  std::vector<RegionModel> Regions;

  /// The instructions of all regions. A trial takes time in proportion to this.
  uint32_t size() const {
    uint32_t Size = 0;
    for (const RegionModel &R : Regions)
      Size += R.Code.size();
    return Size;
  }

  /// Likewise, weighted by frequency.
  double executed() const {
    double Sum = 0;
    for (const RegionModel &R : Regions)
      Sum += Blocks[R.Block].Frequency * R.Code.size();
    return Sum;
  }

  bool isPipelined() const {
    return std::ranges::any_of(Regions, &RegionModel::IsPipelined);
  }

  std::string regionName(RegionId Id) const { return concat(Name, ":", Id); }
};

/// As much of its function as the search of one region needs.
struct Surroundings {
  CoreKind Core = CoreKind::OutOfOrder;
  /// The registers that the function may use at no further cost.
  PerBank Budget{};
  uint32_t LoopDepth = 0;
  /// The region takes a fair part of the function's time.
  bool IsHot = true;
  bool SeeksTime = false;

  /// The registers of a bank above which code gets slower.
  uint32_t limitOf(const Region &R, size_t BankId) const {
    return traitsOf(Core).HasOccupancy ? Budget[BankId] : R.Banks[BankId].Limit;
  }
  bool operator==(const Surroundings &) const = default;
};

/// Gives R.Code the edges that hold in every order, so that any can be timed.
void addValueEdges(RegionModel &R);

/// Sets R.Chains and R.Unchained, once the rest is complete.
void addAccumulations(RegionModel &R, const std::vector<Accumulation> &Sums);

/// Adds all edges, and fuses what must stay adjacent.
FusedRegion buildSearchGraph(const RegionModel &R, bool FreesFixedRegisters,
                             bool KeepsClusters);

} // namespace optsched

#endif // OPTSCHED_MODEL_FUNCTIONMODEL_H

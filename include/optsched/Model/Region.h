//===- Region.h - A scheduling region as plain data -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A region is a dependence graph, the values its nodes pass in registers, and
// the little that costs need to know of the machine. It holds no LLVM types,
// so it can be stored, sent to a server and replayed.
//
// Nodes are numbered in the incumbent order: every edge runs from a lower
// number to a higher one, and 0, 1, 2, ... is the schedule to beat.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_MODEL_REGION_H
#define OPTSCHED_MODEL_REGION_H

#include "optsched/Support/FlatLists.h"
#include "optsched/Support/Result.h"

#include <array>

namespace optsched {

using NodeId = uint32_t;
using ValueId = uint32_t;

/// Node numbers, first instruction first.
using Order = std::vector<NodeId>;

constexpr NodeId NoNode = UINT32_MAX;
constexpr ValueId NoValue = UINT32_MAX;

constexpr uint32_t MaxRegionNodes = 50000;
constexpr uint32_t MaxRegionValues = 8 * MaxRegionNodes;
constexpr uint32_t MaxRegionEdges = 4000000;
constexpr uint32_t MaxBanks = 3;
constexpr uint32_t MaxBankRegisters = 4096;
constexpr uint32_t MaxValueWeight = 32;
constexpr uint32_t MaxRegionMicroOps = 8 * MaxRegionNodes;
constexpr uint32_t MaxPortCycles = 63;
constexpr uint32_t MaxIssueWidth = 16;
constexpr uint32_t MaxReorderWindow = 1024;

using PerBank = std::array<uint32_t, MaxBanks>;

inline void raisePeak(PerBank &Peak, const PerBank &Here) {
  for (uint32_t B = 0; B < MaxBanks; ++B)
    Peak[B] = std::max(Peak[B], Here[B]);
}

/// A set of interchangeable registers, such as the general-purpose ones.
struct Bank {
  std::string Name;
  /// More live registers than this must spill.
  uint16_t Limit = 0;
  /// Up to this many cost nothing. Above it, callee-saved registers are saved.
  uint16_t FreeLimit = 0;
  /// Registers live across the region that no node touches.
  uint16_t LiveThrough = 0;

  void fields(auto &Visit) { Visit(Name, Limit, FreeLimit, LiveThrough); }
  bool operator==(const Bank &) const = default;
};

/// What one definition puts in registers. It is live-in if no node defines it.
struct LiveValue {
  uint8_t Bank = 0;
  /// Registers occupied.
  uint8_t Weight = 1;
  bool LiveOut = false;
  /// The allocator can recompute it rather than spill it.
  bool Rematerializable = false;

  void fields(auto &Visit) { Visit(Bank, Weight, LiveOut, Rematerializable); }
  bool operator==(const LiveValue &) const = default;
};

/// What else holds a node up on an in-order core.
enum IssueRule : uint8_t {
  /// It waits rather than finish ahead of an earlier node of which that holds.
  FinishesInOrder = 1,
  /// It is the first to issue in its cycle.
  BeginsCycle = 2,
  /// Times the cycles by which its first result comes before its last.
  WritesEarly = 4
};
constexpr unsigned MaxEarlyCycles = UINT8_MAX / WritesEarly;

/// For llvm-mca, an in-order core finishes in order too. No clock has confirmed
/// that, so code is also timed without the rule, and that counts for this much.
constexpr double RelaxedCoreShare = 0.25;

/// One instruction, or several that must stay adjacent.
struct Node {
  uint16_t Instructions = 1;
  /// Issue slots taken.
  uint8_t Slots = 1;
  /// Cycles from its start until the region may be left.
  uint8_t Latency = 1;
  /// It copies a register, so it vanishes if that is read no more.
  bool IsCopy = false;
  uint8_t IssueRules = 0;
  /// It is a link of this accumulation, from 1 up, and so waits for whichever
  /// other link comes before it.
  uint16_t Accumulator = 0;
  /// Its result takes the place of this value in a loop's next turn. If that is
  /// read after the node, the two cannot share a register, which costs a copy.
  ValueId Replaces = NoValue;
  /// It needs this operand in a fixed register. That costs a copy, unless the
  /// next such node needs the same.
  ValueId Fixes = NoValue;

  void fields(auto &Visit) {
    Visit(Instructions, Slots, Latency, IsCopy, IssueRules, Accumulator,
          Replaces, Fixes);
  }
  bool operator==(const Node &) const = default;
};

/// A bit for each execution port. Of those that are free, the lowest is taken.
using PortSet = uint16_t;

/// A node's use of one execution port.
struct MicroOp {
  PortSet Ports = 0;
  uint8_t Cycles = 1;
  /// How long after the start of its node it runs. A load that is folded into
  /// the node has a negative delay, and runs as early as it can.
  int8_t Delay = 0;

  void fields(auto &Visit) { Visit(Ports, Cycles, Delay); }
  bool operator==(const MicroOp &) const = default;
};

/// A dependence, seen from one end.
struct Edge {
  NodeId Other = 0;
  uint8_t Latency = 0;
  /// Otherwise it only orders the code: renaming or speculation lets an
  /// out-of-order core run both ends at once.
  bool Waits = true;

  void fields(auto &Visit) { Visit(Other, Latency, Waits); }
  bool operator==(const Edge &) const = default;
};

/// A dependence of one turn of a loop on the turn before.
struct CarriedEdge {
  NodeId From = 0;
  NodeId To = 0;
  uint8_t Latency = 0;

  void fields(auto &Visit) { Visit(From, To, Latency); }
  bool operator==(const CarriedEdge &) const = default;
};

/// A core, apart from what it makes of each instruction.
struct Machine {
  uint8_t IssueWidth = 1;
  /// Micro-ops between dispatch and retirement. Zero on an in-order core.
  uint16_t ReorderWindow = 0;
  /// Those of them that may still wait for operands or a port.
  uint16_t SchedulerSize = 0;
  /// What spill code needs.
  PortSet LoadPorts = 0;
  PortSet StorePorts = 0;
  /// For each bank: of a reload, and from a result through its slot to a
  /// reader.
  std::array<uint8_t, MaxBanks> LoadLatency{};
  std::array<uint8_t, MaxBanks> ForwardLatency{};
  /// The reloads in a hundred that fold into their reader, and need no slot.
  uint8_t FoldedReloads = 0;

  void fields(auto &Visit) {
    Visit(IssueWidth, ReorderWindow, SchedulerSize, LoadPorts, StorePorts,
          LoadLatency, ForwardLatency, FoldedReloads);
  }
  bool operator==(const Machine &) const = default;
};

struct Region {
  Machine Core;
  std::vector<Bank> Banks;
  std::vector<Node> Nodes;
  std::vector<LiveValue> Values;
  /// One list for each node. No list names a node or a value twice.
  FlatLists<MicroOp> MicroOps;
  FlatLists<Edge> Preds;
  FlatLists<ValueId> Defs;
  FlatLists<ValueId> Uses;
  /// Empty unless the region is the whole body of a loop.
  std::vector<CarriedEdge> Carried;
  /// Each node's place before LLVM's scheduler ran. May be empty.
  std::vector<uint32_t> SourcePlaces;

  uint32_t size() const { return Nodes.size(); }
  uint32_t instructionCount() const;
  Order incumbent() const;
  FlatLists<Edge> successors() const;
  /// For each value, the nodes that read it, in rising order.
  FlatLists<NodeId> readers() const;
  /// For each value, the node that defines it, or NoNode.
  std::vector<NodeId> definers() const;

  void fields(auto &Visit) {
    Visit(Core, Banks, Nodes, Values, MicroOps, Preds, Defs, Uses, Carried,
          SourcePlaces);
  }
  bool operator==(const Region &) const = default;
};

/// Checks every index, limit and invariant above. Code past this point, the
/// kernels included, trusts them.
Status validate(const Region &R);

/// Appends one node's predecessors, keeping the longest of parallel edges.
void appendEdges(FlatLists<Edge> &Lists, std::vector<Edge> &Edges);

/// Ports for resources that have so many \p Units each. One as wide as the core
/// limits nothing and gets none, and so do those for which none are left.
std::vector<PortSet> portsOfResources(std::span<const uint8_t> Units,
                                      uint32_t IssueWidth);

/// The position of each node in \p Sequence.
std::vector<uint32_t> positionsIn(const Order &Sequence);

/// Narrows a latency or a count to the byte that nodes and edges store.
inline uint8_t saturateToByte(int64_t Count) {
  return static_cast<uint8_t>(std::clamp<int64_t>(Count, 0, UINT8_MAX));
}

} // namespace optsched

#endif // OPTSCHED_MODEL_REGION_H

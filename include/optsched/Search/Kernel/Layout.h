//===- Layout.h - What the kernel reads and writes ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The kernel searches a window: up to 256 consecutive nodes of a region's
// current order, with all that lies outside folded into boundary conditions.
// That bounds its memory whatever the region's size.
//
// A window arrives as one array of words, its image: a WindowHeader, a
// WindowNode for each node, then the lists they point into. Nodes are numbered
// from the bottom up, so the order to beat is 0, 1, 2, ...
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SEARCH_KERNEL_LAYOUT_H
#define OPTSCHED_SEARCH_KERNEL_LAYOUT_H

#include "optsched/Search/Kernel/Pipeline.h"

KERNEL_BEGIN

enum {
  MaxWindowNodes = 256,
  /// Value zero is a dummy that fills empty operand slots.
  MaxWindowValues = 512,
  MaxWindowWords = 7680,
  /// The pressure of three banks is packed in one word, this many bits each.
  BankBits = 10,
  BankMask = (1 << BankBits) - 1,
  TrailsPerNode = 2,
  MaxTrailStrength = 255,
  /// A value's stamp is the step of its latest touch plus FirstStamp. One below
  /// LiveStamp belongs to a value that is not live yet, and is its price to
  /// ants.
  LiveStamp = 64,
  FirstStamp = 128,
  /// A value's state is its stamp | its MissKind << StampBits | StartsAfresh,
  /// if it is live below the window but has no register there.
  StampBits = 9,
  StartsAfresh = 4 << StampBits,
  /// The flags of an operand.
  IsResult = 1 << 21,
  AddsPressure = 1 << 22,
  IsSimulated = 1 << 23,
  IsCopied = 1 << 30
};

struct WindowHeader {
  uint32_t Words;
  uint32_t Nodes;
  uint32_t Values;
  /// Offset of each value's initial state.
  uint32_t StampsAt;
  /// Operands for the values that come from above the window, as a range.
  uint32_t Entering;
  /// Packed pressure below the last node.
  uint32_t ExitPressure;
  /// What each bank has left for the window's values. May be negative.
  int32_t Limits[3];
  /// Peaks below these gain nothing: the rest of the region has them too.
  int32_t PeakFloor;
  int32_t BankPeakFloors[3];

  struct CoreLimits Core;
  /// Offset of a TimedNode for each node, and then for each of the LeadOut that
  /// follow the window. How soon those run shows what the window leaves them.
  uint32_t TimedAt;
  uint32_t LeadOut;
  /// Their words follow those of the lead-out.
  uint32_t Accumulators;
  /// If the window is a whole loop, see TimedRegion and timeOfTurn().
  int32_t Turns;
  int32_t LeastTicks;
  uint32_t RelaxedQuarters;
  /// The pipeline above the window. Its ring has each word's low half first.
  uint32_t RingAt;
  int32_t StartCycle;
  int32_t StartTicks;
  int32_t Waiting;
  int32_t WrittenBack;

  uint32_t PeakExcessWeight;
  uint32_t BankPeaksWeight;
  uint32_t ExcessWeight;
  uint32_t PressureWeights[3];
  uint32_t GapWeight;
  uint32_t CycleWeight;

  /// See RegisterFile.h. Without registers, no spills are simulated.
  uint32_t Registers;
  uint32_t IsFileWide;
  /// Operands for the values that arrive, as a range. One that cannot arrive in
  /// a register has no weight.
  uint32_t Arriving;
  /// A range of prices, by the registers that are never taken.
  uint32_t SparePrices;
  uint32_t MissPrices[3];

  /// The colony ends when it reaches this cost. Low word first.
  uint32_t Bound[2];
  uint32_t Seed;
  uint32_t Iterations;
  /// Iterations without a gain that are tolerated.
  uint32_t Patience;
  uint32_t Groups;
  uint32_t AntsPerGroup;
  uint32_t Chains;
  uint32_t Steps;
  uint32_t MovesPerStep;
  /// Local search cools from the first to the second. Unless that is zero, the
  /// colony returns where it ended rather than the best that it saw.
  uint32_t Temperature;
  uint32_t EndTemperature;
  /// Chances in 65536 that an ant picks at random.
  uint32_t Exploration;
  /// Ants rebuild the window, or a half of it, and so on, in this many scales.
  uint32_t StretchScales;
  uint32_t Tournament;
  uint32_t UseHeuristic;
  /// The share in 256 of its pheromone that a trail loses in each iteration.
  uint32_t Evaporation;
};

/// A range is two word offsets into the image: begin | end << 16.
/// An edge is node | latency in ticks << 8.
/// An operand is value | weight << 10 | bank shift << 16 | flags | gap cap
/// << 24. In WindowHeader::Entering, the weight's place holds the distance
/// above.
///
/// The size is an odd number of words, which spreads nodes over memory banks.
struct WindowNode {
  /// Results first.
  uint32_t Operands;
  uint32_t EdgesAbove;
  uint32_t EdgesBelow;
  /// Packed pressure of the results that are read, and of those that are not.
  uint32_t Results;
  uint32_t DeadResults;
  /// An ant's rough clock runs upwards. This is the ticks that the node adds to
  /// it | those that should pass before the node << 16.
  uint32_t Ticks;
  /// The price of its results | its depth in cycles << 8.
  uint32_t Traits;
  /// The three values it reads that ants look at, ten bits each.
  uint32_t SampledUses;
  /// Node::Replaces | Node::Fixes << 16. The dummy value stands for none.
  uint32_t Copies;
};

struct TimedNode {
  /// Ranges. An input is a node | its latency in cycles << 16.
  uint32_t Inputs;
  uint32_t MicroOps;
  uint32_t Issue;
  /// The cycle in which the inputs from above the window have arrived.
  int32_t Ready;
  /// The cycles that it counts for after its start | the marks of a node of the
  /// lead-out << 8 | the word of its accumulator, if it has one, << 16.
  uint32_t Tail;
};

/// Starts a window's output. The best order follows, a word for each node, and
/// then an IterationCosts for each iteration that may run.
struct WindowState {
  uint32_t Cost[2];
  uint32_t StartCost[2];
  uint32_t Iterations;
  uint32_t Stagnant;
  uint32_t Done;
};

struct IterationCosts {
  /// Of the best order that the iteration made, and of all its ants together.
  uint32_t Best[2];
  uint32_t AntSum[2];
};

/// Where a window's image, output and workspace lie in a batch's three arrays.
/// The workspace holds the trails, then for each group its cost, its order and
/// the sum of its ants' costs.
struct WindowPlace {
  uint32_t Image;
  uint32_t Output;
  uint32_t Workspace;
};

/// One group's share of an iteration.
struct Task {
  uint32_t Window;
  uint32_t Group;
};

enum {
  HeaderWords = sizeof(struct WindowHeader) / 4,
  NodeWords = sizeof(struct WindowNode) / 4,
  TimedWords = sizeof(struct TimedNode) / 4,
  StateWords = sizeof(struct WindowState) / 4,
  IterationWords = sizeof(struct IterationCosts) / 4,
  /// Those of a group's result, beside its order.
  GroupCostWords = 4
};

/// A group's shared memory holds, in this order: each lane's 64-bit key and
/// ring, the image, the trails, each lane's words, states and two orders, and
/// three orders of the group's own.
#define KERNEL_SHARED_BYTES(Header, Lanes)                                     \
  (4 * ((Header)->Words + TrailsPerNode * ((Header)->Nodes + 1)) +             \
   3 * (Header)->Nodes +                                                       \
   (Lanes) *                                                                   \
       (8 + 8 * RingWords +                                                    \
        4 * ((Header)->Nodes + (Header)->LeadOut + (Header)->Accumulators) +   \
        2 * ((Header)->Values + (Header)->Nodes)))

KERNEL_END

#endif // OPTSCHED_SEARCH_KERNEL_LAYOUT_H

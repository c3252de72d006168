//===- TimeBoundary.cpp - The core around a window ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Search/TimeBoundary.h"

#include <cstring>

namespace optsched {

using kernel::HeaderWords, kernel::NodeWords, kernel::TimedWords;

TimeBoundary::TimeBoundary(const TimedRegion &Code, const Order &Sequence,
                           std::vector<uint8_t> Marks)
    : Code(Code), Sequence(Sequence), Core(Code, std::move(Marks)) {
  std::vector<std::pair<uint32_t, Edge>> Pairs;
  Pairs.reserve(Code.Inputs.Items.size());
  for (NodeId N = 0; N < Code.size(); ++N)
    for (const Edge &E : Code.Inputs[N])
      if (E.Other < Code.size())
        Pairs.push_back({E.Other, {N, E.Latency}});
  Readers = FlatLists<Edge>::group(Code.size(), Pairs);
  for (uint32_t Turn = 0; Turn < Code.Turns; ++Turn)
    Core.runTurn(Sequence);
  Simulation Ahead = Core;
  Clock.reserve(Code.size() + 1);
  Clock.push_back(Ahead.progress().Dispatched);
  for (const NodeId &N : Sequence) {
    Ahead.run({&N, 1});
    Clock.push_back(Ahead.progress().Dispatched);
  }
  Starts = std::move(Ahead.Start);
}

uint32_t TimeBoundary::leadOutOf(uint32_t First, uint32_t Last) const {
  const uint32_t Most = std::min<uint32_t>(
      Code.Core.Window ? 16 : 6, Code.size() - Last + (Code.Turns ? First : 0));
  uint32_t Count = 0;
  for (size_t Words = 2 * size_t{kernel::RingWords}; Count < Most; ++Count) {
    Words += wordsOf(Sequence[(Last + Count) % Code.size()]);
    if (Words > FixedWords)
      break;
  }
  return Count;
}

void TimeBoundary::savePipeline(int32_t Origin, kernel::WindowHeader &Header,
                                std::vector<uint32_t> &Image) const {
  Header.RingAt = Image.size();
  for (const uint64_t Word : Core.Ring)
    Image.insert(Image.end(), {static_cast<uint32_t>(Word),
                               static_cast<uint32_t>(Word >> 32)});
  Header.StartCycle = Core.Pipe.Cycle - Origin;
  Header.StartTicks = Core.Pipe.Ticks;
  Header.Waiting = Core.Pipe.Waiting;
  Header.WrittenBack = std::max(Core.Pipe.WrittenBack - Origin, 0);
}

/// How many cycles before dispatch reaches the position \p End the node must
/// start, so as not to hold up a reader from there on, or the region's end. In
/// a loop, positions go on into the next turn.
int32_t TimeBoundary::tailOf(NodeId N, uint32_t End) const {
  const uint32_t Size = Code.size();
  const auto CyclesTo = [&](uint32_t At) {
    const auto TicksAt = [&](uint32_t Position) {
      return Position <= Size ? Clock[Position]
                              : Clock[Size] + ticksBetween(0, Position - Size);
    };
    return static_cast<int32_t>((TicksAt(At) - TicksAt(End)) / TicksPerCycle);
  };
  int32_t Tail = Code.Turns ? 0 : Code.Tails[N] - CyclesTo(Size);
  for (const Edge &E : Readers[N])
    if (const uint32_t At = Positions[E.Other] + (E.Other <= N ? Size : 0);
        At >= End)
      Tail = std::max(Tail, E.Latency - CyclesTo(At));
  return std::max(Tail, 0);
}

void TimeBoundary::describe(uint32_t First, uint32_t Last,
                            kernel::WindowHeader &Header,
                            std::vector<uint32_t> &Image) {
  Core.run(std::span(Sequence).subspan(Reached, First - Reached));
  Reached = First;
  const uint32_t Size = Last - First;
  const bool IsWholeLoop = Code.Turns && Size == Code.size();
  // A whole loop starts cold. The ring keeps its place if time is shifted by
  // its length.
  if (IsWholeLoop)
    Core = Simulation(Code, Core.Marks);
  const int32_t Origin = Core.Pipe.Cycle & -kernel::RingCycles;
  Header.Core = Code.Core;
  Header.LeadOut = leadOutOf(First, Last);
  Header.Turns = IsWholeLoop ? static_cast<int32_t>(Code.Turns) : 0;
  Header.LeastTicks = IsWholeLoop ? static_cast<int32_t>(Code.PortTicks) : 0;
  Header.RelaxedQuarters = IsWholeLoop ? Code.RelaxedQuarters : 0;
  savePipeline(Origin, Header, Image);

  const uint32_t Count = Size + Header.LeadOut;
  // Nodes run in the order of their steps.
  const auto StepOf = [&](NodeId N) {
    return Positions[N] + (Positions[N] < First ? Code.size() : 0) - First;
  };
  const auto NumberAt = [&](uint32_t Step) {
    return Step < Size ? Size - 1 - Step : Step;
  };
  std::vector<uint32_t> Accumulators;
  const auto WordOf = [&](uint32_t Accumulator) -> uint32_t {
    const size_t Index =
        std::ranges::find(Accumulators, Accumulator) - Accumulators.begin();
    if (Index == Accumulators.size())
      Accumulators.push_back(Accumulator);
    return Count + Index;
  };
  const int64_t Pace = std::max(Code.SlotTicks, Code.PortTicks) / Code.size();
  Header.TimedAt = Image.size();
  Image.resize(Image.size() + size_t{TimedWords} * Count);
  for (uint32_t Step = 0; Step < Count; ++Step) {
    const NodeId N = Sequence[(First + Step) % Code.size()];
    const bool IsOfNextTurn = First + Step >= Code.size();
    const uint32_t Accumulator = IsOfNextTurn ? 0 : Code.R.Nodes[N].Accumulator;
    kernel::TimedNode Record{.Inputs = static_cast<uint32_t>(Image.size()),
                             .Issue = Code.Issues[N]};
    for (const Edge &E : Code.Inputs[N]) {
      if (E.Other >= Code.size()) {
        if (IsOfNextTurn)
          continue;
        Image.push_back(WordOf(Accumulator) | E.Latency << 16);
        Record.Ready = std::max(Record.Ready, Core.arrival(E, N) - Origin);
        continue;
      }
      // An edge that does not lead down comes from the turn before.
      const bool IsInside = IsWholeLoop || (StepOf(E.Other) < Step &&
                                            (E.Other < N || IsOfNextTurn));
      if (IsInside)
        Image.push_back(NumberAt(StepOf(E.Other)) | E.Latency << 16);
      else
        Record.Ready = std::max(Record.Ready, Core.arrival(E, N) - Origin);
    }
    Record.Inputs |= Image.size() << 16;
    Record.MicroOps = Image.size();
    Image.insert(Image.end(), Code.MicroOps[N].begin(), Code.MicroOps[N].end());
    Record.MicroOps |= Image.size() << 16;
    Record.Tail = (IsWholeLoop || IsOfNextTurn ? 0 : tailOf(N, First + Count)) |
                  Core.Marks[N] << 8 |
                  (Accumulator ? WordOf(Accumulator) << 16 : 0);
    std::memcpy(&Image[Header.TimedAt + TimedWords * NumberAt(Step)], &Record,
                sizeof(Record));
    if (Step >= Size)
      continue;
    uint32_t *Own = &Image[HeaderWords + NodeWords * NumberAt(Step)];
    Own[offsetof(kernel::WindowNode, Ticks) / 4] =
        std::min<int64_t>(Code.Core.Window ? Pace : Code.leastSlots(N),
                          UINT16_MAX) |
        tailOf(N, Last) * TicksPerCycle << 16;
    Own[offsetof(kernel::WindowNode, Traits) / 4] |=
        std::clamp<int64_t>(Starts[N] - Clock[First] / TicksPerCycle, 0,
                            UINT16_MAX)
        << 8;
  }
  Header.Accumulators = Accumulators.size();
}

} // namespace optsched

//===- Annealer.cpp - Local search over a whole region --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Search/Annealer.h"
#include "Search/Annealing/TimeLedger.h"
#include "Search/Annealing/ValueLedger.h"

#include "optsched/Search/Kernel/Moves.h"

namespace optsched {

using namespace kernel;

class Annealer::Chain {
public:
  Chain(const Region &R, const Objective &Goal, const Order &Start,
        uint32_t Seed)
      : R(R), Goal(Goal), Succs(R.successors()),
        Nodes(Start.rbegin(), Start.rend()), Values(R, Goal, Nodes),
        Time(R, Goal, Nodes), Stream(Seed), DraggedIn(R.size()), Old(R.size()),
        Carried(R.size()) {}

  void sweep(uint32_t Temperature);
  Order order() const { return {Nodes.rbegin(), Nodes.rend()}; }

private:
  uint32_t markEscort(uint32_t From, bool Upwards, uint32_t Reach,
                      uint32_t &Marked);
  Move makeMove(uint32_t From, bool Upwards);
  bool isAcceptable(const Move &M, int64_t Tolerance);

  const Region &R;
  const Objective &Goal;
  const FlatLists<Edge> Succs;
  Order Nodes;
  ValueLedger Values;
  TimeLedger Time;
  uint32_t Stream;
  /// For each node, the latest move that would drag it.
  std::vector<uint64_t> DraggedIn;
  uint64_t Moves = 0;
  Order Old;
  Order Carried;
};

/// Marks the node at \p From and those linked to it within \p Reach behind it.
/// Returns the position of the hindmost.
uint32_t Annealer::Chain::markEscort(uint32_t From, bool Upwards,
                                     uint32_t Reach, uint32_t &Marked) {
  const FlatLists<Edge> &Behind = Upwards ? Succs : R.Preds;
  DraggedIn[Nodes[From]] = ++Moves;
  uint32_t Left = std::min(Reach, Upwards ? From : R.size() - 1 - From) + 1;
  for (uint32_t At = From; Left--; Upwards ? --At : ++At) {
    if (DraggedIn[Nodes[At]] != Moves)
      continue;
    From = At;
    ++Marked;
    for (const Edge &E : Behind[Nodes[At]])
      DraggedIn[E.Other] = Moves;
  }
  return From;
}

/// Changes the order. The result is empty if no node could be passed.
Move Annealer::Chain::makeMove(uint32_t From, bool Upwards) {
  const uint32_t Ahead = Upwards ? R.size() - 1 - From : From;
  if (!Ahead)
    return {};
  const FlatLists<Edge> &Dragged = Upwards ? R.Preds : Succs;
  const uint32_t Direction = Upwards ? 1 : -1;
  const MoveShape Shape = drawMove(&Stream, Ahead);
  const uint32_t Stop = From + Direction * (Shape.Distance + 1);
  uint32_t MostCarried = Shape.MostDragged - 1;
  From = markEscort(From, Upwards, Shape.Escort, MostCarried);
  uint32_t Count = 0;
  uint32_t Travelling = 0;
  uint32_t Write = From;
  for (uint32_t At = From; At != Stop; At += Direction) {
    const NodeId N = Old[At] = Nodes[At];
    if (DraggedIn[N] != Moves) {
      Nodes[Write] = N;
      Write += Direction;
      Travelling = Count;
      continue;
    }
    if (Count == MostCarried)
      break;
    Carried[Count++] = N;
    for (const Edge &E : Dragged[N])
      DraggedIn[E.Other] = Moves;
  }
  if (!Travelling)
    return {};
  for (uint32_t I = 0; I < Travelling; ++I, Write += Direction)
    Nodes[Write] = Carried[I];
  const uint32_t Begin = Upwards ? From : Write + 1;
  const uint32_t End = Upwards ? Write : From + 1;
  return {Begin, End, std::span(Old).subspan(Begin, End - Begin),
          std::min(Travelling, End - Begin - Travelling)};
}

/// Prices the cheap parts first, and stops where the rest can hardly make up.
bool Annealer::Chain::isAcceptable(const Move &M, int64_t Tolerance) {
  // A move seldom saves more than a cycle, and another for each twenty places.
  const int64_t Hope = int64_t{Goal.CycleWeight} * (20 + M.End - M.Begin) / 20;
  Tolerance -= Values.pricePressure(M);
  if (Tolerance + Hope < 0)
    return false;
  Tolerance -= Values.priceSpills(M, Tolerance + Hope);
  return Tolerance + Hope >= 0 && Time.price(M) <= Tolerance;
}

void Annealer::Chain::sweep(uint32_t Temperature) {
  Values.reset();
  Time.reset();
  // Moves that follow each other lie close, which suits caches and predictors.
  for (uint32_t I = 0; I < MovesPerSweep * R.size(); ++I) {
    const Move M = makeMove(I / MovesPerSweep, I % 2);
    if (M.Old.empty())
      continue;
    if (isAcceptable(M, static_cast<int64_t>(
                            drawTolerance(nextRandom(&Stream), Temperature)))) {
      Values.keep(M);
      Time.keep(M);
    } else {
      Values.undo();
      std::ranges::copy(M.Old, Nodes.begin() + M.Begin);
    }
  }
}

Annealer::Annealer(const Region &R, const Objective &Goal, const Order &Start,
                   uint32_t Seed)
    : Own(std::make_unique<Chain>(R, Goal, Start, Seed)) {}
Annealer::~Annealer() = default;
void Annealer::sweep(uint32_t Temperature) { Own->sweep(Temperature); }
Order Annealer::order() const { return Own->order(); }

} // namespace optsched

//===- Pipeline.h - Micro-ops through a core ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// This is the one model of time. The kernel, the host's search and the judge of
// trials all run their code through it.
//
// Nodes are dispatched in order, as fast as the core's width allows while its
// scheduler has room. Each micro-op then takes the first free port once its
// operands are ready. An in-order core is one whose window is zero.
//
// Every function is called by one lane, on its own ring, and needs no barrier.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SEARCH_KERNEL_PIPELINE_H
#define OPTSCHED_SEARCH_KERNEL_PIPELINE_H

#include "optsched/Search/Kernel/Dialect.h"

KERNEL_BEGIN

enum {
  /// Issue slots are counted in fractions of a cycle, so that they add up.
  TicksPerCycle = 64,
  MaxPorts = 16,
  /// The ring has a bit for each port in each cycle, four cycles to a word.
  RingWords = 32,
  RingCycles = 4 * RingWords,
  /// How far ahead of dispatch a micro-op can be booked.
  MaxLead = RingCycles - 8,
  /// A node's marks say what the allocator adds to it, or takes away.
  IsStored = 1,
  IsElided = 2,
  NeedsCopy = 4,
  OneReload = 8,
  /// A node's issue word is its slots in ticks | its latency << 16 | its
  /// IssueRules << 24.
  InOrderBit = 1 << 24,
  BeginsCycleBit = 1 << 25,
  EarlyCyclesShift = 26
};

struct CoreLimits {
  /// Cycles that dispatch may run ahead of execution. Zero on an in-order core.
  int32_t Window;
  /// Micro-ops that may wait for operands or a port.
  int32_t SchedulerSize;
  /// What spill code needs.
  uint32_t LoadPorts;
  uint32_t StorePorts;
  int32_t SlotTicks;
  int32_t ReloadTicks;
  int32_t LoadCycles;
  /// From a result, through its spill slot, to a reader.
  int32_t ForwardCycles;
};

struct Pipeline {
  /// Indexed by slot(). Cycles before dispatch are clear.
  KERNEL_SHARED uint64_t *Busy;
  /// Where dispatch is.
  int32_t Cycle;
  int32_t Ticks;
  /// The bits that are set in the ring.
  int32_t Waiting;
  /// The latest cycle that is booked, or that a result is due in.
  int32_t Finish;
  int32_t WrittenBack;
};

/// Moves dispatch on by a cycle, whose micro-ops leave the scheduler.
KERNEL_FN void endCycle(struct Pipeline *P) {
  KERNEL_SHARED uint64_t *Word = P->Busy + slot((P->Cycle >> 2) % RingWords);
  const uint64_t Started = *Word & (uint64_t)0xffff << 16 * (P->Cycle & 3);
  *Word ^= Started;
  P->Waiting -= (int32_t)KERNEL_COUNT_ONES(Started);
  ++P->Cycle;
}

KERNEL_FN void stallUntil(struct Pipeline *P, int32_t Cycle) {
  if (Cycle <= P->Cycle)
    return;
  KERNEL_NO_UNROLL
  while (P->Waiting && P->Cycle < Cycle)
    endCycle(P);
  P->Cycle = Cycle;
  P->Ticks = 0;
}

/// Books the first of \p Ports that is free from the cycle \p At on, and
/// returns its cycles ahead of dispatch * MaxPorts + its number. Older
/// micro-ops were booked first, so they win as they do in a real scheduler, and
/// younger ones fill their gaps.
KERNEL_FN int32_t bookPort(struct Pipeline *P, uint32_t Ports, int32_t At) {
  const uint64_t Wanted = Ports * (uint64_t)0x0001000100010001;
  uint64_t Allowed = Wanted << 16 * (At & 3);
  KERNEL_NO_UNROLL
  for (At &= ~3;; At += 4, Allowed = Wanted) {
    stallUntil(P, At - MaxLead);
    KERNEL_SHARED uint64_t *Word = P->Busy + slot((At >> 2) % RingWords);
    const uint64_t Free = Allowed & ~*Word;
    if (Free) {
      *Word |= Free & -Free;
      ++P->Waiting;
      return (At - P->Cycle) * MaxPorts + (int32_t)KERNEL_TRAILING_ZEROS(Free);
    }
  }
}

/// Returns when a micro-op starts. It keeps its port for \p Cycles.
KERNEL_FN int32_t execute(struct Pipeline *P, uint32_t Ports, int32_t Ready,
                          uint32_t Cycles) {
  Ready = larger(Ready, P->Cycle);
  if (!Ports)
    return Ready;
  const int32_t First = bookPort(P, Ports, Ready);
  const int32_t Start = P->Cycle + (First >> 4);
  int32_t Last = Start;
  KERNEL_NO_UNROLL
  for (; Cycles > 1; --Cycles) {
    const int32_t Next = bookPort(P, 1U << (First & (MaxPorts - 1)), Last + 1);
    Last = P->Cycle + (Next >> 4);
  }
  P->Finish = larger(P->Finish, Last);
  return Start;
}

/// Waits for an issue slot and for room in the scheduler.
KERNEL_FN void awaitDispatch(struct Pipeline *P,
                             const struct CoreLimits *Core) {
  KERNEL_NO_UNROLL
  while (P->Ticks >= TicksPerCycle || P->Waiting >= Core->SchedulerSize) {
    endCycle(P);
    P->Ticks = larger(P->Ticks - TicksPerCycle, 0);
  }
}

/// Dispatches a store or a reload, and returns when it starts.
KERNEL_FN int32_t runSpill(struct Pipeline *P, const struct CoreLimits *Core,
                           uint32_t Ports, int32_t Ready, int32_t Ticks) {
  awaitDispatch(P, Core);
  const int32_t Start = execute(P, Ports, Ready, 1);
  stallUntil(P, Start - Core->Window);
  P->Ticks += Ticks;
  return Start;
}

/// When a reader with \p Marks has a result, whose writer has \p WriterMarks.
KERNEL_FN int32_t arrival(const struct CoreLimits *Core, int32_t Written,
                          uint32_t WriterMarks, uint32_t Marks) {
  return Written + ((WriterMarks & IsStored) && Marks >= OneReload
                        ? Core->ForwardCycles
                        : 0);
}

/// Dispatches a node with its spill code, and returns when it starts. A
/// micro-op is its ports | its cycles << 16 | its signed delay << 24; see
/// Model/Region.h.
KERNEL_FN int32_t runNode(struct Pipeline *P, const struct CoreLimits *Core,
                          KERNEL_SHARED const uint32_t *MicroOp,
                          KERNEL_SHARED const uint32_t *End, uint32_t Issue,
                          uint32_t Marks, int32_t Ready) {
  const int32_t Latency = (int32_t)((Issue >> 16) & 255);
  KERNEL_NO_UNROLL
  for (uint32_t Left = Marks / OneReload; Left; --Left)
    Ready =
        larger(Ready, runSpill(P, Core, Core->LoadPorts, 0, Core->ReloadTicks) +
                          Core->LoadCycles);
  if (!(Marks & IsElided)) {
    awaitDispatch(P, Core);
    Ready = larger(Ready, P->Cycle + ((Issue & BeginsCycleBit) && P->Ticks));
    if (Issue & InOrderBit)
      Ready = larger(Ready, P->WrittenBack - Latency +
                                (int32_t)(Issue >> EarlyCyclesShift));
    KERNEL_NO_UNROLL
    for (; MicroOp != End; ++MicroOp) {
      const uint32_t Op = *MicroOp;
      const int32_t Delay = (int32_t)Op >> 24;
      Ready =
          larger(Ready, execute(P, Op & 0xffffU, Delay < 0 ? 0 : Ready + Delay,
                                (Op >> 16) & 255) -
                            Delay);
    }
    stallUntil(P, Ready - Core->Window);
    P->Ticks +=
        (int32_t)(Issue & 0xffffU) + (Marks & NeedsCopy ? Core->SlotTicks : 0);
    if (Issue & InOrderBit)
      P->WrittenBack = Ready + Latency;
  }
  // In order, the store would be put where it does not stall.
  if (Marks & IsStored)
    runSpill(P, Core, Core->StorePorts, Core->Window ? Ready + Latency : 0,
             Core->SlotTicks);
  return Ready;
}

/// A moment of a run, in ticks.
struct Progress {
  int64_t Dispatched;
  int64_t Finished;
};

KERNEL_FN struct Progress progressOf(const struct Pipeline *P) {
  struct Progress Now;
  Now.Dispatched = (int64_t)P->Cycle * TicksPerCycle + P->Ticks;
  Now.Finished = (int64_t)P->Finish * TicksPerCycle;
  Now.Finished = Now.Finished > Now.Dispatched ? Now.Finished : Now.Dispatched;
  return Now;
}

/// The time of straight code. Out of order, what follows hides most of its
/// tail.
KERNEL_FN int64_t timeOfRun(const struct CoreLimits *Core,
                            struct Progress End) {
  return Core->Window ? (3 * End.Dispatched + End.Finished) / 4 : End.Finished;
}

/// The time of one of the \p Turns of a loop between two moments. The ends of a
/// short run could make it seem less than the \p Least that the ports allow.
KERNEL_FN int64_t timeOfTurn(struct Progress Begin, struct Progress End,
                             int32_t Turns, int64_t Least) {
  const int64_t Dispatch = End.Dispatched - Begin.Dispatched;
  const int64_t Execution = End.Finished - Begin.Finished;
  const int64_t Time = (Dispatch > Execution ? Dispatch : Execution) / Turns;
  return Time > Least ? Time : Least;
}

KERNEL_END

#endif // OPTSCHED_SEARCH_KERNEL_PIPELINE_H

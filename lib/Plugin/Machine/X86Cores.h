//===- X86Cores.h - The x86 cores, as data --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each core starts from one of LLVM's scheduling models. `bench refit` checks
// its figures against the clock.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_PLUGIN_MACHINE_X86CORES_H
#define OPTSCHED_PLUGIN_MACHINE_X86CORES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace optsched {

/// What LLVM's model has wrong about some opcodes. A zero leaves it as it is.
struct Correction {
  /// Matches the start of an opcode's name.
  const char *Opcodes;
  /// The end of the name of the one resource that it takes, for a cycle.
  const char *Resource = nullptr;
  uint8_t Latency = 0;
  /// For which it keeps the divider, a port that no model has.
  uint8_t DividerCycles = 0;
  /// Its issue slots, where a resource is named.
  uint8_t Slots = 1;
};

/// A zero leaves LLVM's figure.
struct X86Core {
  /// The CPU whose model is corrected. Null for the function's own.
  const char *Model = nullptr;
  uint8_t IssueWidth = 0;
  uint16_t SchedulerSize = 0;
  uint8_t LoadPorts = 2;
  uint8_t StorePorts = 1;
  /// From an integer and from a vector, through a spill slot, to a reader.
  uint8_t IntegerForwarding = 5;
  uint8_t VectorForwarding = 8;
  /// Integer units beyond those of the model.
  uint8_t ExtraAlus = 0;
  uint8_t LeastVectorLatency = 0;
  /// It runs 512 bits at once, where the model takes two halves.
  bool HasFullWidth = false;
  /// Even a carry or a wide product takes an indexed address in the same slot.
  bool IndexIsFree = false;
  /// The first that matches counts.
  llvm::ArrayRef<Correction> Corrections;
};

/// The cores that code with this tuning is meant for. The search aims at the
/// first.
llvm::SmallVector<X86Core, 2> x86CoresFor(llvm::StringRef Tuning);

/// Null if none matches.
const Correction *findCorrection(const X86Core &Core, llvm::StringRef Opcode);

/// Whether a resource of LLVM's only loads or stores.
bool servesMemory(llvm::StringRef Resource);

} // namespace optsched

#endif // OPTSCHED_PLUGIN_MACHINE_X86CORES_H

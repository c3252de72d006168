//===- Race.h - Timing libraries side by side -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// `optsched race` does this in a process of its own, which a wrong candidate
// may crash. Each one also has another place for its data.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TOOL_TIMING_RACE_H
#define OPTSCHED_TOOL_TIMING_RACE_H

#include "Commands.h"

namespace optsched {

struct RaceCard {
  std::string Entry;
  std::vector<std::string> Libraries;
  /// Calls in each timed sample.
  uint64_t Repeats = 1;
  /// For each round, the stack's place in a cache line.
  std::vector<uint32_t> StackPlaces{0};
  Measure Kind = Measure::Time;

  void fields(auto &Visit) {
    Visit(Entry, Libraries, Repeats, StackPlaces, Kind);
  }
};

/// Replaces the card in its file.
struct RaceResult {
  /// For each round and library, the logarithm of a call's measure.
  std::vector<std::vector<double>> Rounds;
  /// For each library, what the first call returned, and a digest of all.
  std::vector<uint64_t> Checksums;
  std::vector<uint64_t> Digests;

  void fields(auto &Visit) { Visit(Rounds, Checksums, Digests); }
};

constexpr size_t MaxRaceBytes = 64 << 20;

} // namespace optsched

#endif // OPTSCHED_TOOL_TIMING_RACE_H

//===- Outline.h - An order that outlives its code ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Edits name instructions by number, so they fit no other code. An outline is
// matched with changed code as a diff matches lines, and tuning starts there.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TUNE_OUTLINE_H
#define OPTSCHED_TUNE_OUTLINE_H

#include "optsched/Model/Region.h"

namespace optsched {

/// A region's instructions in the order of the source.
struct Outline {
  /// For each, a small digest of its opcode and constants.
  std::vector<uint32_t> Marks;
  /// For each, its place in the order.
  std::vector<uint32_t> Places;

  void fields(auto &Visit) { Visit(Marks, Places); }
  bool operator==(const Outline &) const = default;
};

constexpr uint32_t MarkCount = 1000;

/// \p Marks has one for each node.
Outline outlineOf(const Region &R, std::span<const uint32_t> Marks,
                  const Order &Sequence);

/// For each node, its place in the one of \p Known that is most like \p R, or
/// NoNode if it is new. Empty if none is much like it.
std::vector<uint32_t> placesIn(std::span<const Outline> Known, const Region &R,
                               std::span<const uint32_t> Marks);

/// A legal order in which the nodes follow their \p Places as far as they can.
/// One that has none comes when it is needed.
Order followPlaces(const Region &R, std::span<const uint32_t> Places);

} // namespace optsched

#endif // OPTSCHED_TUNE_OUTLINE_H

//===- FlatLists.h - A list of lists in two arrays ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SUPPORT_FLATLISTS_H
#define OPTSCHED_SUPPORT_FLATLISTS_H

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace optsched {

/// List I is Items[Starts[I]] up to, but not including, Items[Starts[I + 1]].
template <typename T> struct FlatLists {
  std::vector<uint32_t> Starts{0};
  std::vector<T> Items;

  uint32_t size() const { return Starts.size() - 1; }

  std::span<const T> operator[](uint32_t I) const {
    return {Items.data() + Starts[I], Items.data() + Starts[I + 1]};
  }

  /// Ends the list that holds the items pushed since the last call.
  void close() { Starts.push_back(Items.size()); }

  template <typename Range> void append(const Range &List) {
    Items.insert(Items.end(), List.begin(), List.end());
    close();
  }

  /// Whether this holds exactly \p Count lists, all inside Items.
  bool isWellFormed(size_t Count) const {
    return Starts.size() == Count + 1 && Starts.front() == 0 &&
           Starts.back() == Items.size() && std::ranges::is_sorted(Starts);
  }

  /// Makes \p Count lists from (list, item) pairs, keeping the items' order.
  static FlatLists group(uint32_t Count,
                         const std::vector<std::pair<uint32_t, T>> &Pairs) {
    FlatLists Lists;
    Lists.Starts.assign(Count + 1, 0);
    for (const auto &Pair : Pairs)
      ++Lists.Starts[Pair.first + 1];
    for (uint32_t I = 0; I < Count; ++I)
      Lists.Starts[I + 1] += Lists.Starts[I];
    std::vector<uint32_t> Next = Lists.Starts;
    Lists.Items.resize(Pairs.size());
    for (const auto &[List, Item] : Pairs)
      Lists.Items[Next[List]++] = Item;
    return Lists;
  }

  bool operator==(const FlatLists &) const = default;
};

} // namespace optsched

#endif // OPTSCHED_SUPPORT_FLATLISTS_H

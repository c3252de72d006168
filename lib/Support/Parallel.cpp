//===- Parallel.cpp - Using the cores that are free -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Support/Parallel.h"

#include <algorithm>
#include <atomic>
#include <system_error>
#include <thread>

namespace optsched {

void parallelFor(size_t Count, unsigned Threads,
                 const std::function<void(size_t)> &Body) {
  std::atomic<size_t> Next = 0;
  const auto Drain = [&] {
    for (size_t I = Next++; I < Count; I = Next++)
      Body(I);
  };
  std::vector<std::jthread> Helpers;
  try {
    while (Helpers.size() + 1 < std::min<size_t>(Threads, Count))
      Helpers.emplace_back(Drain);
  } catch (const std::system_error &) {
    // At the thread limit, those that did start share the work.
    Helpers.shrink_to_fit();
  }
  Drain();
}

} // namespace optsched

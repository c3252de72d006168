//===- Parallel.cpp - Using the cores that are free -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Support/Parallel.h"
#include "optsched/Support/Files.h"
#include "optsched/Support/Text.h"

#include <algorithm>
#include <atomic>
#include <sched.h>
#include <system_error>
#include <thread>

namespace optsched {

unsigned usableCores() {
  cpu_set_t Allowed;
  if (sched_getaffinity(0, sizeof(Allowed), &Allowed) == 0)
    return CPU_COUNT(&Allowed);
  return std::max(1U, std::thread::hardware_concurrency());
}

/// The fourth field of /proc/loadavg is "runnable/total", without averaging.
static int64_t runnableThreads() {
  const Result<std::string> Load = readFile("/proc/loadavg", 256);
  const std::vector<std::string> Fields = split(Load ? *Load : "", ' ');
  if (Fields.size() < 4)
    return 1;
  return parseInteger(Fields[3].substr(0, Fields[3].find('/'))).value_or(1);
}

unsigned idleCores() {
  const int64_t Cores = usableCores();
  return std::clamp<int64_t>(Cores + 1 - runnableThreads(), 1, Cores);
}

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

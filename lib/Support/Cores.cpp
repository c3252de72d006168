//===- Cores.cpp - Counting and using the idle cores ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Support/Cores.h"
#include "optsched/Support/Files.h"
#include "optsched/Support/Text.h"

#include <algorithm>
#include <atomic>
#include <sched.h>
#include <system_error>
#include <thread>

namespace optsched {

static std::string firstLineOf(const std::string &Path) {
  const Result<std::string> Text = readFile(Path, 4096);
  return Text ? Text->substr(0, Text->find('\n')) : "";
}

/// Without a quota, the first number is "max" or negative.
static std::optional<unsigned> quotaIn(const std::string &Folder,
                                       bool Unified) {
  const std::vector<std::string> Fields =
      Unified ? split(firstLineOf(Folder + "/cpu.max"), ' ')
              : std::vector{firstLineOf(Folder + "/cpu.cfs_quota_us"),
                            firstLineOf(Folder + "/cpu.cfs_period_us")};
  if (Fields.size() != 2)
    return std::nullopt;
  const int64_t Quota = parseInteger(Fields[0]).value_or(0);
  const int64_t Period = parseInteger(Fields[1]).value_or(0);
  if (Quota <= 0 || Period <= 0)
    return std::nullopt;
  return std::clamp<int64_t>(Quota / Period, 1, CPU_SETSIZE);
}

std::optional<unsigned> coreQuota(const std::string &Root,
                                  const std::string &Membership) {
  std::optional<unsigned> Tightest;
  for (const std::string &Line : split(Membership, '\n')) {
    // Each is number:controllers:path, and the unified tree names none.
    const size_t First = Line.find(':');
    const size_t Second = Line.find(':', First + 1);
    if (Second == std::string::npos)
      continue;
    const std::string Controllers = Line.substr(First + 1, Second - First - 1);
    const bool Unified = Controllers.empty();
    if (!Unified && !std::ranges::count(split(Controllers, ','), "cpu"))
      continue;
    const std::string Tree = Unified ? Root : Root + "/cpu";
    for (std::string Path = Line.substr(Second + 1) + "/";
         Path.find('/') != std::string::npos;) {
      Path.erase(Path.rfind('/'));
      if (const std::optional<unsigned> Quota = quotaIn(Tree + Path, Unified))
        Tightest = std::min(*Quota, Tightest.value_or(*Quota));
    }
  }
  return Tightest;
}

unsigned usableCores() {
  static const std::optional<unsigned> Quota = [] {
    const Result<std::string> Groups = readFile("/proc/self/cgroup", 1 << 16);
    return coreQuota("/sys/fs/cgroup", Groups ? *Groups : "");
  }();
  cpu_set_t Allowed;
  const unsigned Cores =
      sched_getaffinity(0, sizeof(Allowed), &Allowed) == 0
          ? CPU_COUNT(&Allowed)
          : std::max(1U, std::thread::hardware_concurrency());
  return std::min(Cores, Quota.value_or(Cores));
}

int spareCores() {
  // The fourth field is "runnable/total", without averaging.
  const std::vector<std::string> Fields =
      split(firstLineOf("/proc/loadavg"), ' ');
  const std::string Runnable =
      Fields.size() < 4 ? "" : Fields[3].substr(0, Fields[3].find('/'));
  return static_cast<int>(
      usableCores() - std::max<int64_t>(parseInteger(Runnable).value_or(1), 1));
}

unsigned idleCores() { return 1 + std::max(spareCores(), 0); }

void parallelFor(size_t Count, unsigned Threads,
                 const std::function<void(size_t)> &Body) {
  std::atomic<size_t> Next = 0;
  std::atomic_flag Failed;
  std::exception_ptr Fault;
  const auto Drain = [&] {
    try {
      for (size_t I = Next++; I < Count; I = Next++)
        Body(I);
    } catch (...) {
      if (!Failed.test_and_set())
        Fault = std::current_exception();
    }
  };
  std::vector<std::jthread> Helpers;
  try {
    while (Helpers.size() + 1 < std::min<size_t>(Threads, Count))
      Helpers.emplace_back(Drain);
  } catch (const std::system_error &) { // NOLINT(bugprone-empty-catch)
    // At the thread limit, those that did start share the work.
  }
  Drain();
  Helpers.clear();
  if (Fault)
    std::rethrow_exception(Fault);
}

} // namespace optsched

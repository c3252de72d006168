//===- Meter.cpp - Time, CPU time or cycles -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Timing/Meter.h"
#include <linux/perf_event.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace optsched {

Result<Meter> Meter::open(Measure Kind) {
  Meter Made;
  Made.Kind = Kind;
  if (Kind != Measure::Cycles)
    return Made;
  perf_event_attr Event{.type = PERF_TYPE_HARDWARE,
                        .size = sizeof(Event),
                        .config = PERF_COUNT_HW_CPU_CYCLES};
  Event.inherit = Event.pinned = Event.exclude_kernel = Event.exclude_hv = true;
  Made.Counter = Descriptor(static_cast<int>(
      syscall(SYS_perf_event_open, &Event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC)));
  if (!Made.Counter)
    return fail("cannot count cycles: ", systemError(),
                "; that needs a processor's counters, which many virtual "
                "machines hide, and kernel.perf_event_paranoid at 2 or less; "
                "try --measure cpu");
  return Made;
}

double Meter::read() const {
  if (Kind == Measure::Time)
    return Watch.seconds();
  if (Kind == Measure::Cycles) {
    uint64_t Count = 0;
    std::ignore = ::read(Counter.get(), &Count, sizeof(Count));
    return static_cast<double>(Count);
  }
  timespec Own{};
  rusage Children{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &Own);
  getrusage(RUSAGE_CHILDREN, &Children);
  return static_cast<double>(Own.tv_sec + Children.ru_utime.tv_sec +
                             Children.ru_stime.tv_sec) +
         1e-9 * static_cast<double>(Own.tv_nsec +
                                    1000 * (Children.ru_utime.tv_usec +
                                            Children.ru_stime.tv_usec));
}

} // namespace optsched

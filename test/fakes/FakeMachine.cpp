//===- FakeMachine.cpp - Makes up cores and load, when preloaded ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The machine has $FAKE_CORES cores, $FAKE_RUNNABLE runnable threads, and no
// control groups.
//
//===----------------------------------------------------------------------===//

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <fcntl.h>
#include <sched.h>
#include <string_view>
#include <sys/mman.h>
#include <unistd.h>

extern "C" [[gnu::visibility("default")]] int
sched_getaffinity(pid_t, size_t Bytes, cpu_set_t *Allowed) noexcept {
  CPU_ZERO_S(Bytes, Allowed);
  const char *Cores = std::getenv("FAKE_CORES");
  for (int Core = Cores ? std::atoi(Cores) : 1; Core-- > 0;)
    CPU_SET_S(Core, Bytes, Allowed);
  return 0;
}

extern "C" [[gnu::visibility("default")]] int open(const char *Path, int Flags,
                                                   ...) {
  const std::string_view Name = Path;
  if (Name == "/proc/self/cgroup")
    return openat(AT_FDCWD, "/dev/null", Flags);
  if (const char *Runnable = std::getenv("FAKE_RUNNABLE");
      Runnable && Name == "/proc/loadavg") {
    const int File = memfd_create("loadavg", MFD_CLOEXEC);
    dprintf(File, "0.00 0.00 0.00 %s/100 1\n", Runnable);
    lseek(File, 0, SEEK_SET);
    return File;
  }
  va_list Rest;
  va_start(Rest, Flags);
  const mode_t Mode = Flags & O_CREAT ? va_arg(Rest, mode_t) : 0;
  va_end(Rest);
  return openat(AT_FDCWD, Path, Flags, Mode);
}

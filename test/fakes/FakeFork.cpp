//===- FakeFork.cpp - Makes trials fail, when preloaded -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// $FAKE_FORK is fail, crash or hang. A child crashes or hangs when it comes to
// report. The first $FAKE_FORK_AFTER forks are left alone.
//
//===----------------------------------------------------------------------===//

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <dlfcn.h>
#include <string_view>
#include <sys/socket.h>
#include <unistd.h>

static std::string_view OwnFault;

extern "C" [[gnu::visibility("default")]] pid_t fork() noexcept {
  static long Forks = 0;
  const char *After = std::getenv("FAKE_FORK_AFTER");
  const char *Named = std::getenv("FAKE_FORK");
  const std::string_view Fault =
      Named && Forks++ >= (After ? std::atol(After) : 0) ? Named : "";
  if (Fault == "fail") {
    errno = EAGAIN;
    return -1;
  }
  const pid_t Id = reinterpret_cast<pid_t (*)()>(dlsym(RTLD_NEXT, "fork"))();
  if (Id == 0)
    OwnFault = Fault;
  return Id;
}

extern "C" [[gnu::visibility("default")]] ssize_t
send(int Socket, const void *Bytes, size_t Count, int Flags) {
  if (OwnFault == "crash")
    raise(SIGSEGV);
  while (OwnFault == "hang")
    pause();
  return sendto(Socket, Bytes, Count, Flags, nullptr, 0);
}

//===- FakeFork.cpp - Makes trials and scouts fail, when preloaded --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// $FAKE_FORK is fail, crash, hang, spin or suspend. A child does the last four
// when it comes to report; suspend stops it and its parent for three seconds.
// The first $FAKE_FORK_AFTER forks are left alone, and so are all that follow
// the next $FAKE_FORK_COUNT.
//
// With $FAKE_FORK_LOG, each child ends or hangs before its parent goes on, and
// that file gets a line for each child of the first process. If that process
// leaves a child unreaped, it exits with 99.
//
//===----------------------------------------------------------------------===//

#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <dlfcn.h>
#include <fstream>
#include <sched.h>
#include <string_view>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static std::string_view OwnFault;
static const pid_t First = getpid();

[[gnu::destructor]] static void checkForChildren() {
  if (std::getenv("FAKE_FORK_LOG") && getpid() == First &&
      waitpid(-1, nullptr, WNOHANG) >= 0)
    _exit(99);
}

static long numberIn(const char *Variable, long Otherwise) {
  const char *Text = std::getenv(Variable);
  return Text ? std::atol(Text) : Otherwise;
}

extern "C" [[gnu::visibility("default")]] pid_t fork() noexcept {
  static long Forks = 0;
  const long Number = Forks++ - numberIn("FAKE_FORK_AFTER", 0);
  const char *Named = std::getenv("FAKE_FORK");
  const std::string_view Fault =
      Named && Number >= 0 && Number < numberIn("FAKE_FORK_COUNT", LONG_MAX)
          ? Named
          : "";
  if (Fault == "fail") {
    errno = EAGAIN;
    return -1;
  }
  const pid_t Id = reinterpret_cast<pid_t (*)()>(dlsym(RTLD_NEXT, "fork"))();
  if (Id == 0)
    OwnFault = Fault;
  if (const char *Log = std::getenv("FAKE_FORK_LOG"); Log && Id > 0) {
    siginfo_t Ending{};
    waitid(P_PID, Id, &Ending, WEXITED | WSTOPPED | WNOWAIT);
    if (getpid() == First)
      std::ofstream(Log, std::ios::app) << Id << "\n";
  }
  return Id;
}

extern "C" [[gnu::visibility("default")]] ssize_t
send(int Socket, const void *Bytes, size_t Count, int Flags) {
  if (OwnFault == "crash")
    raise(SIGSEGV);
  while (OwnFault == "hang")
    raise(SIGSTOP);
  while (OwnFault == "spin")
    sched_yield();
  if (OwnFault == "suspend") {
    kill(getppid(), SIGSTOP);
    sleep(3);
    kill(getppid(), SIGCONT);
    usleep(50000);
  }
  return sendto(Socket, Bytes, Count, Flags, nullptr, 0);
}

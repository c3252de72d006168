//===- Process.cpp - Child processes and pipes ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Support/Process.h"
#include "optsched/Support/Archive.h"
#include "optsched/Support/Text.h"

#include <array>
#include <csignal>
#include <dlfcn.h>
#include <fcntl.h>
#include <filesystem>
#include <link.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace optsched {

int64_t ChildProcess::cpuNanoseconds() const {
  clockid_t Clock = 0;
  timespec Used{};
  if (clock_getcpuclockid(Id, &Clock) == 0)
    clock_gettime(Clock, &Used);
  return Used.tv_sec * 1000000000 + Used.tv_nsec;
}

bool ChildProcess::isBusy() const {
  const Result<std::string> Status =
      readFile(concat("/proc/", Id, "/stat"), 4096);
  // The state follows the program's name, which is in brackets.
  const std::string State =
      Status ? Status->substr(Status->rfind(')') + 1, 2) : "";
  return State == " R" || State == " D";
}

bool ChildProcess::hasEnded() const {
  siginfo_t State{};
  return waitid(P_PID, Id, &State, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         State.si_pid != 0;
}

void ChildProcess::signalGroup(int Signal) const { kill(-Id, Signal); }

ChildEnding ChildProcess::stop(const Deadline &Limit) {
  if (Id < 0 || Parent != getpid())
    return {std::nullopt, "ended"};
  int State = 0;
  pid_t Reaped = 0;
  while ((Reaped = waitpid(Id, &State, WNOHANG)) == 0 && !Limit.expired())
    usleep(500);
  const bool Killed = Reaped == 0;
  if (Killed) {
    kill(Id, SIGKILL);
    do
      Reaped = waitpid(Id, &State, 0);
    while (Reaped < 0 && errno == EINTR);
  }
  Id = -1;
  if (Killed)
    return {std::nullopt, "did not end in time"};
  if (Reaped < 0)
    return {std::nullopt, "ended"};
  if (WIFSIGNALED(State))
    return {std::nullopt, concat("died of signal ", WTERMSIG(State))};
  return {WEXITSTATUS(State),
          concat("exited with status ", WEXITSTATUS(State))};
}

static void closeFrom(int First) {
  // By number, since C libraries before 2021 have no name for it.
  constexpr long CloseRangeCall = 436;
  if (syscall(CloseRangeCall, First, ~0U, 0) == 0)
    return;
  // Kernels before 5.9, and some sandboxes, lack close_range.
  const long Last = std::min(sysconf(_SC_OPEN_MAX), 65536L);
  for (int Number = First; Number < Last; ++Number)
    close(Number);
}

static void isolate(int Channel, pid_t Parent, bool DieWithParent) {
  // A compiler's handlers would delete the parent's output files.
  for (int Signal = 1; Signal < NSIG; ++Signal)
    signal(Signal, SIG_DFL);
  if (DieWithParent) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != Parent)
      _exit(1);
  }
  const rlimit NoCore{0, 0};
  setrlimit(RLIMIT_CORE, &NoCore);

  dup2(Channel, ChildChannel);
  fcntl(ChildChannel, F_SETFD, 0);
  closeFrom(ChildChannel + 1);
  const int Null = open("/dev/null", O_RDWR);
  for (int Standard = 0; Standard < ChildChannel; ++Standard)
    dup2(Null, Standard);
  closeFrom(ChildChannel + 1);
}

Result<Fork> forkIsolated(bool DieWithParent, bool IsOneWay) {
  std::array<int, 2> Ends{};
  if (IsOneWay
          ? pipe2(Ends.data(), O_CLOEXEC)
          : socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends.data()))
    return fail("cannot create a channel to a child: ", systemError());
  // A child that works ahead waits once a quarter of this is unread. The system
  // may grant less.
  constexpr int BufferBytes = 4 << 20;
  setsockopt(Ends[1], SOL_SOCKET, SO_SNDBUF, &BufferBytes, sizeof(BufferBytes));

  // No inherited handler may run in the child before it is isolated.
  sigset_t Signals;
  sigset_t Before;
  sigfillset(&Signals);
  pthread_sigmask(SIG_SETMASK, &Signals, &Before);
  const pid_t Parent = getpid();
  const pid_t Id = fork();
  if (Id == 0) {
    isolate(Ends[1], Parent, DieWithParent);
    sigemptyset(&Signals);
    pthread_sigmask(SIG_SETMASK, &Signals, nullptr);
    return Fork{true, {}, Descriptor(ChildChannel)};
  }
  const std::string Error = Id < 0 ? systemError() : "";
  pthread_sigmask(SIG_SETMASK, &Before, nullptr);
  close(Ends[1]);
  Descriptor Channel = Descriptor(Ends[0]).aboveStandardStreams();
  if (Id < 0)
    return fail("cannot fork: ", Error);
  return Fork{false, ChildProcess(Id), std::move(Channel)};
}

int descriptorsInUse() {
  int64_t Highest = ChildChannel;
  for (const std::string &Path : listFolder("/proc/self/fd"))
    Highest = std::max(
        Highest, parseInteger(Path.substr(Path.rfind('/') + 1)).value_or(0));
  return static_cast<int>(Highest + 1);
}

void occupyDescriptors(int Count) {
  for (int Number = 0; Number >= 0 && Number + 1 < Count;)
    Number = open("/dev/null", O_RDWR | O_CLOEXEC);
}

SocketState peek(int Socket) {
  pollfd Watched{Socket, POLLRDHUP, 0};
  const bool IsClosed = poll(&Watched, 1, 0) > 0;
  char Byte = 0;
  return {recv(Socket, &Byte, 1, MSG_PEEK | MSG_DONTWAIT) > 0, IsClosed};
}

static Status waitUntilReady(int Socket, short Event, const Deadline &Limit) {
  pollfd Watched{Socket, Event, 0};
  while (poll(&Watched, 1, Limit.millisecondsLeft()) <= 0)
    if (Limit.expired())
      return fail("no answer in time");
  // One more look, to notice a suspension during the last wait.
  std::ignore = Limit.expired();
  return {};
}

bool waitForInput(int Socket, const Deadline &Limit) {
  return static_cast<bool>(waitUntilReady(Socket, POLLIN, Limit));
}

Result<std::string> receiveBytes(int Socket, size_t Count,
                                 const Deadline &Limit) {
  std::string Bytes;
  std::array<char, 65536> Chunk;
  while (Bytes.size() < Count) {
    if (const Status Ready = waitUntilReady(Socket, POLLIN, Limit); !Ready)
      return Ready.failure();
    const ssize_t Got =
        recv(Socket, Chunk.data(), std::min(Chunk.size(), Count - Bytes.size()),
             MSG_DONTWAIT);
    if (Got == 0 || (Got < 0 && errno != EINTR && errno != EAGAIN))
      return fail("the connection was closed");
    Bytes.append(Chunk.data(), std::max<ssize_t>(Got, 0));
  }
  return Bytes;
}

Status sendBytes(int Socket, std::string_view Bytes, const Deadline &Limit) {
  while (!Bytes.empty()) {
    if (Status Ready = waitUntilReady(Socket, POLLOUT, Limit); !Ready)
      return Ready;
    const ssize_t Sent =
        send(Socket, Bytes.data(), Bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (Sent < 0 && errno != EINTR && errno != EAGAIN)
      return fail("the connection was closed");
    Bytes.remove_prefix(std::max<ssize_t>(Sent, 0));
  }
  return {};
}

Status sendFrame(int Socket, std::string_view Bytes, const Deadline &Limit) {
  return sendBytes(Socket, serialize(std::string(Bytes)), Limit);
}

Result<std::string> receiveFrame(int Socket, size_t MaxBytes,
                                 const Deadline &Limit) {
  Result<std::string> Header = receiveBytes(Socket, sizeof(uint32_t), Limit);
  if (!Header)
    return Header;
  const uint32_t Length = deserialize<uint32_t>(*Header).value_or(0);
  if (Length > MaxBytes)
    return fail("a message of ", Length, " bytes is over the limit of ",
                MaxBytes);
  return receiveBytes(Socket, Length, Limit);
}

std::string ownModulePath() {
  Dl_info Symbol{};
  link_map *Module = nullptr;
  dladdr1(reinterpret_cast<void *>(&ownModulePath), &Symbol,
          reinterpret_cast<void **>(&Module), RTLD_DL_LINKMAP);
  const bool IsLibrary = Module && Module->l_name[0] != '\0';
  std::error_code Ignored;
  return std::filesystem::canonical(
      IsLibrary ? Module->l_name : "/proc/self/exe", Ignored);
}

} // namespace optsched

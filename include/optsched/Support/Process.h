//===- Process.h - Child processes and pipes ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SUPPORT_PROCESS_H
#define OPTSCHED_SUPPORT_PROCESS_H

#include "optsched/Support/Clock.h"
#include "optsched/Support/Files.h"

#include <functional>
#include <unistd.h>

namespace optsched {

/// How a child ended.
struct ChildEnding {
  /// Unset unless it exited by itself.
  std::optional<int> ExitStatus;
  /// Follows the child's name in a message.
  std::string Text;
};

/// Owns a child, which is killed and reaped with this object.
class ChildProcess {
public:
  ChildProcess() = default;
  explicit ChildProcess(pid_t Id) : Id(Id) {}
  ChildProcess(ChildProcess &&Other) noexcept
      : Id(std::exchange(Other.Id, -1)) {}
  ChildProcess &operator=(ChildProcess &&Other) noexcept {
    std::swap(Id, Other.Id);
    return *this;
  }
  ~ChildProcess() { std::ignore = stop(); }

  explicit operator bool() const { return Id >= 0; }

  /// Zero if it cannot be read.
  int64_t cpuNanoseconds() const;
  /// Whether it wants a core or waits for a disk.
  bool isBusy() const;

  bool hasEnded() const;
  /// For a child that leads a process group.
  void signalGroup(int Signal) const;

  /// Gives the child until \p Limit to end, then kills it.
  ChildEnding stop(const Deadline &Limit = Deadline(0));

private:
  pid_t Id = -1;
  /// A fork copies this object, but not the right to kill the child.
  pid_t Parent = getpid();
};

/// A child, and a socket to it. In the child itself, only IsChild and Channel
/// are set.
struct Fork {
  bool IsChild = false;
  ChildProcess Child;
  Descriptor Channel;
};

/// The number of Fork::Channel in the child.
constexpr int ChildChannel = 3;

/// Forks a child that cannot disturb its parent's work. It has default signal
/// handlers, dumps no core, and holds no descriptor but its channel and
/// /dev/null. With \p DieWithParent it is killed when the calling thread ends.
/// With \p IsOneWay the channel is a pipe, which the child can open again as
/// /dev/stdout.
Result<Fork> forkIsolated(bool DieWithParent, bool IsOneWay = false);

/// One more than the highest descriptor that is open.
int descriptorsInUse();

/// Opens /dev/null on each free number below \p Count. In a child, what the
/// parent's objects write then cannot reach a file that is opened later.
void occupyDescriptors(int Count);

struct SocketState {
  bool HasBytes = false;
  /// The other end will send no more.
  bool IsClosed = false;
};

/// Does not wait.
SocketState peek(int Socket);

/// Returns whether bytes, or the end, came before \p Limit.
bool waitForInput(int Socket, const Deadline &Limit);

/// Reads \p Count bytes. Memory grows only as they arrive.
Result<std::string> receiveBytes(int Socket, size_t Count,
                                 const Deadline &Limit);

/// Never raises SIGPIPE.
Status sendBytes(int Socket, std::string_view Bytes, const Deadline &Limit);

/// A frame is a 32-bit length and that many bytes.
Status sendFrame(int Socket, std::string_view Bytes, const Deadline &Limit);
Result<std::string> receiveFrame(int Socket, size_t MaxBytes,
                                 const Deadline &Limit);

/// The path of the executable or shared library that holds this code.
std::string ownModulePath();

} // namespace optsched

#endif // OPTSCHED_SUPPORT_PROCESS_H

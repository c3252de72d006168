//===- Server.cpp - The process that owns the GPUs ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Service/Server.h"
#include "optsched/Search/Solver.h"
#include "optsched/Service/Endpoint.h"
#include "optsched/Service/Protocol.h"
#include "optsched/Support/Archive.h"
#include "optsched/Support/Cores.h"
#include "optsched/Support/Process.h"
#include "optsched/Support/Version.h"

#include <future>
#include <list>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace optsched {

Status checkSameBuild(const std::string &Server, const std::string &Plugin) {
  if (Server != Plugin)
    return fail("the server is version ", Server, " but the plugin is version ",
                Plugin);
  return {};
}

Result<Batch> decodeBatch(std::string_view Bytes) {
  std::optional<Batch> Decoded = deserialize<Batch>(Bytes);
  if (!Decoded)
    return fail("the request is damaged");
  for (const Job &J : Decoded->Jobs)
    if (const Status Valid = validate(J); !Valid)
      return fail("the request holds an invalid job: ", Valid.message());
  return std::move(*Decoded);
}

constexpr size_t MaxClients = 512;
constexpr size_t MaxBytesInUse = MaxMessageBytes;
/// How long a client may take over one message that it has begun.
constexpr int64_t TransferTimeoutMs = 30000;
constexpr int64_t HeartbeatMs = 50;

static bool send(int Socket, const Reply &Answer) {
  return static_cast<bool>(
      sendFrame(Socket, serialize(Answer), Deadline(TransferTimeoutMs)));
}

static Reply replyOf(Reply::Outcome State, std::string Text = "") {
  return {State, std::move(Text), "", false, {}};
}

Result<BatchingDevice *> Server::deviceFor(const DeviceRequest &Request) {
  const std::lock_guard Lock(DeviceMutex);
  const std::string Name =
      serialize(Request.Kind, Request.OpenClPlatform, Request.OpenClDevice);
  if (const auto It = OpenDevices.find(Name); It != OpenDevices.end())
    return It->second.get();
  Result<Devices> Opened = Open(Request);
  if (!Opened)
    return Opened.failure();
  return (OpenDevices[Name] =
              std::make_unique<BatchingDevice>(std::move(*Opened)))
      .get();
}

std::string Server::describe() {
  std::string Text =
      concat("pid ", getpid(), "\nversion ", buildIdentity(), "\nconnected ",
             Connected.load(), "\nclients ", Clients.load(), "\nrequests ",
             Requests.load(), "\njobs ", Solved.load(), "\nabandoned ",
             Abandoned.load(), "\n");
  const std::lock_guard Lock(DeviceMutex);
  for (const auto &[Name, Target] : OpenDevices)
    Text += concat("device ", Target->kind(), " ", Target->name(), ": ",
                   Target->launches(), " launches, ", Target->waiting(),
                   " waiting\n");
  return Text;
}

Reply Server::answerBatch(int Socket, std::string_view Bytes, Device &Target) {
  const Result<Batch> Request = decodeBatch(Bytes);
  if (!Request)
    return replyOf(Reply::Failed, Request.message());
  std::vector<const Job *> Jobs;
  for (const Job &J : Request->Jobs)
    Jobs.push_back(&J);

  bool ClientLeft = false;
  Deadline NextBeat(HeartbeatMs);
  SolverOptions Options;
  Options.Threads = std::max(1U, usableCores() / ++Solving);
  Options.KeepGoing = [&](size_t) {
    if (NextBeat.expired()) {
      ClientLeft = !send(Socket, replyOf(Reply::Working));
      NextBeat = Deadline(HeartbeatMs);
    }
    return !ClientLeft;
  };
  Result<std::vector<Solution>> Solutions = fail();
  try {
    Solutions = solve(Jobs, Target, Options);
  } catch (const std::exception &Fault) {
    Solutions = fail("internal error: ", Fault.what());
  }
  --Solving;
  if (ClientLeft)
    ++Abandoned;
  else if (!Solutions)
    // A lost device stays lost to this process. The next compile gets a new
    // one.
    Stopping = true;
  if (!Solutions)
    return replyOf(Reply::Failed,
                   concat(Target.kind(), " failed: ", Solutions.message()));
  Solved += Jobs.size();
  Reply Answer;
  Answer.Solutions = std::move(*Solutions);
  return Answer;
}

void Server::serveBatches(int Socket, Device &Target) {
  while (const Result<std::string> Header =
             receiveBytes(Socket, sizeof(uint32_t), Deadline::never())) {
    const size_t Length = deserialize<uint32_t>(*Header).value_or(0);
    if (Length > MaxMessageBytes) {
      send(Socket,
           replyOf(Reply::Failed, concat("the request is over the limit of ",
                                         MaxMessageBytes, " bytes")));
      return;
    }
    ++Requests;
    std::unique_lock Lock(MemoryMutex);
    MemoryFreed.wait(Lock,
                     [&] { return BytesInUse + Length <= MaxBytesInUse; });
    BytesInUse += Length;
    Lock.unlock();

    const Result<std::string> Body =
        receiveBytes(Socket, Length, Deadline(TransferTimeoutMs));
    const bool Answered =
        Body && send(Socket, answerBatch(Socket, *Body, Target));

    Lock.lock();
    BytesInUse -= Length;
    MemoryFreed.notify_all();
    if (!Answered)
      return;
  }
}

void Server::converse(int Socket) {
  if (!isPeerSameUser(Socket))
    return;
  const Result<std::string> Frame =
      receiveFrame(Socket, MaxHelloBytes, Deadline(TransferTimeoutMs));
  const std::optional<Hello> Greeting = deserialize<Hello>(Frame ? *Frame : "");
  if (!Greeting) {
    send(Socket, replyOf(Reply::Failed, "the greeting is damaged"));
    return;
  }
  if (Greeting->Wants != Hello::Solve) {
    if (Greeting->Wants == Hello::Stop)
      Stopping = true;
    send(Socket, replyOf(Reply::Done, describe()));
    return;
  }
  if (const Status Same = checkSameBuild(buildIdentity(), Greeting->Build);
      !Same) {
    send(Socket, replyOf(Reply::Failed, Same.message()));
    return;
  }

  ++Clients;
  const Result<BatchingDevice *> Found = deviceFor(Greeting->Device);
  if (!Found) {
    send(Socket, replyOf(Reply::NoDevice, Found.message()));
    return;
  }
  Device &Target = **Found;
  ++Connected;
  if (send(Socket,
           {Reply::Done, Target.name(), Target.kind(), Target.isGpu(), {}}))
    serveBatches(Socket, Target);
  --Connected;
}

void Server::listen(int Listener, int64_t IdleMs,
                    const std::function<void()> &Closing) {
  constexpr int PollMs = 50;
  std::list<std::future<void>> Conversations;
  for (Deadline Idle(IdleMs); !Stopping && !Idle.expired();) {
    Conversations.remove_if([](const std::future<void> &Conversation) {
      return Conversation.wait_for(std::chrono::seconds(0)) ==
             std::future_status::ready;
    });
    // When full, new clients wait in the socket's own queue.
    pollfd Watched{Conversations.size() < MaxClients ? Listener : -1, POLLIN,
                   0};
    if (poll(&Watched, 1, PollMs) > 0)
      if (Descriptor Socket(accept4(Listener, nullptr, nullptr, SOCK_CLOEXEC));
          Socket)
        Conversations.push_back(std::async(
            std::launch::async, [this](Descriptor Own) { converse(Own.get()); },
            std::move(Socket)));
    if (!Conversations.empty())
      Idle = Deadline(IdleMs);
  }
  Closing();
}

} // namespace optsched

//===- Client.cpp - Talking to `optsched serve` ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Service/Client.h"
#include "optsched/Service/Endpoint.h"
#include "optsched/Support/Archive.h"
#include "optsched/Support/Installation.h"
#include "optsched/Support/Text.h"
#include "optsched/Support/Version.h"

#include <sys/socket.h>
#include <unistd.h>

namespace optsched {

/// A server that is alive but does not advance gets this many timeouts.
constexpr int64_t PatienceFactor = 20;
constexpr size_t PreferredBatchBytes = 8 << 20;

Result<std::string> findServerProgram() {
  const std::string Named = environmentVariable("OPTSCHED_SERVER");

  std::vector<std::string> Places{Named};
  if (Named.empty())
    Places = {installationFolder() + "/bin/optsched",
              parentFolder(ownModulePath()) + "/optsched"};
  for (const std::string &Place : Places)
    if (access(Place.c_str(), X_OK) == 0)
      return Place;
  return fail("the server program ", Places[0], " is missing");
}

static Result<Fork> spawnServer(const char *Mode,
                                const ServerOptions &Options) {
  const Result<std::string> Program = findServerProgram();
  if (!Program)
    return Program.failure();
  const std::string Idle = concat("--idle=", Options.IdleSeconds);
  Result<Fork> Server = forkIsolated(/*DieWithParent=*/false);
  if (Server && Server->IsChild) {
    // A linker may have the plugin preloaded, which no OpenCL compiler should.
    if (environmentVariable("LD_PRELOAD").starts_with("OptSched"))
      unsetenv("LD_PRELOAD");
    execl(Program->c_str(), Program->c_str(), "serve", Mode, Idle.c_str(),
          nullptr);
    _exit(127);
  }
  return Server;
}

/// The server reports its build once it, or another, listens.
static Status startSharedServer(const ServerOptions &Options,
                                const Deadline &Limit) {
  Result<Fork> Server = spawnServer("--detach", Options);
  if (!Server)
    return Server.failure();
  const Result<std::string> Report =
      receiveFrame(Server->Channel.get(), MaxHelloBytes, Limit);
  const std::string Ending = Server->Child.stop(Limit).Text;
  if (!Report)
    return fail("the server ", Ending, " before it was ready");
  const Reply Started = deserialize<Reply>(*Report).value_or(
      Reply{Reply::Failed, "its reply is damaged"});
  if (Started.State != Reply::Done)
    return fail("the server could not start: ", Started.Text);
  // Another build listens on another socket, so waiting would be in vain.
  return checkSameBuild(Started.Text, buildIdentity());
}

static Result<Descriptor> reachSharedServer(const Endpoint &Place,
                                            const ServerOptions &Options) {
  const Deadline Limit(Options.TimeoutMs);
  for (Deadline NextStart(0);;) {
    Result<Descriptor> Socket = Place.connect();
    if (Socket || Limit.expired())
      return Socket;
    if (!NextStart.expired()) {
      usleep(2000);
      continue;
    }
    // Another server may be on its way out, so one start is not always enough.
    if (const Status Started = startSharedServer(Options, Limit); !Started)
      return Started.failure();
    NextStart = Deadline(200);
  }
}

Result<Client> Client::connect(const ServerOptions &Options) {
  const Hello Greeting{buildIdentity(), Hello::Solve, Options.Device};
  // Without a private folder nothing can be shared safely.
  const Result<Endpoint> Place = Options.Private ? fail() : Endpoint::open();
  if (!Place) {
    Result<Fork> Server = spawnServer("--private", Options);
    if (!Server)
      return Server.failure();
    Result<Client> Connected =
        greet(std::move(Server->Channel), Greeting, Options.TimeoutMs);
    if (Connected)
      Connected->PrivateServer = std::move(Server->Child);
    return Connected;
  }
  // A server that retires drops whoever connects at that moment.
  for (unsigned Retries = 2;; --Retries) {
    Result<Descriptor> Socket = reachSharedServer(*Place, Options);
    if (!Socket)
      return Socket.failure();
    Client New(std::move(*Socket), Options.TimeoutMs);
    const Status Welcomed = New.introduce(Greeting);
    if (Welcomed)
      return New;
    if (New.TimedOut || !Retries)
      return Welcomed.failure();
  }
}

Result<Client> Client::greet(Descriptor Socket, const Hello &Greeting,
                             int64_t TimeoutMs) {
  Client New(std::move(Socket), TimeoutMs);
  if (const Status Welcomed = New.introduce(Greeting); !Welcomed)
    return Welcomed.failure();
  return New;
}

Status Client::introduce(const Hello &Greeting) {
  Result<Reply> Answer = exchange(serialize(Greeting));
  if (!Answer)
    return Answer.failure();
  Welcome = std::move(*Answer);
  return {};
}

Result<Reply> Client::exchange(std::string_view Request) {
  const auto Lost = [&](const std::string &Cause, const Deadline &Limit) {
    TimedOut = Limit.expired();
    return fail("lost the server: ", Cause);
  };
  const Deadline Sending(TimeoutMs);
  if (const Status Sent = sendFrame(Socket.get(), Request, Sending); !Sent)
    return Lost(Sent.message(), Sending);
  for (Deadline Patience(TimeoutMs * PatienceFactor); !Patience.expired();) {
    const Deadline Silence(TimeoutMs);
    const Result<std::string> Frame =
        receiveFrame(Socket.get(), MaxMessageBytes, Silence);
    if (!Frame)
      return Lost(Frame.message(), Silence);
    std::optional<Reply> Answer = deserialize<Reply>(*Frame);
    if (!Answer || Answer->State > Reply::Waiting)
      return fail("the server sent a damaged reply");
    if (Answer->State == Reply::Failed)
      return fail(Answer->Text);
    if (Answer->State == Reply::Working)
      Patience = Deadline(TimeoutMs * PatienceFactor);
    else if (Answer->State != Reply::Waiting)
      return std::move(*Answer);
  }
  TimedOut = true;
  return fail("the server's device makes no progress");
}

void Client::hangUp() {
  shutdown(Socket.get(), SHUT_WR);
  waitForInput(Socket.get(), Deadline(std::min<int64_t>(TimeoutMs, 5000)));
}

Result<std::vector<Solution>> Client::solve(std::span<const Job *const> Jobs) {
  std::vector<Solution> Solutions;
  while (!Jobs.empty()) {
    // This is a Batch's form, without copying the jobs into one.
    ArchiveWriter Body;
    uint32_t Count = 0;
    while (Count < Jobs.size() && Body.Bytes.size() < PreferredBatchBytes)
      Body(*Jobs[Count++]);
    Result<Reply> Answer = exchange(serialize(Count) + Body.Bytes);
    if (!Answer)
      return Answer.failure();
    if (Answer->Solutions.size() != Count)
      return fail("the server sent a damaged reply");
    for (uint32_t I = 0; I < Count; ++I) {
      if (const Status Legal = checkSolution(*Jobs[I], Answer->Solutions[I]);
          !Legal)
        return fail("the server sent an illegal order: ", Legal.message());
      Solutions.push_back(std::move(Answer->Solutions[I]));
    }
    Jobs = Jobs.subspan(Count);
  }
  return Solutions;
}

} // namespace optsched

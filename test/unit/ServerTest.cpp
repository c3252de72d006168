//===- ServerTest.cpp - The server, run in this process -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Service/Server.h"
#include "Helpers.h"
#include "optsched/Search/Solver.h"
#include "optsched/Service/Client.h"
#include "optsched/Service/Endpoint.h"
#include "optsched/Support/Archive.h"
#include "optsched/Support/Cores.h"
#include "optsched/Support/Version.h"

#include <latch>
#include <malloc.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

using namespace optsched;

constexpr int64_t PatienceMs = 120000;

static Result<Devices> openTwoCpus(const DeviceRequest &) {
  Devices Two(2);
  std::ranges::generate(Two, [] { return makeCpuDevice(1); });
  return Two;
}

namespace {
class Serving : public InFolder {
protected:
  ~Serving() override {
    EXPECT_TRUE(succeeds(greet({"any build", Hello::Stop, {}})));
  }

  Descriptor socket() const {
    return std::move(*Place->connect(Endpoint::ownName()));
  }

  Result<Client> greet(const Hello &Greeting = {
                           buildIdentity(), Hello::Solve, {}}) const {
    return Client::greet(socket(), Greeting, PatienceMs);
  }

  /// A connection that has been welcomed, for sending what no Client would.
  Descriptor rawClient() const {
    Descriptor Socket = socket();
    EXPECT_TRUE(sendFrame(Socket.get(),
                          serialize(Hello{buildIdentity(), Hello::Solve, {}}),
                          Deadline(PatienceMs)));
    EXPECT_EQ(replyOn(Socket).State, Reply::Done);
    return Socket;
  }

  static Reply replyOn(const Descriptor &Socket) {
    return deserialize<Reply>(*receiveFrame(Socket.get(), MaxMessageBytes,
                                            Deadline(PatienceMs)))
        .value_or(Reply());
  }

  bool reports(const std::string &Line) const {
    return greet({"", Hello::Describe, {}})->welcome().Text.find(Line + "\n") !=
           std::string::npos;
  }

  const Result<Endpoint> Place = Endpoint::open();
  const Result<Descriptor> Listener = Place->listen();
  Server Subject{openTwoCpus};
  std::jthread Thread{
      [this] { Subject.listen(Listener->get(), PatienceMs, [] {}); }};
};

/// Notes the windows of each launch, and holds the first until it is released.
class GatedDevice : public Device {
public:
  std::string kind() const override { return "CPU"; }
  std::string name() const override { return "gated"; }
  bool isGpu() const override { return false; }
  Status run(std::span<Window *const> Windows) override {
    Launches.emplace_back(Windows.begin(), Windows.end());
    Released.wait();
    return {};
  }

  std::vector<std::vector<Window *>> Launches;
  std::latch Released{1};
};
} // namespace

TEST_F(Serving, ManyClientsGetWhatTheCpuGives) {
  parallelFor(16, 16, [&](size_t I) {
    const std::vector<Job> Jobs{sampleJob(60 + 10 * I, I), sampleJob(55, I)};
    const auto Solutions = greet()->solve(pointersTo(Jobs));
    ASSERT_TRUE(succeeds(Solutions));
    EXPECT_EQ(*Solutions,
              (std::vector{solveOnCpu(Jobs[0]), solveOnCpu(Jobs[1])}));
  });
  EXPECT_TRUE(reports("jobs 32"));
}

TEST_F(Serving, RefusesAnotherVersion) {
  EXPECT_TRUE(failsWith(greet({"0.1", Hello::Solve, {}}),
                        "but the plugin is version 0.1"));
}

TEST_F(Serving, RefusesABadIndexAndServesOn) {
  Result<Client> Connection = greet();
  const Job Good = sampleJob(60, 1);
  Job Bad = Good;
  Bad.Graph.Uses.Items[0] = 1 << 30;
  EXPECT_TRUE(failsWith(Connection->solve(std::array<const Job *, 1>{&Bad}),
                        "invalid job"));
  Bad = Good;
  Bad.Passes[0].Stages[0].Window = 257;
  EXPECT_TRUE(failsWith(Connection->solve(std::array<const Job *, 1>{&Bad}),
                        "invalid stage"));
  EXPECT_TRUE(succeeds(Connection->solve(std::array{&Good})));
}

TEST_F(Serving, RefusesAHugeMessageBeforeReadingIt) {
  const Descriptor Socket = rawClient();
  ASSERT_TRUE(
      sendBytes(Socket.get(), serialize(UINT32_MAX), Deadline(PatienceMs)));
  EXPECT_EQ(replyOn(Socket).Text,
            "the request is over the limit of 134217728 bytes");
}

TEST_F(Serving, DropsTheWorkOfAClientThatDied) {
  const Batch Long{{sampleJob(5000, 1, {}, EffortLevel::Max)}};
  ASSERT_TRUE(
      sendFrame(rawClient().get(), serialize(Long), Deadline(PatienceMs)));
  for (const Deadline Limit(PatienceMs);
       !reports("abandoned 1") && !Limit.expired();)
    usleep(10000);
  EXPECT_TRUE(reports("abandoned 1"));
  EXPECT_TRUE(reports("jobs 0"));
}

TEST_F(Serving, MemoryIsFlatOverTenThousandRequests) {
  if (mallinfo2().arena == 0)
    GTEST_SKIP() << "a sanitizer has replaced malloc";
  const auto HeapAfter = [&](uint32_t Connections) {
    for (uint32_t I = 0; I < Connections; ++I) {
      Result<Client> Connection = greet();
      for (uint32_t Seed = 10 * I; Seed < 10 * I + 10; ++Seed) {
        const Job J{
            randomRegion(12, Seed),
            {{.Goal = {.CycleWeight = 1}, .Stages = {{.AntsPerGroup = 1}}}}};
        EXPECT_TRUE(Connection->solve(std::array{&J}));
      }
    }
    return mallinfo2().uordblks;
  };
  const size_t Warm = HeapAfter(50);
  EXPECT_LT(HeapAfter(1000), Warm + (256 << 10));
  EXPECT_TRUE(reports("requests 10500"));
}

TEST_F(Serving, AnswersNoOtherUser) {
  if (geteuid() != 0)
    GTEST_SKIP() << "only root can act as a second user";
  Result<Fork> Other = forkIsolated(/*DieWithParent=*/true);
  if (Other->IsChild) {
    // The private folder is the first guard. This gets past it to try the
    // second.
    const std::string Name = Endpoint::ownName();
    sockaddr_un Address{AF_UNIX, {}};
    Name.copy(Address.sun_path, Name.size());
    const Descriptor Socket(::socket(AF_UNIX, SOCK_STREAM, 0));
    if (chdir(path("run").c_str()) || chmod(".", 0711) ||
        chmod(Name.c_str(), 0777) || setuid(65534) ||
        connect(Socket.get(), reinterpret_cast<sockaddr *>(&Address),
                sizeof(Address)))
      _exit(1);
    const bool Distrusts = !isPeerSameUser(Socket.get());
    const auto Answer = Client::greet(Descriptor(dup(Socket.get())),
                                      {"", Hello::Describe, {}}, PatienceMs);
    _exit(Distrusts && failsWith(Answer, "closed") ? 0 : 2);
  }
  EXPECT_EQ(Other->Child.stop(Deadline(PatienceMs)).ExitStatus, 0);
  EXPECT_TRUE(failsWith(Endpoint::open(), "mode 700"));
}

TEST(Batching, ASmallRequestSharesTheNextLaunchWithAHugeOne) {
  Devices One;
  auto &Gate = static_cast<GatedDevice &>(
      *One.emplace_back(std::make_unique<GatedDevice>()));
  BatchingDevice Shared(std::move(One), 32);
  Window Huge;
  Window Small;
  {
    const std::jthread First(
        [&] { EXPECT_TRUE(Shared.run(std::vector(3200, &Huge))); });
    while (Shared.launches() == 0)
      usleep(1000);
    const std::jthread Second(
        [&] { EXPECT_TRUE(Shared.run(std::array{&Small})); });
    while (Shared.waiting() < 2)
      usleep(1000);
    Gate.Released.count_down();
  }
  EXPECT_EQ(std::ranges::count(Gate.Launches.at(1), &Small), 1);
  EXPECT_GT(std::ranges::count(Gate.Launches.at(1), &Huge), 0);
}

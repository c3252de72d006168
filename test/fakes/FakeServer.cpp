//===- FakeServer.cpp - A private server with one fault -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Set $OPTSCHED_SERVER to this program and $FAKE_SERVER to the fault.
//
//===----------------------------------------------------------------------===//

#include "optsched/Search/Solver.h"
#include "optsched/Service/Server.h"
#include "optsched/Support/Archive.h"
#include "optsched/Support/Process.h"
#include "optsched/Support/Text.h"

#include <csignal>

using namespace optsched;

static bool faultIs(std::string_view Name) {
  return environmentVariable("FAKE_SERVER") == Name;
}

namespace {
/// The fault comes with the first launch, in the middle of a batch.
class FaultyDevice : public Device {
public:
  ~FaultyDevice() override {
    // A real context takes a while to destroy, too.
    if (faultIs("exclusive") && usleep(500000) == 0)
      std::ignore = appendLines("card", "given back\n");
  }

  std::string kind() const override { return "CUDA"; }
  std::string name() const override { return "a fake GPU"; }
  bool isGpu() const override { return true; }

  Status run(std::span<Window *const> Windows) override {
    Status Ran = makeCpuDevice(1)->run(Windows);
    if (faultIs("killed") || faultIs("stopped"))
      raise(faultIs("killed") ? SIGKILL : SIGSTOP);
    if (faultIs("drops-sleeper") && !pathExists("dropped") &&
        writeFileAtomically("dropped", "")) {
      kill(getppid(), SIGSTOP);
      sleep(2);
      kill(getppid(), SIGCONT);
      _exit(0);
    }
    if (faultIs("killed-once") && !pathExists("killed") &&
        writeFileAtomically("killed", ""))
      raise(SIGKILL);
    if (faultIs("out-of-memory"))
      return fail("out of memory");
    if (faultIs("lost"))
      return fail("the device was lost");
    for (Window *W : Windows)
      if (faultIs("wrong-device"))
        std::ranges::reverse(std::span(W->Output).subspan(kernel::StateWords,
                                                          W->header().Nodes));
    return Ran;
  }
};
} // namespace

static Result<Devices> openFaultyDevice(const DeviceRequest &) {
  return acquireDevices({{[]() -> std::unique_ptr<Device> {
                            return std::make_unique<FaultyDevice>();
                          },
                          faultIs("exclusive")}});
}

static bool reply(const std::string &Bytes) {
  return static_cast<bool>(sendFrame(ChildChannel, Bytes, Deadline::never()));
}

static void answerBadly(const std::string &Bytes) {
  const Result<Batch> Request = decodeBatch(Bytes);
  while (faultIs("slow") && reply(serialize(Reply{.State = Reply::Waiting})))
    usleep(10000);
  if (faultIs("fails-late")) {
    usleep(1200000);
    reply(serialize(Reply{.State = Reply::Working}));
    std::ignore = appendLines("attempts", "failed\n");
    reply(serialize(Reply{Reply::Failed, "it failed late"}));
    return;
  }
  if (faultIs("endless"))
    std::ignore =
        sendBytes(ChildChannel, serialize(UINT32_MAX), Deadline::never());
  Reply Wrong;
  for (const Job &J : Request->Jobs) {
    Solution &S =
        Wrong.Solutions.emplace_back(solveOnCpu(listSchedulingOnly(J)));
    S.Passes.back().Cost = 0;
    if (faultIs("illegal-order"))
      std::ranges::reverse(S.Sequence);
  }
  reply(faultIs("garbage") ? "garbage" : serialize(Wrong));
}

// NOLINTNEXTLINE(bugprone-exception-escape)
int main() {
  if (std::ranges::none_of(std::array{"slow", "fails-late", "endless",
                                      "garbage", "illegal-order", "wrong-cost"},
                           faultIs)) {
    Server(openFaultyDevice).converse(ChildChannel);
    return 0;
  }
  std::ignore = receiveFrame(ChildChannel, MaxHelloBytes, Deadline::never());
  reply(serialize(Reply{Reply::Done, "a fake GPU", "CUDA", true, {}}));
  while (const auto Request =
             receiveFrame(ChildChannel, MaxMessageBytes, Deadline::never()))
    answerBadly(*Request);
}

//===- CpuDevice.cpp - The colony on CPU threads --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Search/Device.h"
#include "optsched/Search/Kernel/Colony.h"
#include "optsched/Support/Cores.h"

namespace optsched {

[[gnu::always_inline]] static inline void runColony(Window &W,
                                                    const ColonyTracer &Trace) {
  W.Output.resize(W.outputWords());
  std::vector<uint32_t> Workspace(W.workspaceWords());
  std::vector<uint64_t> Shared(W.sharedBytes(1) / 8 + 1);
  const kernel::Colony C = kernel::findColony(W.Image.data(), W.Output.data(),
                                              Workspace.data(), {0, 0, 0});
  const std::span<const uint32_t> Trails(C.Trails, kernel::groupResult(&C, 0));
  kernel::startColony(&C, Shared.data());
  if (Trace)
    Trace({W, Trails, {}});
  while (!C.State->Done) {
    for (uint32_t Group = 0; Group < C.Header->Groups; ++Group)
      kernel::explore(&C, Group, Shared.data());
    kernel::conclude(&C);
    if (Trace)
      Trace({W, Trails, std::span(Workspace).subspan(Trails.size())});
  }
}

#if defined(__x86_64__)
[[gnu::target("avx2,bmi,bmi2,lzcnt,popcnt")]] static void
runColonyAvx2(Window &W, const ColonyTracer &Trace) {
  runColony(W, Trace);
}
#endif

void runOnThisCpu(Window &W, const ColonyTracer &Trace) {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) {
    runColonyAvx2(W, Trace);
    return;
  }
#endif
  runColony(W, Trace);
}

namespace {
class CpuDevice : public Device {
public:
  CpuDevice(unsigned Threads, ColonyTracer Trace)
      : Threads(Threads), Trace(std::move(Trace)) {}

  std::string kind() const override { return "CPU"; }
  std::string name() const override { return concat(Threads, " CPU threads"); }
  bool isGpu() const override { return false; }

  Status run(std::span<Window *const> Windows) override {
    parallelFor(Windows.size(), Threads,
                [&](size_t I) { runOnThisCpu(*Windows[I], Trace); });
    return {};
  }

private:
  unsigned Threads;
  ColonyTracer Trace;
};
} // namespace

std::unique_ptr<Device> makeCpuDevice(unsigned Threads, ColonyTracer Trace) {
  return std::make_unique<CpuDevice>(Threads, std::move(Trace));
}

} // namespace optsched

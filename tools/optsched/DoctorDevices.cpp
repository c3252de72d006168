//===- DoctorDevices.cpp - Trying each device, at arm's length ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Commands.h"
#include "Cuda.h"
#include "OpenCl.h"
#include "optsched/Model/RandomRegion.h"
#include "optsched/Plan/Planner.h"
#include "optsched/Search/Solver.h"
#include "optsched/Service/SearchService.h"
#include "optsched/Support/Archive.h"

namespace optsched {

namespace {
class DeviceChecker {
public:
  DeviceChecker(const DeviceRequest &Wanted, int64_t TimeoutMs)
      : Wanted(Wanted), TimeoutMs(TimeoutMs) {}

  void checkCuda();
  void checkOpenCl();
  void checkAuto();

  Findings Found;

private:
  Findings isolated(const std::string &Subject,
                    const std::function<Findings()> &Check);
  Finding testDevice(Result<std::unique_ptr<Device>> Opened) const;

  const DeviceRequest &Wanted;
  int64_t TimeoutMs;
};
} // namespace

/// Records what the check finds, and returns it too.
Findings DeviceChecker::isolated(const std::string &Subject,
                                 const std::function<Findings()> &Check) {
  Result<Fork> Process = forkIsolated(/*DieWithParent=*/true);
  if (Process && Process->IsChild)
    _exit(sendFrame(ChildChannel, serialize(Check()), Deadline::never()) ? 0
                                                                         : 1);
  Findings New;
  const Deadline Limit(TimeoutMs);
  if (!Process) {
    New = {{Finding::Problem, "fork-failed", Process.message(),
            "raise the limit on processes"}};
  } else if (const auto Report =
                 receiveFrame(Process->Channel.get(), MaxMessageBytes, Limit)) {
    New = deserialize<Findings>(*Report).value_or(Findings());
  } else {
    const char *Id = Limit.expired() ? "driver-hung" : "driver-crashed";
    New = {
        {Finding::Problem, Id,
         concat("the check of ", Subject, " ", Process->Child.stop(Limit).Text),
         "update or remove that driver; DEVICE CPU avoids it"}};
  }
  Found.insert(Found.end(), New.begin(), New.end());
  return New;
}

static Finding explainOpenFailure(const std::string &Message) {
  const auto Mentions = [&](const char *Word) {
    return Message.find(Word) != std::string::npos;
  };
  if (!Mentions("did not build"))
    return {
        Finding::Problem, "device-failed", Message,
        "check that the device has free memory and is not in exclusive use"};
  if (Mentions("error -46") || Mentions("libclc") || Mentions(".bc"))
    return {Finding::Problem, "opencl-build-failed", Message,
            "the driver has no kernel library for this device: install libclc "
            "(Mesa) or "
            "rocm-device-libs (ROCm), or use a binary from `optsched "
            "precompile --gfx`"};
  return {Finding::Problem, "opencl-build-failed", Message,
          "the driver must support OpenCL C 1.2; update it"};
}

Finding
DeviceChecker::testDevice(Result<std::unique_ptr<Device>> Opened) const {
  if (!Opened)
    return explainOpenFailure(Opened.message());
  Device &Target = **Opened;
  const std::string Name = concat(Target.kind(), " device ", Target.name());
  const Options Defaults = *optionsOf({});
  const Job Sample = planJob(
      Defaults.Search, EffortLevel::Fast,
      recipesFor(Defaults, EffortLevel::Fast, CoreKind::InOrder).front(),
      randomRegion(80, 1), {CoreKind::InOrder, {6, 6, 6}});
  const Result<std::vector<Solution>> Solved =
      solve(std::array{&Sample}, Target);
  if (!Solved)
    return {Finding::Problem, "device-failed",
            Name + " failed: " + Solved.message(),
            "update the driver, or choose another DEVICE"};
  if (Solved->front() != solveOnCpu(Sample))
    return {Finding::Problem, "device-disagrees",
            Name + " gave another result than the CPU",
            "its compiler is at fault; update the driver, or choose another "
            "DEVICE"};
  return {Finding::Fine, "device-agrees",
          Name + " solved a region exactly as the CPU did", ""};
}

void DeviceChecker::checkCuda() {
  const Findings Gpus =
      isolated("the CUDA driver", [] { return explainCuda(probeCuda()); });
  for (size_t I = 0; I < Gpus.size(); ++I)
    if (Gpus[I].Id == "cuda-device")
      isolated(Gpus[I].Text, [&]() -> Findings {
        return {testDevice(openCudaDevice(static_cast<int>(I)))};
      });
}

static Findings listOpenClDevices() {
  const Result<std::vector<ClPlatform>> Platforms = listClPlatforms();
  Findings Listed;
  for (size_t P = 0; Platforms && P < Platforms->size(); ++P) {
    const ClPlatform &Platform = (*Platforms)[P];
    const std::string Name =
        concat("OpenCL platform ", P, " '", Platform.Name, "'");
    if (Platform.Devices.empty())
      Listed.push_back(
          {Finding::Problem, "opencl-no-device", Name + " has no device",
           "check that the card is supported, and that this user may open "
           "/dev/dri/renderD* and /dev/kfd (groups render and video)"});
    for (size_t D = 0; D < Platform.Devices.size(); ++D)
      Listed.push_back(
          {Finding::Fine, "opencl-device",
           concat(Name, ", device ", D, " '", Platform.Devices[D].Name, "'",
                  Platform.Devices[D].IsGpu ? " (GPU)" : ""),
           ""});
  }
  return Listed;
}

void DeviceChecker::checkOpenCl() {
  isolated("the OpenCL libraries", diagnoseClInstallation);
  size_t Index = 0;
  for (const Finding &Listed :
       isolated("the OpenCL platforms", listOpenClDevices)) {
    if (Listed.Id != "opencl-device")
      continue;
    isolated(Listed.Text, [&]() -> Findings {
      const Result<std::vector<ClDevice>> All = selectClDevices({});
      if (!All || Index >= All->size())
        return {testDevice(fail("the list of devices changed"))};
      return {testDevice(openClDevice((*All)[Index], Wanted.CacheFolder))};
    });
    ++Index;
  }
}

void DeviceChecker::checkAuto() {
  isolated("DEVICE AUTO", [&]() -> Findings {
    DeviceRequest Request = Wanted;
    Request.Kind = "AUTO";
    const Result<Devices> Opened = mayHaveGpu() ? openDevices(Request) : fail();
    const std::string Choice =
        Opened ? concat(Opened->front()->kind(), " on ",
                        Opened->front()->name(), ", at EFFORT DEEP")
               : "the CPU, at EFFORT FAST";
    return {{Finding::Fine, "auto-device", "DEVICE AUTO picks " + Choice, ""}};
  });
}

Findings checkDevices(const DeviceRequest &Wanted, int64_t TimeoutMs) {
  DeviceChecker Checker(Wanted, TimeoutMs);
  Checker.checkCuda();
  Checker.checkOpenCl();
  Checker.checkAuto();
  return Checker.Found;
}

} // namespace optsched

//===- OpenDevices.cpp - From DEVICE to real devices ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Commands.h"
#include "Cuda.h"
#include "OpenCl.h"
#include "optsched/Support/Cores.h"

namespace optsched {

/// Keeps the devices that open. Fails, with the first cause, only if none does.
static Result<Devices> openEach(size_t Count, auto Open) {
  Devices Opened;
  std::optional<Failure> Cause;
  for (size_t I = 0; I < Count; ++I) {
    Result<std::unique_ptr<Device>> One = Open(I);
    if (One)
      Opened.push_back(std::move(*One));
    else if (!Cause)
      Cause = One.failure();
  }
  if (Opened.empty())
    return Cause.value_or(fail("no GPU was found"));
  return Opened;
}

static Result<Devices> openCuda() {
  const CudaFacts Facts = probeCuda();
  const Findings Explained = explainCuda(Facts);
  return openEach(Explained.size(),
                  [&](size_t I) -> Result<std::unique_ptr<Device>> {
                    if (Explained[I].Severity != Finding::Fine)
                      return fail(Explained[I].oneLine());
                    return openCudaDevice(static_cast<int>(I));
                  });
}

static Result<Devices> openOpenCl(const DeviceRequest &Request, bool NeedsGpu) {
  Result<std::vector<ClDevice>> Found =
      selectClDevices({Request.OpenClPlatform, Request.OpenClDevice});
  if (!Found)
    return Found.failure();
  if (NeedsGpu || std::ranges::any_of(*Found, &ClDevice::IsGpu))
    std::erase_if(*Found, [](const ClDevice &Target) { return !Target.IsGpu; });
  else
    Found->resize(1);
  return openEach(Found->size(), [&](size_t I) {
    return openClDevice((*Found)[I], Request.CacheFolder);
  });
}

Result<Devices> openDevices(const DeviceRequest &Request) {
  if (Request.Kind == "CPU")
    return openEach(
        1, [](size_t) { return Result(makeCpuDevice(usableCores())); });
  if (Request.Kind == "OPENCL")
    return openOpenCl(Request, /*NeedsGpu=*/false);
  Result<Devices> Cuda = openCuda();
  if (Cuda || Request.Kind == "CUDA")
    return Cuda;
  return openOpenCl(Request, /*NeedsGpu=*/true);
}

} // namespace optsched

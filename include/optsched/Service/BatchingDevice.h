//===- BatchingDevice.h - Many clients, shared launches -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SERVICE_BATCHINGDEVICE_H
#define OPTSCHED_SERVICE_BATCHINGDEVICE_H

#include "optsched/Search/Device.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace optsched {

/// Lets any number of threads use a set of devices at once. Each device has a
/// thread that fills a launch with windows from all who wait, a few from each
/// in turn, so a huge region cannot starve a small one. While a launch runs,
/// the other clients' threads prepare their next rounds.
class BatchingDevice : public Device {
public:
  explicit BatchingDevice(std::vector<std::unique_ptr<Device>> Devices,
                          size_t WindowsPerLaunch = 8192);
  ~BatchingDevice() override;

  std::string kind() const override { return Devices.front()->kind(); }
  std::string name() const override;
  bool isGpu() const override { return Devices.front()->isGpu(); }
  Status run(std::span<Window *const> Windows) override;

  uint64_t launches() const;
  /// The requests that have windows left to start.
  size_t waiting() const;

private:
  struct Request {
    std::span<Window *const> Unstarted;
    size_t Unfinished;
    Status Outcome;
  };

  void feed(Device &Target);

  const std::vector<std::unique_ptr<Device>> Devices;
  const size_t WindowsPerLaunch;
  mutable std::mutex Mutex;
  std::condition_variable Arrived;
  std::condition_variable Finished;
  std::deque<Request *> Queue;
  uint64_t Launches = 0;
  bool Closing = false;
  std::vector<std::jthread> Feeders;
};

} // namespace optsched

#endif // OPTSCHED_SERVICE_BATCHINGDEVICE_H

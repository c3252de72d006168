//===- BatchingDevice.cpp - Many clients, shared launches -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Service/BatchingDevice.h"
#include "optsched/Support/Text.h"

namespace optsched {

BatchingDevice::BatchingDevice(std::vector<std::unique_ptr<Device>> Devices,
                               size_t WindowsPerLaunch)
    : Devices(std::move(Devices)), WindowsPerLaunch(WindowsPerLaunch) {
  for (const std::unique_ptr<Device> &Target : this->Devices)
    Feeders.emplace_back([this, &Target] { feed(*Target); });
}

BatchingDevice::~BatchingDevice() {
  const std::lock_guard Lock(Mutex);
  Closing = true;
  Arrived.notify_all();
}

std::string BatchingDevice::name() const {
  std::vector<std::string> Names;
  Names.reserve(Devices.size());
  for (const std::unique_ptr<Device> &Target : Devices)
    Names.push_back(Target->name());
  return join(Names, ", ");
}

uint64_t BatchingDevice::launches() const {
  const std::lock_guard Lock(Mutex);
  return Launches;
}

size_t BatchingDevice::waiting() const {
  const std::lock_guard Lock(Mutex);
  return Queue.size();
}

Status BatchingDevice::run(std::span<Window *const> Windows) {
  if (Windows.empty())
    return {};
  Request Own{Windows, Windows.size(), {}};
  std::unique_lock Lock(Mutex);
  Queue.push_back(&Own);
  Arrived.notify_all();
  Finished.wait(Lock, [&] { return Own.Unfinished == 0; });
  return Own.Outcome;
}

void BatchingDevice::feed(Device &Target) {
  constexpr size_t WindowsPerTurn = 16;
  std::unique_lock Lock(Mutex);
  while (true) {
    Arrived.wait(Lock, [&] { return Closing || !Queue.empty(); });
    if (Closing)
      return;
    std::vector<Window *> Launch;
    std::vector<std::pair<Request *, size_t>> Shares;
    while (!Queue.empty() && Launch.size() < WindowsPerLaunch) {
      Request *Next = Queue.front();
      Queue.pop_front();
      const auto Taken = Next->Unstarted.first(
          std::min(WindowsPerTurn, Next->Unstarted.size()));
      Launch.insert(Launch.end(), Taken.begin(), Taken.end());
      Shares.emplace_back(Next, Taken.size());
      Next->Unstarted = Next->Unstarted.subspan(Taken.size());
      if (!Next->Unstarted.empty())
        Queue.push_back(Next);
    }
    ++Launches;

    Lock.unlock();
    const Status Outcome = Target.run(Launch);
    Lock.lock();
    for (const auto &[Owner, Count] : Shares) {
      Owner->Unfinished -= Count;
      if (!Outcome)
        Owner->Outcome = Outcome;
    }
    Finished.notify_all();
  }
}

} // namespace optsched

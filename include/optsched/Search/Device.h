//===- Device.h - Where colonies run --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SEARCH_DEVICE_H
#define OPTSCHED_SEARCH_DEVICE_H

#include "optsched/Search/Window.h"

#include <functional>
#include <memory>

namespace optsched {

class Device {
public:
  virtual ~Device() = default;

  /// CPU, CUDA or OPENCL.
  virtual std::string kind() const = 0;
  virtual std::string name() const = 0;
  virtual bool isGpu() const = 0;

  /// Runs each window's colony to its end and fills its Output.
  virtual Status run(std::span<Window *const> Windows) = 0;
};

/// A colony's state after an iteration, or at its start. Nodes have the
/// window's numbers; see Kernel/Layout.h and Kernel/Ant.h.
struct ColonySnapshot {
  const Window &Searched;
  std::span<const uint32_t> Trails;
  /// Each group's, as groupResult() describes it. Empty at the start.
  std::span<const uint32_t> GroupResults;
};
using ColonyTracer = std::function<void(const ColonySnapshot &)>;

/// Runs one colony in the calling thread.
void runOnThisCpu(Window &W, const ColonyTracer &Trace = {});

std::unique_ptr<Device> makeCpuDevice(unsigned Threads,
                                      ColonyTracer Trace = {});

/// Windows laid end to end, as an accelerator takes them.
struct PackedBatch {
  explicit PackedBatch(std::span<Window *const> Windows);

  /// The widest group, a power of two up to \p MaxLanes, for which every window
  /// fits in \p SharedLimit bytes. Zero if even one lane does not.
  uint32_t lanesWithin(size_t SharedLimit, uint32_t MaxLanes) const;
  uint32_t sharedBytes(uint32_t Lanes) const;

  /// Hands each window its part of Outputs.
  void unpack() const;

  std::span<Window *const> Windows;
  std::vector<uint32_t> Images;
  std::vector<uint32_t> Outputs;
  size_t WorkspaceWords = 0;
  std::vector<kernel::WindowPlace> Places;
  /// The longest first, so that the short ones fill the gaps at the end.
  std::vector<kernel::Task> Tasks;
  uint32_t MaxIterations = 0;
};

inline constexpr size_t MaxLaunchBytes = 256 << 20;

/// Calls \p Launch on parts of \p Given, each of which needs at
/// most about \p MaxBytes of device memory.
Status runInParts(std::span<Window *const> Given, size_t MaxBytes,
                  const std::function<Status(PackedBatch &)> &Launch);

} // namespace optsched

#endif // OPTSCHED_SEARCH_DEVICE_H

//===- Window.cpp - Reading a window's image and output -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Search/Window.h"

#include <bitset>
#include <cstring>

namespace optsched {

template <typename T> static T readRecord(const std::vector<uint32_t> &Words) {
  T Record;
  std::memcpy(&Record, Words.data(), sizeof(T));
  return Record;
}

kernel::WindowHeader Window::header() const {
  return readRecord<kernel::WindowHeader>(Image);
}

kernel::WindowState Window::state() const {
  return readRecord<kernel::WindowState>(Output);
}

uint32_t Window::outputWords() const {
  return kernel::StateWords + header().Nodes;
}

uint32_t Window::workspaceWords() const {
  const kernel::WindowHeader Header = header();
  return kernel::TrailsPerNode * (Header.Nodes + 1) +
         Header.Groups * (Header.Nodes + 2);
}

uint32_t Window::sharedBytes(uint32_t Lanes) const {
  using kernel::RingWords, kernel::TrailsPerNode;
  const kernel::WindowHeader Header = header();
  return KERNEL_SHARED_BYTES(&Header, Lanes);
}

uint64_t Window::cost() const {
  const kernel::WindowState State = state();
  return uint64_t{State.Cost[1]} << 32 | State.Cost[0];
}

WorkCounts Window::work() const {
  const kernel::WindowHeader Header = header();
  const uint64_t Iterations = state().Iterations;
  const uint64_t Runs = Iterations * Header.Groups;
  return {.Placements = Runs * Header.AntsPerGroup * Header.Nodes,
          .Moves = Runs * Header.Steps * Header.Chains * Header.MovesPerStep,
          .Iterations = Iterations};
}

Status Window::applyTo(Order &Sequence) const {
  const uint32_t Size = header().Nodes;
  if (Output.size() != outputWords())
    return fail("the device returned no result for a window");
  const Order Old(Sequence.begin() + Begin, Sequence.begin() + Begin + Size);
  std::bitset<kernel::MaxWindowNodes> Seen;
  for (uint32_t Step = 0; Step < Size; ++Step) {
    const uint32_t Local = Output[kernel::StateWords + Step];
    if (Local >= Size || Seen[Local])
      return fail("the device returned a damaged order");
    Seen.set(Local);
    Sequence[Begin + Size - 1 - Step] = Old[Size - 1 - Local];
  }
  return {};
}

} // namespace optsched

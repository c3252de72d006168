//===- Window.cpp - Reading a window's image and output -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Search/Window.h"

#include <bitset>
#include <cstring>

namespace optsched {

template <typename T>
static T readRecord(const std::vector<uint32_t> &Words, size_t At = 0) {
  T Record;
  std::memcpy(&Record, &Words[At], sizeof(T));
  return Record;
}

static uint64_t costIn(const uint32_t (&Words)[2]) {
  return uint64_t{Words[1]} << 32 | Words[0];
}

kernel::WindowHeader Window::header() const {
  return readRecord<kernel::WindowHeader>(Image);
}

kernel::WindowState Window::state() const {
  return readRecord<kernel::WindowState>(Output);
}

uint32_t Window::outputWords() const {
  const kernel::WindowHeader Header = header();
  return kernel::StateWords + Header.Nodes +
         kernel::IterationWords * Header.Iterations;
}

uint32_t Window::workspaceWords() const {
  const kernel::WindowHeader Header = header();
  return kernel::TrailsPerNode * (Header.Nodes + 1) +
         Header.Groups * (Header.Nodes + kernel::GroupCostWords);
}

uint32_t Window::sharedBytes(uint32_t Lanes) const {
  using kernel::RingWords, kernel::TrailsPerNode;
  const kernel::WindowHeader Header = header();
  return KERNEL_SHARED_BYTES(&Header, Lanes);
}

uint64_t Window::cost() const { return costIn(state().Cost); }

int64_t Window::gain() const {
  return static_cast<int64_t>(costIn(state().StartCost) - cost());
}

IterationRecord Window::changeIn(uint32_t Iteration) const {
  const kernel::WindowHeader Header = header();
  const kernel::WindowState State = state();
  if (!State.Iterations)
    return {};
  const auto Costs = readRecord<kernel::IterationCosts>(
      Output,
      kernel::StateWords + Header.Nodes +
          kernel::IterationWords * std::min(Iteration, State.Iterations - 1));
  const uint64_t Start = costIn(State.StartCost);
  const uint32_t Ants = Header.Groups * Header.AntsPerGroup;
  return {static_cast<int64_t>(costIn(Costs.Best) - Start),
          static_cast<int64_t>(Ants ? costIn(Costs.AntSum) / Ants - Start : 0)};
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
  if (Output.size() != outputWords() ||
      state().Iterations > header().Iterations)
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

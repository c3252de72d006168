//===- PackedBatch.cpp - Windows laid end to end --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Search/Device.h"

#include <bit>
#include <numeric>

namespace optsched {

PackedBatch::PackedBatch(std::span<Window *const> Windows) : Windows(Windows) {
  size_t ImageWords = 0;
  size_t OutputWords = 0;
  std::vector<uint64_t> Work;
  for (const Window *W : Windows) {
    Places.push_back({static_cast<uint32_t>(ImageWords),
                      static_cast<uint32_t>(OutputWords),
                      static_cast<uint32_t>(WorkspaceWords)});
    ImageWords += W->Image.size();
    OutputWords += W->outputWords();
    WorkspaceWords += W->workspaceWords();
    const kernel::WindowHeader Header = W->header();
    MaxIterations = std::max(MaxIterations, Header.Iterations);
    Work.push_back(uint64_t{Header.Nodes} *
                   (4 + Header.Steps * Header.MovesPerStep));
  }
  Images.reserve(ImageWords);
  for (const Window *W : Windows)
    Images.insert(Images.end(), W->Image.begin(), W->Image.end());
  Outputs.resize(OutputWords);

  std::vector<uint32_t> LongestFirst(Windows.size());
  std::iota(LongestFirst.begin(), LongestFirst.end(), 0);
  std::ranges::sort(LongestFirst, std::greater(),
                    [&](uint32_t I) { return Work[I]; });
  for (const uint32_t I : LongestFirst)
    for (uint32_t Group = Windows[I]->header().Groups; Group-- > 0;)
      Tasks.push_back({I, Group});
}

uint32_t PackedBatch::sharedBytes(uint32_t Lanes) const {
  uint32_t Most = 0;
  for (const Window *W : Windows)
    Most = std::max(Most, W->sharedBytes(Lanes));
  return (Most + 7) & ~7U;
}

uint32_t PackedBatch::lanesWithin(size_t SharedLimit, uint32_t MaxLanes) const {
  uint32_t Lanes = std::bit_floor(MaxLanes);
  while (Lanes && sharedBytes(Lanes) > SharedLimit)
    Lanes /= 2;
  return Lanes;
}

void PackedBatch::unpack() const {
  for (size_t I = 0; I < Windows.size(); ++I) {
    const uint32_t *First = &Outputs[Places[I].Output];
    Windows[I]->Output.assign(First, First + Windows[I]->outputWords());
  }
}

Status runInParts(std::span<Window *const> Given, size_t MaxBytes,
                  const std::function<Status(PackedBatch &)> &Launch) {
  // A launch reserves its largest window's memory for every group. Once there
  // is enough work to fill a GPU, small windows do better in a launch of their
  // own.
  constexpr size_t TasksThatFill = 400;
  const auto Footprint = [](const Window *W) { return W->sharedBytes(32); };
  std::vector<Window *> Sorted(Given.begin(), Given.end());
  std::ranges::sort(Sorted, std::greater(), Footprint);
  size_t Tasks = 0;
  for (const Window *W : Sorted)
    Tasks += W->header().Groups;

  for (std::span<Window *const> Windows = Sorted; !Windows.empty();) {
    size_t Count = 0;
    size_t Taken = 0;
    for (size_t Bytes = 0; Count < Windows.size(); ++Count) {
      const Window &W = *Windows[Count];
      Bytes += 4 * (W.Image.size() + W.outputWords() + W.workspaceWords());
      const bool MuchSmaller = 2 * Footprint(&W) < Footprint(Windows[0]) &&
                               Tasks - Taken > TasksThatFill;
      if (Count > 0 && (Bytes > MaxBytes || MuchSmaller))
        break;
      Taken += W.header().Groups;
    }
    Tasks -= Taken;
    PackedBatch Batch(Windows.first(Count));
    if (Status Launched = Launch(Batch); !Launched)
      return Launched;
    Batch.unpack();
    Windows = Windows.subspan(Count);
  }
  return {};
}

} // namespace optsched

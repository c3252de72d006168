//===- Race.cpp - Timing libraries side by side ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Timing/Race.h"
#include "Timing/Meter.h"
#include "optsched/Support/Archive.h"
#include "optsched/Support/Files.h"
#include "optsched/Tune/Subject.h"

#include <alloca.h>
#include <dlfcn.h>
#include <numeric>
#include <random>
#include <sys/mman.h>

namespace optsched {

using Workload = uint64_t (*)();

/// Loads a copy. A file's pages keep their place in the caches from run to run,
/// which would pass for a difference in the code.
static Result<Workload> loadWorkload(const std::string &Library,
                                     const std::string &Entry) {
  const Result<std::string> Bytes = readFile(Library, SIZE_MAX);
  if (!Bytes)
    return Bytes.failure();
  const int Copy = memfd_create("workload", MFD_CLOEXEC);
  if (const Status Written = writeAll(Copy, *Bytes); !Written)
    return Written.failure();
  void *Handle = dlopen(concat("/proc/self/fd/", Copy).c_str(), RTLD_NOW);
  if (!Handle)
    return fail(dlerror());
  if (void *Address = dlsym(Handle, Entry.c_str()))
    return reinterpret_cast<Workload>(Address);
  return fail("the sources export no ", Entry, "; define it as `uint64_t ",
              Entry, "(void)`, with C linkage and default visibility");
}

/// Calls \p Entry with the stack at that place, wherever it lay before.
[[gnu::noinline]] static uint64_t callAt(uint32_t StackPlace, Workload Entry,
                                         uint64_t Repeats, uint64_t Digest) {
  constexpr size_t Line = StackPlaceCount * StackPlaceStep;
  const auto Frame = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  void *Gap = alloca(Line + (Frame + StackPlace * StackPlaceStep) % Line);
  asm volatile("" : : "r"(Gap) : "memory");
  while (Repeats--)
    Digest = Digest * 31 + Entry();
  return Digest;
}

Status runRace(const RaceOptions &Options) {
  const Result<std::string> Bytes = readFile(Options.Path, MaxRaceBytes);
  const auto Card = deserialize<RaceCard>(Bytes ? *Bytes : "");
  if (!Card)
    return fail("only `optsched tune` and `compare` start races");
  const Result<Meter> Gauge = Meter::open(Card->Kind);
  if (!Gauge)
    return Gauge.failure();
  const size_t Count = Card->Libraries.size();
  std::vector<size_t> Turns(Count);
  std::iota(Turns.begin(), Turns.end(), 0);
  std::mt19937 Random(std::random_device{}());
  std::ranges::shuffle(Turns, Random);

  std::vector<Workload> Entries(Count);
  RaceResult Found{
      {}, std::vector<uint64_t>(Count), std::vector<uint64_t>(Count)};
  for (const size_t I : Turns) {
    // The libraries share the C library's generator.
    srand(1);
    const Result<Workload> Loaded =
        loadWorkload(Card->Libraries[I], Card->Entry);
    if (!Loaded)
      return Loaded.failure();
    Entries[I] = *Loaded;
    Found.Checksums[I] = Entries[I]();
  }
  for (const uint32_t StackPlace : Card->StackPlaces) {
    std::ranges::shuffle(Turns, Random);
    std::vector<double> &Times = Found.Rounds.emplace_back(Count);
    for (const size_t I : Turns) {
      srand(Found.Rounds.size());
      const double Before = Gauge->read();
      Found.Digests[I] =
          callAt(StackPlace, Entries[I], Card->Repeats, Found.Digests[I]);
      Times[I] = std::log(std::max(Gauge->read() - Before, 1e-9) /
                          static_cast<double>(Card->Repeats));
    }
  }
  return writeFileAtomically(Options.Path, serialize(Found));
}

} // namespace optsched

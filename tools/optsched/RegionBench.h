//===- RegionBench.h - Dumped regions and a device to search them on ------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TOOL_REGIONBENCH_H
#define OPTSCHED_TOOL_REGIONBENCH_H

#include "Commands.h"
#include "optsched/Model/RegionFile.h"

namespace optsched {

/// One recipe's search of one region.
struct SolvedJob {
  const RegionFile *File;
  size_t RecipeNumber;
  Job Task;
  Solution Found;

  Measures measured(const Order &Sequence) const {
    return measure(Task.Graph, Sequence, Task.goal());
  }
};

struct SolvedBatch {
  std::vector<SolvedJob> Jobs;
  double Seconds = 0;
  double DeviceSeconds = 0;
};

/// Reads the files and opens the device once, for any number of searches.
struct RegionBench {
  static Result<RegionBench> open(const SolveOptions &Given,
                                  const Options &Opts);

  /// Searches each region with up to \p MaxRecipes.
  Result<SolvedBatch> search(const Options &Opts,
                             size_t MaxRecipes = SIZE_MAX) const;

  std::vector<RegionFile> Files;
  std::unique_ptr<Device> Target;
  unsigned Threads = 1;
};

/// `optsched solve` with --sweep or --seeds.
Status runSweep(const SolveOptions &Given, const Options &Base);

} // namespace optsched

#endif // OPTSCHED_TOOL_REGIONBENCH_H

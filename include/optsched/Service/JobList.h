//===- JobList.h - Jobs, and which still need a search --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_SERVICE_JOBLIST_H
#define OPTSCHED_SERVICE_JOBLIST_H

#include "optsched/Search/Job.h"
#include "optsched/Service/Cache.h"

namespace optsched {

/// Answers what it can from stored results, each of which must pass the
/// checker. Equal jobs count once: unrolled and inlined code repeats regions,
/// and recipes often coincide.
class JobList {
public:
  JobList(const std::vector<const Job *> &Jobs, uint32_t MinLargeSize,
          ResultStore &Results);

  /// The jobs without an answer, below MinLargeSize and from there up.
  const std::vector<const Job *> &small() const { return Small.Jobs; }
  const std::vector<const Job *> &large() const { return Large.Jobs; }
  bool isAnswered() const { return small().empty() && large().empty(); }

  /// Stores the answers to those, and returns one for each job given.
  std::vector<Answer> finish(std::vector<Answer> ToSmall,
                             std::vector<Answer> ToLarge);

private:
  struct Pending {
    std::vector<const Job *> Jobs;
    std::vector<size_t> Numbers;
  };

  bool recallLarge(const Job &J, size_t Number);
  void recallSmall();

  ResultStore &Results;
  std::vector<std::string> Keys;
  std::map<std::string, size_t> FirstWithKey;
  std::vector<Answer> Answers;
  Pending Small;
  Pending Large;
  /// Small jobs are too many for a file each, so they share one entry.
  std::string SmallKey;
};

} // namespace optsched

#endif // OPTSCHED_SERVICE_JOBLIST_H

//===- JobList.cpp - Jobs, and which still need a search ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Service/JobList.h"
#include "optsched/Support/Archive.h"

#include <algorithm>

namespace optsched {

JobList::JobList(const std::vector<const Job *> &Jobs, uint32_t MinLargeSize,
                 ResultStore &Results)
    : Results(Results), Answers(Jobs.size()) {
  for (size_t I = 0; I < Jobs.size(); ++I) {
    Keys.push_back(Cache::keyFor("job", serialize(*Jobs[I])));
    const bool IsSmall = Jobs[I]->Graph.instructionCount() < MinLargeSize;
    if (!FirstWithKey.emplace(Keys[I], I).second ||
        (!IsSmall && recallLarge(*Jobs[I], I)))
      continue;
    Pending &Queue = IsSmall ? Small : Large;
    Queue.Jobs.push_back(Jobs[I]);
    Queue.Numbers.push_back(I);
  }
  if (!Small.Jobs.empty())
    recallSmall();
}

bool JobList::recallLarge(const Job &J, size_t Number) {
  const ResultStore::Entry Stored = Results.load(Keys[Number]);
  std::optional<Answer> Hit = deserialize<Answer>(Stored.Payload);
  if (!Hit || !checkSolution(J, Hit->Found))
    return false;
  Answers[Number] = {std::move(Hit->Found), Hit->Device, Stored.Cached};
  return true;
}

void JobList::recallSmall() {
  std::string Joined;
  for (const size_t Number : Small.Numbers)
    Joined += Keys[Number];
  SmallKey = Cache::keyFor("small jobs", Joined);

  const ResultStore::Entry Stored = Results.load(SmallKey);
  auto Hits = deserialize<std::vector<Answer>>(Stored.Payload);
  if (!Hits || !std::ranges::equal(
                   Small.Jobs, *Hits, [](const Job *J, const Answer &Hit) {
                     return static_cast<bool>(checkSolution(*J, Hit.Found));
                   }))
    return;
  for (size_t I = 0; I < Hits->size(); ++I) {
    Answer &Hit = (*Hits)[I];
    Answers[Small.Numbers[I]] = {std::move(Hit.Found), Hit.Device,
                                 Stored.Cached};
  }
  Small = {};
}

std::vector<Answer> JobList::finish(std::vector<Answer> ToSmall,
                                    std::vector<Answer> ToLarge) {
  if (!ToSmall.empty())
    Results.store(SmallKey, serialize(ToSmall));
  for (size_t I = 0; I < ToSmall.size(); ++I)
    Answers[Small.Numbers[I]] = std::move(ToSmall[I]);

  for (size_t I = 0; I < ToLarge.size(); ++I) {
    if (ToLarge[I].Device != "LIST")
      Results.store(Keys[Large.Numbers[I]], serialize(ToLarge[I]));
    Answers[Large.Numbers[I]] = std::move(ToLarge[I]);
  }

  for (size_t I = 0; I < Answers.size(); ++I)
    if (const size_t First = FirstWithKey[Keys[I]]; First != I)
      Answers[I] = Answers[First];
  return std::move(Answers);
}

} // namespace optsched

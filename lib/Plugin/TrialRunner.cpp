//===- TrialRunner.cpp - Trials, side by side and cached ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Plugin/TrialRunner.h"
#include "optsched/Plugin/FunctionKey.h"
#include "optsched/Plugin/Reordering.h"
#include "optsched/Plugin/Trial.h"
#include "optsched/Support/Archive.h"

#include "llvm/Support/TimeProfiler.h"

#include <deque>

using namespace llvm;

namespace optsched {

void applyChoice(const FunctionWork &Work, const Choice &Orders) {
  std::vector<Reordering> Changes;
  for (const auto [Part, Number] : zip(Work.Regions, Orders))
    if (Number)
      Changes.push_back({&Part.Site, &Part.Orders[Number]});
  applyReorderings(Work.Context, Changes);
}

std::string TrialRunner::keyOf(const Choice &Orders) const {
  ArchiveWriter Out;
  Out(FunctionKey.value_or(""), Work.Occupancy ? Work.Occupancy->ceiling() : 0);
  for (const auto [I, Number] : enumerate(Orders))
    if (Number)
      Out(I, Work.Regions[I].Orders[Number]);
  return Cache::keyFor("trial", Out.Bytes);
}

TrialRunner::Ending TrialRunner::run(std::span<Tournament::Entry> Entries) {
  const TimeTraceScope Scope("OptSched trials");
  const Stopwatch Watch;
  const Cache &Shared = Work.Shared.search().cache();
  if (!FunctionKey && Shared.isEnabled())
    FunctionKey = functionKey(Work.MF);
  const Cache Store = FunctionKey ? Shared : Cache("", 0);
  const unsigned Blocks = Work.MF.getNumBlockIDs();
  const size_t Width = Work.Shared.search().threads();

  struct Running {
    Trial Process;
    Tournament::Entry *Subject;
    std::string Key;
  };
  std::deque<Running> Queue;
  const auto FinishOldest = [&] {
    Running &Oldest = Queue.front();
    if (Result<CodeMetrics> Metrics = Oldest.Process.finish()) {
      Store.store(Oldest.Key, serialize(*Metrics));
      Oldest.Subject->Metrics = std::move(*Metrics);
    } else {
      ++Work.FailedTrials;
      Work.Shared.warn(Session::Search,
                       concat("a trial allocation of ",
                              std::string_view(Work.MF.getName()), " ",
                              Metrics.message(), ", and was left out"));
    }
    Queue.pop_front();
  };

  const CodeMeter Meter(Work.MF, Work.Banks, Work.Occupancy);
  const auto Start = [&] {
    return Trial::start(Work.MF, Meter, Work.Values.integer(Key::TrialTimeout));
  };
  for (Tournament::Entry &Subject : Entries) {
    if (Subject.Metrics)
      continue;
    std::string Key = keyOf(Subject.Orders);
    Subject.Metrics = deserialize<CodeMetrics>(Store.load(Key).value_or(""));
    if (Subject.Metrics && Subject.Metrics->Blocks.size() == Blocks) {
      ++Work.CachedTrials;
      continue;
    }
    Subject.Metrics.reset();
    if (Queue.size() >= Width)
      FinishOldest();
    Result<Trial> Started = Start();
    // At a limit on processes or memory, fewer at a time may still fit.
    while (!Started && !Queue.empty()) {
      FinishOldest();
      Started = Start();
    }
    if (!Started) {
      Work.Shared.warn(Session::Search,
                       Started.message() +
                           "; a model judges schedules instead of trials");
      return Ending::CannotFork;
    }
    if (Started->isChild()) {
      applyChoice(Work, Subject.Orders);

      return Ending::InTrial;
    }
    ++Work.Trials;
    Queue.push_back({std::move(*Started), &Subject, std::move(Key)});
  }
  while (!Queue.empty())
    FinishOldest();
  Work.TrialSeconds += Watch.seconds();
  return Ending::Finished;
}

} // namespace optsched

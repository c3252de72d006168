//===- TrialRunner.cpp - Trials, side by side and cached ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Plugin/TrialRunner.h"
#include "optsched/Plugin/FunctionKey.h"
#include "optsched/Plugin/Reordering.h"
#include "optsched/Support/Archive.h"
#include "optsched/Support/Cores.h"

#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace optsched {

void applyChoice(const FunctionWork &Work, const Choice &Orders) {
  std::vector<Reordering> Changes;
  for (const auto [Part, Number] : zip(Work.Regions, Orders))
    if (Number)
      Changes.push_back({&Part.Site, &Part.Orders[Number]});
  applyReorderings(Work.Context, Changes);
}

/// Empty where results cannot be kept, or nothing would read them.
std::string TrialRunner::keyOf(const Choice &Orders) {
  if (!FunctionKey &&
      (Work.Results.hasCache() || Work.Scouted || Work.Shared.scouts().self()))
    FunctionKey = functionKey(Work.MF);
  if (!FunctionKey)
    return "";
  ArchiveWriter Out;
  Out(*FunctionKey, Work.Occupancy ? Work.Occupancy->ceiling() : 0);
  for (const auto [I, Number] : enumerate(Orders))
    if (Number)
      Out(I, Work.Regions[I].Orders[Number]);
  return Cache::keyFor("trial", Out.Bytes);
}

bool TrialRunner::recall(Tournament::Entry &Subject, const std::string &Key) {
  if (Key.empty())
    return false;
  const ResultStore::Entry Stored = Work.Results.load(Key);
  std::optional<CodeMetrics> Metrics = deserialize<CodeMetrics>(Stored.Payload);
  if (!Metrics || Metrics->Blocks.size() != Work.MF.getNumBlockIDs())
    return false;
  Subject.Metrics = std::move(Metrics);
  ++(Stored.Cached ? Work.CachedTrials : Work.Trials);
  return true;
}

/// This process will wait, so one trial more can have its core.
bool TrialRunner::hasRoom() const {
  if (const size_t Named = Work.Values.integer(Key::Threads))
    return Queue.size() < Named;
  return Queue.empty() || (Queue.size() < usableCores() && spareCores() >= 0);
}

Result<Trial> TrialRunner::start(const CodeMeter &Meter) {
  while (!hasRoom())
    finishOldest();
  while (true) {
    Result<Trial> Started =
        Trial::start(Work.MF, Meter, Work.Values.integer(Key::TrialTimeout));
    // At a limit on processes or memory, fewer at a time may still fit.
    if (Started || (Queue.empty() && !Work.Shared.scouts().dismiss()))
      return Started;
    if (!Queue.empty())
      finishOldest();
  }
}

void TrialRunner::finishOldest() {
  Running &Oldest = Queue.front();
  if (Result<CodeMetrics> Metrics = Oldest.Process.finish()) {
    if (!Oldest.Key.empty())
      Work.Results.store(Oldest.Key, serialize(*Metrics));
    Oldest.Subject->Metrics = std::move(*Metrics);
  } else {
    ++Work.FailedTrials;
    Work.Shared.warn(Session::Search,
                     concat("a trial allocation of ",
                            std::string_view(Work.MF.getName()), " ",
                            Metrics.message(), ", and was left out"));
  }
  Queue.pop_front();
}

TrialRunner::Ending TrialRunner::run(std::span<Tournament::Entry> Entries) {
  const TimeTraceScope Scope("OptSched trials");
  const Stopwatch Watch;
  const CodeMeter Meter(Work.MF, Work.Banks, Work.Occupancy);
  for (Tournament::Entry &Subject : Entries) {
    if (Subject.Metrics)
      continue;
    std::string Key = keyOf(Subject.Orders);
    if (recall(Subject, Key))
      continue;
    Result<Trial> Started = start(Meter);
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
    finishOldest();
  Work.TrialSeconds += Watch.seconds();
  return Ending::Finished;
}

} // namespace optsched

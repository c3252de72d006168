//===- TrialEvaluator.cpp - Trials, side by side and cached ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Trial/TrialEvaluator.h"
#include "Trial/Trial.h"
#include "optsched/Support/Archive.h"
#include "optsched/Support/Cores.h"

#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace optsched {

/// Empty where results cannot be kept, or nothing would read them.
std::string TrialEvaluator::keyOf(const Schedule &Edits) {
  if (!FunctionKey && (Results.hasCache() || Results.hasUnpacked() || isCopy()))
    FunctionKey = functionKey(*Code.Context.MF);
  if (!FunctionKey)
    return "";
  return Cache::keyFor(
      "trial", serialize(*FunctionKey, Code.Target->metricsKey(), Edits));
}

std::optional<CodeMetrics> TrialEvaluator::recall(const std::string &Key) {
  const ResultStore::Entry Stored =
      Key.empty() ? ResultStore::Entry() : Results.load(Key);
  std::optional<CodeMetrics> Metrics = deserialize<CodeMetrics>(Stored.Payload);
  if (!Metrics || Metrics->Blocks.size() != Code.Model.Blocks.size())
    return std::nullopt;
  ++(Stored.Cached ? Counts.Cached : Counts.Run);
  return Metrics;
}

/// This process will wait, so one trial more can have its core.
bool TrialEvaluator::hasRoom() const {
  if (const unsigned Named = Shared.options().Threads)
    return Queue.size() < Named;
  return Queue.empty() || (Queue.size() < usableCores() && spareCores() >= 0);
}

Result<Fork> TrialEvaluator::start(const Schedule &Edits) {
  while (!hasRoom())
    finishOldest();
  while (true) {
    Result<Fork> Started = startTrial(Code, Edits);
    // At a limit on processes or memory, fewer at a time may still fit.
    if (Started || (Queue.empty() && !Scouts.Dismiss()))
      return Started;
    if (!Queue.empty())
      finishOldest();
  }
}

void TrialEvaluator::finishOldest() {
  Running &Oldest = Queue.front();
  if (Result<CodeMetrics> Metrics = readTrial(awaitReport(
          std::move(Oldest.Process), Shared.options().TrialTimeoutMs,
          [&] { return startTrial(Code, *Oldest.Edits); }))) {
    if (!Oldest.Key.empty())
      Results.store(Oldest.Key, serialize(*Metrics));
    *Oldest.Metrics = std::move(*Metrics);
  } else {
    ++Counts.Failed;
    if (Metrics.message() != MetLlvmError)
      Shared.warn(Session::Search,
                  concat("a trial allocation of ", Code.Model.Name, " ",
                         Metrics.message(), ", and was left out"));
  }
  Queue.pop_front();
}

std::vector<std::optional<CodeMetrics>>
TrialEvaluator::evaluate(std::span<const Schedule> Schedules) {
  const TimeTraceScope Scope("OptSched trials");
  const Stopwatch Watch;
  std::vector<std::optional<CodeMetrics>> Measured(Schedules.size());
  for (size_t I = 0; I < Schedules.size(); ++I) {
    std::string Key = keyOf(Schedules[I]);
    Measured[I] = recall(Key);
    if (Measured[I])
      continue;
    if (Result<Fork> Started = start(Schedules[I])) {
      ++Counts.Run;
      Queue.push_back(
          {std::move(*Started), &Schedules[I], &Measured[I], std::move(Key)});
    } else {
      ++Counts.Failed;
      Shared.warn(Session::Search,
                  Started.message() +
                      "; without a trial, a function keeps LLVM's code");
    }
  }
  while (!Queue.empty())
    finishOldest();
  for (const auto [Candidate, Metrics] : zip(Schedules, Measured))
    if (Metrics)
      Shared.debug(PipelineStage::Judge, Code.Model.Name, *Metrics, ", for ",
                   Candidate);
  if (any_of(Measured,
             [](const auto &M) { return M && M->Allocator.WasMissing; }))
    Shared.warn(Session::Allocator,
                "the register allocator did not report its spills, so trials "
                "weigh them by their own count");
  Results.TrialSeconds += Watch.seconds();
  return Measured;
}

} // namespace optsched

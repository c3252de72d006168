//===- Log.cpp - The original OptSched's log lines ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Legacy/Legacy.h"

#include <nlohmann/json.hpp>

namespace optsched {

using EventFields = std::vector<std::pair<std::string, nlohmann::json>>;

namespace {
class LogWriter {
public:
  LogWriter(const ReportOptions &Wanted, int64_t Milliseconds)
      : Milliseconds(Milliseconds), WantsInfo(Wanted.LogsInfo),
        WantsEvents(Wanted.LogsEvents) {}

  /// Scripts split the log here, so it stands in every kind of log.
  void banner() { line("********** Opt Scheduling **********"); }

  void info(const auto &...Parts) {
    if (WantsInfo)
      line(concat(Parts...));
  }

  void event(const char *Id, const EventFields &Fields) {
    if (!WantsEvents)
      return;
    Text += concat(R"(EVENT: {"event_id": ")", Id, "\"");
    for (const auto &[Name, Item] : Fields)
      Text += concat(
          ", \"", Name, "\": ",
          Item.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
    Text += concat(", \"time\": ", Milliseconds, "}\n");
  }

  std::string Text;

private:
  void line(const std::string &Message) {
    Text += concat("INFO: ", Message, " (Time = ", Milliseconds, " ms)\n");
  }

  int64_t Milliseconds;
  bool WantsInfo;
  bool WantsEvents;
};
} // namespace

/// The original's events credit only their own stages. Scripts stop at an event
/// that they do not know, so the other stages have none.
static void logStage(LogWriter &Log, const StageRecord &Own,
                     const PassRecord &Record) {
  const uint64_t Cost = Own.After - Record.Bound;
  Log.info("Stage ", Own.name(), " lowered the cost by ", Own.gain(), " to ",
           Cost);
  if (Own.By == Method::Ants)
    Log.event("ACOSchedComplete", {{"cost", Cost},
                                   {"iterations", Own.Iterations.size()},
                                   {"improvement", Own.gain()}});
  if (Own.By != Method::Exact)
    return;
  Log.event("Enumerating", {{"target_length", Record.Cycles}});
  Log.event("NodeExamineCount", {{"num_nodes", Record.Spent.Examined}});
  if (Record.Optimal)
    Log.info("DAG solved optimally with length=", Record.Cycles,
             ", spill cost = ", Record.SpillCost, ", tot cost = ", Cost,
             ", cost imp=", Own.gain(), ".");
  Log.event(Record.Optimal ? "DagSolvedOptimally" : "DagTimedOut",
            {{"solution_time", 0},
             {"length", Record.Cycles},
             {"spill_cost", Record.SpillCost},
             {"total_cost", Cost},
             {"cost_improvement", Own.gain()}});
}

/// Logged costs are relative to the lower bound. Only the last pass has a fate.
static void logPass(LogWriter &Log, const std::string &Name, const Region &R,
                    const SearchPass &P, const PassRecord &Record,
                    const OrderFate *Fate) {
  uint32_t MaxLatency = 0;
  for (const Edge &E : R.Preds.Items)
    MaxLatency = std::max(MaxLatency, P.Goal.latency(E.Latency));
  // The original counts an entry and an exit node.
  const uint32_t Size = R.instructionCount() + 2;
  const uint64_t ListCost = Record.Costs[1] - Record.Bound;
  const uint64_t Cost = Record.Cost - Record.Bound;

  Log.banner();
  Log.info("Processing DAG ", Name, " with ", Size, " insts and max latency ",
           MaxLatency, ".");
  Log.event("ProcessDag", {{"name", Name},
                           {"num_instructions", Size},
                           {"max_latency", MaxLatency}});
  Log.info("Lower bound of cost before scheduling: ", Record.Bound);
  Log.event("CostLowerBound", {{"cost", Record.Bound}, {"elapsed", 0}});
  Log.info("The list schedule is of length ", Record.ListCycles,
           " and spill cost ", Record.ListSpillCost, ". Tot cost = ", ListCost);
  Log.event("HeuristicResult", {{"length", Record.ListCycles},
                                {"spill_cost", Record.ListSpillCost},
                                {"cost", ListCost},
                                {"elapsed", 0}});
  std::map<std::string, uint64_t> Gains;
  for (const StageRecord &Own : Record.Stages) {
    logStage(Log, Own, Record);
    Gains[Own.name()] += Own.gain();
  }
  if (!Record.Spent.Examined && ListCost == 0) {
    Log.event("HeuristicScheduleOptimal",
              {{"length", Record.Cycles}, {"cost", Cost}});
  }
  Log.info("Best schedule for DAG ", Name, " has cost ", Cost, " and length ",
           Record.Cycles, ". The schedule is ",
           Record.Optimal ? "optimal" : "not optimal");
  EventFields Best{{"name", Name},
                   {"cost", Cost},
                   {"length", Record.Cycles},
                   {"optimal", Record.Optimal},
                   {"gains", Gains}};
  if (Fate) {
    Log.info("The order of DAG ", Name, " was ",
             Fate->IsApplied ? "applied" : "discarded: ", Fate->Why);
    Best.insert(Best.end(), {{"applied", Fate->IsApplied},
                             {"outcome", Fate->Ending},
                             {"reason", Fate->Why}});
  }
  Log.event("BestResult", Best);
  Log.info("Schedule verified successfully");
  Log.event("ScheduleVerifiedSuccessfully", {});
}

/// 1 for pressure, 2 for cycles, 3 with reduced latencies, 4 for timing only.
static int passNumber(const SearchPass &P) {
  if (P.Goal.CycleWeight == 0)
    return 1;
  if (P.Stages.empty() && P.Lists.empty() && P.Exact.Keys.empty())
    return 4;
  return P.Goal.LatencyThreshold == UINT8_MAX ? 2 : 3;
}

std::string formatSearchLog(const Options &Opts, const std::string &RegionName,
                            const Job &J, const Solution &S,
                            const OrderFate &Fate, int64_t Milliseconds) {
  if (!Opts.Reports.LogsInfo && !Opts.Reports.LogsEvents)
    return "";
  LogWriter Log(Opts.Reports, Milliseconds);
  for (size_t I = 0; I < J.Passes.size(); ++I) {
    logPass(Log, RegionName, J.Graph, J.Passes[I], S.Passes[I],
            I + 1 == J.Passes.size() ? &Fate : nullptr);
    if (J.Passes.size() == 1 && Opts.Search.PressureFirst != true)
      continue;
    const int Number = passNumber(J.Passes[I]);
    Log.info("End of ", Number == 1 ? "first" : "second", " pass through");
    Log.event("PassFinished", {{"num", Number}});
  }
  return Log.Text;
}

std::string formatSpillReport(std::string_view Function,
                              const CodeMetrics &Code) {
  const AllocatorReport &A = Code.Allocator;
  const std::string Rule(37, '*');
  const auto Cost = static_cast<int64_t>(Code.weightedSpills());
  // Stock LLVM does not count what its clean-up removes, so both lines agree.
  std::string Text = concat(
      Rule, "\nFunction: ", Function,
      "\nGREEDY RA: Number of spilled live ranges: ", A.SpilledRanges,
      "\nStores: ", A.Stores, " Reloads: ", A.Reloads,
      " Spill Count: ", A.Stores + A.Reloads,
      "\nStores without cleanup: ", A.Stores,
      " Reloads without cleanup: ", A.Reloads,
      " Spill Count without cleanup: ", A.Stores + A.Reloads,
      "\nStore Cost: ", static_cast<int64_t>(A.StoreCost),
      " Load Cost: ", static_cast<int64_t>(A.ReloadCost), " Spill Cost: ", Cost,
      "\n SC in Function ", Function, " ", Cost, "\n", Rule, "\n");
  if (Code.IsOccupancyKnown)
    Text += concat("Final occupancy for function ", Function, ":",
                   Code.Occupancy, "\n");
  return Text;
}

} // namespace optsched

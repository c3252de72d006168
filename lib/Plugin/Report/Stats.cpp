//===- Stats.cpp - The lines of STATS_FILE --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// docs/formats.md describes the fields. Add to them, but never change one.
//
//===----------------------------------------------------------------------===//

#include "Report/Reports.h"
#include "optsched/Cost/Forecast.h"
#include "optsched/Support/Version.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/JSON.h"
#include "llvm/Target/TargetMachine.h"

#include <filesystem>

using namespace llvm;

namespace optsched {

constexpr size_t MaxCurvePoints = 120;

static std::string text(StringRef Bytes) {
  return json::isUTF8(Bytes) ? Bytes.str() : json::fixUTF8(Bytes);
}

/// Each point is the peak of an equal stretch of the order.
static json::Array pressureCurve(ArrayRef<PerBank> Profile, size_t BankId) {
  std::vector<uint32_t> Points(std::min(Profile.size(), MaxCurvePoints));
  for (const auto [I, Live] : enumerate(Profile)) {
    uint32_t &Point = Points[I * Points.size() / Profile.size()];
    Point = std::max(Point, Live[BankId]);
  }
  return json::Array(Points);
}

static void writePressure(json::OStream &Out, const FunctionReport &Function,
                          const RegionSearch &Shown) {
  const RegionModel &R = Function.Model.Regions[Shown.Where];
  const Objective Plain = plainObjective(Function.Model);
  const Order Stock = R.Code.incumbent();
  const Verdict &Chosen = Function.Decided.Chosen;
  const Reorder *Applied = Chosen.Winner.find(Shown.Where);
  const Order &Proposed = Applied ? Applied->Sequence : Shown.Proposed;
  const RegionModel &New = Applied         ? Applied->modelIn(R)
                           : Shown.Relinks ? *R.Unchained
                                           : R;
  const size_t Tightest = std::max<size_t>({0, 1, 2}, [&](size_t A, size_t B) {
    return R.Peak[A] * uint64_t{Shown.Around.Budget[B] + 1} <
           R.Peak[B] * uint64_t{Shown.Around.Budget[A] + 1};
  });
  Out.attribute("bank", R.Code.Banks[Tightest].Name);
  Out.attribute("limit", Shown.Around.limitOf(R.Code, Tightest));
  for (const auto &[Name, Code, Sequence] :
       {std::tuple("pressure_before", &R.Code, &Stock),
        {"pressure_after", &New.Code, Proposed.empty() ? &Stock : &Proposed}})
    Out.attribute(Name, pressureCurve(pressureProfile(*Code, *Sequence, Plain),
                                      Tightest));
  // The allocator evicts values that only pass through before it spills in the
  // block.
  Objective Evicting = Plain;
  for (const auto [I, Registers] : enumerate(R.Code.Banks))
    Evicting.Limits[I] += Registers.LiveThrough;

  for (const auto &[When, Sequence, Real] :
       {std::tuple("before", &Stock, &Chosen.Before),
        std::tuple("after", Applied ? &Applied->Sequence : &Stock,
                   &Chosen.After)}) {
    const RegionModel &Form = Sequence == &Stock ? R : New;
    const Measures Model = measure(Form.Code, *Sequence, Plain);
    Out.attribute(concat("cycles_", When), Model.cycles());
    Out.attribute(concat("peak_excess_", When), Model.BankPeaks);
    Out.attribute(concat("own_excess_", When),
                  measurePressure(Form.Code, *Sequence, Evicting).BankPeaks);
    if (!traitsOf(Function.Model.Core).HasOccupancy)
      Out.attribute(concat("model_spills_", When),
                    expectedSpills(Function.Model, Form, *Sequence));
    if (*Real)
      Out.attribute(concat("block_spills_", When),
                    (*Real)->Blocks[R.Block].Spills);
  }
}

static void writeRegion(json::OStream &Out, const FunctionReport &Function,
                        RegionId Id) {
  const RegionModel &R = Function.Model.Regions[Id];
  Out.attribute("region", Id);
  Out.attribute("block", R.Block);
  Out.attribute("size", R.Code.size());
  Out.attribute("frequency", Function.Model.Blocks[R.Block].Frequency);
  if (const Reorder *Applied = Function.Decided.Chosen.Winner.find(Id)) {
    Out.attribute("guided", Applied->GuidedBanks != 0);
    Out.attribute("aligned_frame", Applied->AlignsFrame);
    Out.attribute("reassociated", Applied->relinkedCount());
    Out.attribute("exact_memory", R.Limits.Memory.has_value());
  }
  const RegionSearch *Shown = Function.shownSearch(Id);
  if (!Shown)
    return;
  const Job &Task = Shown->Task;
  const PassRecord &Last = Shown->Solved.Found.Passes.back();
  Out.attribute("device", Shown->Solved.Device);
  Out.attribute("cached", Shown->Solved.Cached);
  Out.attribute("recipe", Shown->RecipeNumber);
  Out.attribute("cost_before",
                costOf(Task.Graph, Task.Graph.incumbent(), Task.goal()));
  Out.attribute("cost_after", Last.Cost);
  Out.attribute("bound", Last.Bound);
  Out.attribute("optimal", Last.Optimal);
  Out.attribute("convergence", json::Array(Last.Costs));
  WorkCounts Spent;
  for (const RegionSearch &S : Function.searchesOf(Id))
    Spent += S.Solved.Found.work();
  Out.attribute("placements", Spent.Placements);
  Out.attribute("moves", Spent.Moves);
  Out.attribute("examined", Spent.Examined);
  writePressure(Out, Function, *Shown);
}

static void writeFunction(json::OStream &Out, const FunctionReport &Function) {
  const Verdict &Chosen = Function.Decided.Chosen;
  Out.attribute("target", Function.MF.getTarget().getTargetTriple().str());
  Out.attribute("cpu", text(Function.MF.getSubtarget().getCPU()));
  std::error_code Ignored;
  Out.attribute("directory",
                text(std::filesystem::current_path(Ignored).string()));
  if (const std::optional<EffortLevel> Level = Function.Decided.Level)
    Out.attribute("effort", rowOf(*Level).Name);
  if (Chosen.DecidedBy != Judge::None)
    Out.attribute("decided_by", JudgeNames[static_cast<int>(Chosen.DecidedBy)]);
  if (const TunedEntry *Entry = Function.Decided.Tuned.Entry) {
    const auto &[Processor, Time, Low, High] = Entry->Result;
    Out.attribute("time",
                  json::Array{Time / Measured::Unit, Low / Measured::Unit,
                              High / Measured::Unit});
    Out.attribute("processor", text(Processor));
  }
  if (!Function.Decided.Tuned.Staleness.empty())
    Out.attribute("stale", text(Function.Decided.Tuned.Staleness));
  for (const auto [Kind, Name] : enumerate(RewriteNames))
    Out.attribute(Name, Chosen.Winner.count(static_cast<Purpose>(Kind)));
  Out.attribute("trials", Function.Trials.Run);
  Out.attribute("cached_trials", Function.Trials.Cached);
  Out.attribute("failed_trials", Function.Trials.Failed);
  for (const auto &[When, Real] : {std::pair("before", &Chosen.Before),
                                   std::pair("after", &Chosen.After)}) {
    if (!*Real)
      continue;
    Out.attribute(concat("spills_", When), (*Real)->Spills);
    Out.attribute(concat("weighted_spills_", When), (*Real)->weightedSpills());
    Out.attribute(concat("cycles_", When), (*Real)->Cycles);
    if ((*Real)->IsOccupancyKnown)
      Out.attribute(concat("occupancy_", When), (*Real)->Occupancy);
  }
  if (Chosen.After)
    Out.attributeArray("cores_after", [&] {
      for (const CycleTerms &Core : Chosen.After->Cores)
        Out.value(
            json::Array{Core.Modelled, Core.Crowded, Core.Slots, Core.Splits});
    });
  Out.attributeArray("candidates", [&] {
    for (const CodeMetrics &Code : Chosen.Tried)
      Out.value(json::Array{Code.Spills, Code.weightedSpills(), Code.Cycles,
                            Code.IsOccupancyKnown ? Code.Occupancy : 0,
                            Code.Registers[0]});
  });
  if (Chosen.Refused)
    Out.attributeObject("refused", [&] {
      const auto &[Code, Why] = *Chosen.Refused;
      Out.attribute("spills", Code.Spills);
      Out.attribute("weighted_spills", Code.weightedSpills());
      Out.attribute("cycles", Code.Cycles);
      if (Code.IsOccupancyKnown)
        Out.attribute("occupancy", Code.Occupancy);
      Out.attribute("rule", StringRef(Why.Rule));
      Out.attribute("reason", StringRef(Why.Reason));
      if (!Why.Setting.empty())
        Out.attribute("setting", Why.Setting);
    });
  Out.attribute("scouted", Function.Results.hasUnpacked());
  Out.attribute("seconds", Function.Seconds);
  Out.attribute("search_seconds", Function.Results.SearchSeconds);
  Out.attribute("trial_seconds", Function.Results.TrialSeconds);
}

std::string formatStats(const FunctionReport &Function) {
  std::string Lines;
  raw_string_ostream Stream(Lines);
  const auto Record = [&](StringRef Type, Outcome Ending, auto WriteFields) {
    json::OStream Out(Stream);
    Out.object([&] {
      Out.attribute("version", StatsVersion);
      Out.attribute("type", Type);
      Out.attribute(
          "module",
          text(Function.MF.getFunction().getParent()->getSourceFileName()));
      Out.attribute("function", text(Function.MF.getName()));
      Out.attribute("outcome", StringRef(describe(Ending).Name));
      WriteFields(Out);
    });
    Stream << "\n";
  };
  for (RegionId Id = 0; Id < Function.Code.size(); ++Id)
    Record("region", *Function.Decided.Regions.outcomeOf(Id),
           [&](json::OStream &Out) { writeRegion(Out, Function, Id); });
  Record("function", Function.Ending,
         [&](json::OStream &Out) { writeFunction(Out, Function); });
  return Lines;
}

} // namespace optsched

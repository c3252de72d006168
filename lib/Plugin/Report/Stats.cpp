//===- Stats.cpp - The lines of STATS_FILE --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// docs/formats.md describes the fields. Add to them, but never change one.
//
//===----------------------------------------------------------------------===//

#include "Host/FunctionNote.h"
#include "Host/Host.h"
#include "Report/JsonText.h"
#include "Report/Reports.h"
#include "optsched/Cost/Forecast.h"
#include "optsched/Support/Version.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/JSON.h"
#include "llvm/Target/TargetMachine.h"

#include <filesystem>

using namespace llvm;

namespace optsched {

static json::Array pressureCurve(ArrayRef<PerBank> Profile, size_t BankId) {
  return peaksOf(map_to_vector(
      Profile, [&](const PerBank &Live) { return Live[BankId]; }));
}

/// flang gives every module the same name.
static std::string sourceFileOf(const Module &M) {
  constexpr StringLiteral Nameless = "FIRModule";
  if (M.getSourceFileName() != Nameless)
    return M.getSourceFileName();
  if (M.getModuleIdentifier() != Nameless)
    return M.getModuleIdentifier();
  static const std::string Given = lastArgument();
  return Given;
}

static void writeCurves(json::OStream &Out, const FunctionReport &Function,
                        const RegionSearch &Shown) {
  const RegionModel &R = Function.Model.Regions[Shown.Where];
  const Order Stock = R.Code.incumbent();
  const Reorder *Applied = Function.Decided.Chosen.Winner.find(Shown.Where);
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
    Out.attribute(Name,
                  pressureCurve(pressureProfile(*Code, *Sequence,
                                                plainObjective(Function.Model)),
                                Tightest));
}

using Figures = std::vector<std::pair<const char *, json::Value>>;

/// The model's view of one order. Its time needs the region's graph.
static Figures figuresOf(const FunctionModel &F, const RegionModel &R,
                         const Order &Sequence) {
  const Objective Plain = plainObjective(F);
  const bool HasGraph = !R.Opcodes.empty();
  const Measures Model =
      (HasGraph ? measure : measurePressure)(R.Code, Sequence, Plain);
  // The allocator evicts values that only pass through before it spills in the
  // block.
  Objective Evicting = Plain;
  json::Object Peaks;
  for (const auto [I, Registers] : enumerate(R.Code.Banks)) {
    Evicting.Limits[I] += Registers.LiveThrough;
    Peaks[Registers.Name] = Model.Peak[I];
  }
  Figures Found{
      {"peaks_", std::move(Peaks)},
      {"peak_excess_", Model.BankPeaks},
      {"own_excess_", measurePressure(R.Code, Sequence, Evicting).BankPeaks}};
  if (HasGraph)
    Found.emplace_back("cycles_", Model.cycles());
  if (HasGraph && !traitsOf(F.Core).HasOccupancy)
    Found.emplace_back("model_spills_", expectedSpills(F, R, Sequence));
  return Found;
}

static void writeFigures(json::OStream &Out, const FunctionReport &Function,
                         RegionId Id) {
  const RegionModel &R = Function.Model.Regions[Id];
  const Verdict &Chosen = Function.Decided.Chosen;
  const auto Write = [&](const char *When, const Figures &Found,
                         const Baseline &Real) {
    for (const auto &[Name, Figure] : Found)
      Out.attribute(concat(Name, When), Figure);
    if (Real)
      Out.attribute(concat("block_spills_", When),
                    Real->Blocks[R.Block].Spills);
  };
  const Figures Stock = figuresOf(Function.Model, R, R.Code.incumbent());
  Write("before", Stock, Chosen.Before);
  const Reorder *Applied = Chosen.Winner.find(Id);
  Write("after",
        Applied
            ? figuresOf(Function.Model, Applied->modelIn(R), Applied->Sequence)
            : Stock,
        Chosen.After);
}

static void writeStage(json::OStream &Out, const StageRecord &Own) {
  Out.attribute("stage", Own.name());
  Out.attribute("cost", Own.After);
  Out.attribute("gain", Own.gain());
  if (Own.Iterations.empty())
    return;
  const auto Write = [&](const char *Name, int64_t IterationRecord::*Cost) {
    Out.attributeArray(Name, [&] {
      for (const IterationRecord &Iteration : Own.Iterations)
        Out.value(Iteration.*Cost);
    });
  };
  Write("best", &IterationRecord::Best);
  if (Own.By != Method::LocalSearch)
    Write("mean", &IterationRecord::Mean);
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
  writeFigures(Out, Function, Id);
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
  Out.attributeArray("stages", [&] {
    const std::vector<PassRecord> &Passes = Shown->Solved.Found.Passes;
    for (size_t Number = 0; Number < Passes.size(); ++Number)
      for (const StageRecord &Own : Passes[Number].Stages)
        Out.object([&] {
          Out.attribute("pass", Number + 1);
          writeStage(Out, Own);
        });
  });
  WorkCounts Spent;
  for (const RegionSearch &S : Function.searchesOf(Id))
    Spent += S.Solved.Found.work();
  Out.attribute("placements", Spent.Placements);
  Out.attribute("moves", Spent.Moves);
  Out.attribute("examined", Spent.Examined);
  writeCurves(Out, Function, *Shown);
}

/// Started when the plugin is loaded.
static const Stopwatch SinceLoading;

/// The time since the last call, so that a compile's records add up to its own.
static double takeCompilerSeconds() {
  static std::atomic<double> Taken = 0;
  const double Now = SinceLoading.seconds();
  return std::max(Now - Taken.exchange(Now), 0.0);
}

/// What the report needs to tell a function's share of a program's time.
static void writeCalls(json::OStream &Out, const FunctionReport &Function) {
  if (Function.Model.Blocks.empty())
    return;
  std::map<StringRef, double> Callees;
  double Executed = 0;
  for (const MachineBasicBlock &Block : Function.MF) {
    const double Frequency = Function.Model.Blocks[Block.getNumber()].Frequency;
    for (const MachineInstr &MI : Block) {
      Executed += MI.isMetaInstruction() ? 0 : Frequency;
      for (const MachineOperand &Operand : MI.operands())
        if (MI.isCall() && Operand.isGlobal())
          Callees[Operand.getGlobal()->getName()] += Frequency;
    }
  }
  Out.attribute("executed", Executed);
  Out.attributeObject("callees", [&] {
    for (const auto &[Name, Frequency] : Callees)
      Out.attribute(jsonText(Name), Frequency);
  });
  if (const auto Count = Function.MF.getFunction().getEntryCount())
    Out.attribute("entry_count", Count->getCount());
}

static void writeFunction(json::OStream &Out, const FunctionReport &Function,
                          const ReportOptions &Wanted) {
  const Verdict &Chosen = Function.Decided.Chosen;
  Out.attribute("target", Function.MF.getTarget().getTargetTriple().str());
  Out.attribute("cpu", jsonText(Function.MF.getSubtarget().getCPU()));
  std::error_code Ignored;
  Out.attribute("directory",
                jsonText(std::filesystem::current_path(Ignored).string()));
  if (!Wanted.Benchmark.empty())
    Out.attribute("benchmark", jsonText(Wanted.Benchmark));
  Out.attributeObject("limits", [&] {
    for (const Bank &Registers : Function.Model.Banks)
      Out.attribute(Registers.Name, Registers.Limit);
  });
  if (const std::optional<EffortLevel> Level = Function.Decided.Level)
    Out.attribute("effort", rowOf(*Level).Name);
  if (Chosen.DecidedBy != Judge::None)
    Out.attribute("decided_by", JudgeNames[static_cast<int>(Chosen.DecidedBy)]);
  if (const TunedEntry *Entry = Function.Decided.Tuned.Entry) {
    const auto &[Processor, Time, Low, High] = Entry->Result;
    Out.attribute("time",
                  json::Array{Time / Measured::Unit, Low / Measured::Unit,
                              High / Measured::Unit});
    Out.attribute("processor", jsonText(Processor));
    Out.attribute("entry", Entry->identity());
  }
  if (!Function.Decided.Tuned.Unused.empty())
    Out.attributeObject("unused_entries", [&] {
      for (const auto &[Entry, Why] : Function.Decided.Tuned.Unused)
        Out.attribute(Entry->identity(), jsonText(Why));
    });
  if (!Function.Decided.Tuned.Staleness.empty())
    Out.attribute("stale", jsonText(Function.Decided.Tuned.Staleness));
  Out.attribute("reordered", Chosen.Winner.Reorders.size());
  for (const auto [Kind, Name] : enumerate(RewriteNames))
    Out.attribute(Name, Chosen.Winner.count(static_cast<Purpose>(Kind)));
  if (!Function.Form.Tried.empty()) {
    Out.attribute("form", shownForm(Function.Form.Name));
    Out.attributeObject("form_cycles", [&] {
      for (const FormReport &Form : Function.Form.Tried)
        if (Form.After && Form.Refusal.empty())
          Out.attribute(shownForm(Form.Name), Form.After->Cycles);
    });
  }
  Out.attribute("trials", Function.Trials.Run);
  Out.attribute("cached_trials", Function.Trials.Cached);
  Out.attribute("failed_trials", Function.Trials.Failed);
  for (const auto &[When, Real] : {std::pair("before", &Function.stock()),
                                   std::pair("orders", &Chosen.OrdersAlone),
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
  writeCalls(Out, Function);
  if (const auto Explained =
          readNote<std::string>(Function.MF.getFunction(), ExplanationKind)) {
    Out.attributeBegin("explanation");
    Out.rawValue(*Explained);
    Out.attributeEnd();
  }
  Out.attribute("scouted",
                Function.Results.hasUnpacked() && Function.Form.Tried.empty());
  Out.attribute("seconds", Function.Seconds);
  Out.attribute("measuring_seconds", Function.Decided.MeasuringSeconds);
  Out.attribute("compiler_seconds", takeCompilerSeconds());
  Out.attribute("search_seconds", Function.Results.SearchSeconds);
  Out.attribute("trial_seconds", Function.Results.TrialSeconds);
}

void recordStats(const FunctionReport &Function, Session &Shared) {
  const ReportOptions &Wanted = Shared.options().Reports;
  if (Wanted.StatsFile.empty())
    return;
  std::string Lines;
  raw_string_ostream Stream(Lines);
  const auto Record = [&](StringRef Type, Outcome Ending, auto WriteFields) {
    json::OStream Out(Stream);
    Out.object([&] {
      Out.attribute("version", StatsVersion);
      Out.attribute("type", Type);
      Out.attribute("module", jsonText(sourceFileOf(
                                  *Function.MF.getFunction().getParent())));
      Out.attribute("function", jsonText(Function.MF.getName()));
      Out.attribute("outcome", StringRef(describe(Ending).Name));
      WriteFields(Out);
    });
    Stream << "\n";
  };
  for (RegionId Id = 0; Id < Function.Code.size(); ++Id)
    Record("region", *Function.Decided.Regions.outcomeOf(Id),
           [&](json::OStream &Out) { writeRegion(Out, Function, Id); });
  Record("function", Function.Ending,
         [&](json::OStream &Out) { writeFunction(Out, Function, Wanted); });
  if (const Status Written = appendStats(Wanted.StatsFile, Lines); !Written)
    Shared.warn(Session::Reports, Written.message());
}

} // namespace optsched

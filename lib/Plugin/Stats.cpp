//===- Stats.cpp - The lines of STATS_FILE --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// docs/formats.md describes the fields. Add to them, but never change one.
//
//===----------------------------------------------------------------------===//

#include "optsched/Plugin/Reports.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/JSON.h"
#include "llvm/Target/TargetMachine.h"

#include <filesystem>

using namespace llvm;

namespace optsched {

constexpr int StatsVersion = 1;
constexpr size_t MaxCurvePoints = 120;

static std::string text(StringRef Bytes) {
  return json::isUTF8(Bytes) ? Bytes.str() : json::fixUTF8(Bytes);
}

static void writeCommon(json::OStream &Out, const FunctionWork &Work,
                        StringRef Type, Outcome Ending) {
  Out.attribute("version", StatsVersion);
  Out.attribute("type", Type);
  Out.attribute("module",
                text(Work.MF.getFunction().getParent()->getSourceFileName()));
  Out.attribute("function", text(Work.MF.getName()));
  Out.attribute("outcome", StringRef(describe(Ending).Name));
}

/// Each point is the peak of an equal stretch of the order.
static json::Array pressureCurve(const FunctionWork &Work,
                                 const RegionWork &Part, uint8_t Number,
                                 size_t BankId) {
  const std::vector<PerBank> Profile =
      pressureProfile(Part.Code, Part.Orders[Number], plainObjective(Work));
  std::vector<uint32_t> Points(std::min(Profile.size(), MaxCurvePoints));
  for (const auto [I, Live] : enumerate(Profile)) {
    uint32_t &Point = Points[I * Points.size() / Profile.size()];
    Point = std::max(Point, Live[BankId]);
  }
  return json::Array(Points);
}

static void writePressure(json::OStream &Out, const FunctionWork &Work,
                          const RegionWork &Part, const Attempt &Shown) {
  const size_t Tightest = std::max<size_t>({0, 1, 2}, [&](size_t A, size_t B) {
    return Part.Peak[A] * uint64_t{Shown.Around.Budget[B] + 1} <
           Part.Peak[B] * uint64_t{Shown.Around.Budget[A] + 1};
  });
  Out.attribute("bank", Part.Code.Banks[Tightest].Name);
  Out.attribute("limit", Work.Occupancy ? Shown.Around.Budget[Tightest]
                                        : Part.Code.Banks[Tightest].Limit);
  Out.attribute("pressure_before", pressureCurve(Work, Part, 0, Tightest));
  Out.attribute("pressure_after",
                pressureCurve(Work, Part, Shown.OrderNumber, Tightest));
  // The allocator evicts values that only pass through before it spills in the
  // block.
  Objective Evicting = plainObjective(Work);
  for (const auto [I, Registers] : enumerate(Part.Code.Banks))
    Evicting.Limits[I] += Registers.LiveThrough;

  const unsigned Block = Part.Site.Block->getNumber();
  for (const auto &[When, Number, Real] :
       {std::tuple("before", uint8_t{0}, &Work.Before),
        std::tuple("after", Part.Chosen, &Work.After)}) {
    const Measures Model =
        measure(Part.Code, Part.Orders[Number], plainObjective(Work));
    Out.attribute(concat("cycles_", When), Model.cycles());
    Out.attribute(concat("peak_excess_", When), Model.BankPeaks);
    Out.attribute(
        concat("own_excess_", When),
        measurePressure(Part.Code, Part.Orders[Number], Evicting).BankPeaks);
    if (*Real)
      Out.attribute(concat("block_spills_", When),
                    (*Real)->Blocks[Block].Spills);
  }
}

static void writeSearch(json::OStream &Out, const RegionWork &Part,
                        const Attempt &Shown) {
  const Job &Task = Shown.Task;
  const PassRecord &Last = Shown.Solved.Found.Passes.back();
  Out.attribute("device", Shown.Solved.Device);
  Out.attribute("cached", Shown.Solved.Cached);
  Out.attribute("recipe", Shown.RecipeNumber);
  Out.attribute("cost_before",
                costOf(Task.Graph, Task.Graph.incumbent(), Task.goal()));
  Out.attribute("cost_after", Last.Cost);
  Out.attribute("bound", Last.Bound);
  Out.attribute("optimal", Last.Optimal);
  Out.attribute("convergence", json::Array(Last.Costs));
  Effort Spent;
  for (const Attempt &A : Part.Attempts)
    Spent += A.Solved.Found.effort();
  Out.attribute("placements", Spent.Placements);
  Out.attribute("moves", Spent.Moves);
  Out.attribute("examined", Spent.Examined);
}

static void writeFunction(json::OStream &Out, const FunctionWork &Work,
                          double Seconds) {
  Out.attribute("target", Work.MF.getTarget().getTargetTriple().str());
  Out.attribute("cpu", text(Work.MF.getSubtarget().getCPU()));
  std::error_code Ignored;
  Out.attribute("directory",
                text(std::filesystem::current_path(Ignored).string()));
  if (Work.Level)
    Out.attribute("effort", effortName(*Work.Level));
  if (!Work.DecidedBy.empty())
    Out.attribute("decided_by", Work.DecidedBy);
  Out.attribute("trials", Work.Trials);
  Out.attribute("cached_trials", Work.CachedTrials);
  Out.attribute("failed_trials", Work.FailedTrials);
  for (const auto &[When, Real] :
       {std::pair("before", &Work.Before), std::pair("after", &Work.After)}) {
    if (!*Real)
      continue;
    Out.attribute(concat("spills_", When), (*Real)->Spills);
    Out.attribute(concat("weighted_spills_", When), (*Real)->weightedSpills());
    Out.attribute(concat("cycles_", When), (*Real)->Cycles);
    if (Work.Occupancy)
      Out.attribute(concat("occupancy_", When), (*Real)->Occupancy);
  }
  Out.attributeArray("candidates", [&] {
    for (const CodeMetrics &Code : Work.Tried)
      Out.value(json::Array{Code.Spills, Code.weightedSpills(), Code.Cycles,
                            Code.Occupancy, Code.Registers[VgprBank]});
  });
  Out.attribute("scouted", Work.Scouted);
  Out.attribute("seconds", Seconds);
  Out.attribute("search_seconds", Work.SearchSeconds);
  Out.attribute("trial_seconds", Work.TrialSeconds);
}

std::string formatStats(const FunctionWork &Work, Outcome Ending,
                        double Seconds) {
  std::string Lines;
  raw_string_ostream Stream(Lines);
  for (const RegionWork &Part : Work.Regions) {
    json::OStream Out(Stream);
    Out.object([&] {
      writeCommon(Out, Work, "region", Part.Ending.value_or(Ending));
      Out.attribute("region", &Part - Work.Regions.data());
      Out.attribute("block", Part.Site.Block->getNumber());
      Out.attribute("size", Part.Code.size());
      Out.attribute("frequency", Part.Frequency);
      if (const Attempt *Shown = shownAttempt(Part)) {
        writeSearch(Out, Part, *Shown);
        writePressure(Out, Work, Part, *Shown);
      }
    });
    Stream << "\n";
  }
  json::OStream Out(Stream);
  Out.object([&] {
    writeCommon(Out, Work, "function", Ending);
    writeFunction(Out, Work, Seconds);
  });
  Stream << "\n";
  return Lines;
}

} // namespace optsched

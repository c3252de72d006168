//===- Survey.cpp - Where effort would pay --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Plugin/Survey.h"
#include "optsched/Plugin/CycleEstimate.h"
#include "optsched/Plugin/ValueExtraction.h"
#include "optsched/Support/Text.h"

#include "llvm/CodeGen/MachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineBranchProbabilityInfo.h"
#include "llvm/CodeGen/MachineLoopInfo.h"

using namespace llvm;

namespace optsched {

namespace {
struct Thresholds {
  /// A region that runs this share of the function's instructions, and is this
  /// large, is searched for cycles even if it does not spill.
  double HotShare;
  uint32_t HotSize;
  /// Regions at their function's pressure peak are searched from this size.
  uint32_t TightSize;
  /// A trial costs as much as the whole function, so the regions searched must
  /// make up this share of its code.
  double Coverage;
};
} // namespace

static Thresholds thresholdsFor(EffortLevel Level, CoreKind Core) {
  const bool Stalls = Core != CoreKind::OutOfOrder;
  if (Level == EffortLevel::Fast)
    return {0.05, Stalls ? 24U : 64U, 16, 0.2};
  return {Level == EffortLevel::Deep ? 0.01 : 0.002, Stalls ? 8U : 24U, 4, 0};
}

static std::optional<Outcome>
reasonToSkip(const FunctionWork &Work, const RegionWork &Part,
             const std::vector<std::string> &Listed) {
  const auto Size = static_cast<int64_t>(Part.Site.Code.size());
  if (Work.Values.flag(Key::ScheduleSpecificRegions) &&
      !is_contained(Listed, Part.Name))
    return Outcome::NotSelected;
  if (Size > std::min<int64_t>(Work.Values.integer(Key::MaxRegionLength),
                               MaxRegionNodes))
    return Outcome::TooLarge;
  if (mustKeepOrder(Part.Site))
    return Outcome::Pinned;
  return std::nullopt;
}

void surveyRegions(FunctionWork &Work) {
  TargetSchedModel Model;
  Model.init(&Work.MF.getSubtarget());
  Work.Core = Work.Occupancy     ? CoreKind::Amdgpu
              : isInOrder(Model) ? CoreKind::InOrder
                                 : CoreKind::OutOfOrder;
  MachineBranchProbabilityInfo Probabilities;
  const MachineBlockFrequencyInfo Frequencies(
      Work.MF, Probabilities, const_cast<MachineLoopInfo &>(*Work.Context.MLI));
  double Executed = 0;
  for (const MachineBasicBlock &Block : Work.MF)
    Executed += Frequencies.getBlockFreqRelativeToEntryBlock(&Block) *
                static_cast<double>(count_if(Block, [](const MachineInstr &MI) {
                  return !MI.isDebugOrPseudoInstr();
                }));

  const std::vector<std::string> Listed =
      split(Work.Values.text(Key::RegionsToSchedule), ',');
  const Objective Goal = plainObjective(Work);
  for (CodeRegion &Site : findRegions(Work.Context)) {
    RegionWork &Part = Work.Regions.emplace_back();
    Part.Site = std::move(Site);
    Part.Name =
        (Work.MF.getName() + ":" + Twine(Work.Regions.size() - 1)).str();
    Part.Frequency =
        Frequencies.getBlockFreqRelativeToEntryBlock(Part.Site.Block);
    Part.Ending = reasonToSkip(Work, Part, Listed);
    Part.Code = extractValues(Part.Site, Work.Banks);
    Part.Share = Part.Frequency * Part.Code.size() / Executed;
    Part.Orders = {Part.Code.incumbent()};
    Part.Peak = measurePressure(Part.Code, Part.Orders[0], Goal).Peak;
    for (auto [Most, Here] : zip(Work.Peak, Part.Peak))
      Most = std::max(Most, Here);
  }
  if (Work.Occupancy)
    Work.Waves = Work.Occupancy->waves(Work.Peak);
}

unsigned occupancyCap(const FunctionWork &Work) {
  const Settings &Values = Work.Values;
  const Function &F = Work.MF.getFunction();
  const auto &Limits = Work.Shared.config().OccupancyLimits;
  unsigned Cap = Work.Occupancy ? Work.Occupancy->ceiling() : 0;
  if (!Values.flag(Key::LimitOccupancy))
    return Cap;
  if (Values.is(Key::OccupancySource, "VALUE"))
    Cap = std::min<unsigned>(Cap, Values.integer(Key::OccupancyLimit));
  if (const auto It = Limits.find(std::string_view(F.getName()));
      It != Limits.end() && Values.is(Key::OccupancySource, "FILE"))
    Cap = std::min(Cap, It->second);
  if (Values.is(Key::OccupancySource, "HEURISTIC") &&
      (F.getFnAttribute("amdgpu-memory-bound").getValueAsString() == "true" ||
       F.getFnAttribute("amdgpu-wave-limiter").getValueAsString() == "true"))
    Cap = std::min(Cap, 4U);
  return Cap;
}

static PerBank budgetOf(const FunctionWork &Work, unsigned ExtraWaves) {
  PerBank Budget = Work.Peak;
  if (Work.Occupancy)
    Budget = Work.Occupancy->limits(
        std::max(Work.Waves,
                 std::min(Work.Waves + ExtraWaves, occupancyCap(Work))),
        Work.Peak[AgprBank]);
  // Allocation takes more registers than are live: tuples fragment the file,
  // and memory clauses keep operands alive. Half of LLVM's overhead is likely
  // to stay.
  if (Work.Occupancy && Work.Before)
    for (auto [Registers, Used, Live] :
         zip(Budget, Work.Before->Registers, Work.Peak))
      Registers -= std::min(Registers / 4, (Used - std::min(Used, Live)) / 2);
  // Wide tuples make SGPRs spill well short of their limit, so VGPRs must not
  // be bought with the last quarter of them.
  if (Work.Occupancy)
    Budget[SgprBank] =
        std::min(Budget[SgprBank], Work.Banks.banks()[SgprBank].Limit * 3U / 4);
  for (auto [Registers, Info] : zip(Budget, Work.Banks.banks()))
    Registers = std::clamp<uint32_t>(
        Registers, Work.Occupancy ? 0 : Info.FreeLimit, Info.Limit);
  return Budget;
}

Surroundings surroundingsOf(const FunctionWork &Work, const RegionWork &Part,
                            unsigned ExtraWaves) {
  return {Work.Core, budgetOf(Work, ExtraWaves),
          Work.Context.MLI->getLoopDepth(Part.Site.Block), Part.Share >= 0.01};
}

/// Whether the peak is near the budget, and above what the two ends need
/// anyway.
static bool isTight(const FunctionWork &Work, const RegionWork &Part,
                    const PerBank &Budget) {
  const bool AimsHigher = Work.Waves < occupancyCap(Work);
  const uint32_t Nearness = AimsHigher ? 8 : 3;
  const std::vector<PerBank> Profile =
      pressureProfile(Part.Code, Part.Orders[0], plainObjective(Work));
  return any_of(seq<uint32_t>(0, MaxBanks), [&](uint32_t B) {
    const Bank &Registers = Part.Code.Banks[B];
    const uint32_t Peak = Part.Peak[B];
    const bool Costs =
        AimsHigher || Peak > Registers.FreeLimit || Peak + 1 >= Registers.Limit;
    return Costs && Peak + Nearness > Budget[B] &&
           (Peak > std::max(Profile.front()[B], Profile.back()[B]) ||
            Peak > uint32_t{Registers.Limit} + Registers.LiveThrough);
  });
}

static bool isWanted(const FunctionWork &Work, const RegionWork &Part,
                     EffortLevel Level) {
  const Thresholds Least = thresholdsFor(Level, Work.Core);
  // One small region can cap a whole kernel's occupancy.
  if (Part.IsTight && (Work.Occupancy || Part.Code.size() >= Least.TightSize))
    return true;
  const Function &F = Work.MF.getFunction();
  const auto Calls = F.getEntryCount();
  const bool IsCold =
      F.hasFnAttribute(Attribute::Cold) || (Calls && Calls->getCount() == 0);
  // AMDGPU's own scheduler works hard at latency, so FAST leaves that to it.
  if (IsCold || (Work.Occupancy && Level == EffortLevel::Fast))
    return false;
  return Part.Share >= Least.HotShare && Part.Code.size() >= Least.HotSize;
}

static bool exceedsNoLimit(const FunctionWork &Work, const RegionWork &Part) {
  return std::ranges::equal(Part.Peak, plainObjective(Work).Limits,
                            std::less_equal());
}

void selectRegions(FunctionWork &Work) {
  const Settings &Values = Work.Values;
  // Who names regions or a cost function wants them searched, not
  // second-guessed.
  const bool TakesAll = Values.flag(Key::ScheduleSpecificRegions) ||
                        usesNamedCost(Values, Work.Core);
  const bool NeedsExcess = Values.is(Key::SpillCostFunction, "SLIL") &&
                           Values.flag(Key::FilterByPerp);
  const PerBank Budget = budgetOf(Work, 1);
  for (RegionWork &Part : Work.Regions) {
    if (Part.Ending)
      continue;
    Part.IsTight = isTight(Work, Part, Budget);
    if (NeedsExcess ? exceedsNoLimit(Work, Part)
                    : !TakesAll && !isWanted(Work, Part, EffortLevel::Max))
      Part.Ending = Outcome::NothingToGain;
  }
  if (!Work.anyRunning())
    return;
  const EffortLevel Level = Work.Level.emplace(Work.Shared.search().effort());
  if (TakesAll)
    return;

  double Covered = 0;
  double Total = 0;
  for (RegionWork &Part : Work.Regions) {
    if (!Part.Ending && !isWanted(Work, Part, Level))
      Part.Ending = Outcome::NothingToGain;
    Total += Part.Code.size();
    Covered += Part.Ending ? 0 : Part.Code.size();
  }
  if (!Work.Occupancy &&
      Covered < Total * thresholdsFor(Level, Work.Core).Coverage)
    Work.endAll(Outcome::GainTooSmall);
}

} // namespace optsched

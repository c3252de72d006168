//===- Rewriter.cpp - Rewrites as candidates ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Propose/Rewriter.h"
#include "Edit/Editor.h"
#include "Lower/Apply.h"
#include "Machine/Tuples.h"
#include "optsched/Plan/Planner.h"
#include "optsched/Search/Kernel/Dialect.h"
#include "optsched/Support/Hash.h"

#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace optsched {

static bool mayCrossRegions(const ExtractedFunction &Code,
                            const Options &Opts) {
  // Who names regions or a cost function is studying orders.
  return Opts.Regions.TakesAll && Opts.TestOrder.empty() &&
         (Opts.TestsRandomOrders ||
          comparesCandidates(Opts, Code.Model.Core)) &&
         none_of(Code.Model.Regions,
                 [&](const RegionModel &R) {
                   return R.IsPinned || R.Code.size() > Opts.MaxRegionSize;
                 }) &&
         !hasHiddenFlow(Code.Context);
}

bool allowsRewrites(const ExtractedFunction &Code, const Options &Opts) {
  return (Opts.MovesInstructions || Opts.RecomputesValues) &&
         mayCrossRegions(Code, Opts);
}

bool allowsJoins(const ExtractedFunction &Code, const Options &Opts) {
  return Opts.JoinsVariables && Code.Model.Core != CoreKind::Amdgpu &&
         mayCrossRegions(Code, Opts);
}

static uint32_t seedFor(const ExtractedFunction &Code, const Options &Opts) {
  return hash64(concat(Opts.Search.Seed, " ", Code.Model.Name));
}

std::optional<Schedule> proposeJoins(const ExtractedFunction &Code,
                                     const Options &Opts, Schedule Base,
                                     EffortLevel Level) {
  const MachineFunction &MF = *Code.Context.MF;
  const FunctionModel &F = Code.Model;
  if (F.Core == CoreKind::Amdgpu)
    return std::nullopt;
  const auto IsMember = [&](const MachineOperand &End) {
    return End.getSubReg() &&
           TupleMembers(MF.getRegInfo().getRegClass(End.getReg()),
                        *MF.getSubtarget().getRegisterInfo())
               .first();
  };
  // The allocator itself removes most plain copies that could go.
  const double Hot = F.executed() * rowOf(Level).PossibleGain / 3;
  // One join may rule out another, so the copies that run most come first.
  std::multimap<double, const MachineInstr *, std::greater<>> Copies;
  uint32_t Stream = seedFor(Code, Opts);
  for (const MachineBasicBlock &Block : MF) {
    const BlockModel &Own = F.Blocks[Block.getNumber()];
    for (const MachineInstr &MI : make_filter_range(Block, copiesVariable))
      if (Opts.TestsRandomOrders) {
        if (const uint32_t Rank = kernel::nextRandom(&Stream) / 64; Rank % 8)
          Copies.emplace(Rank, &MI);
      } else if ((Own.LoopDepth && Own.Frequency >= Hot) ||
                 any_of(MI.operands(), IsMember)) {
        Copies.emplace(Own.Frequency, &MI);
      }
  }
  if (Copies.empty() || !allowsJoins(Code, Opts))
    return std::nullopt;
  const Editor Known(Code.Context);
  for (const MachineInstr *MI : make_second_range(Copies))
    Base.Rewrites.push_back({Purpose::Join, {Known.idOf(*MI)}});
  // A register plan cannot follow a join.
  for (Reorder &Own : Base.Reorders)
    Own.GuidedBanks = 0;
  Base = withoutVainJoins(Code, std::move(Base));
  if (!Base.count(Purpose::Join))
    return std::nullopt;
  // What the checker refuses stays, so that the refusal is reported.
  if (const auto Cramped = findCramped(Code, Base);
      Cramped && is_contained(*Cramped, nullptr))
    return std::nullopt;
  return Base;
}

const RewritePlan &Rewriter::plan(const Schedule &Base, RewriteRules Rules) {
  const TimeTraceScope Scope("OptSched rewrites");
  if (Reorders != Base.Reorders) {
    Followed.reset();
    Reorders = Base.Reorders;
    Steps = extractFlow(Code, stepsOf(Code, Base.Reorders));
  }
  Rules.Moves = Opts.MovesInstructions;
  Rules.Recomputes = Opts.RecomputesValues;
  if (std::exchange(Followed, Rules) != Rules)
    Planned = Base.relinks() ? RewritePlan() : planRewrites(Steps, Rules);
  return Planned;
}

Schedule Rewriter::withRewrites(const Schedule &Base,
                                const RewritePlan &Plan) const {
  if (Plan.Rewrites.empty())
    return Base;
  return {Base.Reorders, Plan.Rewrites,
          fingerprintOfSteps(stepsOf(Code, Base.Reorders))};
}

bool Rewriter::promises(const Baseline &Stock, EffortLevel Level) {
  const TargetModel &Target = *Code.Target;
  // Rewrites alone seldom gain enough in a large function to pay for its
  // trials.
  constexpr unsigned LargeFunction = 600;
  if (!Target.mayDeserveRewriting(Code.Model, rowOf(Level)) ||
      (Code.Model.SeeksTime && rowOf(Level).IsHurried &&
       Code.Model.size() > LargeFunction))
    return false;
  const RewritePlan &Plan =
      plan({}, Target.rewriteRules(Code.Model, Stock, Stock, 0));
  return !Plan.Rewrites.empty() &&
         Target.deservesRewriting(Code.Model, Stock, Plan, rowOf(Level));
}

std::vector<Schedule> Rewriter::propose(const Schedule &Base,
                                        const Baseline &Stock,
                                        const Baseline &Now,
                                        EffortLevel Level) {
  const EffortRow &Row = rowOf(Level);
  const TargetModel &Target = *Code.Target;
  std::vector<Schedule> Candidates;
  if (!Target.mayDeserveRewriting(Code.Model, Row))
    return Candidates;
  const auto RulesFor = [&](unsigned Variant) {
    return Target.rewriteRules(Code.Model, Stock, Now, Variant);
  };
  const auto Offer = [&](const RewriteRules &Rules) {
    const RewritePlan &Plan = plan(Base, Rules);
    const bool Deserves = !Plan.Rewrites.empty() &&
                          Target.deservesRewriting(Code.Model, Now, Plan, Row);
    if (Deserves)
      Candidates.push_back(withRewrites(Base, Plan));
    return Deserves;
  };
  RewriteRules First = RulesFor(0);
  First.SparesSavedRegisters = Offer(First) && Planned.TakesSavedRegisters;
  if (First.SparesSavedRegisters)
    Offer(First);
  for (unsigned I = 1; I < Row.RewriteVariants[Code.Model.Core]; ++I)
    Offer(RulesFor(I));
  // The other aims stop some waves higher, and need each step to gain alone.
  if (traitsOf(Code.Model.Core).HasOccupancy) {
    First.HoistsEagerly = true;
    Offer(First);
  }
  return Candidates;
}

Schedule Rewriter::aimedAt(const Schedule &Base, const Baseline &Stock,
                           unsigned Variant) {
  return withRewrites(Base, plan(Base, Code.Target->rewriteRules(
                                           Code.Model, Stock, Stock, Variant)));
}

Schedule Rewriter::proposeAtRandom(const Schedule &Base) {
  const uint32_t Seed = seedFor(Code, Opts);
  // With so little room, nearly every variable is a burden somewhere.
  const uint32_t Room = Seed % 6;
  return withRewrites(Base, plan(Base, {.Room = {{Room, Room, Room}, {}},
                                        .HoistsEagerly = Seed / 6 % 4 == 0,
                                        .SpillPrice = 100,
                                        .Seed = Seed}));
}

} // namespace optsched

//===- LoopForm.cpp - Software pipelining, as a form ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Loops/LoopForm.h"
#include "Check/LoopCheck.h"
#include "Loops/MachineLoop.h"
#include "Loops/Twin.h"
#include "Machine/CoreModel.h"
#include "Machine/IrShares.h"
#include "optsched/Support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/RegisterClassInfo.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace optsched {

/// In IR instructions. In order, a larger body has work enough of its own to
/// fill its stalls. Out of order, the core overlaps the turns of a smaller one.
constexpr PerCore<std::pair<double, double>> BodySizes{
    {{{64, 1200}, {0, 400}}}};
/// Out of order, a turn fits in the scheduler's window unless it has a chain of
/// this many cycles, or this many operations.
constexpr double LeastChain = 24;
constexpr int LeastOperations = 128;
/// A larger one has enough beside its stores to overlap.
constexpr size_t MaxSplitSize = 40;
/// Fewer turns do not pay for the first and the last.
constexpr unsigned LeastTurns = 8;
/// Each needs the function to be analysed again.
constexpr size_t MaxLoops = 32;

std::string nameOf(ArrayRef<LoopPlan> Plans) {
  std::string Name(PipelinedForm);
  for (const LoopPlan &Plan : Plans) {
    Name += concat("/", Plan.Number, Plan.SplitsPointers ? "s" : "");
    for (const NodeId N : Plan.Turns.Sequence)
      Name += concat(",", N, ":", Plan.Turns.Lags[N]);
  }
  return Name;
}

static std::optional<LoopPlan> readPlan(StringRef Text) {
  LoopPlan Plan;
  if (Text.consumeInteger(10, Plan.Number))
    return std::nullopt;
  Plan.SplitsPointers = Text.consume_front("s");
  auto &[Sequence, Lags] = Plan.Turns;
  Lags.assign(Text.count(','), UINT32_MAX);
  while (!Text.empty()) {
    NodeId N = 0;
    if (!Text.consume_front(",") || Text.consumeInteger(10, N) ||
        N >= Lags.size() || !Text.consume_front(":") ||
        Text.consumeInteger(10, Lags[N]))
      return std::nullopt;
    Sequence.push_back(N);
  }
  if (any_of(Lags, [](uint32_t Lag) { return Lag > MaxLag; }))
    return std::nullopt;
  return Plan;
}

std::vector<LoopPlan> plansIn(std::string_view Name) {
  std::vector<LoopPlan> Plans;
  for (const StringRef Text : drop_begin(llvm::split(Name, '/'))) {
    std::optional<LoopPlan> Plan = readPlan(Text);
    if (!Plan)
      return {};
    Plans.push_back(std::move(*Plan));
  }
  return Plans;
}

/// The vectoriser leaves a scalar loop for the last few elements.
static bool isScalarRemainder(const Loop &L) {
  return getBooleanLoopAttribute(&L, "llvm.loop.isvectorized") &&
         getBooleanLoopAttribute(&L, "llvm.loop.unroll.runtime.disable") &&
         none_of(*L.getHeader(), [](const Instruction &I) {
           return I.getType()->isVectorTy();
         });
}

static bool canPipeline(IrLoops &Known, const Loop &L) {
  if (L.getNumBlocks() != 1 || !L.isLoopSimplifyForm() || !L.getExitBlock() ||
      !isa<BranchInst>(L.getHeader()->getTerminator()) ||
      !isa<BranchInst>(L.getLoopPreheader()->getTerminator()) ||
      L.getHeader()->hasAddressTaken() ||
      getBooleanLoopAttribute(&L, "llvm.loop.pipeline.disable") ||
      isScalarRemainder(L) || !Known.repeatsOf(L))
    return false;
  const unsigned MostTurns = Known.Evolution.getSmallConstantMaxTripCount(&L);
  return (!MostTurns || MostTurns >= LeastTurns) && Known.accessesOf(L);
}

namespace {
struct Candidate {
  BasicBlock *Body;
  uint32_t Number;
  bool SharesPointers = false;
};
} // namespace

static double sizeOf(const BasicBlock &Block) {
  return static_cast<double>(Block.sizeWithoutDebug());
}

/// Roughly, and on any out-of-order core.
static double latencyOf(const Instruction &I) {
  if (isa<PHINode, GetElementPtrInst, BitCastInst>(I))
    return 0;
  return isa<LoadInst>(I) || I.getType()->isFPOrFPVectorTy() ||
                 I.getOpcode() == Instruction::Mul
             ? 4
             : 1;
}

/// The longest chain through one turn, and through two.
static std::array<double, 2>
chainsOf(const BasicBlock &Body,
         function_ref<double(const Instruction &)> LengthOf) {
  DenseMap<const Value *, double> Depths;
  std::array<double, 2> Deepest{};
  for (double &Own : Deepest)
    for (const Instruction &I : Body.instructionsWithoutDebug()) {
      double Depth = 0;
      for (const Value *Operand : I.operand_values())
        Depth = std::max(Depth, Depths.lookup(Operand));
      Own = std::max(Own, Depths[&I] = Depth + LengthOf(I));
    }
  return Deepest;
}

static bool mayGain(const BasicBlock &Body, CoreKind Core) {
  const double Size = sizeOf(Body);
  if (Size < BodySizes[Core].first || Size > BodySizes[Core].second)
    return false;
  if (Core == CoreKind::InOrder)
    return true;
  // The x87's eight registers are too few to hold a second turn.
  if (any_of(Body,
             [](const Instruction &I) { return I.getType()->isX86_FP80Ty(); }))
    return false;
  // A loop that mostly waits for its last turn is at its bound.
  const auto [Once, Twice] = chainsOf(Body, [](auto &) { return 1; });
  return 3 * (Twice - Once) < Size &&
         (chainsOf(Body, latencyOf).front() >= LeastChain ||
          count_if(Body.instructionsWithoutDebug(), latencyOf) >=
              LeastOperations);
}

/// The blocks that loop on themselves, and are worth the time.
static std::vector<Candidate> hotBlocks(Function &F,
                                        std::optional<FormEffort> Effort) {
  std::vector<Candidate> Found;
  for (const auto [Number, Block] : enumerate(F))
    if (is_contained(successors(&Block), &Block) &&
        sizeOf(Block) <= BodySizes[CoreKind::OutOfOrder].second &&
        Found.size() < MaxLoops)
      Found.push_back({&Block, static_cast<uint32_t>(Number)});
  if (!Effort)
    return Found;
  std::erase_if(Found, [&](const Candidate &Own) {
    return !mayGain(*Own.Body, Effort->Core);
  });
  if (Found.empty())
    return Found;
  const BlockShares Shares = instructionShares(F);
  std::erase_if(Found, [&](const Candidate &Own) {
    return sizeOf(*Own.Body) * Shares.at(Own.Body) <
           rowOf(Effort->Level).HotShare;
  });
  return Found;
}

static std::vector<Candidate>
findCandidates(Function &F, std::optional<FormEffort> Effort = std::nullopt) {
  const Triple Target(F.getParent()->getTargetTriple());
  if (F.hasOptSize() || F.hasFnAttribute(Attribute::StrictFP) ||
      F.hasFnAttribute(Attribute::SpeculativeLoadHardening) ||
      Target.isAMDGPU())
    return {};
  std::vector<Candidate> Found = hotBlocks(F, Effort);
  if (Found.empty())
    return {};
  IrLoops Known(F);
  std::erase_if(Found, [&](const Candidate &Own) {
    const Loop *L = Known.Loops.getLoopFor(Own.Body);
    return !L || !canPipeline(Known, *L);
  });
  for (Candidate &Own : Found)
    Own.SharesPointers =
        sizeOf(*Own.Body) <= MaxSplitSize &&
        storesSharePointers(Known, *Known.Loops.getLoopFor(Own.Body));
  return Found;
}

std::vector<std::string_view> loopFormsOf(Function &F,
                                          std::optional<FormEffort> Effort) {
  const std::vector<Candidate> Found = findCandidates(F, Effort);
  double Covered = 0;
  for (const Candidate &Own : Found)
    Covered += sizeOf(*Own.Body);
  double Size = 0;
  for (const BasicBlock &Block : F)
    Size += sizeOf(Block);
  // A form costs as much as the whole function.
  if (Found.empty() ||
      (Effort &&
       Covered < rowOf(Effort->Level).LoopCoverage[Effort->Core] * Size))
    return {};
  if (none_of(Found, std::mem_fn(&Candidate::SharesPointers)))
    return {PipelinedForm};
  return {PipelinedForm, SplitForm};
}

void markLoops(Function &F) {
  for (const Candidate &Own : findCandidates(F))
    markLoop(*Own.Body, {Own.Number});
}

void prepareLoops(Function &F, std::string_view Name,
                  std::optional<FormEffort> Effort) {
  const std::vector<LoopPlan> Plans = plansIn(Name);
  for (const Candidate &Own :
       findCandidates(F, isOpenForm(Name) ? Effort : std::nullopt)) {
    const auto Plan = std::ranges::find(Plans, Own.Number, &LoopPlan::Number);
    const bool IsPlanned = Plan != Plans.end();
    if (!IsPlanned && !isOpenForm(Name))
      continue;
    // The twin of an earlier loop may hide where this one starts.
    IrLoops Known(F);
    if (Loop &L = *Known.Loops.getLoopFor(Own.Body); canPipeline(Known, L))
      addTwin(Known, L, Own.Number,
              IsPlanned ? Plan->SplitsPointers : Name == SplitForm);
  }
}

std::vector<std::string> planLoops(MachineFunction &MF, std::string_view Name,
                                   const Options &Opts, EffortLevel Level) {
  MachineSchedContext Context;
  Context.MF = &MF;
  Context.RegClassInfo->runOnMachineFunction(MF);
  const std::shared_ptr<CodeTarget> Target = CodeTarget::create(Context, Opts);
  const auto PlansOf = [&](uint32_t Number) -> std::vector<Overlap> {
    const std::optional<MachineLoopBody> Loop = findLoop(MF, Number);
    if (!Loop || !Target)
      return {};
    const LoopModel Model = modelOf(*Loop, Target->Banks);
    if (Opts.TestsRandomOrders)
      return {randomOverlap(Model, MaxLag, Opts.Search.Seed + Number)};
    return searchOverlap(Model, MaxLag, Opts, Level, Target->hasScarceStack());
  };
  std::map<uint32_t, std::vector<Overlap>> Found;
  size_t Ranks = 0;
  for (const BasicBlock &Block : MF.getFunction())
    if (const std::optional<LoopMark> Mark = markOf(Block)) {
      Found[Mark->Number] = PlansOf(Mark->Number);
      Ranks = std::max(Ranks, Found[Mark->Number].size());
    }
  std::vector<std::string> Names(Ranks);
  for (size_t Rank = 0; Rank < Ranks; ++Rank) {
    SmallVector<LoopPlan> Plans;
    for (const auto &[Number, Own] : Found)
      Plans.push_back({Number, Name == SplitForm,
                       Own.empty() ? Overlap() : Own[Rank % Own.size()]});
    Names[Rank] = nameOf(Plans);
  }
  return Names;
}

Status proveLoops(MachineFunction &MF, std::string_view Name) {
  const std::vector<LoopPlan> Plans = plansIn(Name);
  if (Plans.empty())
    return fail("its plan cannot be read");
  for (const LoopPlan &Plan : Plans) {
    if (Plan.Turns.Sequence.empty())
      continue;
    const std::optional<MachineLoopBody> Loop = findLoop(MF, Plan.Number);
    if (!Loop || !fits(*Loop, Plan.Turns))
      return fail("its plan is for another loop");
    if (Status Proved =
            checkTurns(*Loop->Block, [&] { expandLoop(*Loop, Plan.Turns); });
        !Proved)
      return Proved;
  }
  return {};
}

void pipelineLoops(MachineFunction &MF, std::string_view Name) {
  for (const LoopPlan &Plan : plansIn(Name))
    if (const std::optional<MachineLoopBody> Loop = findLoop(MF, Plan.Number);
        Loop && !Plan.Turns.Sequence.empty())
      expandLoop(*Loop, Plan.Turns);
}

} // namespace optsched

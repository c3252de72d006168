//===- Solver.cpp - Running a batch of jobs -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Search/Solver.h"
#include "optsched/Cost/Cost.h"
#include "optsched/Model/Schedule.h"
#include "optsched/Search/ExactSearch.h"
#include "optsched/Search/ListScheduler.h"
#include "optsched/Support/Archive.h"
#include "optsched/Support/Cores.h"
#include "optsched/Support/Hash.h"
#include "optsched/Support/Result.h"

namespace optsched {

namespace {

/// One job on its way through passes, stages and rounds.
class JobRun {
public:
  explicit JobRun(const Job &J)
      : J(J), Index(J.Graph),
        Seed(static_cast<uint32_t>(hash64(serialize(J.Graph, J.Seed)))) {
    Best.Sequence = J.Start.empty() ? J.Graph.incumbent() : J.Start;
  }

  /// Takes in the results of Windows, and works on until there are new ones, or
  /// for one round of its own. Exact search is not interrupted.
  Status advance();

  std::vector<Window> Windows;
  Solution Best;
  bool IsFinished = false;

private:
  const SearchPass &pass() const { return J.Passes[Best.Passes.size() - 1]; }
  PassRecord &record() { return Best.Passes.back(); }
  uint64_t offer(const Order &Sequence);
  void startStage(Method By) {
    record().Stages.push_back({By, record().Cost, record().Cost});
  }
  void returnToBest() {
    Current = Best.Sequence;
    CurrentCost = record().Cost;
  }
  void startPass();
  void recordIterations(uint64_t End);
  Status takeWindows();
  bool runNextRound();
  void runExactSearch();

  const Job &J;
  RegionIndex Index;
  uint32_t Seed;
  /// Windows only estimate their effect on the whole, so the order they work on
  /// may get a little worse than the best before it gets better.
  Order Current;
  uint64_t CurrentCost = 0;
  size_t StageNumber = 0;
  uint32_t RoundInStage = 0;
  bool IsStageRecorded = false;
};

} // namespace

/// Returns the order's cost.
uint64_t JobRun::offer(const Order &Sequence) {
  const Measures M = measure(J.Graph, Sequence, pass().Goal);
  const uint64_t Cost = M.cost(pass().Goal);
  PassRecord &Record = record();
  if (Cost < Record.Cost) {
    Best.Sequence = Sequence;
    Record.Cost = Record.Stages.back().After = Cost;
    Record.Cycles = M.cycles();
    Record.SpillCost = M.spillCost(pass().Goal);
    Record.Optimal |= Cost <= Record.Bound;
  }
  return Cost;
}

void JobRun::startPass() {
  PassRecord &Record = Best.Passes.emplace_back();
  const SearchPass &P = pass();
  Record.Bound = lowerBounds(J.Graph, P.Goal).cost(P.Goal);
  Record.Cost = UINT64_MAX;
  startStage(Method::List);
  Record.Stages.back().Before = offer(Order(Best.Sequence));
  Record.Costs.push_back(Record.Cost);
  if (Best.Passes.size() > 1)
    offer(J.Graph.incumbent());
  for (const ListSettings &List : P.Lists)
    if (!Record.Optimal)
      offer(listSchedule(J.Graph, P.Goal, List));
  // Against pressure alone, the search ends worse from a tightened start.
  if (P.TryDemandOrder && !Record.Optimal && !P.Goal.simulatesSpills())
    offer(demandOrder(J.Graph));
  else if (P.TryDemandOrder && !Record.Optimal)
    for (const Order &Start :
         {Best.Sequence, demandOrder(J.Graph), sourceOrder(J.Graph)}) {
      offer(Start);
      offer(tighten(J.Graph, Start));
    }
  Record.Costs.push_back(Record.Cost);
  Record.ListCycles = Record.Cycles;
  Record.ListSpillCost = Record.SpillCost;
  if (P.Exact.BeforeColony)
    runExactSearch();
  returnToBest();
  StageNumber = 0;
  RoundInStage = 0;
  IsStageRecorded = false;
}

/// Returns false once the stages of the pass have ended.
bool JobRun::runNextRound() {
  while (!record().Optimal && StageNumber < pass().Stages.size()) {
    const Stage &S = pass().Stages[StageNumber];
    const uint32_t Stream =
        kernel::substream(Seed, Best.Passes.size() * 16 + StageNumber);
    if (RoundInStage++ < S.Rounds) {
      Windows = cutWindows(Index, Current, pass(), S, RoundInStage - 1, Stream);
      if (!Windows.empty() && !std::exchange(IsStageRecorded, true))
        startStage(S.method());
      if (!Windows.empty())
        return true;
    }
    returnToBest();
    ++StageNumber;
    RoundInStage = 0;
    IsStageRecorded = false;
  }
  return false;
}

void JobRun::runExactSearch() {
  if (record().Optimal)
    return;
  const ExactResult Exact =
      searchExactly(J.Graph, pass().Goal, pass().Exact, Best.Sequence);
  if (Exact.Examined)
    startStage(Method::Exact);
  if (Exact.Sequence != Best.Sequence)
    offer(Exact.Sequence);
  record().Optimal |= Exact.Optimal;
  record().Spent.Examined += Exact.Examined;
}

/// Windows only estimate their effect on the whole. What the true cost \p End
/// shows them to have missed is spread evenly over the round.
void JobRun::recordIterations(uint64_t End) {
  const auto Start = static_cast<int64_t>(CurrentCost);
  auto Missed = static_cast<int64_t>(End - CurrentCost);
  uint32_t Count = 0;
  for (const Window &W : Windows) {
    Count = std::max(Count, W.state().Iterations);
    Missed += W.gain();
  }
  for (uint32_t I = 0; I < Count; ++I) {
    const int64_t Base = Start + Missed / Count * (I + 1);
    IterationRecord Sum{Base, Base};
    for (const Window &W : Windows) {
      const IterationRecord Change = W.changeIn(I);
      Sum.Best += Change.Best;
      Sum.Mean += Change.Mean;
    }
    record().Stages.back().Iterations.push_back(Sum);
  }
}

Status JobRun::takeWindows() {
  for (const Window &W : Windows) {
    if (Status Applied = W.applyTo(Current); !Applied)
      return Applied;
    record().Spent += W.work();
  }
  if (const Status Legal = checkOrder(J.Graph, Current); !Legal)
    return fail("the device returned an illegal order: ", Legal.message());
  const uint64_t Cost = offer(Current);
  recordIterations(Cost);
  Windows.clear();
  CurrentCost = Cost;
  if (CurrentCost > record().Cost + record().Cost / 64 &&
      !pass().Stages[StageNumber].CoolsOnce)
    returnToBest();
  record().Costs.push_back(record().Cost);
  return {};
}

Status JobRun::advance() {
  if (Best.Passes.empty())
    startPass();
  if (Status Taken = Windows.empty() ? Status() : takeWindows(); !Taken)
    return Taken;
  while (!runNextRound()) {
    if (!pass().Exact.BeforeColony)
      runExactSearch();
    IsFinished = Best.Passes.size() == J.Passes.size();
    if (IsFinished)
      return {};
    startPass();
  }
  if (pass().Stages[StageNumber].needsDevice())
    return {};
  for (Window &W : Windows)
    runOnThisCpu(W);
  return takeWindows();
}

Result<std::vector<Solution>> solve(std::span<const Job *const> Jobs,
                                    Device &On, const SolverOptions &Options) {
  std::vector<std::optional<JobRun>> Runs(Jobs.size());
  std::vector<Status> Outcomes(Jobs.size());
  std::vector<size_t> Active;
  size_t Nodes = 0;
  for (size_t I = 0; I < Jobs.size(); ++I) {
    Active.push_back(I);
    Nodes += Jobs[I]->Graph.size();
  }
  // Starting a thread costs about as much as cutting this many nodes.
  constexpr size_t NodesPerThread = 400;
  const auto Threads = static_cast<unsigned>(
      std::min<size_t>(Options.Threads, 1 + Nodes / NodesPerThread));

  while (!Active.empty()) {
    parallelFor(Active.size(), Threads, [&](size_t Slot) {
      const size_t I = Active[Slot];
      std::optional<JobRun> &Run = Runs[I];
      Outcomes[I] = (Run ? *Run : Run.emplace(*Jobs[I])).advance();
    });
    std::vector<Window *> Windows;
    for (const size_t I : Active) {
      if (!Outcomes[I])
        return Outcomes[I].failure();
      for (Window &W : Runs[I]->Windows)
        Windows.push_back(&W);
    }
    std::erase_if(Active, [&](size_t I) { return Runs[I]->IsFinished; });
    if (Options.KeepGoing && !Options.KeepGoing(Jobs.size() - Active.size()))
      return fail("the search was abandoned");
    if (const Status Ran = On.run(Windows); !Ran)
      return Ran.failure();
  }

  std::vector<Solution> Solutions;
  Solutions.reserve(Runs.size());
  for (std::optional<JobRun> &Run : Runs)
    Solutions.push_back(std::move(Run->Best));
  return Solutions;
}

Solution solveOnCpu(const Job &J, unsigned Threads, ColonyTracer Trace) {
  Result<std::vector<Solution>> Solutions =
      solve(std::array{&J}, *makeCpuDevice(Threads, std::move(Trace)));
  invariant(static_cast<bool>(Solutions), "the colony returns legal orders");
  return std::move(Solutions->front());
}

} // namespace optsched

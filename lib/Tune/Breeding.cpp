//===- Breeding.cpp - Varied candidates for the clock ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Tune/Breeding.h"
#include "optsched/Cost/Forecast.h"
#include "optsched/Plan/Candidates.h"
#include "optsched/Search/ListScheduler.h"

#include <random>

namespace optsched {

namespace {
/// A new order for one region of one child. Orders are those of Graph.
struct Change {
  size_t Child = 0;
  RegionId Where = 0;
  const FusedRegion *Graph = nullptr;
  bool Relinks = false;
  uint8_t GuidedBanks = 0;
  Job Task;
  /// The parent's. Empty for a search from nothing.
  Order Start;
  /// The places of Start that take their order from Found.
  uint32_t First = 0;
  uint32_t End = 0;
  Order Found;
};

class Breeder {
public:
  Breeder(const BreedingContext &Where, const OffspringRequest &Wanted)
      : Context(Where), Wanted(Wanted), Random(Wanted.Seed),
        Parents(Wanted.Parents) {}

  Result<std::vector<Individual>> run();

private:
  uint32_t below(size_t Count) { return Random() % Count; }
  bool chance(uint32_t Percent) { return below(100) < Percent; }
  /// Spread evenly over the powers of two.
  uint32_t between(double Least, double Most) {
    return std::lround(Least * std::pow(Most / Least, below(1001) / 1000.0));
  }
  const Individual &pickParent();
  RegionId pickRegion();
  void mutate(Recipe &How, uint32_t Percent);
  const FusedRegion &graphOf(RegionId Id, bool Relinks, GraphKind Kind);
  Change inherit(RegionId Id, bool IsFresh);
  void plan(Change &C);
  void pickWindow(Change &C);
  void search();
  void vary();
  void take(const Change &C);
  void succeed(const Individual &Precursor);
  std::vector<Individual> screen(size_t Unscreened);

  const BreedingContext &Context;
  const OffspringRequest &Wanted;
  std::mt19937 Random;
  std::vector<Individual> Parents;
  std::map<std::tuple<RegionId, bool, GraphKind>, FusedRegion> Graphs;
  std::vector<Individual> Children;
  /// For each child, the place of its parent.
  std::vector<size_t> Descent;
  std::vector<Change> Changes;
};
} // namespace

/// Empty if \p Sequence is not legal in the graph.
static Order project(const FusedRegion &Fused, const Order &Sequence) {
  const std::vector<uint32_t> Positions = positionsIn(Sequence);
  Order Groups = Fused.Graph.incumbent();
  std::ranges::sort(Groups, {}, [&](NodeId Group) {
    return Positions[Fused.Members[Group].front()];
  });
  return checkOrder(Fused.Graph, Groups) ? Groups : Order();
}

const Individual &Breeder::pickParent() {
  const size_t Count = Parents.size();
  return Parents[std::min(below(Count), below(Count))];
}

RegionId Breeder::pickRegion() {
  std::vector<double> Weights;
  Weights.reserve(Context.Regions.size());
  // Frequencies are mostly guesses.
  for (const RegionId Id : Context.Regions)
    Weights.push_back(std::sqrt(Context.F.Regions[Id].Share) *
                          Context.F.Regions[Id].Code.size() +
                      1e-9);
  return Context.Regions[std::discrete_distribution<size_t>(
      Weights.begin(), Weights.end())(Random)];
}

void Breeder::mutate(Recipe &How, uint32_t Percent) {
  const std::vector<Recipe> Known = recipesFor(
      Context.Opts, EffortLevel::Max, Context.F.Core, Context.F.SeeksTime);
  if (traitsOf(Context.F.Core).HasOccupancy) {
    if (!How.Spill || chance(Percent))
      How = Known[below(Known.size())];
    return;
  }
  if (!How.Spill)
    How = Known.front();
  const auto Draw = [&](auto &Gene, uint32_t Value) {
    if (chance(Percent))
      Gene = Value;
  };
  Draw(How.Margin, between(1, 4) - 1);
  Draw(How.Spill, between(2, 300) * How.Discount);
  Draw(How.Gap, between(1, 8 * How.Discount + 1) - 1);
  Draw(How.Pressure, between(1, 20 * How.Discount));
  if (traitsOf(Context.F.Core).IsOutOfOrder)
    Draw(How.Lookahead, between(6, 200));
}

const FusedRegion &Breeder::graphOf(RegionId Id, bool Relinks, GraphKind Kind) {
  const auto [It, IsNew] = Graphs.try_emplace({Id, Relinks, Kind});
  const RegionModel &R = Context.F.Regions[Id];
  if (IsNew)
    It->second =
        searchGraphOf(Relinks ? *R.Unchained : R, Kind, Context.Opts.Search);
  return It->second;
}

/// Starts a change of the newest child from what that has in the region.
Change Breeder::inherit(RegionId Id, bool IsFresh) {
  const RegionModel &R = Context.F.Regions[Id];
  const Reorder *Old = Children.back().Edits.find(Id);
  Change C{Children.size() - 1, Id};
  C.Relinks = Old && !Old->Chains.empty();
  if (IsFresh && (!Wanted.MayReassociate || chance(30)))
    C.Relinks = !C.Relinks && R.Unchained && Wanted.MayReassociate;
  const bool IsGuided = (Old && Old->GuidedBanks) != chance(IsFresh ? 35 : 10);
  if (IsGuided && Context.Opts.guides(Context.F.Core))
    C.GuidedBanks = crowdedBanks(R);
  for (const GraphKind Kind :
       {Children.back().How.Graph, GraphKind::Freed, GraphKind::Unclustered}) {
    C.Graph = &graphOf(Id, C.Relinks, Kind);
    if (!IsFresh)
      C.Start = project(*C.Graph, Old ? Old->Sequence : R.Code.incumbent());
    if (IsFresh || !C.Start.empty())
      break;
  }
  return C;
}

void Breeder::plan(Change &C) {
  const Recipe &How = Children.back().How;
  const RegionModel &R = Context.F.Regions[C.Where];
  C.Task =
      planJob(Context.Opts.Search, Context.Level, How, C.Graph->Graph,
              {Context.F.Core,
               Context.Target.budget(Context.F, Context.Stock, How.ExtraWaves),
               Context.F.Blocks[R.Block].LoopDepth});
  C.Task.Seed = Random();
}

void Breeder::pickWindow(Change &C) {
  const uint32_t Size = C.Start.size();
  const uint32_t Length = std::min(between(Size / 12.0 + 2, 1.5 * Size), Size);
  C.First = below(Size - Length + 1);
  C.End = C.First + Length;
}

/// A search from nothing, of one region or of all.
void Breeder::search() {
  mutate(Children.back().How, 60);
  const uint32_t Most = rowOf(Context.Level).TunerRoundFactor;
  const uint32_t Longer = Most > 1 ? between(1, Most) : 1;
  for (const RegionId Id :
       chance(40) ? Context.Regions : std::vector{pickRegion()}) {
    Change &C = Changes.emplace_back(inherit(Id, /*IsFresh=*/true));
    plan(C);
    for (SearchPass &P : C.Task.Passes)
      for (Stage &S : P.Stages)
        S.Rounds *= S.needsDevice() ? 1 : Longer;
    if (!validate(C.Task))
      Changes.pop_back();
  }
}

/// Changes a stretch of the parent's order: to what annealing makes of it, or
/// to how another order has it.
void Breeder::vary() {
  const RegionId Id = pickRegion();
  const bool Anneals = chance(70);
  if (Anneals)
    mutate(Children.back().How, 25);
  Change C = inherit(Id, /*IsFresh=*/false);
  if (C.Start.empty() || !validate(C.Graph->Graph))
    return;
  pickWindow(C);
  if (Anneals) {
    plan(C);
    Stage Annealing = rowOf(EffortLevel::Fast).Annealing;
    Annealing.Rounds = between(1, Annealing.Rounds);
    Annealing.Temperature = between(2, 30) * priceUnit(C.Task.goal()) / 100;
    C.Task.Passes = {{.Goal = C.Task.goal(), .Stages = {Annealing}}};
    C.Task.Start = C.Start;
  } else if (const Reorder *Other = pickParent().Edits.find(Id);
             Other && Other->Chains.empty() != C.Relinks) {
    C.Found = project(*C.Graph, Other->Sequence);
  }
  if (C.Found.empty() || C.Found == C.Start)
    C.Found =
        chance(50) ? sourceOrder(C.Graph->Graph) : C.Graph->Graph.incumbent();
  Changes.push_back(std::move(C));
}

void Breeder::take(const Change &C) {
  // A stretch of one legal order stays legal when it is sorted by another.
  Order Groups = C.Start.empty() ? C.Found : C.Start;
  const std::vector<uint32_t> Positions = positionsIn(C.Found);
  std::ranges::sort(Groups.begin() + C.First, Groups.begin() + C.End, {},
                    [&](NodeId Group) { return Positions[Group]; });
  const RegionModel &R = Context.F.Regions[C.Where];
  Reorder Own{C.Where, R.Fingerprint, C.Graph->expand(Groups), C.GuidedBanks,
              C.Relinks ? R.Chains : std::vector<Chain>()};
  Own.AlignsFrame = needsAlignedFrame(Context.F, Own.modelIn(R), Own.Sequence);
  Own.SharesCopies = R.HasLoopCopies && !C.Relinks && chance(75);
  Own.IsFinal = Context.F.Core == CoreKind::InOrder && chance(50);
  Children[C.Child].Edits.replace(R, std::move(Own));
}

/// Adds a child that is as like \p Precursor as the new code allows. It leads
/// the parents from then on.
void Breeder::succeed(const Individual &Precursor) {
  const auto Had = [&](Purpose Why) {
    return std::ranges::count(Precursor.Edits.Recorded, Why, &Edit::Why) > 0;
  };
  Children.push_back({.Rewriting = Had(Purpose::Hoist) || Had(Purpose::Sink) ||
                                   Had(Purpose::Recompute)});
  for (const RegionId Id : Context.Regions) {
    const RegionModel &R = Context.F.Regions[Id];
    const std::vector<uint32_t> Places =
        placesIn(Precursor.Outlines, R.Code, Context.MarksOf(Id));
    if (Places.empty())
      continue;
    Change C{Children.size() - 1, Id};
    C.Relinks =
        Had(Purpose::Reassociate) && R.Unchained && Wanted.MayReassociate;
    C.Graph = &graphOf(Id, C.Relinks, GraphKind::Freed);
    if (Had(Purpose::Guide) && Context.Opts.guides(Context.F.Core))
      C.GuidedBanks = crowdedBanks(R);
    std::vector<uint32_t> GroupPlaces(C.Graph->Graph.size(), NoNode);
    for (NodeId Group = 0; Group < GroupPlaces.size(); ++Group)
      for (const NodeId N : C.Graph->Members[Group])
        GroupPlaces[Group] = std::min(GroupPlaces[Group], Places[N]);
    C.Found = followPlaces(C.Graph->Graph, GroupPlaces);
    take(C);
  }
  Parents.insert(Parents.begin(), Children.back());
  Descent.push_back(0);
}

/// Keeps the first children, and then those that the model expects to gain most
/// on their parents. It cannot judge a parent, which the clock has chosen.
std::vector<Individual> Breeder::screen(size_t Unscreened) {
  std::vector<double> Saved;
  Saved.reserve(Parents.size());
  for (const Individual &Parent : Parents)
    Saved.push_back(forecast(Context.F, Parent.Edits).CyclesSaved);
  std::multimap<double, size_t, std::greater<>> ByGain;
  for (size_t I = Unscreened; I < Children.size(); ++I)
    if (const Individual &Parent = Parents[Descent[I]];
        Children[I].Edits.Reorders != Parent.Edits.Reorders ||
        Children[I].Rewriting != Parent.Rewriting)
      ByGain.emplace(forecast(Context.F, Children[I].Edits).CyclesSaved -
                         Saved[Descent[I]],
                     I);
  std::vector<Individual> Kept(
      Children.begin(), Children.begin() + static_cast<ptrdiff_t>(Unscreened));
  for (const auto &[Gain, I] : ByGain)
    if (Kept.size() < Wanted.Count)
      Kept.push_back(std::move(Children[I]));
  return Kept;
}

Result<std::vector<Individual>> Breeder::run() {
  if (Wanted.Precursor)
    succeed(*Wanted.Precursor);
  // The clock must also see what the model would refuse.
  const size_t Unscreened = (Wanted.Count + 3) / 4;
  while (Children.size() <
         Unscreened + (Wanted.Count - Unscreened) *
                          rowOf(Context.Level).TunerScreening) {
    const Individual &Parent = pickParent();
    Descent.push_back(&Parent - Parents.data());
    Individual &Child = Children.emplace_back(Parent);
    if (!Child.Rewriting && !Child.Edits.Rewrites.empty())
      Child.Rewriting = 1;
    Child.Edits = {Child.Edits.Reorders};
    if (Context.Regions.empty() || chance(15))
      Child.Rewriting = chance(30) ? 0 : 1 + below(RewriteAims);
    if (Context.Regions.empty())
      continue;
    if (chance(Child.Edits.empty() ? 70 : 30))
      search();
    else
      vary();
  }

  std::vector<const Job *> Jobs;
  for (const Change &C : Changes)
    if (!C.Task.Passes.empty())
      Jobs.push_back(&C.Task);
  const Result<std::vector<Answer>> Answers = Context.Solve(Jobs);
  if (!Answers)
    return Answers.failure();
  auto Next = Answers->begin();
  for (Change &C : Changes) {
    if (!C.Task.Passes.empty())
      C.Found = Next++->Found.Sequence;
    take(C);
  }
  return screen(Unscreened);
}

Result<std::vector<Individual>> breed(const BreedingContext &Where,
                                      const OffspringRequest &Wanted) {
  return Breeder(Where, Wanted).run();
}

} // namespace optsched

//===- Offspring.cpp - Candidates for the tuner ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Propose/Propose.h"
#include "Propose/Rewriter.h"
#include "optsched/Tune/Breeding.h"

using namespace llvm;

namespace optsched {

/// The tuner times and stores only recorded edits, so what it keeps is the very
/// code that was timed.
static Status record(Workspace &Work, Schedule &Chosen) {
  if (Status Legal = checkReplay(Work, Chosen);
      !Legal || Chosen.empty() || !Chosen.Recorded.empty())
    return Legal;
  Result<Edits> Made = recordEdits(Work.Code, Chosen, Work.Opts.TrialTimeoutMs);
  if (!Made)
    return Made.failure();
  Chosen.Recorded = std::move(*Made);
  return checkReplay(Work, Chosen);
}

static Result<std::vector<Individual>> breedFrom(Workspace &Work,
                                                 OffspringRequest Wanted) {
  const Options &Opts = Work.Opts;
  ExtractedFunction &Code = Work.Code;
  const FunctionModel &F = Code.Model;
  erase_if(Wanted.Parents, [&](Individual &Parent) {
    return !takeOffForm(Work, Parent.Edits) ||
           !checkReplay(Work, Parent.Edits) ||
           (Parent.Edits.relinks() && !Wanted.MayReassociate);
  });
  if (Wanted.Parents.empty())
    Wanted.Parents.emplace_back();

  Baseline Stock;
  if (Wanted.Count && Opts.RunsTrials && Code.Target->needsBaseline(F))
    Stock = Work.Trials.evaluateOne({});
  const std::vector<RegionId> Regions =
      keepPromising(Shortlist(F, Opts), F, *Code.Target, Stock, Opts,
                    EffortLevel::Max)
          .regions();
  for (const RegionId Id : Regions)
    extractGraph(Code, Id, Opts.Search);
  SearchService &Search = Work.Shared.search();
  Result<std::vector<Individual>> Bred =
      breed({F, Regions, *Code.Target, Stock, Opts, Search.effort(),
             [&](const std::vector<const Job *> &Tasks) {
               JobList Jobs(Tasks, Opts.Search.MinDeviceSize, Work.Results);
               return Search.solve(Jobs);
             }},
            Wanted);
  if (!Bred || !allowsRewrites(Code, Opts))
    return Bred;
  Rewriter Rewrites(Code, Opts);
  for (Individual &Child : *Bred)
    if (Child.Rewriting)
      Child.Edits = Rewrites.aimedAt(Child.Edits, Stock, Child.Rewriting - 1);
  return Bred;
}

/// The search's own choice comes first, if it is wanted.
static std::vector<Individual> proposeOffspring(Workspace &Work,
                                                OffspringRequest Wanted) {
  const Function &F = Work.Code.Context.MF->getFunction();
  std::vector<Individual> Offspring;
  if (Wanted.HasOrdinary) {
    const Importance Own =
        Wanted.FollowsSelection ? importanceOf(F, Work.Opts) : Importance();
    Offspring.push_back(
        {Own.Skipped ? Schedule() : decideBySearch(Work, Own).Chosen.Winner});
    --Wanted.Count;
  }
  if (const Result<std::vector<Individual>> Bred = breedFrom(Work, Wanted))
    append_range(Offspring, *Bred);
  else
    reportError(F.getContext(), Bred.message());
  erase_if(Offspring, [&](Individual &Child) {
    return (Child.Edits.relinks() && !Wanted.MayReassociate) ||
           !record(Work, Child.Edits);
  });
  return Offspring;
}

Schedule perform(Workspace &Work, const Task &Given, SiteReply &Answer) {
  Schedule Asked = Given.Edits;
  Status Legal = takeOffForm(Work, Asked);
  if (Legal)
    Legal = record(Work, Asked);
  Answer.Refusal = Legal.message();
  if (Given.Wanted.Count) {
    Answer.Offspring = proposeOffspring(Work, Given.Wanted);
    Answer.Recorded = Asked;
    Answer.Recorded.Form = Given.Edits.Form;
    for (Individual &Child : Answer.Offspring)
      Child.Edits.Form = Work.Form.Name;
  }
  return Legal ? Asked : Schedule();
}

} // namespace optsched

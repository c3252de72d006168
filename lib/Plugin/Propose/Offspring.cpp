//===- Offspring.cpp - Candidates for the tuner ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Machine/OpcodeKinds.h"
#include "Propose/Propose.h"
#include "Propose/Rewriter.h"
#include "optsched/Cost/Forecast.h"
#include "optsched/Support/Archive.h"
#include "optsched/Support/Hash.h"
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

static std::vector<uint32_t> marksOf(const CodeRegion &Region) {
  std::vector<uint32_t> Marks;
  for (const MachineInstr *MI : Region.Code) {
    ArchiveWriter Out;
    Out(opcodeName(*MI).str());
    for (const MachineOperand &Operand : MI->operands())
      if (Operand.isImm())
        Out(Operand.getImm());
    Marks.push_back(hash64(Out.Bytes) % MarkCount);
  }
  return Marks;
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
             [&](RegionId Id) { return marksOf(Code.Regions[Id]); },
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
  for (Individual &Child : Offspring) {
    Child.Edits.Form = Work.Form;
    Child.Outlines.clear();
    for (const Reorder &Own : Child.Edits.Reorders)
      Child.Outlines.push_back(
          outlineOf(Work.Code.Model.Regions[Own.Where].Code,
                    marksOf(Work.Code.Regions[Own.Where]), Own.Sequence));
  }
  return Offspring;
}

/// By the regions whose graphs are known, which are those that may gain.
static double headroomOf(const FunctionModel &F) {
  double Sum = 0;
  for (const RegionModel &R : F.Regions)
    if (R.Fingerprint)
      Sum += possibleGain(F, R);
  return Sum;
}

Schedule perform(Workspace &Work, const Task &Given, SiteReply &Answer) {
  if (Given.Wanted.Count) {
    Answer.Offspring = proposeOffspring(Work, Given.Wanted);
    Answer.Headroom = headroomOf(Work.Code.Model);
    return {};
  }
  Schedule Asked = Given.Edits;
  Status Legal = takeOffForm(Work, Asked);
  if (Legal)
    Legal = record(Work, Asked);
  Answer.Refusal = Legal.message();
  Answer.Recorded = Asked;
  Answer.Recorded.Form = Given.Edits.Form;
  return Legal ? Asked : Schedule();
}

} // namespace optsched

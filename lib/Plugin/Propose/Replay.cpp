//===- Replay.cpp - Checking a stored schedule ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lower/Apply.h"
#include "Lower/Lower.h"
#include "Propose/Propose.h"
#include "Propose/Rewriter.h"
#include "optsched/Support/Text.h"

using namespace llvm;

namespace optsched {

static bool isAllowed(Purpose Why, const Workspace &Work) {
  const Options &Opts = Work.Opts;
  switch (Why) {
  case Purpose::Hoist:
  case Purpose::Sink:
    return Opts.MovesInstructions && allowsRewrites(Work.Code, Opts);
  case Purpose::Recompute:
    return Opts.RecomputesValues && allowsRewrites(Work.Code, Opts);
  case Purpose::Join:
    return allowsJoins(Work.Code, Opts);
  case Purpose::Reassociate:
    return Opts.Search.Reassociates;
  case Purpose::Guide:
    return Opts.guides(Work.Code.Model.Core);
  case Purpose::Reorder:
    break;
  }
  return true;
}

static Status checkSettings(const Workspace &Work, const Schedule &Stored) {
  const Shortlist Open(Work.Code.Model, Work.Opts);
  std::set<Purpose> Purposes;
  for (const Reorder &Own : Stored.Reorders) {
    if (Own.Where >= Work.Code.Regions.size() || Open.outcomeOf(Own.Where))
      return fail("it orders a region that may not change");
    Purposes.insert(Own.GuidedBanks ? Purpose::Guide : Purpose::Reorder);
  }
  for (const Rewrite &Own : Stored.Rewrites)
    Purposes.insert(Own.Why);
  for (const Edit &Own : Stored.Recorded)
    Purposes.insert(Own.Why);
  for (const Purpose Why : Purposes)
    if (!isAllowed(Why, Work))
      return fail("it would ", PurposeWords[static_cast<int>(Why)],
                  " where that is off");
  return {};
}

static Status checkFrame(Workspace &Work, const Schedule &Stored) {
  const std::array Both{Schedule(), Stored};
  const std::vector Measured = Work.Opts.RunsTrials ? Work.Trials.evaluate(Both)
                                                    : std::vector<Baseline>(2);
  if (!Measured[0] || !Measured[1])
    return fail("its frame may not grow, and no trial could measure it");
  if (Measured[1]->outgrowsFrameOf(*Measured[0]))
    return fail("its frame is larger than LLVM's, where the stack is scarce");
  return {};
}

Status checkReplay(Workspace &Work, Schedule &Stored) {
  ExtractedFunction &Code = Work.Code;
  if (Stored.empty())
    return {};
  const auto Summarise = [&] {
    if (!Stored.Recorded.empty())
      Stored = summarise(Code, Stored.Recorded);
  };
  Summarise();
  if (Status Allowed = checkSettings(Work, Stored); !Allowed)
    return Allowed;
  for (const Reorder &Own : Stored.Reorders)
    extractGraph(Code, Own.Where, Work.Opts.Search);
  // Only a graph has the region's chains.
  Summarise();
  const auto Cramped = findCramped(Code, Stored);
  if (!Cramped)
    return Cramped.failure();
  if (!Cramped->empty())
    return fail("the allocator might run out of registers");
  return Code.Target->hasScarceStack() ? checkFrame(Work, Stored) : Status();
}

Status takeOffForm(const Workspace &Work, Schedule &Stored) {
  if (const std::string Name = std::exchange(Stored.Form, "");
      Name != Work.Form)
    return fail("it is for the form ", quote(shownForm(Name)),
                ", which is off or was refused");
  return {};
}

Decision decideByTunedFile(Workspace &Work, const Site &Here, Precedent Found) {
  Decision D{Shortlist(Work.Code.Model, Work.Opts)};
  D.Tuned = std::move(Found);
  if (!D.Tuned.Entry)
    return D;
  Schedule Stored = D.Tuned.Entry->Edits;
  Status Legal = takeOffForm(Work, Stored);
  if (Legal)
    Legal = checkReplay(Work, Stored);
  if (Legal)
    D.Chosen = {Judge::Clock, std::move(Stored)};
  else
    D.Tuned.refuse(Here, Legal.message());
  return D;
}

} // namespace optsched

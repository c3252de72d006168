//===- Replay.cpp - Checking a stored schedule ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lower/Apply.h"
#include "Lower/Lower.h"
#include "Propose/Propose.h"
#include "Propose/Rewriter.h"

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
      Name != Work.Form.Name)
    return fail("it is for the form ", quote(shownForm(Name)),
                ", which is off or was refused");
  return {};
}

/// Why none of \p Named is for \p Here.
static std::string whyStale(ArrayRef<const TunedFile::value_type *> Named,
                            const Site &Here) {
  // The entry that comes nearest says most.
  std::pair<int, std::string> Nearest;
  for (const auto *Entry : Named) {
    const Site &Then = Entry->first;
    if (!Then.isSameFunction(Here))
      continue;
    if (Then.Llvm != Here.Llvm)
      Nearest = std::max(Nearest, {1, concat("it is for LLVM ", Then.Llvm)});
    else if (Then.Cpu != Here.Cpu)
      Nearest = std::max(Nearest, {2, concat("it is for the CPU ", Then.Cpu)});
    else if (!Then.hasSameTarget(Here))
      Nearest = std::max(Nearest, {3, "it is for other -m flags"});
    else
      Nearest = {4, "the function's code has changed"};
  }
  return Nearest.second;
}

Decision decideByTunedFile(Workspace &Work) {
  Decision D{Shortlist(Work.Code.Model, Work.Opts)};
  const TunedFile &File = Work.Shared.tuned();
  const auto Named = entriesNamed(File, Work.Code.Model.Name);
  if (Named.empty())
    return D;
  const Site Here = Work.Form.site(*Work.Code.Context.MF);
  const auto It = File.find(Here);
  if (It == File.end()) {
    D.Tuned.Staleness = whyStale(Named, Here);
    return D;
  }
  Schedule Stored = It->second.Edits;
  Status Legal = takeOffForm(Work, Stored);
  if (Legal)
    Legal = checkReplay(Work, Stored);
  D.Tuned = {Legal ? &It->second : nullptr, Legal.message()};
  if (Legal)
    D.Chosen = {Judge::Clock, std::move(Stored)};
  return D;
}

} // namespace optsched

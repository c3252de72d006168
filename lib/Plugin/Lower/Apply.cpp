//===- Apply.cpp - Checking and applying a schedule -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lower/Apply.h"
#include "Check/Check.h"
#include "Host/LatePasses.h"
#include "Lower/Lower.h"

#include "llvm/CodeGen/RegisterClassInfo.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace optsched {

/// A new kind of change is lowered here.
static Result<Edits> lower(const ExtractedFunction &Code,
                           const Schedule &Chosen, const Editor &Known,
                           std::vector<InstructionId> *Vanished = nullptr) {
  if (!Chosen.Recorded.empty())
    return Chosen.Recorded;
  EditWriter Out(Known);
  for (const auto Step : {lowerOrders, lowerRewrites})
    if (const Status Lowered = Step(Code, Chosen, Out); !Lowered)
      return Lowered.failure();
  const auto Joined = lowerJoins(Code, Chosen, Out);
  if (!Joined)
    return Joined.failure();
  if (Vanished)
    *Vanished = *Joined;
  return std::move(Out.List);
}

Schedule withoutVainJoins(const ExtractedFunction &Code, Schedule Chosen) {
  std::vector<InstructionId> Vanished;
  if (!lower(Code, Chosen, Editor(Code.Context), &Vanished))
    return Chosen;
  const DenseSet<InstructionId> Kept(Vanished.begin(), Vanished.end());
  std::erase_if(Chosen.Rewrites, [&](const Rewrite &Own) {
    return Own.Why == Purpose::Join && !Kept.contains(Own.Steps.front());
  });
  return Chosen;
}

static Result<CodeCopy> check(const MachineSchedContext &Context,
                              const Editor &Known, const Result<Edits> &List) {
  const TimeTraceScope Scope("OptSched check");
  Result<CodeCopy> Edited = List ? Known.tryOnCopy(*List) : List.failure();
  if (const Status Checked = Edited ? checkCode(Context, *Edited) : Status();
      !Checked)
    return Checked.failure();
  return Edited;
}

Status checkSchedule(const ExtractedFunction &Code, const Schedule &Chosen) {
  const Editor Known(Code.Context);
  const auto Edited = check(Code.Context, Known, lower(Code, Chosen, Known));
  return Edited ? Status() : Edited.failure();
}

Result<std::vector<const MachineInstr *>>
findCramped(const ExtractedFunction &Code, const Schedule &Chosen) {
  const Editor Known(Code.Context);
  const auto Edited = check(Code.Context, Known, lower(Code, Chosen, Known));
  if (!Edited)
    return Edited.failure();
  return findCramped(Code.Context, *Edited);
}

Result<Edits> applySchedule(const ExtractedFunction &Code,
                            const Schedule &Chosen) {
  Editor Function(Code.Context);
  Result<Edits> List = lower(Code, Chosen, Function);
  if (!List)
    return List;
  Function.make(*List);
  Function.updateLiveIntervals();
  // An aligned frame has taken a register.
  Code.Context.RegClassInfo->runOnMachineFunction(*Code.Context.MF);

  EditWriter Plan(Function);
  if (Chosen.Recorded.empty() && !Chosen.count(Purpose::Join))
    lowerGuidance(Code, Chosen, Plan);
  Status Checked;
  if (!Plan.List.empty())
    if (const auto Edited = check(Code.Context, Function, Plan.List); !Edited)
      Checked = Edited.failure();
  if (Checked)
    Function.make(Plan.List);
  Function.finish();
  append_range(*List, Plan.List);
  if (!List->empty())
    protectLandingPads(*Code.Context.MF);
  return Checked ? List : Checked.failure();
}

} // namespace optsched

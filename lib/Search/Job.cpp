//===- Job.cpp - A region and how to search it ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "optsched/Search/Job.h"
#include "optsched/Model/Schedule.h"
#include "optsched/Search/Kernel/Layout.h"

namespace optsched {

/// Bounds every list in a job, and so the time and memory it can ask for.
constexpr size_t MaxListLength = 16;

static bool areValid(const Priorities &Keys) {
  return Keys.size() <= MaxListLength &&
         std::ranges::all_of(
             Keys, [](Priority Key) { return Key <= Priority::Position; });
}

static bool isValid(const Stage &S) {
  const auto Within = [](uint32_t Number, uint32_t Least, uint32_t Most) {
    return Number >= Least && Number <= Most;
  };
  return Within(S.Window, 2, kernel::MaxWindowNodes) &&
         Within(S.Rounds, 1, 1024) && Within(S.Scales, 1, 8) &&
         Within(S.StretchScales, 1, 8) && Within(S.Iterations, 1, 1024) &&
         Within(S.Groups, 1, 1024) && S.AntsPerGroup <= 256 &&
         Within(S.Chains, 1, 256) && S.Steps <= 1024 && S.MovesPerStep <= 1024;
}

static Status validate(const SearchPass &P) {
  if (P.Lists.size() > MaxListLength || !areValid(P.Exact.Keys) ||
      !std::ranges::all_of(P.Lists, [](const ListSettings &List) {
        return areValid(List.Keys) && List.Mode <= ListMode::Stalling;
      }))
    return fail("a pass has an invalid priority list");
  if (P.Ants.Evaporation > 256 || P.Ants.Exploration > 65536)
    return fail("a pass has invalid ant settings");
  if (P.Stages.size() > MaxListLength ||
      !std::ranges::all_of(P.Stages, isValid))
    return fail("a pass has an invalid stage");
  return validate(P.Goal);
}

Status validate(const Job &J) {
  if (J.Passes.empty() || J.Passes.size() > MaxListLength)
    return fail("a job has 1 to ", MaxListLength, " passes");
  for (const SearchPass &P : J.Passes)
    if (Status Valid = validate(P); !Valid)
      return Valid;
  const Status Valid = validate(J.Graph);
  return Valid && !J.Start.empty() ? checkOrder(J.Graph, J.Start) : Valid;
}

Job listSchedulingOnly(Job J) {
  for (SearchPass &P : J.Passes) {
    P.Stages.clear();
    P.Exact.Budget = 0;
    P.TryDemandOrder = true;
    if (P.Lists.empty())
      P.Lists.push_back({{Priority::LastUses, Priority::Position}});
  }
  return J;
}

WorkCounts &WorkCounts::operator+=(const WorkCounts &Other) {
  Placements += Other.Placements;
  Moves += Other.Moves;
  Iterations += Other.Iterations;
  Examined += Other.Examined;
  return *this;
}

WorkCounts Solution::work() const {
  WorkCounts Total;
  for (const PassRecord &Record : Passes)
    Total += Record.Spent;
  return Total;
}

Status checkSolution(const Job &J, const Solution &S) {
  if (S.Passes.size() != J.Passes.size() ||
      std::ranges::any_of(S.Passes, [](const PassRecord &Record) {
        return Record.Costs.size() < 2 || std::ranges::any_of(
                                              Record.Stages,
                                              [](const StageRecord &Own) {
                                                return Own.By > Method::Exact;
                                              });
      }))
    return fail("the solution does not match the job's passes");
  return checkOrder(J.Graph, S.Sequence);
}

} // namespace optsched

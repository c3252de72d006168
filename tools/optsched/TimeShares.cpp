//===- TimeShares.cpp - Each function's share of a program's time ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TimeShares.h"
#include "Timing/HotFunctions.h"
#include "optsched/Support/Symbols.h"

#include <numeric>

namespace optsched {

/// For a function that no trial has measured.
constexpr double InstructionsPerCycle = 2;

static std::vector<double> lookUp(const BuildStats &Build,
                                  const Shares &Measured) {
  std::vector<double> Found;
  for (const FunctionStats &F : Build.Functions) {
    const auto Own = Measured.find(std::string(stableSymbol(F.Symbol)));
    Found.push_back(Own == Measured.end() ? 0 : Own->second);
  }
  return Found;
}

/// A function that none of the build calls counts as called once. Each passes
/// its calls on once its callers have, or in a recursion, when none is left
/// that can.
static std::vector<double> guessCalls(const std::deque<FunctionStats> &All) {
  std::map<std::pair<std::string_view, std::string_view>, size_t> Places;
  for (size_t I = 0; I < All.size(); ++I) {
    Places[{All[I].Symbol, All[I].Module}] = I;
    Places.try_emplace({All[I].Symbol, ""}, I);
  }
  std::vector<std::vector<std::pair<size_t, double>>> Callees(All.size());
  std::vector<size_t> Waiting(All.size());
  for (size_t I = 0; I < All.size(); ++I)
    for (const auto &[Symbol, Times] : All[I].Callees) {
      auto Callee = Places.find({Symbol, All[I].Module});
      Callee = Callee == Places.end() ? Places.find({Symbol, ""}) : Callee;
      if (Callee != Places.end() && Callee->second != I) {
        Callees[I].emplace_back(Callee->second, Times);
        ++Waiting[Callee->second];
      }
    }
  std::vector<double> Calls(All.size());
  std::vector<bool> IsDone(All.size());
  for (const bool BreaksCycles : {false, true})
    for (size_t Root = 0; Root < All.size(); ++Root) {
      if (IsDone[Root] || (Waiting[Root] && !BreaksCycles))
        continue;
      Calls[Root] = std::max(Calls[Root], 1.0);
      for (std::vector<size_t> Ready{Root}; !Ready.empty();) {
        const size_t Caller = Ready.back();
        Ready.pop_back();
        IsDone[Caller] = true;
        if (All[Caller].Ending == "cold")
          Calls[Caller] = 0;
        for (const auto &[Callee, Times] : Callees[Caller]) {
          if (IsDone[Callee])
            continue;
          Calls[Callee] = std::min(Calls[Callee] + Calls[Caller] * Times, 1e30);
          if (--Waiting[Callee] == 0)
            Ready.push_back(Callee);
        }
      }
    }
  return Calls;
}

Result<TimeShares> sharesOfTime(const BuildStats &Build,
                                const std::string &Profile) {
  if (!Profile.empty()) {
    const Result<Shares> Read = readProfile(Profile);
    if (!Read)
      return Read.failure();
    return TimeShares{lookUp(Build, *Read), "taken from the profile"};
  }
  Shares Sampled;
  for (const nlohmann::json &Timing : Build.Timings)
    for (const nlohmann::json &Own :
         Timing.value("functions", nlohmann::json::array()))
      if (Own.contains("function") && Own["function"].is_string() &&
          Own.contains("share") && Own["share"].is_number() && Own["share"] > 0)
        Sampled[Own["function"]] = Own["share"];
  if (!Sampled.empty())
    return TimeShares{lookUp(Build, Sampled), "sampled by a tuning"};

  const bool HasCounts = std::ranges::any_of(
      Build.Functions, [](const FunctionStats &F) { return F.EntryCount > 0; });
  std::vector<double> Times = guessCalls(Build.Functions);
  for (size_t I = 0; I < Times.size(); ++I) {
    const FunctionStats &F = Build.Functions[I];
    Times[I] = (HasCounts ? F.EntryCount.value_or(0) : Times[I]) *
               (F.After ? F.After->Cycles : F.Executed / InstructionsPerCycle);
  }
  const double Total = std::accumulate(Times.begin(), Times.end(), 1e-9);
  for (double &Time : Times)
    Time /= Total;
  return TimeShares{std::move(Times),
                    HasCounts
                        ? "estimated from the build's profile"
                        : "guessed from loops and calls, since there is no "
                          "profile; give one with --profile"};
}

} // namespace optsched

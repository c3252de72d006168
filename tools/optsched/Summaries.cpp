//===- Summaries.cpp - optsched stats -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BuildStats.h"
#include "Commands.h"
#include "optsched/Model/Outcome.h"
#include "optsched/Support/Symbols.h"
#include "optsched/Support/Text.h"
#include "optsched/Tune/Statistics.h"

#include <iomanip>
#include <iostream>

namespace optsched {

using Json = nlohmann::json;

namespace {
/// A function's code, as LLVM left it and in another version.
struct Change {
  const FunctionStats *Function;
  CodeStats From, To;

  std::tuple<double, double> gain() const {
    return {To.Occupancy - From.Occupancy, From.Spills - To.Spills};
  }
  std::string name() const { return quoteFunction(Function->Symbol); }
};
} // namespace

/// Those that gain most first.
static std::vector<Change>
changesTo(const BuildStats &Stats,
          std::optional<CodeStats> FunctionStats::*Version) {
  std::vector<Change> Changes;
  for (const FunctionStats &F : Stats.Functions)
    if (const std::optional<CodeStats> &To = F.*Version; F.Before && To)
      Changes.push_back({&F, *F.Before, *To});
  std::ranges::sort(Changes, std::greater(), &Change::gain);
  return Changes;
}

constexpr size_t Shown = 10;

static std::string fromTo(double From, double To) {
  return concat(std::setw(7), decimal(From, 0), " -> ", std::setw(5),
                decimal(To, 0));
}

static void printRefusals(const BuildStats &Stats) {
  const std::vector<Change> Refused = changesTo(Stats, &FunctionStats::Refused);
  if (!Refused.empty())
    std::cout << "\nBest refused candidates, of " << Refused.size() << "\n";
  for (const Change &Own :
       std::span(Refused).first(std::min(Refused.size(), Shown)))
    std::cout << fromTo(Own.From.Spills, Own.To.Spills) << " spills, "
              << decimal(Own.From.WeightedSpills, 1) << " -> "
              << decimal(Own.To.WeightedSpills, 1) << " weighted, "
              << percentChange(Own.To.Cycles / Own.From.Cycles) << " cycles  "
              << Own.name() << ": " << percentEncode(Own.Function->Reason)
              << "; " << percentEncode(Own.Function->Setting)
              << " would accept it\n";
}

static void printBiggestGains(const BuildStats &Stats) {
  std::vector<Change> Gains = changesTo(Stats, &FunctionStats::After);
  std::erase_if(
      Gains, [](const Change &Own) { return Own.gain() <= std::tuple(0, 0); });
  if (!Gains.empty())
    std::cout << "\nBiggest gains\n";
  for (const Change &Own :
       std::span(Gains).first(std::min(Gains.size(), Shown)))
    std::cout << (Own.To.Occupancy > Own.From.Occupancy
                      ? fromTo(Own.From.Occupancy, Own.To.Occupancy) +
                            " occupancy  "
                      : fromTo(Own.From.Spills, Own.To.Spills) + " spills  ")
              << Own.name() << "\n";
}

static void printCredit(const Json &Totals) {
  if (const Json &Split = Totals["change_by_edit"]; Split["functions"] != 0)
    for (const auto &[Title, Name] :
         {std::pair("  by orders alone   ", "orders"),
          {"  by other edits    ", "other_edits"}})
      std::cout << Title << percentChange(Split[Name]["cycle_ratio"])
                << " cycles and "
                << concat(std::showpos, Split[Name]["spills"].get<int64_t>())
                << " spills\n";
  for (const auto &[Pass, Gains] : Totals["gain_by_stage"].items()) {
    double Sum = 0;
    for (const Json &Gain : Gains)
      Sum += Gain.get<double>();
    std::vector<std::string> Shares;
    for (const char *Name : MethodNames)
      if (Gains.contains(Name))
        Shares.push_back(concat(
            Name, " ", decimal(100 * Gains[Name].get<double>() / Sum, 1), "%"));
    if (Sum > 0)
      std::cout << "Gain in " << std::left << std::setw(12) << Pass
                << std::right << join(Shares, ", ") << "\n";
  }
}

static void printSummary(const BuildStats &Stats, const Json &Totals) {
  std::cout << "Functions changed   " << Totals["changed"] << " of "
            << Totals["functions"] << "\nSpills and reloads  "
            << Totals["spills_before"] << " -> " << Totals["spills_after"]
            << " in the functions that had a trial"
            << "\nEstimated cycles    " << percentChange(Totals["cycle_ratio"])
            << " in the changed functions (geometric mean)\n";
  printCredit(Totals);
  if (Totals["occupancy_raised"] != 0)
    std::cout << "Occupancy raised    " << Totals["occupancy_raised"]
              << " functions\n";
  if (Totals["unverified"] != 0)
    std::cout << "Without a trial     " << Totals["unverified"]
              << " changed functions\n";
  if (Totals["replayed"] != 0 || Totals["stale"] != 0)
    std::cout << "Tuned functions     " << Totals["replayed"] << " replayed, "
              << Totals["stale"] << " stale\n";
  if (Totals["internal_errors"] != 0)
    std::cout << "Internal errors     " << Totals["internal_errors"]
              << " functions, which kept LLVM's code\n";
  std::cout << "Time in OptSched    " << decimal(Totals["seconds"], 1)
            << " s, with " << Totals["trials"] << " trials\n\nRegions\n";
  for (const OutcomeInfo &Info : Outcomes)
    if (const int Count = Totals["outcomes"].value(std::string(Info.Name), 0))
      std::cout << std::setw(7) << Count << "  " << Info.Name << ": "
                << Info.Reason << "\n";
  if (!Totals["devices"].empty())
    std::cout << "\nSearched on\n";
  for (const auto &[Name, Count] : Totals["devices"].items())
    std::cout << std::setw(7) << Count.get<int>() << "  " << Name << "\n";
  printBiggestGains(Stats);
  printRefusals(Stats);
  if (Totals["stale"] != 0)
    std::cout << "\nStale entries\n";
  for (const FunctionStats &F : Stats.Functions)
    if (F.Stale)
      std::cout << "  " << quoteFunction(F.Symbol) << ": "
                << percentEncode(*F.Stale) << "\n";
}

/// Later runs also show their change from the first.
static void printSideBySide(const OrderedJson &Rows, size_t RunCount) {
  OrderedJson Tables;
  for (size_t I = 0; I < Rows.size(); ++I) {
    OrderedJson Row = Rows[I];
    const OrderedJson &First = Rows[I - I % RunCount];
    for (const char *Name :
         {"pressure", "excess", "length", "spills", "weighted_spills"})
      if (I % RunCount && Row[Name].is_number() && First[Name] > 0)
        Row[Name] = concat(
            Row[Name], " (",
            percentChange(Row[Name].get<double>() / First[Name].get<double>()),
            ")");
    for (const char *Name : {"compile_seconds", "optsched_seconds"})
      if (Row[Name].is_number())
        Row[Name] = decimal(Row[Name], 2);
    const std::string Title = Row["table"] == "size" ? "size" : "benchmark";
    OrderedJson Line{{Title, I % RunCount ? OrderedJson() : Row["group"]}};
    Row.erase("table");
    Row.erase("group");
    Line.update(Row);
    Tables[Title].push_back(std::move(Line));
  }
  for (const auto &[Title, Lines] : Tables.items()) {
    std::cout << (Title == "size" ? "\n" : "");
    printText(Lines, {Title, "run"});
  }
}

Status runStats(const StatsOptions &Options) {
  const Result<std::vector<RunFiles>> Files = groupIntoRuns(Options.Paths);
  const Result<std::deque<BuildStats>> Runs =
      Files ? readRuns(*Files) : Files.failure();
  if (!Runs)
    return Runs.failure();
  if (Runs->front().Name.empty() && !Options.Csv && !Options.ByFile) {
    Json Totals = totalsOf(Runs->front());
    Totals["unmatched"] = warnOfUnmatchedNames(Runs->front(), Options.Sources);
    if (Options.Json)
      printJson(Totals, 2);
    else
      printSummary(Runs->front(), Totals);
    return {};
  }

  const OrderedJson Rows = tabulate(*Runs, Options.ByFile);
  if (Options.Json) {
    OrderedJson Report{{"rows", Rows}};
    for (const BuildStats &Run : *Runs)
      Report["runs"][Run.Name] = totalsOf(Run);
    printJson(Report, 2);
  } else if (Options.Csv) {
    printCsv(Rows);
  } else {
    printSideBySide(Rows, Runs->size());
  }
  return {};
}

} // namespace optsched

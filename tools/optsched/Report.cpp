//===- Report.cpp - optsched report ---------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BuildStats.h"
#include "Commands.h"
#include "Subject/Wording.h"
#include "TimeShares.h"
#include "optsched/Model/Outcome.h"
#include "optsched/Support/Files.h"
#include "optsched/Support/Symbols.h"
#include "optsched/Support/Text.h"

#include <filesystem>
#include <iostream>
#include <numeric>

namespace optsched {

using Json = nlohmann::json;

/// The text of report.html.
extern const char *const ReportPage;

// The runs share these, so that a page stays below 10 MB for any build.
constexpr size_t RowBytes = 2 << 20;
constexpr size_t ChartBytes = 3 << 20;
constexpr size_t ExplanationBytes = 3 << 20;
constexpr size_t MaxChartedRegions = 40;
constexpr size_t MaxTableRows = 2000;

/// Without a '<', no name can end the script element that holds the data.
static std::string embedded(const auto &Data) {
  return join(
      split(Data.dump(-1, ' ', true, Json::error_handler_t::replace), '<'),
      "\\u003c");
}

static Json fieldsOf(const Json &Record,
                     std::initializer_list<const char *> Names) {
  Json Kept = Json::object();
  for (const char *Name : Names)
    if (Record.contains(Name))
      Kept[Name] = Record[Name];
  return Kept;
}

namespace {
/// Holds a text for each function, as long as it is among the most interesting
/// ones that fit.
class Selection {
public:
  /// Whether it is explained, whether it changed, whether it has more to show,
  /// the cycles that a call saves, and its instructions.
  using Interest = std::tuple<bool, bool, bool, double, double>;

  explicit Selection(size_t Bytes) : Budget(Bytes) {}

  void put(size_t Place, Interest Rank, const Json &Data) {
    drop(Place);
    if (Data.empty())
      return;
    const std::string &Text = Kept[{Rank, Place}] =
        concat('"', Place, "\":", embedded(Data));
    Ranks[Place] = Rank;
    for (Used += Text.size(); Used > Budget;)
      drop(Kept.begin()->first.second);
  }
  bool holds(size_t Place) const { return Ranks.contains(Place); }
  /// A JSON object, by place.
  std::string text() const {
    std::vector<std::string> Members;
    Members.reserve(Kept.size());
    for (const auto &[Rank, Text] : Kept)
      Members.push_back(Text);
    return "{" + join(Members, ",") + "}";
  }

private:
  void drop(size_t Place) {
    if (const auto Rank = Ranks.extract(Place))
      Used -= Kept.extract({Rank.mapped(), Place}).mapped().size();
  }

  size_t Budget;
  size_t Used = 0;
  std::map<size_t, Interest> Ranks;
  std::map<std::pair<Interest, size_t>, std::string> Kept;
};

/// The mean of curves. One that ends early stays at its last value.
struct MeanCurve {
  std::vector<double> Sums;
  double LastSum = 0;
  double Count = 0;

  void add(const std::vector<double> &Values, double Unit) {
    if (Values.empty())
      return;
    Sums.resize(std::max(Sums.size(), Values.size()), LastSum);
    for (size_t I = 0; I < Sums.size(); ++I)
      Sums[I] += Values[std::min(I, Values.size() - 1)] / Unit;
    LastSum += Values.back() / Unit;
    ++Count;
  }
  std::vector<double> percentages() const {
    std::vector<double> Means = Sums;
    for (double &Mean : Means)
      Mean = std::round(Mean / Count * 1e5) / 1e3;
    return Means;
  }
};

/// What the page shows of one run's functions.
class RunDetails {
public:
  explicit RunDetails(size_t RunCount)
      : Rows(RowBytes / RunCount), Charts(ChartBytes / RunCount),
        Explanations(ExplanationBytes / RunCount) {}
  void add(size_t Place, const Json &Record,
           const std::vector<std::string> &Searched);
  std::string text(const BuildStats &Run, const TimeShares &Time) const;

private:
  void addToConvergence(const Json &Searched);

  Selection Rows, Charts, Explanations;
  /// By pass and stage, over the cost at the stage's start: the best cost so
  /// far, and each iteration's best and mean.
  std::map<std::pair<int, std::string>, std::array<MeanCurve, 3>> Convergence;
};
} // namespace

void RunDetails::addToConvergence(const Json &Searched) {
  for (const Json &Own : Searched.value("stages", Json::array()))
    if (const double Start = Own.value("cost", 0.0) + Own.value("gain", 0.0);
        Own.contains("best") && Start > 0) {
      auto &[SoFar, Best, Mean] = Convergence[{Own["pass"], Own["stage"]}];
      std::vector<double> Costs = Own["best"];
      Best.add(Costs, Start);
      Costs.insert(Costs.begin(), Start);
      std::partial_sum(Costs.begin(), Costs.end(), Costs.begin(),
                       std::ranges::min);
      // An estimate may fall below what the stage really reached.
      for (double &Cost : Costs)
        Cost = std::max(Cost, Own.value("cost", 0.0));
      SoFar.add(Costs, Start);
      Mean.add(Own.value("mean", std::vector<double>()), Start);
    }
}

void RunDetails::add(size_t Place, const Json &Record,
                     const std::vector<std::string> &Searched) {
  std::multimap<std::pair<bool, int>, Json, std::greater<>> Regions;
  for (const std::string &Line : Searched) {
    const Json Own = parseRecord(Line.c_str());
    addToConvergence(Own);
    Regions.emplace(
        std::pair(Own["outcome"] == "applied", Own.value("size", 0)),
        fieldsOf(Own, {"region", "size", "outcome", "device", "bank", "limit",
                       "pressure_before", "pressure_after", "peaks_before",
                       "peaks_after", "convergence", "stages"}));
    if (Regions.size() > MaxChartedRegions)
      Regions.erase(std::prev(Regions.end()));
  }
  Json Charted = Json::array();
  for (auto &[Rank, Own] : Regions)
    Charted.push_back(std::move(Own));
  Json Row =
      fieldsOf(Record, {"module", "outcome", "spills_before", "spills_after",
                        "weighted_spills_before", "cycles_before",
                        "cycles_after", "occupancy_before", "occupancy_after",
                        "seconds", "refused", "time", "processor", "stale"});
  Row["name"] = demangle(Record["function"]);
  const bool IsExplained = Record.contains("explanation");
  const Selection::Interest Rank{
      IsExplained, Record["outcome"] == "applied",
      !Searched.empty() || Record.contains("refused") ||
          Record.contains("stale"),
      Record.value("cycles_before", 0.0) - Record.value("cycles_after", 0.0),
      Record.value("executed", 0.0)};
  Rows.put(Place, Rank, Row);
  Charts.put(Place, Rank, Charted);
  Explanations.put(Place, Rank, IsExplained ? inWords(Record) : Json());
}

std::string RunDetails::text(const BuildStats &Run,
                             const TimeShares &Time) const {
  Json ListedShares = Json::object();
  for (size_t Place = 0; Place < Time.Shares.size(); ++Place)
    if (Rows.holds(Place))
      ListedShares[concat(Place)] = static_cast<float>(Time.Shares[Place]);
  Json Curves = Json::array();
  for (const auto &[Where, Own] : Convergence)
    Curves.push_back({{"pass", Where.first},
                      {"stage", Where.second},
                      {"regions", Own[0].Count},
                      {"lowest", Own[0].percentages()},
                      {"best", Own[1].percentages()},
                      {"mean", Own[2].percentages()}});
  return concat(R"({"name":)", embedded(Json(Run.Name)), R"(,"totals":)",
                embedded(totalsOf(Run)), R"(,"timings":)",
                embedded(Run.Timings), R"(,"convergence":)", embedded(Curves),
                R"(,"functions":)", Rows.text(), R"(,"charts":)", Charts.text(),
                R"(,"explanations":)", Explanations.text(), R"(,"shares":)",
                embedded(ListedShares), R"(,"origin":)",
                embedded(Json(Time.Origin)), "}");
}

Status runReport(const StatsOptions &Options) {
  const Result<std::vector<RunFiles>> Files = groupIntoRuns(Options.Paths);
  if (!Files)
    return Files.failure();
  for (const RunFiles &Run : *Files)
    for (const std::string &Path : Run.Paths)
      if (std::error_code Absent;
          std::filesystem::equivalent(Path, Options.Output, Absent))
        return fail("the page would replace its own input, ", Path);
  std::vector<RunDetails> Details(Files->size(), RunDetails(Files->size()));
  const Result<std::deque<BuildStats>> Runs =
      readRuns(*Files, [&](size_t Run, size_t Place, const Json &Record,
                           const std::vector<std::string> &Searched) {
        Details[Run].add(Place, Record, Searched);
      });
  if (!Runs)
    return Runs.failure();

  Json Reasons;
  for (const OutcomeInfo &Info : Outcomes)
    Reasons[std::string(Info.Name)] = Info.Reason;
  std::vector<std::string> Texts;
  Texts.reserve(Runs->size());
  for (const BuildStats &Run : *Runs) {
    const Result<TimeShares> Time = sharesOfTime(Run, Options.Profile);
    if (!Time)
      return Time.failure();
    Texts.push_back(Details[Texts.size()].text(Run, *Time));
  }
  const OrderedJson Rows =
      Runs->front().Name.empty() && !Options.ByFile
          ? OrderedJson::array()
          : tabulate(*Runs, Options.ByFile, MaxTableRows / Runs->size());
  std::string Page = ReportPage;
  constexpr std::string_view Placeholder = "@DATA@";
  Page.replace(Page.find(Placeholder), Placeholder.size(),
               concat(R"({"reasons":)", embedded(Reasons), R"(,"table":)",
                      embedded(Rows), R"(,"runs":[)", join(Texts, ","), "]}"));
  if (Status Written = writeUsersFile(Options.Output, Page); !Written)
    return Written;
  std::cout << "wrote " << Options.Output << "\n";
  return {};
}

} // namespace optsched

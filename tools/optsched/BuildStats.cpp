//===- BuildStats.cpp - Reading STATS_FILE --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BuildStats.h"
#include "optsched/Support/Files.h"
#include "optsched/Support/Hash.h"
#include "optsched/Support/Text.h"
#include "optsched/Support/Version.h"

#include <fstream>
#include <iostream>

namespace optsched {

using Json = nlohmann::json;

constexpr size_t MaxLineBytes = 1 << 20;
constexpr int MaxDepth = 8;

Json parseRecord(const char *Line) {
  return Json::parse(
      Line, [](int Depth, auto, auto &) { return Depth <= MaxDepth; }, false);
}

// A field of the wrong type throws, which marks its line as damaged.

static Figure figureIn(const Json &Record, const std::string &Name) {
  return Record.contains(Name) ? Figure(Record[Name].get<double>())
                               : std::nullopt;
}

static std::optional<CodeStats> codeIn(const Json &Record,
                                       const std::string &When) {
  if (!Record.contains("spills" + When))
    return std::nullopt;
  return CodeStats{Record.value("spills" + When, 0.0),
                   Record.value("weighted_spills" + When, 0.0),
                   Record.value("cycles" + When, 1.0),
                   Record.value("occupancy" + When, 0.0)};
}

/// Absent is none.
static std::vector<double> numbersIn(const Json &Record, const char *Name) {
  return Record.value(Name, std::vector<double>());
}

static RegionStats regionIn(const Json &Record) {
  RegionStats R{Record.value("region", 0),
                Record.value("size", 0),
                Record.at("outcome"),
                Record.value("device", ""),
                std::nullopt,
                figureIn(Record, "peak_excess_after"),
                figureIn(Record, "cycles_after")};
  for (const Json &Peak : Record.value("peaks_after", Json::object()))
    R.Pressure = R.Pressure.value_or(0) + Peak.get<double>();
  for (const Json &Own : Record.value("stages", Json::array())) {
    R.Gains.push_back({Own.at("pass"), Own.at("stage"), Own.at("gain")});
    // The report reads these too.
    figureIn(Own, "cost");
    numbersIn(Own, "best");
    numbersIn(Own, "mean");
  }
  return R;
}

static FunctionStats functionIn(const Json &Record) {
  FunctionStats F{.Symbol = Record.at("function"),
                  .Module = Record.at("module"),
                  .Directory = Record.value("directory", ""),
                  .Target = Record.value("target", "") + " " +
                            Record.value("cpu", ""),
                  .Benchmark = Record.value("benchmark", ""),
                  .Ending = Record.at("outcome"),
                  .Judge = Record.value("decided_by", ""),
                  .Before = codeIn(Record, "_before"),
                  .OrdersAlone = codeIn(Record, "_orders"),
                  .After = codeIn(Record, "_after"),
                  .Trials = Record.value("trials", 0.0),
                  .Seconds = Record.value("seconds", 0.0),
                  .MeasuringSeconds = Record.value("measuring_seconds", 0.0),
                  .CompilerSeconds = figureIn(Record, "compiler_seconds")};
  F.Executed = Record.value("executed", 0.0);
  F.EntryCount = figureIn(Record, "entry_count");
  F.Callees = Record.value("callees", F.Callees);
  F.Entry = Record.value("entry", "");
  F.UnusedEntries = Record.value("unused_entries", F.UnusedEntries);
  if (Record.contains("stale"))
    F.Stale = Record["stale"].get<std::string>();
  if (const Json Refused = Record.value("refused", Json());
      !Refused.is_null()) {
    F.Refused = codeIn(Refused, "");
    F.Reason = Refused.at("reason");
    F.Setting = Refused.value("setting", "no setting");
  }
  return F;
}

static bool hasValidTimes(const Json &Record) {
  Record.value("progress", std::vector<std::vector<double>>());
  return numbersIn(Record, "time").size() == 3 ||
         (!Record.contains("time") && Record.at("type") != "timing");
}

namespace {
class RunReader {
public:
  RunReader(BuildStats &Into, size_t Run, const RecordObserver &Observe)
      : Into(Into), Run(Run), Observe(Observe) {}
  Status read(const std::string &Path);

private:
  bool add(Json Record, const char *Line);
  void addFunction(const Json &Record);

  BuildStats &Into;
  const size_t Run;
  const RecordObserver &Observe;
  /// By a digest of all that tells functions apart.
  std::map<std::string, size_t> Places;

  /// A function's lines are written together, its regions first. These are the
  /// regions so far, and whose they are.
  std::pair<std::string, std::string> Owner;
  std::vector<RegionStats> Regions;
  std::vector<std::string> Searched;
};
} // namespace

void RunReader::addFunction(const Json &Record) {
  FunctionStats F = functionIn(Record);
  F.Regions = std::exchange(Regions, {});
  const auto [Known, IsNew] = Places.try_emplace(
      digest(
          Json{F.Module, F.Symbol, F.Directory, F.Target, F.Benchmark}.dump()),
      Places.size());
  Into.Superseded += !IsNew;
  (IsNew ? Into.Functions.emplace_back() : Into.Functions[Known->second]) =
      std::move(F);
  if (Observe)
    Observe(Run, Known->second, Record, std::exchange(Searched, {}));
}

/// Returns whether the record is whole.
bool RunReader::add(Json Record, const char *Line) try {
  const std::string Type = Record.at("type");
  const decltype(Owner) Own{Record.at("module"), Record.at("function")};
  if (!Record.at("outcome").is_string() || !hasValidTimes(Record))
    return false;
  // Regions whose function record was cut off belong to no later function.
  if (std::exchange(Owner, Own) != Own ||
      (Type == "region" && !Regions.empty() &&
       Record.value("region", 0) <= Regions.back().Number)) {
    Regions.clear();
    Searched.clear();
  }
  if (Type == "region") {
    Regions.push_back(regionIn(Record));
    if (Observe && Record.contains("device"))
      Searched.emplace_back(Line);
  } else if (Type == "timing") {
    Into.Timings.push_back(std::move(Record));
  } else if (Type == "function") {
    addFunction(Record);
  }
  return true;
} catch (const Json::exception &) {
  return false;
}

Status RunReader::read(const std::string &Path) {
  std::ifstream File(Path);
  if (!File || isFolder(Path))
    return fail("cannot read ", Path, ": ",
                File ? "it is a folder" : systemError());
  Owner = {};
  std::vector<char> Line(MaxLineBytes);
  size_t Good = 0;
  size_t Damaged = 0;
  size_t FirstDamaged = 0;
  size_t Number = 1;
  for (; File.getline(Line.data(), MaxLineBytes); ++Number) {
    Json Record = parseRecord(Line.data());
    const Json Version = Record.is_object() && Record.contains("type")
                             ? Record.value("version", Json())
                             : Json();
    if (Version.is_number() && Version != StatsVersion)
      return fail(Path, ":", Number, ": stats version ", Version,
                  " is unknown; this release reads version ", StatsVersion);
    if (Version.is_number() && add(std::move(Record), Line.data()))
      ++Good;
    else
      FirstDamaged = Damaged++ ? FirstDamaged : Number;
  }
  if (!File.eof())
    return fail(Path, ":", Number, ": the line is longer than ", MaxLineBytes,
                " bytes");
  if (Damaged && !Good)
    return fail(Path, " is not a stats file");
  if (Damaged)
    std::cerr << "optsched: warning: " << Path << ": skipped " << Damaged
              << " damaged lines, the first being line " << FirstDamaged
              << "\n";
  return {};
}

Result<std::vector<RunFiles>>
groupIntoRuns(const std::vector<std::string> &Arguments) {
  std::vector<RunFiles> Runs;
  for (const std::string &Argument : Arguments) {
    const size_t Equals = Argument.find('=');
    const bool IsNamed =
        Equals != std::string::npos && Equals > 0 && !pathExists(Argument);
    const std::string Name = IsNamed ? Argument.substr(0, Equals) : "";
    if (!Runs.empty() && Runs.front().Name.empty() == IsNamed)
      return fail(
          "give every file as NAME=FILE, or none: ", quote(Arguments.front()),
          " and ", quote(Argument), " differ");
    const auto Known = std::ranges::find(Runs, Name, &RunFiles::Name);
    (Known == Runs.end() ? Runs.emplace_back(RunFiles{Name}) : *Known)
        .Paths.push_back(IsNamed ? expandHome(Argument.substr(Equals + 1))
                                 : Argument);
  }
  return Runs;
}

Result<std::deque<BuildStats>> readRuns(const std::vector<RunFiles> &Runs,
                                        const RecordObserver &Observe) {
  std::deque<BuildStats> All;
  for (const auto &[Name, Paths] : Runs) {
    BuildStats &Stats = All.emplace_back(BuildStats{Name});
    RunReader Reader(Stats, All.size() - 1, Observe);
    for (const std::string &Path : Paths)
      if (const Status Read = Reader.read(Path); !Read)
        return Read.failure();
    if (Stats.Superseded)
      std::cerr << "optsched: warning: " << join(Paths, ", ") << ": "
                << Stats.Superseded
                << " records of functions give way to later ones; to compare "
                   "builds, keep a file for each and give them as NAME=FILE\n";
  }
  return All;
}

} // namespace optsched

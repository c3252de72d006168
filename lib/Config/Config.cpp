//===- Config.cpp - Everything a compile is configured by -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Config/Key.h"
#include "optsched/Support/Files.h"
#include "optsched/Support/Hash.h"
#include "optsched/Support/Text.h"

#include <algorithm>

namespace optsched {

/// A file of junk gets this many warnings, not one for each line.
constexpr size_t MaxWarnings = 20;

static Status assign(const std::string &Place, const std::string &Name,
                     const std::string &Value, Config &Into) {
  if (const KeyInfo *Info = findKey(Name))
    return Into.Values.set(*Info, Value, Place);
  if (Into.Warnings.size() < MaxWarnings)
    Into.Warnings.push_back(
        {Finding::Problem, "config-unknown-key",
         concat(Place, ": unknown key ", quote(Name), "; did you mean ",
                nearestKey(Name).Name, "?"),
         "correct or remove it"});
  return {};
}

static Status checkPairs(const ConfigLine &Line) {
  if (Line.Words.size() == 1)
    return fail(Line.Place, ": ", quote(Line.Words[0]), " has no value");
  if (Line.Words.size() % 2)
    return fail(Line.Place, ": ", quote(Line.Words[0]),
                " has more than one value; put a value with spaces in quotes");
  return {};
}

/// A line may hold several pairs, as long as nothing about them is in doubt.
static Status assignLine(const ConfigLine &Line, Config &Into) {
  if (Status Paired = checkPairs(Line); !Paired)
    return Paired;
  for (size_t I = 0; I < Line.Words.size(); I += 2) {
    if (I > 0 && !findKey(Line.Words[I]))
      return fail(Line.Place, ": ", quote(Line.Words[I]),
                  " is neither a key nor part of a quoted value; did you mean ",
                  nearestKey(Line.Words[I]).Name, "?");
    if (Status Set = assign(Line.Place, Line.Words[I], Line.Words[I + 1], Into);
        !Set)
      return Set;
  }
  return {};
}

/// Any other header may be meant to confine its lines to a target or a file.
static bool namesWholeFile(std::string_view Section) {
  constexpr std::array Names{"OPTSCHED",         "SCHED",   "HOTFUNCS",
                             "OCCUPANCY_LIMITS", "DEFAULT", "GENERAL",
                             "GLOBAL",           "OPTIONS", "SETTINGS"};
  return std::ranges::count(Names, toUpper(Section)) != 0;
}

static Status forEachLine(std::string_view Bytes, const std::string &FileName,
                          Config &Into, auto Visit) {
  std::vector<ConfigLine> Headers;
  const Result<std::vector<ConfigLine>> Lines =
      lexConfig(Bytes, FileName, &Headers);
  if (!Lines)
    return Lines.failure();
  for (const auto &[Place, Words] : Headers)
    if (!namesWholeFile(Words[0]) && Into.Warnings.size() < MaxWarnings)
      Into.Warnings.push_back(
          {Finding::Problem, "config-section",
           concat(Place, ": section ", quote(Words[0]),
                  " confines nothing; its lines apply to every compile"),
           "make it a comment, or move its lines to a config folder of their "
           "own"});
  for (const ConfigLine &Line : *Lines)
    if (Status Read = Visit(Line); !Read)
      return Read;
  return {};
}

Status parseSchedIni(std::string_view Bytes, const std::string &FileName,
                     Config &Into) {
  return forEachLine(Bytes, FileName, Into, [&](const ConfigLine &Line) {
    return assignLine(Line, Into);
  });
}

/// Makes one word of a name such as `Solver::init (int, int) const`.
static ConfigLine joinSignatures(const ConfigLine &Line) {
  ConfigLine Joined{Line.Place};
  for (const std::string &Word : Line.Words) {
    const std::string Name = Joined.Words.size() % 2 ? Joined.Words.back() : "";
    const auto Count = [&](char Bracket) {
      return std::ranges::count(Name, Bracket);
    };
    const bool IsOpen =
        Count('(') > Count(')') || Name.ends_with("::") ||
        (Count('<') > Count('>') && Name.find("operator") == std::string::npos);
    if (!Name.empty() &&
        (IsOpen || Word == "const" || Word.find_first_of("(<:&") == 0))
      Joined.Words.back() += " " + Word;
    else
      Joined.Words.push_back(Word);
  }
  return Joined;
}

/// \p Store takes a function and its value, and says whether that is allowed.
static Status parseFunctionList(std::string_view Bytes,
                                const std::string &FileName, Config &Into,
                                std::string_view Allowed, auto Store) {
  return forEachLine(
      Bytes, FileName, Into, [&](const ConfigLine &Given) -> Status {
        const ConfigLine Line = joinSignatures(Given);
        if (Status Paired = checkPairs(Line); !Paired)
          return Paired;
        for (size_t I = 0; I < Line.Words.size(); I += 2)
          if (!Store(Line.Words[I], toUpper(Line.Words[I + 1])))
            return fail(Line.Place, ": ", quote(Line.Words[I]), " cannot be ",
                        quote(Line.Words[I + 1]), "; allowed: ", Allowed);
        return {};
      });
}

Status parseHotFunctions(std::string_view Bytes, const std::string &FileName,
                         Config &Into) {
  return parseFunctionList(
      Bytes, FileName, Into, AllowedFunctionSettings,
      [&](const std::string &Name, const std::string &Value) {
        const std::optional<FunctionSetting> Wanted =
            parseFunctionSetting(Value);
        if (Wanted)
          Into.HotFunctions.add(Name, *Wanted);
        return Wanted.has_value();
      });
}

Status parseOccupancyLimits(std::string_view Bytes, const std::string &FileName,
                            Config &Into) {
  return parseFunctionList(
      Bytes, FileName, Into, "1 to 20, or -1 for no limit",
      [&](const std::string &Name, const std::string &Value) {
        const int64_t Waves = parseInteger(Value).value_or(0);
        if (Waves > 0)
          Into.OccupancyLimits[Name] = Waves;
        else
          Into.OccupancyLimits.erase(Name);
        return Waves == -1 || (Waves >= 1 && Waves <= 20);
      });
}

static Status parseModel(std::string_view Bytes, const std::string &FileName,
                         Config &Into) {
  Result<MachineModel> Model = parseMachineModel(Bytes, FileName);
  if (!Model)
    return Model.failure();
  Into.Model = std::move(*Model);
  return {};
}

static Result<std::string> findFolder(const ConfigSources &Sources) {
  const std::string Named =
      expandHome(Sources.Folder.empty() ? environmentVariable("OPTSCHED_CFG")
                                        : Sources.Folder);
  if (!Named.empty() && !isFolder(Named))
    return fail("the config folder ", Named,
                " does not exist or is not a folder");
  return Named.empty() ? expandHome("~/.optsched-cfg") : Named;
}

static Status readFiles(const ConfigSources &Sources, Config &Into) {
  const Result<std::string> Folder = findFolder(Sources);
  if (!Folder)
    return Folder.failure();
  const struct {
    const std::string &Named;
    const char *Usual;
    decltype(parseModel) *Parse;
    ListFile *Source;
  } Files[] = {{Sources.SchedFile, "sched.ini", parseSchedIni, nullptr},
               {Sources.HotFunctionsFile, "hotfuncs.ini", parseHotFunctions,
                &Into.HotFile},
               {Sources.MachineModelFile, "machine_model.cfg", parseModel,
                &Into.ModelFile},
               {Sources.OccupancyLimitsFile, "occupancy_limits.ini",
                parseOccupancyLimits, &Into.OccupancyFile}};
  for (const auto &[Named, Usual, Parse, Source] : Files) {
    const std::string Path =
        Named.empty() ? concat(*Folder, "/", Usual) : expandHome(Named);
    if (Named.empty() && !pathExists(Path))
      continue;
    const Result<std::string> Bytes = readFile(Path, MaxConfigBytes);
    if (!Bytes)
      return Bytes.failure();
    const ListFile File{Path, digest(*Bytes)};
    if (Source && Named.empty())
      if (const Status Same = checkUnwatchedFile(Sources, Usual, File); !Same) {
        Into.Warnings.push_back(
            {Finding::Problem, "config-frozen", Same.message(), ""});
        continue;
      }
    if (Status Parsed = Parse(*Bytes, Path, Into); !Parsed)
      return Parsed;
    if (Source)
      *Source = File;
    Into.Files.push_back(Path);
    Into.Fingerprint += File.Digest;
  }
  return {};
}

static Status readOverrides(const ConfigSources &Sources, Config &Into) {
  const std::string Variable = "OPTSCHED_OPTIONS";
  Result<std::vector<std::string>> Words =
      lexLine(environmentVariable(Variable.c_str()));
  if (!Words)
    return fail(Variable, ": ", Words.message());
  if (Status Set = assignLine({Variable, std::move(*Words)}, Into); !Set)
    return Set;
  for (const std::string &Assignment : Sources.Assignments) {
    const size_t Equals = Assignment.find('=');
    if (Equals == std::string::npos)
      return fail("command line: ", quote(Assignment), " is not KEY=VALUE");
    if (Status Set = assign("command line", Assignment.substr(0, Equals),
                            Assignment.substr(Equals + 1), Into);
        !Set)
      return Set;
  }
  return {};
}

static Status readTunedFile(Config &Into) {
  TunedOptions &Tuned = Into.Parsed.Tuned;
  if (Tuned.Path.empty())
    return {};
  Result<std::string> Bytes = readFile(Tuned.Path, MaxConfigBytes);
  if (!Bytes)
    return fail("TUNED_FILE: ", Bytes.message());
  Tuned.Text = std::move(*Bytes);
  Into.TunedFile = {Tuned.Path, digest(Tuned.Text)};
  Into.Files.push_back(Tuned.Path);
  Into.Fingerprint += Into.TunedFile.Digest;
  return {};
}

Result<Config> loadConfig(const ConfigSources &Sources) {
  Config Loaded;
  for (const auto Read : {readFiles, readOverrides, restoreFrozenKeys})
    if (const Status Done = Read(Sources, Loaded); !Done)
      return Done.failure();
  Result<Options> Parsed = optionsOf(Loaded);
  if (!Parsed)
    return Parsed.failure();
  Loaded.Parsed = std::move(*Parsed);
  if (const Status Read = readTunedFile(Loaded); !Read)
    return Read.failure();
  for (const KeyInfo &Info : allKeys())
    Loaded.Fingerprint += Loaded.Values.entry(Info).Text + "\n";
  Loaded.Fingerprint = digest(Loaded.Fingerprint);
  return Loaded;
}

} // namespace optsched

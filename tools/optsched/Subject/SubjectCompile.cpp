//===- SubjectCompile.cpp - Compiling one function of the user's ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Subject/SubjectCompile.h"
#include "BuildStats.h"
#include "Subject/CompileCommands.h"
#include "optsched/Support/Symbols.h"
#include "optsched/Support/Text.h"

#include <filesystem>
#include <regex>

namespace optsched {

using Json = nlohmann::json;

constexpr size_t MaxCompilerOutputBytes = 256 << 20;

/// Takes out what would write beside the user's objects, what only an object
/// needs, and a plugin that the command names itself.
static CompilerJob withoutSideEffects(const CompilerJob &Job) {
  static const std::regex WithValue(
      "-(o|dependency-file|MT|split-dwarf-(output|file)|opt-record-file|"
      "serialize-diagnostic-file|stack-usage-file|header-include-file|"
      "diagnostic-log-file|record-command-line)");
  static const std::regex Alone(
      "-(ftime-trace|coverage-notes-file|stats-file|fmodule-output)=.*|"
      "-discard-value-names|-faddrsig|-Werror.*");
  CompilerJob Kept;
  std::set<std::string> Loaded;
  for (auto Word = Job.Words.begin(); Word != Job.Words.end(); ++Word) {
    const auto Repeats = [&](const std::string &Path, const char *How) {
      return Path.find("OptSched") != std::string::npos &&
             !Loaded.insert(How).second;
    };
    const bool HasValue = Word + 1 != Job.Words.end();
    if (HasValue && (std::regex_match(*Word, WithValue) ||
                     (*Word == "-load" && Repeats(Word[1], "load"))))
      ++Word;
    else if (!std::regex_match(Word->substr(0, 100), Alone) &&
             !(Word->starts_with("-fpass-plugin=") && Repeats(*Word, "pass")))
      // flang's modules are still read from where they were written.
      Kept.Words.push_back(*Word == "-module-dir" ? "-I" : *Word);
  }
  return Kept;
}

static CompilerJob withFlags(CompilerJob Job, const Words &Flags) {
  // A job ends with -x, a language and its source.
  Job.Words.insert(Job.Words.end() - 3, Flags.begin(), Flags.end());
  return Job;
}

Result<CompiledSubject> SubjectCompile::runWith(const Words &More) const {
  const std::string AssemblyPath = Scratch->path() + "/code.s";
  const std::string FactsPath = Scratch->path() + "/facts";
  for (const std::string &Old : {FactsPath, statsPath()})
    std::filesystem::remove(Old);
  Words Line = withFlags(withFlags(Job, More),
                         {"-o", AssemblyPath, "-mllvm",
                          "-optsched-subject-facts=" + FactsPath, "-mllvm",
                          "-optsched-set=STATS_FILE=" + statsPath()})
                   .Words;
  Line.insert(Line.begin(), {"env", "-C", Directory});
  const Result<CommandRun> Run = runCommand(Line);
  if (!Run || Run->Ending.ExitStatus != 0)
    return Run ? describeFailure("the compile of " + source(), *Run)
               : Run.failure();
  for (const std::string &Said : split(Run->Output, '\n'))
    if (More.empty() && Said.starts_with("optsched: "))
      printToStandardError(Said + "\n");
  const Result<std::string> Facts = readFile(FactsPath, MaxCompilerOutputBytes);
  if (!Facts)
    return fail(source(), " is compiled without optimisation; add -O2 or -O3");
  const Result<std::string> Assembly =
      readFile(AssemblyPath, MaxCompilerOutputBytes);
  if (!Assembly)
    return Assembly.failure();
  CompiledSubject Made{Json::parse(*Facts), Json::object(), *Assembly};
  const Result<std::string> Stats =
      readFile(statsPath(), MaxCompilerOutputBytes);
  for (const std::string &Text : split(Stats ? *Stats : "", '\n'))
    if (Json Own = parseRecord(Text.c_str());
        Own.is_object() && Own["type"] == "function" &&
        Own["function"] == Made.Facts["matches"].front())
      Made.Record = std::move(Own);
  return Made;
}

static std::string listed(const std::vector<std::string> &Symbols,
                          bool WithSymbols) {
  constexpr size_t MostShown = 12;
  std::string Text;
  for (size_t I = 0; I < std::min(Symbols.size(), MostShown); ++I) {
    const std::string Name = demangle(Symbols[I]);
    Text += concat("\n  ", Name,
                   WithSymbols && Name != Symbols[I] ? "  " + Symbols[I] : "");
  }
  return Symbols.size() > MostShown
             ? concat(Text, "\n  and ", Symbols.size() - MostShown, " more")
             : Text;
}

static Failure notFound(const std::string &Name,
                        std::vector<std::string> Others) {
  std::vector<std::pair<size_t, std::string>> Ranked;
  Ranked.reserve(Others.size());
  for (const std::string &Symbol : Others)
    Ranked.emplace_back(editDistance(Name, FunctionName(Symbol).Bare), Symbol);
  std::ranges::sort(Ranked);
  std::ranges::transform(Ranked, Others.begin(),
                         [](const auto &Own) { return Own.second; });
  return fail("no function ", quote(Name),
              " is left after optimisation; if it was inlined, name its caller "
              "or mark it noinline",
              Others.empty() ? "" : ". These are left:", listed(Others, false));
}

Result<SubjectCompile> SubjectCompile::find(const SubjectOptions &Options,
                                            const Additions &Added) {
  const Result<Config> C = loadConfig(Options.Sources);
  if (!C)
    return C.failure();
  // The compile may run in another folder.
  Words Settings = pluginOptions(Options.Sources, *C);
  for (std::string &Setting : Settings)
    if (toUpper(Setting).starts_with("-OPTSCHED-SET=TUNED_FILE=") &&
        !C->TunedFile.Path.empty())
      Setting = "-optsched-set=TUNED_FILE=" +
                std::filesystem::absolute(C->TunedFile.Path).string();
  std::ranges::copy(Added.ForLlvm, std::back_inserter(Settings));
  Settings.push_back("-optsched-subject=" + Options.Function);
  const Result<std::vector<CompileCommand>> Commands = commandsFor(Options);
  if (!Commands)
    return Commands.failure();
  Result<TemporaryFolder> Folder = TemporaryFolder::create();
  if (!Folder)
    return Folder.failure();

  SubjectCompile Own{std::make_shared<TemporaryFolder>(std::move(*Folder))};
  std::vector<std::string> Others;
  for (const auto &[Command, Directory] : *Commands) {
    // -save-temps would make several jobs of one.
    Words Line{"env", "-C", Directory,
               "CCC_OVERRIDE_OPTIONS=# s/^--?save-temps.*/-w/"};
    for (const Words &Part :
         {Command, Words{"-S", "-fno-lto", "-###"}, Added.ForDriver})
      Line.insert(Line.end(), Part.begin(), Part.end());
    const Result<CommandRun> Listing = runCommand(Line);
    const Result<std::vector<CompilerJob>> Jobs =
        jobsWithPlugin(Command.front(), Listing, "-S");
    if (!Jobs)
      return Jobs.failure();
    for (const CompilerJob &Job : *Jobs) {
      if (!std::ranges::count(Job.Words, "-S"))
        continue;
      Own.Command = Command;
      Own.Directory = Directory;
      Own.Compiler = split(Listing->Output, '\n').front();
      Own.Job = withFlags(withoutSideEffects(Job), forLlvm(Settings));
      Own.Job = withFlags(
          Own.Job, Own.isClang() ? Added.ForClang
                                 : Words{"-module-dir", Own.Scratch->path()});
      Result<CompiledSubject> Made = Own.runWith({});
      if (!Made)
        return Made.failure();
      const Json &Matches = Made->Facts["matches"];
      if (Matches.size() > 1)
        return fail(quote(Options.Function),
                    " names several functions; give "
                    "one's whole name or its symbol:",
                    listed(Matches, true));
      if (Matches.size() == 1) {
        Own.First = std::move(*Made);
        return Own;
      }
      std::ranges::copy(Made->Facts["others"], std::back_inserter(Others));
    }
  }
  return notFound(Options.Function, std::move(Others));
}

} // namespace optsched

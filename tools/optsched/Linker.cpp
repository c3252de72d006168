//===- Linker.cpp - Loading the plugin into a linker ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Under -flto the linker generates the code. The flags of `optsched flags` name
// a folder in which this program has the names of the usual linkers, so clang
// runs it in their place. It runs the real one, with the plugin and its
// settings if there may be code to generate.
//
//===----------------------------------------------------------------------===//

#include "Commands.h"
#include "CompilerJobs.h"
#include "PluginOptions.h"
#include "optsched/Support/Command.h"
#include "optsched/Support/Installation.h"
#include "optsched/Support/Text.h"
#include "optsched/Tune/Request.h"

#include <filesystem>
#include <fstream>
#include <regex>

namespace optsched {

namespace fs = std::filesystem;

namespace {
/// What the driver would have done without our folder of linkers.
struct DriverPlan {
  std::string Linker;
  unsigned LlvmVersion = 0;
  Words Options;
};
} // namespace

static bool isStandIn(const std::string &Program) {
  std::error_code Absent;
  return fs::equivalent(Program, "/proc/self/exe", Absent);
}

/// Only the driver knows which linker suits the target, and what its response
/// files and config files hold. So it lists its jobs once more, with a compile
/// among them.
static DriverPlan askDriver(const std::string &Name) {
  DriverPlan Plan{Name};
  const std::string Parent = concat("/proc/", getppid());
  std::error_code Ignored;
  const fs::path Driver = fs::read_symlink(Parent + "/exe", Ignored);
  const Result<std::string> Line = readFile(Parent + "/cmdline", 64 << 20);
  if (!Line || !std::regex_match(Driver.filename().string(),
                                 std::regex(R"(clang(\+\+)?(-[0-9.]+)?)")))
    return Plan;
  Words Command = split(Line->substr(0, Line->size() - 1), '\0');
  Command.insert(Command.begin() + 1,
                 {"-###", "-x", "c", "/dev/null", "-x", "none"});
  Command.insert(Command.begin(),
                 {"env", concat("CCC_OVERRIDE_OPTIONS=#",
                                environmentVariable("CCC_OVERRIDE_OPTIONS"),
                                " s/^-B.*lib.optsched.$/-w/")});
  const Result<CommandRun> Listing = runCommand(Command);
  const std::string Text = Listing ? Listing->Output : "";
  Plan.LlvmVersion = llvmVersionIn(Text);
  std::string Target;
  for (const CompilerJob &Job : parseJobs(Text)) {
    if (Job.Words[0].ends_with(Name))
      Plan.Linker = Job.Words[0];
    if (Job.Words.back() != "/dev/null")
      continue;
    Target = Job.valueOf("-triple");
    Plan.Options = Job.Words;
    std::erase_if(Plan.Options, [](const std::string &Word) {
      return !Word.starts_with("-optsched-");
    });
  }
  // That variable cannot take a flag out of a config file.
  if (isStandIn(Plan.Linker)) {
    const Result<std::string> Found =
        runProgram({Driver, "--no-default-config", "--target=" + Target,
                    "-print-prog-name=" + Name});
    Plan.Linker = Found ? trim(*Found) : Name;
  }
  return Plan;
}

/// A link may have the flags of several targets, its own first. Options that
/// were added by hand follow them all.
static Words firstSetOf(Words Options, bool Warns) {
  const auto EndsSet = [](const std::string &Option) {
    return Option.starts_with(FingerprintOption);
  };
  const auto First = std::ranges::find_if(Options, EndsSet);
  if (First == Options.end())
    return Options;
  const auto Rest =
      std::find_if(Options.rbegin(), Options.rend(), EndsSet).base();
  if (Warns && std::any_of(First, Rest, [&](const std::string &Option) {
        return EndsSet(Option) && Option != *First;
      }))
    printToStandardError(
        "optsched: warning: this link has flags with different "
        "settings; the first apply to all that it generates\n");
  Options.erase(First + 1, Rest);
  return Options;
}

static unsigned versionOfLld(const std::string &Linker) {
  const Result<std::string> Banner = runProgram({Linker, "--version"});
  std::smatch Match;
  return Banner && std::regex_search(*Banner, Match,
                                     std::regex("LLD ([0-9]{1,3})"))
             ? std::stoi(Match[1])
             : 0;
}

static void prependToVariable(const char *Name, const std::string &Entry) {
  const std::string Old = environmentVariable(Name);
  setenv(Name, (Old.empty() ? Entry : concat(Entry, ":", Old)).c_str(),
         /*replace=*/1);
}

/// LLVM's plugin for the other linkers loads none of its own before version 20.
/// So ours is preloaded, by a name without spaces, and LLVM along with it.
static void preload(const fs::path &Plugin, const fs::path &LlvmGold) {
  prependToVariable("LD_LIBRARY_PATH",
                    concat(Plugin.parent_path().string(), ":",
                           LlvmGold.parent_path().string()));
  prependToVariable("LD_PRELOAD", concat(Plugin.filename().string(), ":",
                                         LlvmGold.filename().string()));
}

/// clang puts a long command line into a file, with each word in quotes.
static Words withResponseFiles(const Words &Arguments) {
  Words Expanded;
  for (const std::string &Argument : Arguments) {
    Expanded.push_back(Argument);
    if (Argument.starts_with('@') && fs::is_regular_file(Argument.substr(1)))
      std::ranges::copy(quotedWords(std::ifstream(Argument.substr(1))),
                        std::back_inserter(Expanded));
  }
  return Expanded;
}

static void addPlugin(const DriverPlan &Plan, bool IsLld, Words &Arguments) {
  const Words Given = withResponseFiles(Arguments);
  const std::string LlvmGold = CompilerJob{Given}.valueOf("-plugin");
  // lld generates code for any bitcode that it is given, -flto or not.
  const unsigned Version = IsLld ? versionOfLld(Plan.Linker)
                           : LlvmGold.ends_with("/LLVMgold.so")
                               ? Plan.LlvmVersion
                               : 0;
  const Result<std::string> Plugin = findPlugin(Version);
  if (!Version || !Plugin)
    return;
  const bool HasLto = std::ranges::any_of(
      Given, [](const auto &Word) { return Word.starts_with("-plugin-opt="); });
  Words Options = firstSetOf(Plan.Options, /*Warns=*/HasLto);
  std::ranges::copy(carriedOptions(Given), std::back_inserter(Options));
  // The plugin reports a faulty setting itself.
  const Result<Config> C = loadConfig(sourcesIn(Options));
  const std::string Carrier = carrierOf(C ? *C : Config(), Options);
  if (!IsLld) {
    preload(*Plugin, LlvmGold);
    // The keys of this cache of ThinLTO's cannot hold the fingerprint.
    Arguments.insert(Arguments.end(),
                     {"-plugin-opt=" + Carrier, "-plugin-opt=cache-dir="});
    return;
  }
  Arguments.insert(Arguments.end(),
                   {"--load-pass-plugin=" + *Plugin, "--mllvm=" + Carrier});
  // A tuning's candidates stay out of the cache.
  if (!C || !environmentVariable(RequestVariable).empty())
    Arguments.emplace_back("--thinlto-cache-dir=");
}

Failure runLinker(const std::string &Name, Words Arguments) {
  const DriverPlan Plan = askDriver(Name);
  addPlugin(Plan, Name.starts_with("ld.lld"), Arguments);
  Arguments.insert(Arguments.begin(), Plan.Linker);
  execute(Arguments);
  return fail("cannot run ", Plan.Linker, ": ", systemError());
}

} // namespace optsched

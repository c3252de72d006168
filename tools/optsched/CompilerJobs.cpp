//===- CompilerJobs.cpp - The steps of a compiler's command ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CompilerJobs.h"
#include "Commands.h"
#include "optsched/Support/Installation.h"
#include "optsched/Support/Text.h"

#include <iomanip>

namespace optsched {

std::string CompilerJob::valueOf(std::string_view Flag) const {
  const auto Found = std::ranges::find(Words, Flag);
  return Words.end() - Found > 1 ? Found[1] : "";
}

bool CompilerJob::generatesCode() const {
  return std::ranges::count(Words, "-emit-obj") != 0;
}

CompilerJob CompilerJob::with(const std::string &From,
                              const std::string &To) const {
  CompilerJob Changed = *this;
  std::ranges::replace(Changed.Words, From, To);
  return Changed;
}

CompilerJob CompilerJob::frontEnd(const std::string &Bitcode) const {
  CompilerJob Half = with(output(), Bitcode).with("-emit-obj", "-emit-llvm-bc");
  // The order of uses can change the generated code.
  Half.Words.emplace_back("-emit-llvm-uselists");
  return Half;
}

CompilerJob CompilerJob::backEnd(const std::string &Bitcode) const {
  // A job ends with -x, a language and its source.
  CompilerJob Half = *this;
  Half.Words.resize(Words.size() - 2);
  Half.Words.insert(Half.Words.end(), {"ir", Bitcode, "-disable-llvm-passes"});
  return Half;
}

std::vector<std::string> quotedWords(std::istream &&Text) {
  std::vector<std::string> Words;
  for (std::string Word; Text >> std::quoted(Word);)
    Words.push_back(Word);
  return Words;
}

std::vector<CompilerJob> parseJobs(const std::string &Listing) {
  std::vector<CompilerJob> Jobs;
  for (const std::string &Text : split(Listing, '\n'))
    if (Text.starts_with(" \""))
      Jobs.push_back({quotedWords(std::istringstream(Text))});
  return Jobs;
}

Result<std::vector<CompilerJob>>
jobsWithPlugin(const std::string &Name, const Result<CommandRun> &Listing,
               std::string_view Action) {
  if (!Listing)
    return Listing.failure();
  const unsigned Version = llvmVersionIn(Listing->Output);
  // The shell's statuses say that it could not be run at all.
  if (!Version && Listing->Ending.ExitStatus.value_or(126) < 126)
    return fail(Name, " is neither clang nor flang");
  for (const std::string &Text : split(Listing->Output, '\n'))
    if (!Text.starts_with(' ') && Text.find(": error: ") != std::string::npos)
      return fail(Text);
  if (Listing->Ending.ExitStatus != 0)
    return describeFailure(Name, *Listing);
  const Result<std::string> Plugin = findPlugin(Version);
  if (!Plugin)
    return Plugin.failure();

  std::vector<CompilerJob> Jobs = parseJobs(Listing->Output);
  bool Compiles = false;
  for (CompilerJob &Job : Jobs)
    if (std::ranges::count(Job.Words, Action)) {
      Job.Words.insert(Job.Words.begin() + 2,
                       {"-load", *Plugin, "-fpass-plugin=" + *Plugin});
      Compiles = true;
    }
  if (!Compiles)
    return fail("the command compiles no source");
  return Jobs;
}

static Status checkFlags(const std::vector<std::string> &Command) {
  for (const std::string &Word : Command) {
    if (Word == "-o" || Word == "-c" || Word == "-S" || Word == "-E" ||
        Word == "-static" || Word.ends_with("OptSched.so") ||
        Word.starts_with("-optsched"))
      return fail("leave ", quote(Word),
                  " out of the command: OptSched names the output and loads "
                  "the plugin, and takes settings by --set");
    if (Word.starts_with("-flto"))
      return fail("--entry cannot time code that the linker generates; leave "
                  "out ",
                  quote(Word), ", or use --build and --run");
  }
  return {};
}

Result<std::vector<CompilerJob>>
listJobs(const std::vector<std::string> &Command,
         const std::string &VersionScript,
         const std::function<std::string()> &NewPath) {
  if (const Status Plain = checkFlags(Command); !Plain)
    return Plain.failure();
  std::vector<std::string> Line = Command;
  Line.insert(Line.end(),
              {"-shared", "-Wl,-Bsymbolic,--version-script=" + VersionScript,
               "-o", "workload.so", "-###"});
  Result<std::vector<CompilerJob>> Listed =
      jobsWithPlugin(Command[0], runCommand(Line), "-emit-obj");
  if (!Listed)
    return Listed;
  std::vector<CompilerJob> &Jobs = *Listed;
  for (size_t I = 0; I < Jobs.size(); ++I)
    if (const std::string Old = Jobs[I].output(); !Old.empty()) {
      const std::string New = NewPath() + ".o";
      for (CompilerJob &Job : Jobs)
        Job = Job.with(Old, New);
    }
  return Listed;
}

} // namespace optsched

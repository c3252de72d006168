//===- CompileCommands.cpp - Where a function may be compiled -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Subject/CompileCommands.h"
#include "optsched/Support/Symbols.h"
#include "optsched/Support/Text.h"

#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <regex>
#include <wordexp.h>

namespace optsched {

using Json = nlohmann::json;

constexpr size_t MaxDatabaseBytes = 1 << 30;

/// No shell runs the command, or its other parts would write the user's files.
static Result<std::vector<std::string>> wordsOf(const Json &Entry) {
  if (Entry.contains("arguments"))
    return Entry["arguments"].get<std::vector<std::string>>();
  const std::string Line(
      trim(Entry.at("command").get_ref<const std::string &>()));
  wordexp_t Split{};
  if (wordexp(Line.c_str(), &Split, WRDE_NOCMD) != 0)
    return fail(quote(Line), " is not one plain command; give it after --");
  std::vector<std::string> Words(Split.we_wordv,
                                 Split.we_wordv + Split.we_wordc);
  wordfree(&Split);
  return Words;
}

static Result<std::string> findDatabase(const std::string &Named) {
  if (!Named.empty())
    return isFolder(Named) ? Named + "/compile_commands.json" : Named;
  for (const char *Usual :
       {"compile_commands.json", "build/compile_commands.json"})
    if (pathExists(Usual))
      return std::string(Usual);
  return fail("there is no compile_commands.json in . or build; name it with "
              "-p, or give the compile command after --");
}

/// 2 if \p Source seems to define \p Function, 1 if it only names it, else 0.
static int likelihood(const std::string &Source, const std::string &Function) {
  static const std::regex LastWord(R"((\w+)[^\w:(<]*([(<].*)?$)");
  const std::string Bare = FunctionName(Function).Bare;
  std::smatch Match;
  const std::string Word =
      std::regex_search(Bare, Match, LastWord) ? Match[1] : Bare;
  const Result<std::string> Text = readFile(Source, MaxDatabaseBytes);
  int Best = 0;
  for (size_t At = Text ? Text->find(Word) : std::string::npos;
       At != std::string::npos; At = Text->find(Word, At + 1)) {
    const size_t End = Text->find_first_of("{;", At);
    Best = std::max(Best, End < Text->size() && (*Text)[End] == '{' ? 2 : 1);
  }
  return Best;
}

Result<std::vector<CompileCommand>> commandsFor(const SubjectOptions &Options) {
  if (!Options.Command.empty())
    return std::vector<CompileCommand>{{Options.Command, "."}};
  const Result<std::string> Path = findDatabase(Options.Database);
  const Result<std::string> Text =
      Path ? readFile(*Path, MaxDatabaseBytes) : Path;
  if (!Text)
    return Text.failure();
  std::multimap<int, CompileCommand, std::greater<>> Found;
  try {
    for (const Json &Entry : Json::parse(*Text).get<Json::array_t>()) {
      const std::string Directory = Entry.at("directory");
      const std::string Source = std::filesystem::path(Directory) /
                                 Entry.at("file").get<std::string>();
      std::error_code Absent;
      const int Rank =
          Options.File.empty()
              ? likelihood(Source, Options.Function)
              : std::filesystem::equivalent(Source, Options.File, Absent);
      if (!Rank)
        continue;
      const Result<std::vector<std::string>> Words = wordsOf(Entry);
      if (!Words || Words->empty())
        return fail(*Path, ": ",
                    Words ? "a command is empty" : Words.message());
      Found.emplace(Rank, CompileCommand{*Words, Directory});
    }
  } catch (const Json::exception &Fault) {
    return fail(*Path, " is no compilation database: ", Fault.what());
  }
  if (Found.empty())
    return Options.File.empty()
               ? fail("no source in ", *Path, " names ",
                      quote(Options.Function),
                      "; if a header defines it, give a source with --file")
               : fail(*Path, " has no command for ", Options.File);
  std::vector<CompileCommand> Commands;
  Commands.reserve(Found.size());
  for (auto &[Rank, Own] : Found)
    Commands.push_back(std::move(Own));
  return Commands;
}

} // namespace optsched

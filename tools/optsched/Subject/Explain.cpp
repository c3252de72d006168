//===- Explain.cpp - optsched explain -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Subject/Experiments.h"
#include "Subject/Wording.h"
#include "Table.h"
#include "optsched/Support/Symbols.h"
#include "optsched/Support/Text.h"

#include <filesystem>
#include <iostream>
#include <set>

namespace optsched {

using Json = nlohmann::json;

static void printFigures(const Json &Stock, const Json &Ours) {
  OrderedJson Rows;
  const auto Add = [&](const char *Title, const char *Name, int Digits) {
    Rows.push_back({{"", Title},
                    {"Stock", decimal(Stock[Name], Digits)},
                    {"OptSched", decimal(Ours[Name], Digits)}});
  };
  Add(Stock["loop"] ? "Cycles for a turn" : "Cycles", "cycles", 1);
  Add("  needed by the front end", "front_end_cycles", 1);
  Add("  by the busiest ports", "port_cycles", 1);
  Add("  by the longest chain", "chain_cycles", 1);
  Add("Bound for any order", "bound", 1);
  Add("Instructions", "instructions", 0);
  Add("Spills and reloads", "spills", 0);
  printText(Rows, {""});
}

/// A line of \p Own file needs no file's name.
static std::string placeOf(const Json &Place, const std::string &Own) {
  const std::string File = std::filesystem::path(Place["file"]).filename();
  return concat(File == Own ? "" : File + ":", Place["line"]);
}

static void printCode(const Json &Pair, const Json &Source,
                      const std::string &File) {
  const bool IsSame = Pair["stock"]["code"] == Pair["ours"]["code"];
  std::set<size_t> Places;
  OrderedJson Rows = OrderedJson::array();
  const auto AddColumns = [&](const Json &Code, const char *LineTitle,
                              const char *Title, size_t Count) {
    for (size_t I = 0; I < Count; ++I) {
      const Json Own = I < Code.size() ? Code[I] : Json{{"text", ""}};
      Rows[I][LineTitle] = "";
      if (Own.contains("source"))
        Rows[I][LineTitle] = placeOf(
            Source[*Places.insert(Own["source"].get<size_t>()).first], File);
      Rows[I][Title] = concat(Own.contains("chain") ? '*' : ' ',
                              Own.contains("spill") ? 's' : ' ', " ",
                              Own["text"].get<std::string>());
    }
  };
  const size_t Count =
      std::max(Pair["stock"]["code"].size(), Pair["ours"]["code"].size());
  if (!Count)
    return;
  const char *Left = IsSame ? "   Stock and OptSched" : "   Stock";
  AddColumns(Pair["stock"]["code"], "Line", Left, Count);
  if (!IsSame)
    AddColumns(Pair["ours"]["code"], " Line", "   OptSched", Count);
  std::cout << "\n";
  printText(Rows, {Left, "   OptSched"});
  std::cout << "(* on the longest chain, s a spill or a reload)\n";
  if (Pair["stock"].contains("cut") || Pair["ours"].contains("cut"))
    std::cout << "The rest of the block is left out.\n";
  OrderedJson Lines = OrderedJson::array();
  for (const size_t Place : Places) {
    std::string Text = Source[Place]["text"];
    std::ranges::replace(Text, '\t', ' ');
    Lines.push_back({{"Line", placeOf(Source[Place], File)}, {"Source", Text}});
  }
  if (Lines.empty())
    return;
  std::cout << "\n";
  printText(Lines, {"Source"});
}

static void printExplanation(const Json &Explained) {
  const std::string Module = Explained["module"];
  std::cout << Explained["name"].get<std::string>() << " in " << Module
            << ", by the model of " << Explained["core"].get<std::string>()
            << "\n\n"
            << Explained["summary"].get<std::string>() << "\n";
  for (const Json &Sentence : Explained["advice"])
    std::cout << "- " << Sentence.get<std::string>() << "\n";
  for (const Json &Pair : Explained["blocks"]) {
    const Json &Stock = Pair["stock"];
    const std::string Places = placesOf(Stock["code"], Explained["source"]);
    std::cout << "\n== " << (Stock["loop"] ? "The loop" : "The block")
              << (Places.empty() ? "" : " at ") << Places << ", with about "
              << decimal(100 * Pair["share"].get<double>(), 0)
              << "% of the function's time\n\n";
    printFigures(Stock, Pair["ours"]);
    std::cout << "\nStock's code is " << Stock["reason"].get<std::string>()
              << "\n";
    if (Stock["reason"] != Pair["ours"]["reason"])
      std::cout << "OptSched's is " << Pair["ours"]["reason"].get<std::string>()
                << "\n";
    printCode(Pair, Explained["source"],
              std::filesystem::path(Module).filename());
  }
}

Status runExplain(const ExplainOptions &Options) {
  // With the second flag, lines tell how many of a loop's iterations a turn
  // has.
  const Result<SubjectCompile> Compile =
      SubjectCompile::find(Options, {{"-gline-tables-only"},
                                     {"-fdebug-info-for-profiling"},
                                     {"-optsched-set=EXPLAIN=*"}});
  if (!Compile)
    return Compile.failure();
  Json Record = Compile->First.Record;
  if (!Record.contains("explanation"))
    return fail(quote(Options.Function),
                Record.empty() ? " is not optimised; is it marked optnone?"
                               : " cannot be explained");
  Record["explanation"]["advice"] = adviceFromExperiments(*Compile);
  if (!Options.Page.empty()) {
    const Status Written = writeFileAtomically(
        Compile->statsPath(), Record.dump() + "\n", FileKind::Dump);
    return Written ? runReport({.Paths = {Compile->statsPath()},
                                .Output = Options.Page})
                   : Written;
  }
  Json Explained = inWords(Record);
  for (const char *Name : {"function", "module", "outcome"})
    Explained[Name] = Record[Name];
  Explained["name"] = demangle(Record["function"]);
  if (Options.Json)
    printJson(Explained, 2);
  else
    printExplanation(Explained);
  return {};
}

} // namespace optsched

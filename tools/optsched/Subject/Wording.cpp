//===- Wording.cpp - An explanation, in sentences -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Subject/Wording.h"
#include "Table.h"
#include "optsched/Model/Outcome.h"
#include "optsched/Support/Result.h"
#include "optsched/Support/Text.h"

#include <filesystem>
#include <set>

namespace optsched {

using Json = nlohmann::json;

/// Within this of the bound, no search is worth suggesting.
constexpr double NearBound = 1.1;

std::string placesOf(const Json &Code, const Json &Source, const char *Mark) {
  std::map<std::string, std::set<int>> Lines;
  for (const Json &Own : Code)
    if (Own.contains("source") && (!Mark || Own.contains(Mark))) {
      const Json &Place = Source.at(Own["source"].get<size_t>());
      Lines[std::filesystem::path(Place.at("file")).filename()].insert(
          Place.at("line").get<int>());
    }
  std::vector<std::string> Ranges;
  for (const auto &[File, Numbers] : Lines)
    for (const int Line : Numbers)
      if (!Numbers.contains(Line - 1))
        Ranges.push_back(
            concat(Line == *Numbers.begin() ? File + ":" : "", Line));
      else if (!Numbers.contains(Line + 1))
        Ranges.back() += concat("-", Line);
  return join(Ranges, ", ");
}

static std::string cyclesIn(const Json &Block, const char *Name) {
  return decimal(Block.at(Name), 1) + " cycles";
}

static std::string causeOf(const Json &Block, const Json &Source) {
  const std::string Limiter = Block.at("limiter");
  if (Limiter == "spills")
    return concat("spill traffic: ", Block.at("spills"), " of its ",
                  Block.at("instructions"), " instructions spill or reload");
  if (Limiter == "front-end")
    return concat("the front end, which takes ",
                  cyclesIn(Block, "front_end_cycles"), " to issue its ",
                  Block.at("instructions"), " instructions");
  if (Limiter == "chain") {
    const std::string Places = placesOf(Block.at("code"), Source, "chain");
    return concat("a chain of dependences of ", cyclesIn(Block, "chain_cycles"),
                  Block.at("loop") ? " from turn to turn" : "",
                  Places.empty() ? "" : ", through ", Places);
  }
  std::vector<std::string> Names;
  for (const Json &Port : Block.at("ports"))
    if (Port.at("busiest"))
      Names.push_back(Port.at("name"));
  return concat(Names.size() > 1 ? "the ports " : "the port ",
                join(Names, ", "), ", busy for ",
                cyclesIn(Block, "port_cycles"));
}

static std::string reasonOf(const Json &Block, const Json &Source) {
  if (const int Count = Block.value("uncounted", 0))
    return concat("slower than these figures say, since the model cannot see "
                  "into calls or inline assembly, of which it has ",
                  Count, ". The rest is limited by ", causeOf(Block, Source),
                  ".");
  const double Cycles = Block.at("cycles");
  return concat("limited by ", causeOf(Block, Source), ".",
                Cycles > NearBound *
                             (Cycles - Block.at("stall_cycles").get<double>())
                    ? concat(" In this order it also stalls for ",
                             cyclesIn(Block, "stall_cycles"), ".")
                    : "");
}

static std::string summaryOf(const Json &Record) {
  const std::string Ending = Record.at("outcome");
  for (const OutcomeInfo &Info : Outcomes)
    if (Info.Name == Ending && Ending != "applied")
      return concat("OptSched changed nothing, because ", Info.Reason, ".");
  if (Record.contains("entry"))
    return "OptSched replayed its tuned entry.";
  std::vector<std::string> Changes;
  if (const std::string Form = Record.value("form", "llvm"); Form != "llvm")
    Changes.push_back(
        Form == "pipelined"
            ? "pipelined a loop"
            : concat("rebuilt its arithmetic in the form ", Form));
  if (const int Count = Record.value("reordered", 0))
    Changes.push_back(
        concat("reordered ", Count, Count > 1 ? " regions" : " region"));
  for (const char *Kind : {"hoisted", "sunk", "recomputed", "joined"})
    if (const int Count = Record.value(Kind, 0))
      Changes.push_back(concat(Kind == std::string("sunk") ? "sank" : Kind, " ",
                               Count, Count > 1 ? " values" : " value"));
  return concat("OptSched ",
                Changes.empty() ? "changed it" : join(Changes, ", "), ".");
}

static const char *remedyFor(const Json &Record, const Json &Block) {
  const std::string Ending = Record.at("outcome");
  if (Ending == "not-selected")
    return "`optsched config --changed` shows the setting that leaves it out.";
  if (Ending == "cold")
    return "If it is hot after all, name it in hotfuncs.ini.";
  if (Ending == "too-large")
    return "Unroll it less, or raise MAX_REGION_LENGTH if you lowered that.";
  if (Ending == "x87-precision")
    return "Compile it with -msse2.";
  if (Ending == "hidden-modes")
    return "Change or read the mode in another function.";
  if (Ending == "unsupported" || Ending == "pinned" ||
      Record.contains("entry") || Block.value("uncounted", 0))
    return nullptr;
  if (Block.at("cycles") > NearBound * Block.at("bound").get<double>())
    return "Its hottest block is over 10% above its bound. A higher EFFORT "
           "searches for longer, and `optsched tune` lets the clock choose.";
  return Block.at("limiter") == "chain"
             ? "No order can gain much in its hottest block. Shorten the "
               "chain, or give it independent work, such as a second "
               "accumulator."
             : "No order can gain much in its hottest block. It needs fewer or "
               "other instructions, such as the wider vectors of a later CPU.";
}

Json inWords(const Json &Record) {
  Json Worded = Record.at("explanation");
  for (Json &Pair : Worded.at("blocks"))
    for (const char *Side : {"stock", "ours"})
      Pair.at(Side)["reason"] = reasonOf(Pair.at(Side), Worded.at("source"));
  Worded["summary"] = summaryOf(Record);
  Json &Advice = Worded["advice"] = Worded.value("advice", Json::array());
  if (Record.contains("stale"))
    Advice.push_back(
        concat("Its tuned entry is stale: ", Record["stale"].get<std::string>(),
               ". Tune again."));
  if (const Json Refused = Record.value("refused", Json::object());
      Refused.contains("setting") && Record.at("outcome") != "applied")
    Advice.push_back(concat("A candidate was refused because ",
                            Refused.at("reason").get<std::string>(), ". ",
                            Refused["setting"].get<std::string>(),
                            " would accept it."));
  if (!Worded["blocks"].empty())
    if (const char *Remedy = remedyFor(Record, Worded["blocks"][0]["ours"]))
      Advice.push_back(Remedy);
  return Worded;
}

} // namespace optsched

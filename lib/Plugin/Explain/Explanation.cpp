//===- Explanation.cpp - Stock's code beside ours -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Explain/Explanation.h"
#include "Explain/Listing.h"
#include "Host/FunctionNote.h"
#include "Host/LoneFunction.h"
#include "Report/JsonText.h"
#include "Report/Reports.h"
#include "optsched/Support/Symbols.h"
#include "optsched/Support/Text.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace optsched {

constexpr size_t MostHotBlocks = 3;
/// For any but a function's hottest block.
constexpr double LeastHotShare = 0.1;
constexpr size_t FewestInstructions = 8;
/// A line of stats holds 1 MiB.
constexpr size_t MostExplanationBytes = 900 << 10;
constexpr size_t MaxListingBytes = 64 << 20;

static Result<json::Value> listInFork(Function &F, TargetMachine &TM,
                                      const Session &Shared, bool IsStock,
                                      void (*Adopt)(Session *)) {
  const int Descriptors = descriptorsInUse();
  Result<Fork> Process = forkIsolated(/*DieWithParent=*/true);
  if (!Process)
    return Process.failure();
  if (Process->IsChild)
    // Nothing may return or unwind into the host, which would write its
    // outputs.
    [&]() noexcept {
      std::atexit([] { _exit(1); });
      occupyDescriptors(Descriptors);
      Options Quiet = Shared.options();
      Quiet.Reports = {};
      Quiet.Tuned.FailsIfStale = false;
      Quiet.Functions = IsStock ? Scope::None : Quiet.Functions;
      Session Own(Quiet, IsStock ? TunedFile() : Shared.tuned(), {});
      Adopt(&Own);
      keepAlone(F);
      const Result<json::Value> Listed = listCode(F, TM, Quiet);
      _exit(!Listed || !sendFrame(ChildChannel, formatv("{0}", *Listed).str(),
                                  Deadline::never()));
    }();
  // It has a whole search to do.
  const Deadline Limit(10 * Shared.options().TrialTimeoutMs);
  const Result<std::string> Text =
      receiveFrame(Process->Channel.get(), MaxListingBytes, Limit);
  if (!Text)
    return fail("a copy of the compiler ", Process->Child.stop(Limit).Text);
  return cantFail(json::parse(*Text));
}

static const json::Array &codeIn(const json::Value &Block) {
  return *Block.getAsObject()->getArray("code");
}

/// The share of their opcodes and source lines that two blocks have in common.
static double similarity(const json::Value &A, const json::Value &B) {
  std::map<std::string, std::array<int, 2>> Counts;
  for (const json::Value *Block : {&A, &B})
    for (const json::Value &Line : codeIn(*Block)) {
      const json::Object &Own = *Line.getAsObject();
      ++Counts[Own.getString("text")->split(' ').first.str()][Block == &B];
      if (const std::optional<int64_t> Number = Own.getInteger("line"))
        ++Counts[concat(*Number)][Block == &B];
    }
  double Shared = 0;
  double All = 1;
  for (const auto &[Feature, Count] : Counts) {
    Shared += 2 * std::min(Count[0], Count[1]);
    All += Count[0] + Count[1];
  }
  return Shared / All;
}

/// Forms and block placement leave blocks no lasting names. A pipelined loop
/// also keeps its original for short trips, so of those that are about equally
/// alike, this takes the heaviest.
static json::Value takeCounterpart(const json::Value &Stock,
                                   std::vector<json::Value> &Ours) {
  constexpr double AboutEqual = 0.8;
  double Best = 0;
  for (const json::Value &Own : Ours)
    Best = std::max(Best, similarity(Stock, Own));
  const auto Match = find_if(Ours, [&](const json::Value &Own) {
    return similarity(Stock, Own) >= AboutEqual * Best;
  });
  json::Value Taken = std::move(*Match);
  Ours.erase(Match);
  return Taken;
}

/// Gives each instruction the number of its place in \p Source, which gets the
/// file, the line and its text.
static void gatherSource(json::Array &Blocks, json::Array &Source) {
  std::map<std::pair<std::string, int64_t>, std::vector<json::Object *>> Places;
  for (json::Value &Pair : Blocks)
    for (const StringRef Side : {"stock", "ours"})
      for (json::Value &Line :
           *Pair.getAsObject()->getObject(Side)->getArray("code"))
        if (json::Object &Own = *Line.getAsObject(); Own.get("file"))
          Places[{Own.getString("file")->str(), *Own.getInteger("line")}]
              .push_back(&Own);
  std::map<std::string, std::vector<std::string>> Files;
  for (const auto &[Place, Users] : Places) {
    const auto &[Path, Number] = Place;
    const auto [File, IsNew] = Files.try_emplace(Path);
    if (IsNew && sys::fs::is_regular_file(Path))
      if (const Result<std::string> Text = readFile(Path, MaxListingBytes))
        File->second = optsched::split(*Text, '\n');
    for (json::Object *Own : Users) {
      Own->erase("file");
      Own->erase("line");
      (*Own)["source"] = Source.size();
    }
    Source.push_back(
        json::Object{{"file", Path},
                     {"line", Number},
                     {"text", std::cmp_less_equal(Number, File->second.size())
                                  ? jsonLine(File->second[Number - 1])
                                  : ""}});
  }
}

static std::string explanationOf(json::Object Stock, json::Object Ours,
                                 size_t MostBlocks) {
  const double Cycles = Stock.getNumber("cycles").value_or(0);
  std::vector<json::Value> Others;
  append_range(Others, *Ours.getArray("blocks"));
  json::Array Blocks;
  for (json::Value &Block : *Stock.getArray("blocks")) {
    const double Share =
        weightOf(*Block.getAsObject()) / std::max(Cycles, 1e-9);
    if (Others.empty() || Blocks.size() == MostBlocks ||
        (!Blocks.empty() && Share < LeastHotShare))
      break;
    if (!Blocks.empty() && codeIn(Block).size() < FewestInstructions)
      continue;
    json::Value Counterpart = takeCounterpart(Block, Others);
    Blocks.push_back(json::Object{{"share", std::min(Share, 1.0)},
                                  {"stock", std::move(Block)},
                                  {"ours", std::move(Counterpart)}});
  }
  json::Array Source;
  gatherSource(Blocks, Source);
  return formatv("{0}",
                 json::Value(json::Object{{"core", Stock["core"]},
                                          {"cycles_before", Cycles},
                                          {"cycles_after", Ours["cycles"]},
                                          {"blocks", std::move(Blocks)},
                                          {"source", std::move(Source)}}));
}

static Status explain(Function &F, TargetMachine &TM, const Session &Shared,
                      void (*Adopt)(Session *)) {
  std::vector<json::Object> Sides;
  for (const bool IsStock : {true, false}) {
    const Result<json::Value> Listed =
        listInFork(F, TM, Shared, IsStock, Adopt);
    if (!Listed)
      return Listed.failure();
    Sides.push_back(*Listed->getAsObject());
    if (!Sides.back().get("core"))
      return fail("this target's printer is unknown");
  }
  for (size_t MostBlocks = MostHotBlocks;; --MostBlocks)
    if (const std::string Text = explanationOf(Sides[0], Sides[1], MostBlocks);
        Text.size() <= MostExplanationBytes) {
      leaveNote(F, ExplanationKind, Text);
      return {};
    }
}

void explainFunctions(Module &M, TargetMachine &TM, Session &Shared,
                      void (*Adopt)(Session *)) {
  const ReportOptions &Wanted = Shared.options().Reports;
  if (Wanted.Explained.empty() || Wanted.StatsFile.empty())
    return;
  for (Function &F : M)
    if (!F.isDeclarationForLinker() && !F.hasOptNone() &&
        FunctionName(F.getName()).matches(Wanted.Explained))
      if (const Status Done = explain(F, TM, Shared, Adopt); !Done)
        Shared.warn(Session::Reports,
                    concat("function ", F.getName().str(),
                           " cannot be explained: ", Done.message()));
}

} // namespace optsched

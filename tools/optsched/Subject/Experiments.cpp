//===- Experiments.cpp - Advice that a compile has shown to help ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Subject/Experiments.h"
#include "Table.h"
#include "optsched/Support/Text.h"

#include <set>

namespace optsched {

using Json = nlohmann::json;

/// Of the cycles before, what an experiment must come below.
constexpr double ClearGain = 0.9;

static std::set<Json> linesOf(const Json &Block, const Json &Explained) {
  std::set<Json> Lines;
  for (const Json &Own : Block["code"])
    if (Own.contains("source"))
      Lines.insert(Explained["source"][Own["source"].get<size_t>()]);
  return Lines;
}

namespace {
/// An experiment may vectorise or unroll a loop, so turns do not compare, and
/// nor do LLVM's guesses of their number. Iterations of the source's loop do.
class Yardstick {
public:
  explicit Yardstick(const Json &Explained)
      : IsLoop(Explained["blocks"][0]["ours"]["loop"]),
        Lines(linesOf(Explained["blocks"][0]["ours"], Explained)) {}

  const char *unit() const {
    return IsLoop ? "an iteration of the hottest loop" : "a call";
  }

  /// Infinite if the loop is gone. Of several versions, the fastest counts.
  double cyclesOf(const Json &Explained) const {
    if (!IsLoop)
      return Explained["cycles_after"];
    double Least = INFINITY;
    for (const Json &Pair : Explained["blocks"]) {
      const Json &Block = Pair["ours"];
      const size_t Shared = std::ranges::count_if(
          linesOf(Block, Explained),
          [&](const Json &Line) { return Lines.contains(Line); });
      if (Block["loop"] && 2 * Shared > Lines.size())
        Least = std::min(Least, Block["cycles"].get<double>() /
                                    Block["iterations"].get<double>());
    }
    return Least;
  }

private:
  bool IsLoop;
  std::set<Json> Lines;
};
} // namespace

std::vector<std::string> adviceFromExperiments(const SubjectCompile &Compile) {
  const Json &Explained = Compile.First.Record["explanation"];
  if (Explained["blocks"].empty() || !Compile.isClang() ||
      Explained["blocks"][0]["ours"]["uncounted"] != 0)
    return {};
  const Yardstick Measure(Explained);
  const double Before = Measure.cyclesOf(Explained);
  const auto CyclesWith = [&](Words Flags) {
    // The tuned entry is for other code.
    Flags.insert(Flags.end(), {"-mllvm", "-optsched-set=TUNED_STALE=REMARK"});
    const Result<CompiledSubject> Made = Compile.runWith(Flags);
    return Made && Made->Record.contains("explanation")
               ? Measure.cyclesOf(Made->Record["explanation"])
               : Before;
  };
  const auto Effect = [&](double After) {
    return concat(" Compiled so, ", Measure.unit(), " takes ",
                  decimal(After, 2), " cycles instead of ", decimal(Before, 2),
                  ".");
  };
  const auto CyclesRestricting = [&](Words Names) {
    for (std::string &Name : Names)
      Name.insert(0, "-optsched-restrict=");
    return Names.empty() ? Before : CyclesWith(forLlvm(Names));
  };

  std::vector<std::string> Advice;
  Words All;
  Words Written;
  for (const auto &[Name, IsWritten] :
       Compile.First.Facts["pointers"].items()) {
    All.push_back(Name);
    if (IsWritten)
      Written.push_back(Name);
  }
  if (const double Best = CyclesRestricting(All); Best < ClearGain * Before) {
    const double Fewer = Written == All ? Best : CyclesRestricting(Written);
    const bool Suffices =
        ClearGain * Fewer <= Best && Fewer < ClearGain * Before;
    const Words &Names = Suffices ? Written : All;
    Advice.push_back(concat("Declare `", join(Names, "`, `"),
                            "` as `restrict`, if no other pointer reaches ",
                            Names.size() > 1 ? "their" : "its", " memory.",
                            Effect(Suffices ? Fewer : Best)));
  }
  if (Explained["blocks"][0]["ours"]["limiter"] == "chain")
    if (const double After = CyclesWith({"-mreassociate", "-fno-signed-zeros"});
        After < ClearGain * Before)
      Advice.push_back(
          "Add -fassociative-math -fno-signed-zeros, if results may "
          "round differently." +
          Effect(After));
  return Advice;
}

} // namespace optsched

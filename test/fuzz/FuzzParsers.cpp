//===- FuzzParsers.cpp - libFuzzer on everything that reads input ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// $FUZZ_PARSER names the parser. Whatever it accepts is then used, so a gap in
// validation shows as a crash or as an illegal order.
//
//===----------------------------------------------------------------------===//

#include "optsched/Config/Config.h"
#include "optsched/Model/Metrics.h"
#include "optsched/Model/RandomRegion.h"
#include "optsched/Model/RegionFile.h"
#include "optsched/Plan/Planner.h"
#include "optsched/Search/Solver.h"
#include "optsched/Service/Protocol.h"
#include "optsched/Service/SearchService.h"
#include "optsched/Support/Archive.h"
#include "optsched/Support/Hash.h"
#include "optsched/Support/Text.h"
#include "optsched/Tune/TunedFile.h"

#include <cstdlib>
#include <map>

using namespace optsched;

static void require(const auto &Condition) {
  if (!Condition)
    std::abort();
}

static Job jobFor(const Options &Opts, const Region &R,
                  const Surroundings &Around = {}) {
  return planJob(Opts.Search, EffortLevel::Fast,
                 recipesFor(Opts, EffortLevel::Fast, Around.Core).back(), R,
                 Around);
}

/// Runs the job with little work, but with its own graph and prices.
static void searchBriefly(Job J) {
  require(validate(J));
  for (SearchPass &P : J.Passes) {
    P.Exact.Budget = std::min(P.Exact.Budget, 50U);
    for (Stage &S : P.Stages)
      for (uint16_t *Count :
           {&S.Rounds, &S.Iterations, &S.Groups, &S.AntsPerGroup, &S.Chains,
            &S.Steps, &S.MovesPerStep})
        *Count = std::min<uint16_t>(*Count, 2);
  }
  const auto Solutions =
      solve(std::array<const Job *, 1>{&J}, *makeCpuDevice(1));
  require(Solutions && checkSolution(J, Solutions->front()));
}

static const Job &smallJob() {
  static const Job J = jobFor(*optionsOf({}), randomRegion(12, 1));
  return J;
}

static void fuzzConfig(std::string_view Bytes) {
  Config C;
  std::ignore = parseHotFunctions(Bytes, "fuzz", C);
  std::ignore = parseOccupancyLimits(Bytes, "fuzz", C);
  if (!parseSchedIni(Bytes, "fuzz", C))
    return;
  if (const Result<Options> Opts = optionsOf(C))
    searchBriefly(jobFor(*Opts, smallJob().Graph));
}

static void fuzzMachineModel(std::string_view Bytes) {
  if (const Result<MachineModel> Model = parseMachineModel(Bytes, "fuzz"))
    for (const auto &[Opcode, Entry] : Model->Instructions)
      require(Entry.Issue < Model->IssueTypes.size());
}

static void fuzzRegionFile(std::string_view Bytes) {
  if (const Result<RegionFile> File = parseRegionFile(Bytes)) {
    require(*parseRegionFile(formatRegionFile(*File)) == *File);
    searchBriefly(jobFor(*optionsOf({}), File->Graph, File->Around));
  }
}

static void fuzzProtocol(std::string_view Bytes) {
  std::ignore = deserialize<Hello>(Bytes);
  for (const Solution &S :
       deserialize<Reply>(Bytes).value_or(Reply()).Solutions)
    std::ignore = checkSolution(smallJob(), S);
  if (const Result<Batch> Decoded = decodeBatch(Bytes))
    for (const Job &J : Decoded->Jobs)
      searchBriefly(J);
}

static void fuzzCacheEntry(std::string_view Bytes) {
  std::ignore = unseal("key", Bytes);
  require(unseal("key", seal("key", Bytes)) == Bytes);
  std::ignore = deserialize<CodeMetrics>(Bytes);
  if (const std::optional<Answer> Hit = deserialize<Answer>(Bytes);
      Hit && checkSolution(smallJob(), Hit->Found))
    std::ignore =
        costOf(smallJob().Graph, Hit->Found.Sequence, smallJob().goal());
}

static void fuzzTunedFile(std::string_view Bytes) {
  // No fuzzer guesses a line's check, so the text is also read with right ones.
  std::string Lines;
  for (const std::string &Line : split(Bytes, '\n'))
    if (!Line.starts_with("optsched-tuned"))
      Lines += Line.substr(0, Line.find('~')) + "\n";
  for (const std::string &Text :
       {std::string(Bytes), "optsched-tuned 1\n" + sealEntries(Lines)})
    if (const Result<TunedFile> File = parseTunedFile(Text, "fuzz")) {
      const Result<TunedFile> Again =
          parseTunedFile(formatTunedFile(*File), "fuzz");
      require(Again && formatTunedFile(*Again) == formatTunedFile(*File));
    }
}

/// Binary formats get valid samples to start from, in $FUZZ_SEEDS.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int *, char ***) {
  const std::string Folder = environmentVariable("FUZZ_SEEDS");
  const Solution S = solveOnCpu(smallJob());
  for (const std::string &Sample :
       {serialize(Batch{{smallJob()}}), serialize(Reply{.Solutions = {S}}),
        serialize(Answer{S, "CPU"}),
        formatRegionFile({"f:0", "", {}, randomRegion(5, 1)})})
    require(Folder.empty() ||
            writeFileAtomically(Folder + "/" + digest(Sample), Sample));
  return 0;
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  static const std::map<std::string, void (*)(std::string_view)> Parsers{
      {"config", fuzzConfig},          {"machine-model", fuzzMachineModel},
      {"region-file", fuzzRegionFile}, {"protocol", fuzzProtocol},
      {"cache-entry", fuzzCacheEntry}, {"tuned-file", fuzzTunedFile}};
  Parsers.at(environmentVariable("FUZZ_PARSER"))(
      {reinterpret_cast<const char *>(Data), Size});
  return 0;
}

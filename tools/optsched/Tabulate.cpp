//===- Tabulate.cpp - Runs side by side -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BuildStats.h"
#include "optsched/Support/Hash.h"
#include "optsched/Support/Text.h"

#include <cmath>
#include <filesystem>
#include <iostream>

namespace optsched {

namespace fs = std::filesystem;

/// Each range starts at its number, and ends before the next.
constexpr std::array<int64_t, 6> SizeRanges{2, 10, 50, 100, 250, 1000};

namespace {
/// A sum that lacks a term is unknown, since it could not be compared.
struct RowSums {
  int64_t Regions = 0;
  int64_t Improved = 0;
  Figure Pressure = 0, Excess = 0, Length = 0, Spills = 0, WeightedSpills = 0;
  Figure CompileSeconds = 0, OwnSeconds = 0;

  static void add(Figure &Sum, Figure Term) {
    Sum = Sum && Term ? Figure(*Sum + *Term) : std::nullopt;
  }
  void add(const RegionStats &R) {
    ++Regions;
    Improved += R.Ending == "applied";
    add(Pressure, R.Pressure);
    add(Excess, R.Excess);
    // No run has a length for these.
    if (R.Ending != "pinned" && R.Ending != "too-large")
      add(Length, R.Length);
  }
  void add(const FunctionStats &F, const CodeStats *Code) {
    if (Code || !F.Regions.empty()) {
      add(Spills, Code ? Figure(Code->Spills) : std::nullopt);
      add(WeightedSpills, Code ? Figure(Code->WeightedSpills) : std::nullopt);
    }
    add(CompileSeconds, F.CompilerSeconds);
    add(CompileSeconds, -F.MeasuringSeconds);
    add(OwnSeconds, F.Seconds - F.MeasuringSeconds);
  }
};

/// Names a run's rows by paths below the folder that all its sources share, so
/// that two copies of a tree get the same rows.
class RowNamer {
public:
  explicit RowNamer(const BuildStats &Run);
  std::string benchmarkOf(const FunctionStats &F) const;
  std::string fileOf(const FunctionStats &F) const;

private:
  static fs::path sourceOf(const FunctionStats &F) {
    return (fs::path(F.Directory) / F.Module).lexically_normal();
  }
  fs::path Shared;
};
} // namespace

RowNamer::RowNamer(const BuildStats &Run) {
  for (const FunctionStats &F : Run.Functions) {
    const fs::path Folder = sourceOf(F).parent_path();
    const fs::path Before = &F == &Run.Functions.front() ? Folder : Shared;
    Shared.clear();
    const auto End = std::ranges::mismatch(Before, Folder).in1;
    for (auto Part = Before.begin(); Part != End; ++Part)
      Shared /= *Part;
  }
}

std::string RowNamer::benchmarkOf(const FunctionStats &F) const {
  if (!F.Benchmark.empty())
    return F.Benchmark;
  // SPEC builds in benchspec/SUITE/BENCHMARK/build/...
  const std::vector<std::string> Parts = split(F.Directory, '/');
  if (const auto Tree = std::ranges::find(Parts, "benchspec");
      Parts.end() - Tree > 2)
    return Tree[2];
  const fs::path Folder = sourceOf(F).parent_path();
  return Shared.empty() ? Folder : Folder.lexically_relative(Shared);
}

std::string RowNamer::fileOf(const FunctionStats &F) const {
  return (fs::path(benchmarkOf(F)) / fs::path(F.Module).filename())
      .lexically_normal();
}

static size_t rangeOf(int64_t Size) {
  return std::upper_bound(SizeRanges.begin() + 1, SizeRanges.end(), Size) -
         (SizeRanges.begin() + 1);
}

static OrderedJson rowOf(const char *Table, const std::string &Group,
                         const std::string &Run, const RowSums &Sum) {
  const auto Whole = [](Figure Own) {
    return Own ? OrderedJson(std::llround(*Own)) : OrderedJson();
  };
  const auto Seconds = [](Figure Own) {
    return Own ? OrderedJson(std::round(std::max(*Own, 0.0) * 1000) / 1000)
               : OrderedJson();
  };
  return {{"table", Table},
          {"group", Group},
          {"run", Run},
          {"regions", Sum.Regions},
          {"improved", Sum.Improved},
          {"pressure", Whole(Sum.Pressure)},
          {"excess", Whole(Sum.Excess)},
          {"length", Whole(Sum.Length)},
          {"spills", Whole(Sum.Spills)},
          {"weighted_spills", Whole(Sum.WeightedSpills)},
          {"compile_seconds", Seconds(Sum.CompileSeconds)},
          {"optsched_seconds", Seconds(Sum.OwnSeconds)}};
}

static void warnOfGaps(const std::deque<BuildStats> &Runs,
                       const std::vector<RowSums> &Totals) {
  for (size_t I = 0; I < Runs.size(); ++I) {
    const std::string Start =
        concat("optsched: warning: run ", quote(Runs[I].Name));
    if (Runs[I].Functions.size() != Runs[0].Functions.size())
      std::cerr << Start << " has " << Runs[I].Functions.size()
                << " functions, but " << quote(Runs[0].Name) << " has "
                << Runs[0].Functions.size() << "\n";
    if (!Runs[I].Name.empty() && (!Totals[I].Spills || !Totals[I].Length))
      std::cerr << Start
                << " lacks figures, so some cells are empty; build it with "
                   "MEASURE_FOR_STATS=YES\n";
  }
}

OrderedJson tabulate(const std::deque<BuildStats> &Runs, bool ByFile,
                     size_t MaxBenchmarks) {
  const std::vector<RowNamer> Namers(Runs.begin(), Runs.end());
  const auto Identity = [&](size_t Run, const FunctionStats &F) {
    return hash64(
        concat(Namers[Run].fileOf(F), "\n", F.Symbol, "\n", F.Target));
  };
  // A function that kept LLVM's code without a trial has the spills that any
  // other run measured for that code.
  std::map<uint64_t, const CodeStats *> Stock;
  for (size_t Run = 0; Run < Runs.size(); ++Run)
    for (const FunctionStats &F : Runs[Run].Functions)
      if (F.Before)
        Stock.emplace(Identity(Run, F), &*F.Before);

  std::map<std::string, std::vector<RowSums>> Benchmarks;
  std::map<size_t, std::vector<RowSums>> Sizes;
  std::vector<RowSums> Totals(Runs.size());
  for (size_t Run = 0; Run < Runs.size(); ++Run) {
    const auto Cell = [&](auto &Table, const auto &Group) {
      return &Table.try_emplace(Group, Runs.size()).first->second[Run];
    };
    for (const FunctionStats &F : Runs[Run].Functions) {
      RowSums *Own = Cell(Benchmarks, ByFile ? Namers[Run].fileOf(F)
                                             : Namers[Run].benchmarkOf(F));
      int64_t Largest = 0;
      for (const RegionStats &R : F.Regions) {
        Largest = std::max(Largest, R.Size);
        for (RowSums *Sum : {Own, Cell(Sizes, rangeOf(R.Size)), &Totals[Run]})
          Sum->add(R);
      }
      const CodeStats *Code = F.After         ? &*F.After
                              : F.isChanged() ? nullptr
                                              : Stock[Identity(Run, F)];
      for (RowSums *Sum : {Own, Cell(Sizes, rangeOf(Largest)), &Totals[Run]})
        Sum->add(F, Code);
    }
  }
  warnOfGaps(Runs, Totals);

  OrderedJson Rows = OrderedJson::array();
  const auto Add = [&](const char *Table, const std::string &Group,
                       const std::vector<RowSums> &Sums) {
    for (size_t Run = 0; Run < Runs.size(); ++Run)
      Rows.push_back(rowOf(Table, Group, Runs[Run].Name, Sums[Run]));
  };
  for (const auto &[Name, Sums] : Benchmarks)
    if (Benchmarks.size() <= MaxBenchmarks)
      Add("benchmark", Name, Sums);
  for (const auto &[Range, Sums] : Sizes)
    Add("size",
        concat(SizeRanges[Range],
               Range + 1 < SizeRanges.size()
                   ? concat(" to ", SizeRanges[Range + 1] - 1)
                   : " and up"),
        Sums);
  Add("total", "all", Totals);
  return Rows;
}

} // namespace optsched

//===- Commands.h - The subcommands of `optsched` -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each prints its results to standard output. A failure is printed by main(),
// which then exits with status 1.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TOOL_COMMANDS_H
#define OPTSCHED_TOOL_COMMANDS_H

#include "optsched/Config/Config.h"
#include "optsched/Service/Server.h"
#include "optsched/Support/Clock.h"
#include "optsched/Support/Finding.h"

namespace optsched {

struct ServeOptions {
  bool Private = false;
  bool Detach = false;
  bool Describe = false;
  bool Stop = false;
  int64_t IdleSeconds = 60;
};
Status runServe(const ServeOptions &Options);

struct SolveOptions {
  ConfigSources Sources;
  std::vector<std::string> Paths;
  uint32_t MinSize = 0;
  uint32_t MaxSize = UINT32_MAX;
  /// Each is KEY=VALUE,VALUE...
  std::vector<std::string> Sweeps;
  /// Zero unless it was given.
  uint32_t Seeds = 0;
  std::string OrderFile;
  bool Json = false;
  bool Csv = false;
};
Status runSolve(const SolveOptions &Options);

struct DoctorOptions {
  ConfigSources Sources;
  std::string Clang;
  int64_t TimeoutSeconds = 60;
  bool Json = false;
};
Status runDoctor(const DoctorOptions &Options);

struct PrecompileOptions {
  ConfigSources Sources;
  std::string Folder;
  bool Offline = false;
  bool List = false;
  std::vector<std::string> Architectures;
  std::string Clang;
  std::string DeviceLibraries;
};
Status runPrecompile(const PrecompileOptions &Options);

struct ConfigOptions {
  ConfigSources Sources;
  bool ChangedOnly = false;
  bool ListKeys = false;
  bool ListResearchKeys = false;
};
Status runConfig(const ConfigOptions &Options);

struct FlagsOptions {
  ConfigSources Sources;
  unsigned LlvmVersion = 0;
  std::string Compiler;
  bool ForLinker = false;
  bool ForFortran = false;
  bool ForRust = false;
  bool ForCargo = false;
  bool OnlyPlugin = false;
  bool OnePerLine = false;
};
Status runFlags(const FlagsOptions &Options);

/// A file for cargo's --config that adds \p Flags to the project's own.
Result<std::string> cargoConfig(const std::vector<std::string> &Flags);

/// The major version of the LLVM in what a clang, flang or rustc says of
/// itself. Zero for any other program.
unsigned llvmVersionIn(const std::string &Banner);

/// As in a Makefile, \p Command may have several words. Returns its output.
Result<std::string> runCompiler(const std::string &Command,
                                const std::vector<std::string> &Arguments,
                                const Deadline &Limit,
                                std::vector<std::string> Environment = {});

/// $CC if that is a clang, else the one of the plugin's version, else `clang`.
std::string usualClang(int64_t TimeoutMs);

enum class Language : uint8_t { C, Fortran, Rust };

/// The plugin for \p LlvmVersion. If that is zero, the one for \p Compiler,
/// else for the one that $CC, $CXX, $FC or $RUSTC names, else the default.
Result<std::string> findPluginFor(Language Source, unsigned LlvmVersion,
                                  const std::string &Compiler = "");

/// Stands in for the linker \p Name. It returns only if that cannot be run.
Failure runLinker(const std::string &Name, std::vector<std::string> Arguments);

struct StatsOptions {
  ConfigSources Sources;
  std::vector<std::string> Paths;
  bool ByFile = false;
  bool Json = false;
  bool Csv = false;
  std::string Output = "optsched-report.html";
  std::string Profile;
};
Status runStats(const StatsOptions &Options);
Status runReport(const StatsOptions &Options);

enum class Measure : uint8_t { Time, CpuTime, Cycles };

struct TimingOptions {
  ConfigSources Sources;
  std::string Entry;
  std::vector<std::string> Command;
  std::string Build;
  std::string Run;
  std::string Metric;
  bool HigherIsBetter = false;
  Measure Kind = Measure::Time;
  std::string Checksum;
  unsigned LlvmVersion = 0;
  std::string Processor;
  double Budget = 0;
  bool Json = false;
  std::string StatsFile;

  // Only for comparing.
  std::optional<double> FailsAbove;
  // Only for tuning.
  bool HasOwnBudget = false;
  bool TakesWholeRuns = false;
  std::string Output = "optsched.tuned";
  std::vector<std::string> Functions;
  std::string Profile;
  bool IsPlacebo = false;
  bool Prunes = false;
};
Status runTune(const TimingOptions &Options);
Status runCompare(const TimingOptions &Options);

struct CheckOptions {
  std::string TunedPath;
  std::vector<std::string> StatsPaths;
  bool Prunes = false;
};
Status runCheck(const CheckOptions &Options);

/// A function, and how it is compiled.
struct SubjectOptions {
  ConfigSources Sources;
  std::string Function;
  std::vector<std::string> Command;
  /// Without a command: compile_commands.json or its folder, and a source.
  std::string Database;
  std::string File;
};

struct ExplainOptions : SubjectOptions {
  bool Json = false;
  std::string Page;
};
Status runExplain(const ExplainOptions &Options);

struct ExportOptions : SubjectOptions {
  std::string Output;
  bool OnlyChecks = false;
};
Status runExport(const ExportOptions &Options);

struct RaceOptions {
  std::string Path;
};
Status runRace(const RaceOptions &Options);

/// loadConfig(), printing the warnings.
Result<Config> loadAndWarn(const ConfigSources &Sources);

/// Lists the devices, has each solve a small region and compares with the CPU,
/// and says which one AUTO picks. Drivers are loaded only in child processes,
/// so one that crashes or hangs is a finding.
Findings checkDevices(const DeviceRequest &Wanted, int64_t TimeoutMs);

/// Compiles a function with the plugin. An empty \p Clang is the usual one.
Findings checkToolchain(std::string Clang, int64_t TimeoutMs);

/// Acquires the GPUs of the kind asked for. AUTO takes CUDA, else OpenCL GPUs,
/// and fails if there is neither. OPENCL takes a CPU device if there is no GPU.
Result<Devices> openDevices(const DeviceRequest &Request);

} // namespace optsched

#endif // OPTSCHED_TOOL_COMMANDS_H

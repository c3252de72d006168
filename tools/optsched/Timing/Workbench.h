//===- Workbench.h - The user's program, to be timed ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TOOL_TIMING_WORKBENCH_H
#define OPTSCHED_TOOL_TIMING_WORKBENCH_H

#include "Commands.h"
#include "Timing/BenchmarkRunner.h"
#include "Timing/HotFunctions.h"
#include "optsched/Tune/Population.h"

#include <mutex>
#include <nlohmann/json.hpp>

namespace optsched {

using NameTest = std::function<bool(const std::string &Mangled)>;

class Workbench : public Subject {
public:
  /// Builds the program once. From then on Ctrl-C only ends commands.
  static Result<std::unique_ptr<Workbench>> open(const TimingOptions &Options,
                                                 ConfigSources Sources);

  virtual Result<Shares> sample() = 0;
  /// The functions that later requests can change. Comes before any of them.
  /// Those that match one of \p Offered may get a generator.
  virtual Result<std::vector<SiteReply>>
  survey(const NameTest &IsWanted, const std::vector<std::string> &Offered) = 0;
  /// Runs stock's code, after which the costs are known.
  virtual Status warmUp() = 0;
  /// A track of slices, or why there can be none. Null if whole runs are as
  /// good. It may leave out minor sites.
  virtual Result<std::unique_ptr<Track>> openSlices(std::vector<HotSite> &) = 0;
  /// Whether a build costs only code generation.
  virtual bool buildsCheaply() const = 0;
  /// Leaves the user's files as an ordinary build would.
  virtual Status restore() { return {}; }

  double seconds() const override { return Line.seconds(); }
  bool isInterrupted() const override { return wasInterrupted(); }

  /// A path that nothing has used.
  std::string newPath();
  /// Writes the request to \p Path, calls \p Compile, which returns what was
  /// printed, and reads the replies.
  Result<std::vector<SiteReply>>
  exchange(Request Wanted, const std::string &Path,
           const std::function<Result<std::string>()> &Compile);
  Deadline deadlineAt(double Seconds) const;

  ProgressLine Line;
  /// What it took to bring the project up to date.
  double FirstBuildSeconds = 0;

protected:
  explicit Workbench(TimingOptions Options) : Options(std::move(Options)) {}
  virtual Status prepare() = 0;

  /// The loader and clang split their variables at spaces, so a path with one
  /// gets a link.
  Result<std::string> plainPathTo(const std::string &File);
  /// Has a command load \p Library of this installation.
  Result<std::string> preloadAssignment(const char *Library);
  /// Goes before a command, whose samples are then appended to \p Path.
  Result<std::vector<std::string>> samplingPrefix(const std::string &Path);
  /// Runs \p Command under the request, until \p Until seconds at most.
  Result<std::vector<SiteReply>>
  runRequest(Request Wanted, const std::string &Name,
             const std::vector<std::string> &Command, double Until = INFINITY);

  const TimingOptions Options;

private:
  /// Each of the plugin's, once.
  void passOnWarnings(const std::string &Output);

  std::mutex WarningMutex;
  std::set<std::string> Warnings;
  std::optional<TemporaryFolder> Scratch;
  std::atomic<unsigned> PathCount = 0;
  ConfigSources Settings;
  /// What candidates are searched with, if the user has named it.
  std::optional<EffortLevel> Effort;
};

/// A file or folder that goes with this object.
class ScratchFile : public Program {
public:
  explicit ScratchFile(std::string Path) : Path(std::move(Path)) {}
  ScratchFile(const ScratchFile &) = delete;
  ~ScratchFile() override;

  const std::string Path;
};

std::unique_ptr<Workbench> makeEntryBench(const TimingOptions &Options);
std::unique_ptr<Workbench> makeProjectBench(const TimingOptions &Options);

/// The arguments that name the same program and settings for another command,
/// and then \p Assignments.
std::string programArguments(const TimingOptions &Options,
                             const std::vector<std::string> &Assignments);
std::string processorName(const TimingOptions &Options);

/// Fails if the checker refused the edits of a task.
Status checkAccepted(const std::vector<SiteReply> &Replies);

/// The ratio, and the ends of its interval.
nlohmann::json ratiosOf(const Estimate &Found);
/// The fields that `tune` and `compare` share. Without \p Found, the program is
/// stock's.
nlohmann::json timingRecord(const TimingOptions &Options, const char *Command,
                            const std::optional<Comparison> &Found);
/// Prints the record or \p Text, and appends the record to the stats.
Status publish(const TimingOptions &Options, const nlohmann::json &Record,
               const std::string &Text);

} // namespace optsched

#endif // OPTSCHED_TOOL_TIMING_WORKBENCH_H

//===- Request.h - What the tuner asks of a compile -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// $OPTSCHED_TUNING names a file that holds a request. Every compiler that loads
// the plugin follows it, and appends its replies to a file beside it.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TUNE_REQUEST_H
#define OPTSCHED_TUNE_REQUEST_H

#include "optsched/Plan/Planner.h"
#include "optsched/Tune/TunedFile.h"

namespace optsched {

constexpr const char *RequestVariable = "OPTSCHED_TUNING";

/// Where a function starts within a cache line can change its time by more than
/// a schedule does. So it is timed at each of these places.
constexpr uint32_t LayoutCount = 4;
constexpr uint32_t LayoutStep = 16;

/// A schedule, and the choices that its offspring start from.
struct Individual {
  Schedule Edits;
  /// With no price for spills, the most dependable recipe.
  Recipe How{};
  /// One more than the aim of its rewrites, or zero for none.
  uint8_t Rewriting = 0;
  /// One for each region that it orders.
  std::vector<Outline> Outlines;

  void fields(auto &Visit) { Visit(Edits, How, Rewriting, Outlines); }
};

/// The candidates that are wanted for a function.
struct OffspringRequest {
  uint32_t Count = 0;
  uint32_t Seed = 0;
  /// One of them is what an ordinary compile would choose.
  bool HasOrdinary = false;
  bool MayReassociate = true;
  /// That choice also follows what selects functions and sets their effort.
  bool FollowsSelection = false;
  /// It is made at DEEP, unless the user has named a level.
  bool IsThorough = false;
  /// Best first.
  std::vector<Individual> Parents;
  /// Unset if trials are to choose it.
  std::optional<std::string> Form;
  /// What won for an earlier state of the function.
  std::optional<Individual> Precursor;

  void fields(auto &Visit) {
    Visit(Count, Seed, HasOrdinary, MayReassociate, FollowsSelection,
          IsThorough, Parents, Form, Precursor);
  }
};

struct Task {
  Site Where;
  Schedule Edits;
  OffspringRequest Wanted;

  /// In a build that is only asked, the other tasks' files may be left out.
  bool isQuestion() const { return Wanted.Count || !Edits.empty(); }
  void fields(auto &Visit) { Visit(Where, Edits, Wanted); }
};

struct Request {
  /// Each of their functions replies. If there are none, every function does.
  std::vector<Task> Tasks;
  uint32_t Layout = 0;
  /// Compile as the settings say. Otherwise only tasks change LLVM's code.
  bool FollowsSettings = false;
  /// These replace the compile's config folder, and follow its own settings.
  std::string ConfigFolder;
  std::vector<std::string> Assignments;
  /// The functions that match these get a generator, which listens in this
  /// folder for as long as it is locked.
  std::vector<std::string> Offered;
  std::string GeneratorFolder;

  /// Null if there is none.
  const Task *taskFor(const Site &Where) const;
  void fields(auto &Visit) {
    Visit(Tasks, Layout, FollowsSettings, ConfigFolder, Assignments, Offered,
          GeneratorFolder);
  }
};

struct SiteReply {
  Site Where;
  /// Why the task's edits were not made. Empty if they were.
  std::string Refusal;
  std::vector<Individual> Offspring;
  /// Beside those, the task's own schedule with its edits recorded.
  Schedule Recorded;
  /// The forms that it has beside LLVM's own.
  std::vector<std::string> Forms;
  /// The part of its time that the best orders could save.
  double Headroom = 0;
  /// The name of its generator, if it has one.
  std::string Generator;
  /// The compiler has the plugin only since `optsched` gave it.
  bool IsSupplied = false;
  /// Its settings name a tuned file that has entries.
  bool HasEntries = false;

  void fields(auto &Visit) {
    Visit(Where, Refusal, Offspring, Recorded, Forms, Headroom, Generator,
          IsSupplied, HasEntries);
  }
};

Status writeRequest(const std::string &Path, const Request &Wanted);
Result<Request> readRequest(const std::string &Path);

/// \p Path is the request's.
std::string repliesPath(const std::string &Path);
/// Where a generator leaves its object.
std::string objectPath(const std::string &Path);
Status appendReply(const std::string &Path, const SiteReply &Answer);
Result<std::vector<SiteReply>> readReplies(const std::string &Path);

} // namespace optsched

#endif // OPTSCHED_TUNE_REQUEST_H

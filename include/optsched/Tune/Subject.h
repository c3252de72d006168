//===- Subject.h - What is built and timed --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TUNE_SUBJECT_H
#define OPTSCHED_TUNE_SUBJECT_H

#include "optsched/Tune/Request.h"
#include "optsched/Tune/Statistics.h"

#include <span>

namespace optsched {

/// One build that can be run. Its files go with it.
struct Program {
  virtual ~Program() = default;
};
using ProgramRef = std::shared_ptr<const Program>;

struct Lap {
  double LogTime = 0;
  /// How the program's result differs from stock's. Empty if it does not.
  std::string Fault;
};

class Subject {
public:
  virtual ~Subject() = default;

  /// Compiles the functions of the tasks, and returns their replies.
  virtual Result<std::vector<SiteReply>> ask(const Request &Wanted) = 0;
  /// One for each request.
  virtual std::vector<Result<ProgramRef>>
  build(std::span<const Request> Wanted) = 0;
  /// Times each program, in an order and an address space that no other call
  /// shares. The first is stock, and a fault of its own is a failure.
  virtual Result<std::vector<Lap>> race(std::span<const ProgramRef> Field) = 0;

  /// Since the command started.
  virtual double seconds() const = 0;
  virtual bool isInterrupted() const = 0;
};

/// The laps of some programs against stock, over all layouts.
struct Meeting {
  /// One for each program.
  std::vector<Comparison> Results;
  std::vector<std::string> Faults;
};

/// \p Layouts holds, for each layout, stock and then the others. Runs until \p
/// Until seconds, but at least LeastRuns times and at most \p MostRuns.
Result<Meeting> compareFreshly(Subject &On,
                               std::span<const std::vector<ProgramRef>> Layouts,
                               double Until, size_t MostRuns);

} // namespace optsched

#endif // OPTSCHED_TUNE_SUBJECT_H

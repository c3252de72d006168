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

/// The stack is aligned to 16 bytes, and at some of its places in a cache line,
/// wider spills split lines. So a time is the mean over these places.
constexpr uint32_t StackPlaceCount = 4;
constexpr uint32_t StackPlaceStep = 16;

/// One build that can be run. Its files go with it.
struct Program {
  virtual ~Program() = default;
  mutable unsigned FailedRuns = 0;
};
using ProgramRef = std::shared_ptr<const Program>;

struct Lap {
  double LogTime = 0;
  /// How the run failed, or its result differs from stock's. Else empty.
  std::string Fault;
};

/// In seconds, as they were lately.
struct Costs {
  double Build = 0;
  /// Of one program in one race.
  double Run = 0;
  /// Of leaving the user's files as they were.
  double Restore = 0;
};

class Subject {
public:
  virtual ~Subject() = default;

  /// Compiles the functions of the tasks that are questions, and returns their
  /// replies. Gives up at \p Until seconds, and then lacks some.
  virtual Result<std::vector<SiteReply>> ask(const Request &Wanted,
                                             double Until) = 0;
  /// One for each request.
  virtual std::vector<Result<ProgramRef>>
  build(std::span<const Request> Wanted) = 0;
  /// Times each program. The first is stock, and a fault of its own is a
  /// failure. A benchmark may fail for its own reasons, so a run is tried
  /// again, and only a program that keeps failing beside stock has a fault.
  Result<std::vector<Lap>> race(std::span<const ProgramRef> Field,
                                uint32_t StackPlace);
  /// Whether each race runs at all of the stack's places, and not just at the
  /// one that it is given.
  virtual bool coversStackPlaces() const = 0;

  /// Since the command started.
  virtual double seconds() const = 0;
  virtual bool isInterrupted() const = 0;

  Costs Cost;
  /// If set, it stands for stock's build in the first layout.
  ProgramRef ReadyStock;

protected:
  /// Times each program once, in random order. The first is stock.
  virtual Result<std::vector<Lap>> raceOnce(std::span<const ProgramRef> Field,
                                            uint32_t StackPlace) = 0;

  /// How often stock has failed, or printed something unforeseen.
  unsigned StockMishaps = 0;

private:
  /// So many failures in a row are a program's fault. Each that stock has
  /// recovered from adds one.
  unsigned Patience = 5;
};

/// The laps of some programs, over all layouts and places of the stack.
struct Meeting {
  /// For each program and run. The last row is a second run of stock's.
  std::vector<std::vector<double>> Times;
  size_t Layouts = 0;
  /// So many runs in a row cover the stack's places.
  size_t RunsPerSample = 1;
  /// If set, this program's fault ended the meeting.
  std::optional<size_t> Faulty;
  std::string Fault;

  /// Program \p Own against program \p Other.
  Comparison compare(size_t Own, size_t Other) const;
};

/// \p Layouts holds, for each layout, stock and then the others. Runs until \p
/// Until seconds, but at least LeastRuns times and about \p MostRuns at most.
Result<Meeting> compareFreshly(Subject &On,
                               std::span<const std::vector<ProgramRef>> Layouts,
                               double Until, size_t MostRuns);

} // namespace optsched

#endif // OPTSCHED_TUNE_SUBJECT_H

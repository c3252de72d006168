//===- Track.h - Where the versions of a function race --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A track times each function by itself: in whole runs of one program for each
// version, or in slices of a run that takes the versions in turn.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TUNE_TRACK_H
#define OPTSCHED_TUNE_TRACK_H

#include "optsched/Tune/Subject.h"

namespace optsched {

/// Distinct schedules for one of the sites. The first is stock's.
struct Heat {
  size_t Site = 0;
  std::vector<Schedule> Versions{{}};
  /// So many of them have led before, and one bad lap must not lose them.
  size_t Seeded = 1;

  /// Returns its place, which it may have had before.
  size_t enter(const Schedule &Edits) {
    const size_t Place = std::ranges::find(Versions, Edits) - Versions.begin();
    if (Place == Versions.size())
      Versions.push_back(Edits);
    return Place;
  }
};

class Track {
public:
  virtual ~Track() = default;

  /// A reply for each task, unless that would have come after \p Until seconds.
  virtual Result<std::vector<std::optional<SiteReply>>>
  ask(std::span<const Task> Tasks, double Until) = 0;

  /// For each version, its change from stock. That is infinite for one that
  /// has dropped out, as a newcomer may that is not ready by \p Until seconds.
  virtual Result<std::vector<std::vector<Lap>>>
  rank(std::span<const Heat> Heats, double Until) = 0;

  /// Times each heat afresh and in every layout, until about \p Until seconds.
  virtual Result<std::vector<Meeting>> meet(std::span<const Heat> Heats,
                                            double Until) = 0;
  /// The least that that takes.
  virtual double secondsToMeet(std::span<const Heat> Heats) const = 0;

  /// How many tasks and candidates make a good round.
  virtual size_t tasksPerRound() const = 0;
  virtual size_t candidatesPerRound() const = 0;
  /// The part of a whole run that the site's times stand for.
  virtual double scaleOf(size_t Site) const = 0;
};

} // namespace optsched

#endif // OPTSCHED_TUNE_TRACK_H

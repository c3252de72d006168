//===- WholeRuns.h - A program for each candidate -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TUNE_WHOLERUNS_H
#define OPTSCHED_TUNE_WHOLERUNS_H

#include "optsched/Tune/Track.h"
#include <map>

namespace optsched {

/// A schedule for each site.
using Variant = std::vector<Schedule>;

class WholeRuns : public Track {
public:
  /// With \p IsPlacebo, every program has stock's code.
  WholeRuns(Subject &On, std::vector<Site> Sites, bool IsPlacebo);

  Result<std::vector<std::optional<SiteReply>>> ask(std::span<const Task> Tasks,
                                                    double Until) override;
  Result<std::vector<std::vector<Lap>>> rank(std::span<const Heat> Heats,
                                             double) override;
  Result<std::vector<Meeting>> meet(std::span<const Heat> Heats,
                                    double Until) override;
  double secondsToMeet(std::span<const Heat> Heats) const override;
  size_t tasksPerRound() const override { return 1; }
  size_t candidatesPerRound() const override { return 20; }
  double scaleOf(size_t) const override { return 1; }

  /// Times distinct variants afresh, of which the first is stock. One that
  /// cannot be built is faulty.
  Result<Meeting> hold(std::span<const Variant> Field, uint32_t Layouts,
                       double Until);
  /// With the builds that are missing, and so many \p Runs of each.
  double secondsToHold(std::span<const Variant> Field, uint32_t Layouts,
                       size_t Runs = LeastRuns) const;
  /// More would tell nothing new.
  size_t mostRuns() const { return On.coversStackPlaces() ? 64 : 128; }

private:
  struct Builds {
    std::array<ProgramRef, LayoutCount> Programs;
    std::string Fault;
    /// The site for which it was ranked, unless it has been in a meeting.
    std::optional<size_t> RankedFor;
  };

  std::vector<Variant> variantsOf(const Heat &Own) const;
  Result<std::vector<Builds *>> build(std::span<const Variant> Field,
                                      uint32_t Layout);
  Status race(std::span<const Variant> Field, uint32_t Layout,
              std::span<const size_t> Running,
              std::vector<std::vector<double>> &Changes,
              std::vector<Lap> &Laps);
  Result<std::vector<Lap>> narrow(const Heat &Own);

  Subject &On;
  const std::vector<Site> Sites;
  const bool IsPlacebo;
  /// By the digest of their variant.
  std::map<uint64_t, Builds> Built;
  uint32_t HeatsRun = 0;
  uint32_t RacesRun = 0;
};

} // namespace optsched

#endif // OPTSCHED_TUNE_WHOLERUNS_H

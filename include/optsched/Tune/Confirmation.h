//===- Confirmation.h - Which leaders get an entry ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Races favour the lucky, so a leader must win again in fresh runs. It first
// has to beat the untuned code and the known entries with its function alone.
// Then all that did are built together, as a replay builds them, and that
// program is timed in whole runs.
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TUNE_CONFIRMATION_H
#define OPTSCHED_TUNE_CONFIRMATION_H

#include "optsched/Tune/Population.h"
#include "optsched/Tune/WholeRuns.h"

namespace optsched {

/// The entries that a site should have.
struct Ruling {
  /// It is clearly faster than all of the rest.
  std::optional<Individual> New;
  /// The places of the known ones that stay, best first.
  std::vector<size_t> Standing;
  /// Whether those have been timed.
  bool IsTimed = false;
  /// The one that is to be used, in the track's times.
  Estimate OverUntuned;
  Estimate OverStock;
};

struct Gain {
  Comparison OverStock;
  Estimate OverUntuned;
  /// The second is the sum of the functions' own gains.
  bool IsSummed = false;
};

/// The whole programs that the budget can pay for.
struct Finale {
  uint32_t Layouts = LayoutCount;
  /// Otherwise the finalist meets only stock.
  bool HasUntuned = true;
};

/// A candidate could not be built, or gave another result than stock.
using FaultHandler =
    std::function<void(const Variant &, const std::string &Fault)>;

class Confirmation {
public:
  Confirmation(std::span<const HotSite> Sites, Track &Trials, WholeRuns &Whole,
               Finale Afforded, FaultHandler OnFault);

  /// Lets each site's leader challenge what it has. The first step may take
  /// until \p ProofUntil seconds, and the second until \p Until. Unless it
  /// \p IsLast, whole programs run only if a leader has won.
  Status run(std::span<const Individual> Leaders, double ProofUntil,
             double Until, bool IsLast);
  double secondsToProve(std::span<const Individual> Leaders) const;
  /// With so many \p Runs of each whole program, should all leaders win.
  double secondsToConclude(std::span<const Individual> Leaders,
                           size_t Runs) const;

  /// Reports the fault, and gives up whatever has these edits.
  void reject(const Variant &Edits, const std::string &Fault);

  std::vector<Ruling> Rulings;
  /// Unset if the untuned code stands, or nothing has been confirmed.
  std::optional<Gain> Measured;

private:
  const Schedule &holderOf(size_t Site, const Ruling &Own) const;
  std::vector<Heat> heatsFor(std::span<const Individual> Leaders) const;
  Ruling rule(Heat Own, const Meeting &Held, const Individual &Leader) const;
  Result<std::vector<Ruling>> prove(std::span<const Individual> Leaders,
                                    double Until);
  /// Stock, the untuned code, that with the known entries, and with all. Stock
  /// stands in for the two in between if they cannot be afforded.
  std::array<Variant, 4> variantsOf(std::span<const Ruling> Proposed) const;
  Estimate sumOf(std::span<const Ruling> Proposed,
                 Estimate Ruling::*Part) const;
  bool wins(std::span<const Ruling> Proposed, const Comparison &OverUntuned,
            const Comparison &OverHolder) const;
  Status conclude(std::vector<Ruling> Proposed, double Until);
  void dropFaulty(std::vector<Ruling> &Proposed) const;

  const std::span<const HotSite> Sites;
  Track &Trials;
  WholeRuns &Whole;
  const Finale Afforded;
  const FaultHandler OnFault;
  /// What a winner must beat. Stock stands in where it is faulty.
  Variant Untuned;
  /// For each site.
  std::vector<std::vector<Schedule>> Faulty;
};

} // namespace optsched

#endif // OPTSCHED_TUNE_CONFIRMATION_H

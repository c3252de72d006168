//===- HotSites.h - The functions to tune, and where they start -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TOOLS_OPTSCHED_TIMING_HOTSITES_H
#define OPTSCHED_TOOLS_OPTSCHED_TIMING_HOTSITES_H

#include "Timing/Workbench.h"

namespace optsched {

/// Those that the user names, or else those that take most time.
Result<std::vector<HotSite>> findHotSites(Workbench &Bench,
                                          const TimingOptions &Options);

/// For each site, the entries that HotSite::Known comes from.
using KnownEntries = std::vector<std::vector<TunedEntry>>;

/// Asks for each function's untuned code, and which of its entries still apply.
Result<KnownEntries> findStartingPoints(Track &Trials,
                                        std::vector<HotSite> &Sites,
                                        const TunedFile &Earlier);

} // namespace optsched

#endif // OPTSCHED_TOOLS_OPTSCHED_TIMING_HOTSITES_H

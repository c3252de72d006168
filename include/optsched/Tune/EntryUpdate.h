//===- EntryUpdate.h - What a tuning does to the tuned file ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef OPTSCHED_TUNE_ENTRYUPDATE_H
#define OPTSCHED_TUNE_ENTRYUPDATE_H

#include "optsched/Tune/Confirmation.h"

namespace optsched {

struct EntryUpdate {
  TunedFile &File;
  /// This processor, and what the tuning measured on it.
  Measured Result;
  /// What the user is told.
  std::string Changes;

  /// \p Known are the entries that the ruling's places stand for.
  void apply(const Site &Where, std::span<const TunedEntry> Known,
             const Ruling &Found);

  /// Counts or removes the function's entries that fit none of \p Sites.
  void sweep(const Site &Where, std::span<const HotSite> Sites, bool Prunes);
};

} // namespace optsched

#endif // OPTSCHED_TUNE_ENTRYUPDATE_H
